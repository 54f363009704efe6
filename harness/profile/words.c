#include "profile/words.h"

#include "base/storage.h"

#include <math.h>
#include <string.h>

struct word format_amount(double count) {
    if (!isfinite(count)) {
        return word_from("-");
    }
    return count >= 10 || count == round(count) ? format_count(round(count))
                                                : format_word("%.2g", count);
}

struct word format_share(double share) {
    return share > 0 && share < 0.005 ? word_from("<1%") : percent_or_dash(share);
}

struct word level_name(const struct profile_result *profile, size_t level) {
    struct word name = format_word("%.8s", level < profile->levels.count
                                               ? text_or(profile->levels.items[level].name, "?")
                                               : "?");
    text_make_printable(name.text);
    return name;
}

struct word name_misses(const struct profile_result *profile, enum miss_kind kind) {
    static const char *const names[] = {[UNFORESEEN_MISSES] = "misses that nothing prefetches",
                                        [PAGE_MISSES] = "TLB misses",
                                        [SHARING_MISSES] = "misses from sharing between threads"};
    return kind == L1_MISSES ? format_word("%s misses", level_name(profile, 0).text)
                             : word_from(names[kind]);
}

static const char *per_frame(const struct profile_result *profile) {
    return profile->frames > 1 ? " in each frame" : "";
}

struct sentence describe_ending(const struct profile_result *profile) {
    struct sentence words = {{0}};
    if (profile->signal) {
        SAY(&words, "was ended by %s", profile->signal);
    } else if (profile->exit_status == NO_EXIT_STATUS) {
        SAY(&words, "was still running");
    } else {
        SAY(&words, "exited with status %d", profile->exit_status);
    }
    text_make_printable(words.text);
    return words;
}

struct sentence describe_mishap(const struct profile_result *profile) {
    enum { ENDED_BY_SIGINT = 130, ENDED_BY_SIGTERM = 143 }; /* as a user ends a game or a server */
    struct sentence words = {{0}};
    if ((profile->signal || profile->exit_status > 0) && profile->exit_status != ENDED_BY_SIGINT &&
        profile->exit_status != ENDED_BY_SIGTERM) {
        SAY(&words, "%s %s: it %s. The figures are of %s", text_or(profile->program, "The program"),
            profile->signal ? "crashed" : "failed", describe_ending(profile).text,
            profile->frames ? "frames that it had finished" : "what it had done until then");
    }
    text_make_printable(words.text);
    return words;
}

#define LEAST_UNTRACED_SHARE 0.01

static void say_untraced_time(struct sentence *words, const struct untraced_code *untraced) {
    enum { MOST_PARTS = 5 };
    if (!(untraced->time_share >= LEAST_UNTRACED_SHARE)) {
        return;
    }
    SAY(words, " %s%s of the time goes to code that is not traced",
        untraced->was_tracing ? "At least " : "", format_share(untraced->time_share).text);
    for (size_t i = 0; i < size_min(untraced->parts.count, MOST_PARTS); i++) {
        const struct time_share *part = &untraced->parts.items[i];
        if (i == 0 || part->share >= LEAST_UNTRACED_SHARE) {
            SAY(words, "%s %s %s", i == 0 ? ":" : ",", text_or(part->name, "?"),
                format_share(part->share).text);
        }
    }
    SAY(words, " (measured, from %s samples).", format_count((double)untraced->samples).text);
}

struct sentence describe_profile_totals(const struct profile_result *profile) {
    const struct traffic *traffic = &profile->traffic;
    struct sentence words = {{0}};
    SAY(&words, "%s accesses%s", format_amount(traffic->accesses).text, per_frame(profile));
    if (profile->threads > 1) {
        SAY(&words, ", by %zu threads,", profile->threads);
    }
    if (traffic->working_set_bytes > 0) {
        SAY(&words, " touch %s.", format_bytes((double)traffic->working_set_bytes).text);
    } else {
        SAY(&words, " are counted.");
    }
    for (size_t i = 0; i < profile->levels.count; i++) {
        SAY(&words, "%s %s miss %s",
            i == 0                          ? ""
            : i + 1 < profile->levels.count ? ","
                                            : " and",
            format_amount(count_at(&traffic->misses, i)).text, level_name(profile, i).text);
    }
    SAY(&words, ".");
    if (!isnan(traffic->line_use)) {
        SAY(&words, " Of the bytes that come into %s, %s are used.", level_name(profile, 0).text,
            format_share(traffic->line_use).text);
    }
    say_untraced_time(&words, &profile->untraced);
    return words;
}

bool has_time_shares(const code_row_list *rows) {
    bool found = false;
    FOR_EACH(row, *rows) {
        found |= row->time_share > 0;
    }
    return found;
}

struct sentence explain_profile_columns(const struct profile_result *profile) {
    struct sentence words = {
        "Cost is the row's share of the estimated time of all misses. Line use is the share of the "
        "fetched bytes that is used before they leave the first cache."};
    if (profile->traffic.working_set_bytes > 0) {
        SAY(&words, " The working set is the size of all the cache lines that are touched.");
    }
    if (has_time_shares(&profile->functions)) {
        SAY(&words,
            " Time is the row's share of the CPU time, without the functions that it calls. It is "
            "measured, from %s samples of the frames that were not traced; the other columns are "
            "simulated.",
            format_count((double)profile->time.samples).text);
        if (profile->time.extra_seconds > 0) {
            SAY(&words, " A function has no time if it does far more in the traced frames.");
        }
    }
    return words;
}

struct sentence name_function(const struct profile_result *profile, const char *name,
                              const char *file) {
    struct sentence words = {{0}};
    SAY(&words, "%s", text_or(name, "?"));
    FOR_EACH(other, profile->functions) {
        if (file && text_equal(other->name, name) && text_differs(other->file, file)) {
            SAY(&words, " (%s)", file);
            break;
        }
    }
    return words;
}

/* A thread that was not named has the start of the program's name. */
struct word name_thread(const struct profile_result *profile, size_t thread) {
    const char *name =
        thread < profile->thread_names.count ? profile->thread_names.items[thread] : NULL;
    return name && !text_starts_with(text_or(profile->program, ""), name)
               ? format_word("%zu (%.32s)", thread, name)
               : format_word("%zu", thread);
}

struct sentence describe_sharing(const struct sharing_row *sharing,
                                 const struct profile_result *profile) {
    struct sentence words = {{0}};
    SAY(&words, "%s sharing: %s misses%s, in %s cache line%s",
        sharing->kind == SHARING_FALSE  ? "False"
        : sharing->kind == SHARING_TRUE ? "True"
                                        : "Unknown",
        format_amount(sharing->misses).text, per_frame(profile),
        format_amount(sharing->cache_lines).text, sharing->cache_lines == 1 ? "" : "s");
    return words;
}

struct sentence name_shared_data(const struct shared_access *access) {
    struct sentence words = {{0}};
    const char *data = text_or(access->data, "?");
    bool is_site = strchr(data, ':') && !strstr(data, "::");
    if (access->field) {
        SAY(&words, "%s.%s", text_or(access->type, data), access->field);
    } else {
        SAY(&words, "%s%s", is_site ? "the block from " : "", data);
    }
    return words;
}

/* What is left to say, after say_untraced_time. Older results have no samples. */
static struct sentence describe_untraced(const struct untraced_code *untraced) {
    enum { MOST_LIBRARIES = 8 };
    struct sentence words = {{0}};
    if (untraced->unmeasured) {
        SAY(&words, "Code that was not built with cacheduel is not traced, and %s.",
            untraced->unmeasured);
    } else if (untraced->time_share < LEAST_UNTRACED_SHARE) {
        SAY(&words, "Under 1%% of the time went to code that is not traced.");
    } else if (untraced->samples > 0) {
        SAY(&words, "Of the code that is not traced, only the C library's copies, comparisons and "
                    "locks are in the figures.");
    } else {
        SAY(&words, "Not traced: the kernel");
        for (size_t i = 0; i < size_min(untraced->libraries.count, MOST_LIBRARIES); i++) {
            SAY(&words, ", %s", text_or(untraced->libraries.items[i], "?"));
        }
        if (untraced->libraries.count > MOST_LIBRARIES) {
            SAY(&words, " and %zu more libraries", untraced->libraries.count - MOST_LIBRARIES);
        }
        SAY(&words, " (apart from memcpy, memmove, memset and locks).");
    }
    if (untraced->function_count > 0) {
        SAY(&words, " Also not traced: %s function%s that `cacheduel cc` did not compile%s",
            format_count((double)untraced->function_count).text,
            untraced->function_count == 1 ? "" : "s",
            untraced->function_count > untraced->functions.count ? ", such as " : ": ");
        say_list(&words, &untraced->functions, " and ");
        SAY(&words, ".");
    }
    if (untraced->constants) {
        SAY(&words, " GCC also leaves out const arrays and most local ones, which Clang traces.");
    }
    return words;
}

text_list describe_coverage(const struct profile_result *profile, struct arena *arena) {
    text_list sentences = {0};
    struct sentence words = {{0}};
    if (!isnan(profile->untyped_share)) {
        SAY(&words, "%s of the %s misses are in memory without a known type.",
            format_share(profile->untyped_share).text, level_name(profile, 0).text);
        *LIST_APPEND(arena, sentences) = arena_text(arena, words.text);
    }
    *LIST_APPEND(arena, sentences) = arena_text(arena, describe_untraced(&profile->untraced).text);
    return sentences;
}

struct struct_result struct_of_type(const struct type_row *type,
                                    const struct profile_result *profile, struct arena *arena) {
    static const char program[] = "program";
    struct struct_result described = {arena_text(arena, type->name), type->bytes};
    *LIST_APPEND(arena, described.systems) = (struct system_result){program, .visits_per_item = 1};
    double most = 0;
    FOR_EACH(field, type->fields) {
        most = fmax(most, field->accesses);
    }
    double visits = profile->frames && type->items ? fmin(most, (double)type->items) : most;
    FOR_EACH(field, type->fields) {
        struct field_result *added = LIST_APPEND(arena, described.fields);
        *added = (struct field_result){field->name, field->type, field->offset, field->bytes};
        if (field->accesses != 0) {
            *LIST_APPEND(arena, added->uses) = (struct field_use_result){
                program, isnan(field->accesses) ? 1 : field->accesses / visits};
        }
    }
    return described;
}
