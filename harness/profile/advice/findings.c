#include "profile/advice/findings.h"

#include "base/os/conventions.h"
#include "base/storage.h"
#include "base/text.h"
#include "cache/costs.h"
#include "profile/frame_words.h"
#include "profile/subjects.h"
#include "profile/words.h"

#include <math.h>

#define NOTABLE_UNTRACED_SHARE 0.1
#define MOSTLY_UNTRACED 0.75
enum { MOST_NAMES = 8 };

struct wording {
    const struct finding_row *finding;
    const struct profile_result *profile;
    struct arena *arena;
    struct sentence headline, detail, saving, command;
    subject_list subjects;
};

static void add_subject(struct wording *wording, struct subject subject) {
    FOR_EACH(known, wording->subjects) {
        subject.kind = is_same_subject(known, &subject) ? SUBJECT_NONE : subject.kind;
    }
    if (subject.kind != SUBJECT_NONE) {
        *LIST_APPEND(wording->arena, wording->subjects) = subject;
    }
}

static void add_place(struct wording *wording, struct source_line place) {
    add_subject(wording, function_subject(place.function, place.file));
    add_subject(wording, line_subject(place.file, place.line));
}

static void say_names(struct sentence *words, text_list names) {
    size_t more = names.count > MOST_NAMES ? names.count - MOST_NAMES + 1 : 0;
    names.count -= more;
    say_list(words, &names, more ? ", " : " and ");
    SAY(words, "%s", more ? format_word(" and %zu more", more).text : "");
}

static const char *data_of(const struct wording *wording) {
    const struct finding_row *finding = wording->finding;
    return finding->type ? finding->type
                         : arena_format(wording->arena, "The memory of %s",
                                        text_or(finding->allocation, "?"));
}

static struct word bytes_of(size_t bytes) {
    return format_word("%s byte%s", format_count((double)bytes).text, bytes == 1 ? "" : "s");
}

/* --- The cause and the cure. */

static void say_hottest_place(struct wording *wording) {
    const struct source_line *place = &wording->finding->place;
    SAY(&wording->detail, "Its costliest access is in %s() at %s:%zu",
        text_or(place->function, "?"), text_or(place->file, "?"), place->line);
    FOR_EACH(row, wording->profile->functions) {
        if (text_equal(row->name, place->function) && text_equal(row->file, place->file) &&
            row->time_share > 0) {
            SAY(&wording->detail, ", and that function takes %s of the time",
                format_share(row->time_share).text);
        }
    }
    SAY(&wording->detail, ". ");
    add_place(wording, *place);
}

static void say_cure_of_layout(struct wording *wording) {
    const struct finding_row *finding = wording->finding;
    struct sentence *headline = &wording->headline, *detail = &wording->detail;
    const char *data = data_of(wording);
    if (finding->cure == CURE_REORDER) {
        SAY(headline, "The hot members of %s are spread over several cache lines.", data);
        SAY(detail, "Put ");
        say_list(detail, &finding->members, " and ");
        SAY(detail, " first in the struct, in that order. They take %zu of its %s.",
            finding->new_bytes, bytes_of(finding->bytes).text);
    } else if (finding->cure == CURE_SPLIT) {
        SAY(headline, "%s has %s, and only %zu of them are hot.", data,
            bytes_of(finding->bytes).text, finding->new_bytes);
        SAY(detail, "Split the struct: keep ");
        say_list(detail, &finding->members, " and ");
        SAY(detail, " in one array%s, and the other members in a second array.",
            finding->members.count > 1 ? ", in that order" : "");
    } else {
        const char *part = text_or(finding->members.count ? *finding->members.items : NULL, "?");
        SAY(headline, "%s is large and rare, and sets the size of every item of %s.", part, data);
        SAY(detail,
            "Keep %s out of line, behind a pointer or an index. An item then has %zu of its %s.",
            part, finding->new_bytes, bytes_of(finding->bytes).text);
    }
}

static void say_cure(struct wording *wording) {
    const struct finding_row *finding = wording->finding;
    struct sentence *headline = &wording->headline, *detail = &wording->detail;
    const char *data = data_of(wording), *site = text_or(finding->allocation, "?");
    say_hottest_place(wording);
    switch (finding->cure) {
    case CURE_SWAP_LOOPS:
        SAY(headline, "%s is walked across its rows, in steps of %s.", data,
            bytes_of(finding->bytes).text);
        SAY(detail, "Swap the loops, so that the inner loop goes along a row. If it carries a "
                    "value from row to row, keep one for each column.");
        break;
    case CURE_PAD_ROWS:
        SAY(headline, "%s has conflict misses: steps of %s keep hitting the same cache sets.", data,
            bytes_of(finding->bytes).text);
        SAY(detail, "Pad each row to %s.", bytes_of(finding->new_bytes).text);
        break;
    case CURE_PREFETCH:
        SAY(headline, "%s is reached through scattered pointers that are known early.", data);
        SAY(detail,
            "The pointers come from an array that is read in order. So prefetch ahead: call "
            "__builtin_prefetch on the pointer that is about 8 items further on, in the loop that "
            "reads that array.");
        break;
    case CURE_POOL:
        SAY(headline, "%s is in small blocks that lie scattered among others.", data);
        SAY(detail,
            "The blocks from %s have %s, and start %s apart on average. Take them from a pool of "
            "their own, or try another allocator.",
            site, bytes_of(finding->new_bytes).text, bytes_of(finding->bytes).text);
        break;
    case CURE_HUGE_PAGES:
        SAY(headline, "%s is spread over more pages than the TLB holds.", data);
        SAY(detail,
            "Put the %s from %s on huge pages: %s. They take longer to set up, so a short run may "
            "lose.",
            format_bytes((double)finding->bytes).text, site,
            ON_WINDOWS
                ? "take it from VirtualAlloc with MEM_LARGE_PAGES, which needs the privilege "
                  "\"Lock pages in memory\""
            : finding->new_bytes < HUGE_PAGE
                ? "have the allocator use them, as glibc's does with "
                  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
                : "align the memory to 2 MiB, and call "
                  "madvise(MADV_HUGEPAGE) before you first write to it");
        break;
    default:
        say_cure_of_layout(wording);
    }
}

static bool is_fight_over(const struct sharing_row *sharing, const struct finding_row *finding) {
    bool found = false;
    FOR_EACH(access, sharing->accesses) {
        found |= text_equal(access->type, finding->type) ||
                 text_equal(access->data, finding->allocation);
    }
    return found;
}

/* One line may have both kinds of sharing, as the head and the tail of a ring do. */
static void say_cure_of_sharing(struct wording *wording) {
    struct arena *arena = wording->arena;
    text_list names = {0}, threads = {0}, places = {0};
    bool has_false = false;
    FOR_EACH(sharing, wording->profile->sharing) {
        if (!is_fight_over(sharing, wording->finding)) {
            continue;
        }
        has_false |= sharing->kind == SHARING_FALSE;
        FOR_EACH(access, sharing->accesses) {
            add_if_new(arena, &names,
                       text_or(arena_text(arena, name_shared_data(access).text), "?"));
            add_if_new(arena, &threads,
                       arena_text(arena, name_thread(wording->profile, access->thread).text));
            add_if_new(arena, &places,
                       arena_format(arena, "%s:%zu", text_or(access->place.file, "?"),
                                    access->place.line));
            add_subject(wording, type_subject(access->type));
            add_place(wording, access->place);
        }
    }
    bool pads = wording->finding->cure == CURE_PAD_APART;
    SAY(&wording->headline, "%s sharing in ", pads ? "False" : "True");
    say_names(&wording->headline, names);
    SAY(&wording->headline, "%s.", names.count ? "" : data_of(wording));
    SAY(&wording->detail, "Threads ");
    say_names(&wording->detail, threads);
    SAY(&wording->detail, " take a cache line from each other, at ");
    say_names(&wording->detail, places);
    SAY(&wording->detail, "%s%s",
        pads ? ". They use different bytes of it, so give each thread's data a line of its own, as "
               "with alignas(64)."
             : ". They use the same bytes, so let each work on a copy of its own, and exchange the "
               "copies only now and then.",
        !pads && has_false ? " Keep each thread's data in a cache line of its own." : "");
}

/* --- The gain. */

static void say_gain(struct wording *wording) {
    const struct finding_row *finding = wording->finding;
    const struct profile_result *profile = wording->profile;
    SAY(&wording->saving,
        "In a simulated replay, its %s go from %s to %s%s. That would save at most %s of ",
        name_misses(profile, misses_of_cure(finding->cure)).text,
        format_amount(finding->misses).text, format_amount(finding->misses_after).text,
        profile->frames ? " in each frame" : "",
        format_share(ceil(finding->most_gain * 100) / 100).text);
    SAY(&wording->saving, "the %s%s. ", profile->frames ? "frame" : "run",
        isnan(profile->time.most_memory_share) ? "'s estimated time; no time was measured"
        : profile->time.extra_seconds > 0      ? "'s estimated time"
                                               : "'s measured time");
    if (!ON_WINDOWS && (finding->cure == CURE_HUGE_PAGES || finding->cure == CURE_POOL)) {
        SAY(&wording->saving, "To try it, give your usual build to:");
        SAY(&wording->command, "cacheduel try -- ./before");
    } else {
        SAY(&wording->saving, "To prove it, give your usual builds to:");
        SAY(&wording->command, RACE_OF_TWO_BUILDS);
    }
}

static struct worded_finding describe_lack_of_findings(const struct profile_result *profile) {
    static const char none_helps[] =
        "In a simulated replay, none of the cures that cacheduel knows would save 3% of the time.";
    if (profile->untraced.time_share > MOSTLY_UNTRACED) {
        return (struct worded_finding){
            "Most of the time goes to code that is not traced.",
            "To get advice on a library, build it with cacheduel's compiler wrappers too."};
    }
    if (leaves_out_heavy_frames(profile)) {
        return (struct worded_finding){"The heavy frames were not traced.",
                                       "No cure was found for the lighter frames that were. Trace "
                                       "the heavy ones with --frames."};
    }
    if (profile->replayed_accesses == 0) {
        return (struct worded_finding){
            "No cure was tried.", "The run was too short to be replayed, or the profile is from "
                                  "cacheduel 1, which replayed nothing."};
    }
    bool has_untraced = profile->untraced.function_count > 0 ||
                        profile->untraced.time_share > NOTABLE_UNTRACED_SHARE;
    return (struct worded_finding){
        has_costly_misses(profile) ? "The misses are costly, but no cure was found for them."
        : has_untraced             ? "Nothing in the code that was traced is worth changing."
                                   : "Nothing here is worth changing.",
        none_helps};
}

worded_finding_list describe_findings(const struct profile_result *profile, struct arena *arena) {
    worded_finding_list worded = {0};
    FOR_EACH(finding, profile->findings) {
        if (finding->cure == CURE_UNKNOWN) {
            continue;
        }
        struct wording wording = {finding, profile, arena};
        add_subject(&wording, type_subject(finding->type));
        if (misses_of_cure(finding->cure) == SHARING_MISSES) {
            say_cure_of_sharing(&wording);
        } else {
            say_cure(&wording);
        }
        say_gain(&wording);
        *LIST_APPEND(arena, worded) = (struct worded_finding){
            arena_text(arena, wording.headline.text), arena_text(arena, wording.detail.text),
            arena_text(arena, wording.saving.text), wording.subjects,
            arena_text(arena, wording.command.text)};
    }
    if (worded.count == 0) {
        *LIST_APPEND(arena, worded) = describe_lack_of_findings(profile);
    }
    return worded;
}
