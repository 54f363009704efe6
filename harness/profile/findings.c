#include "profile/findings.h"

#include "base/storage.h"
#include "base/text.h"
#include "cache/costs.h"
#include "profile/subjects.h"
#include "profile/words.h"

#include <math.h>
#include <string.h>

enum { MOST_FINDINGS = 5, LEAST_ITEMS = 16 };
#define LEAST_SHARE 0.03
/* Threads are simulated in turns, and real cores take a line from each other more often. */
#define LEAST_SHARE_OF_FALSE_SHARING 0.01
#define NS_FOR_EACH_ACCESS 0.4 /* with the arithmetic around it */
#define NOTABLE_UNTRACED_SHARE 0.1
#define POOR_LINE_USE 0.6
/* A random visit costs a miss in any layout, but a smaller or denser array stays in a nearer cache.
 */
#define CURABLE_SHARE_OF_SCATTERED 0.5

/* Whether its misses are too few to matter beside its other work. */
static bool misses_are_rare(const struct profile_result *profile) {
    return !(total_miss_cost(&profile->traffic) >
             LEAST_SHARE * NS_FOR_EACH_ACCESS * profile->traffic.accesses);
}

static double cost_of_waiting(const struct traffic *traffic) {
    return traffic->cost.scattered + traffic->cost.chained;
}

/* Threads that fight over a line fetch it again for a few bytes, whatever its layout. */
static double cost_of_waste(const struct traffic *traffic) {
    return traffic->line_use < POOR_LINE_USE &&
                   traffic->cost.coherence < total_miss_cost(traffic) / 2
               ? (1 - traffic->line_use) * (traffic->cost.streamed +
                                            CURABLE_SHARE_OF_SCATTERED * cost_of_waiting(traffic))
               : 0;
}

static bool are_scattered_objects(const struct allocation_row *allocation) {
    enum { LARGEST_OBJECT = 1024 };
    return allocation->kind == MEMORY_HEAP && allocation->blocks >= LEAST_ITEMS &&
           allocation->bytes / allocation->blocks <= LARGEST_OBJECT &&
           cost_of_waiting(&allocation->traffic) > allocation->traffic.cost.streamed;
}

static struct finding judge_type(const struct type_row *type) {
    struct finding finding = {FINDING_UNUSED_FIELDS, .type = type};
    bool has_parts = type->fields.count > 1 && type->items >= LEAST_ITEMS;
    FOR_EACH(field, type->fields) {
        has_parts &= !isnan(field->accesses);
    }
    double most = 0;
    FOR_EACH(use, type->uses) {
        double saving = has_parts && (double)use->used_bytes < POOR_LINE_USE * (double)type->bytes
                            ? cost_of_waste(&use->traffic)
                            : 0;
        finding.share += saving;
        finding.use = saving > most ? use : finding.use;
        most = fmax(most, saving);
    }
    return finding;
}

static bool is_explained(const char *type, const finding_list *findings) {
    bool found = false;
    FOR_EACH(finding, *findings) {
        found |= finding->type ? text_equal(finding->type->name, type)
                               : finding->kind == FINDING_SCATTERED_OBJECTS &&
                                     text_equal(finding->allocation->type, type);
    }
    return found;
}

/* A base class's figures include those of its subclasses, and so does its finding. */
static bool is_family_explained(const char *name, const finding_list *findings,
                                const struct profile_result *profile) {
    bool found = is_explained(name, findings);
    FOR_EACH(type, profile->types) {
        found |= text_equal(type->name, name) && is_explained(type->base, findings);
    }
    return found;
}

static int largest_first(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

/* Its `share` is in nanoseconds until it is kept. */
static void keep_if_notable(finding_list *findings, struct finding finding,
                            const struct profile_result *profile, struct arena *arena) {
    double misses = total_miss_cost(&profile->traffic);
    bool is_false_sharing = finding.sharing && finding.sharing->kind == SHARING_FALSE;
    double least = is_false_sharing ? LEAST_SHARE_OF_FALSE_SHARING : LEAST_SHARE;
    if (finding.share > least * (misses + NS_FOR_EACH_ACCESS * profile->traffic.accesses)) {
        finding.share = fmin(finding.share / misses, 1);
        *LIST_APPEND(arena, *findings) = finding;
    }
}

finding_list find_findings(const struct profile_result *profile, struct arena *arena) {
    finding_list findings = {0};
    FOR_EACH(allocation, profile->allocations) {
        if (are_scattered_objects(allocation)) {
            double saving = CURABLE_SHARE_OF_SCATTERED * cost_of_waiting(&allocation->traffic);
            keep_if_notable(
                &findings,
                (struct finding){FINDING_SCATTERED_OBJECTS, saving, .allocation = allocation},
                profile, arena);
        }
    }
    FOR_EACH(type, profile->types) {
        struct finding finding = judge_type(type);
        if (finding.use && !is_family_explained(type->name, &findings, profile)) {
            keep_if_notable(&findings, finding, profile, arena);
        }
    }
    FOR_EACH(allocation, profile->allocations) {
        if (!are_scattered_objects(allocation) &&
            !is_family_explained(allocation->type, &findings, profile)) {
            keep_if_notable(&findings,
                            (struct finding){FINDING_SKIPPED_BYTES,
                                             cost_of_waste(&allocation->traffic),
                                             .allocation = allocation},
                            profile, arena);
        }
    }
    FOR_EACH(sharing, profile->sharing) {
        if (sharing->kind != SHARING_UNKNOWN && sharing->accesses.count > 0) {
            keep_if_notable(&findings,
                            (struct finding){FINDING_SHARING, sharing->cost, .sharing = sharing},
                            profile, arena);
        }
    }
    LIST_SORT(findings, largest_first);
    findings.count = size_min(findings.count, MOST_FINDINGS);
    return findings;
}

enum { MOST_NAMES = 6 };

struct wording {
    struct sentence headline, detail;
    subject_list subjects;
    const struct profile_result *profile;
    struct arena *arena;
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

/* A use names only its function. An allocation of the type may know the very line. */
static struct source_line place_of_use(const struct finding *finding,
                                       const struct profile_result *profile) {
    FOR_EACH(allocation, profile->allocations) {
        if (text_equal(allocation->type, finding->type->name) &&
            text_equal(allocation->hottest.function, finding->use->function)) {
            return allocation->hottest;
        }
    }
    return costliest_line_of(profile, finding->use->function, NULL);
}

/* They come from what the finding points to, whatever its kind. */
static void add_subjects(struct wording *wording, const struct finding *finding) {
    if (finding->type) {
        add_subject(wording, type_subject(finding->type->name));
    }
    if (finding->type && finding->use) {
        add_place(wording, place_of_use(finding, wording->profile));
    }
    if (finding->allocation) {
        const struct allocation_row *allocation = finding->allocation;
        add_subject(wording, type_subject(allocation->type));
        add_place(wording, allocation->hottest);
        add_subject(wording, line_subject(allocation->site.file, allocation->site.line));
    }
    for (size_t i = 0; finding->sharing && i < finding->sharing->accesses.count; i++) {
        add_subject(wording, type_subject(finding->sharing->accesses.items[i].type));
        add_place(wording, finding->sharing->accesses.items[i].place);
    }
}

static void say_names(struct sentence *words, text_list names) {
    size_t more = names.count > MOST_NAMES ? names.count - MOST_NAMES + 1 : 0;
    names.count -= more;
    say_list(words, &names, more ? ", " : " and ");
    SAY(words, "%s", more ? format_word(" and %zu more", more).text : "");
}

static void say_place(struct sentence *words, const struct source_line *place) {
    SAY(words, "%s() at %s:%zu", text_or(place->function, "?"), text_or(place->file, "?"),
        place->line);
}

static void say_unused_fields(struct wording *wording, const struct finding *finding) {
    SAY(&wording->headline, "%s: %zu of %zu bytes are used in %s().",
        text_or(finding->type->name, "?"), finding->use->used_bytes, finding->type->bytes,
        text_or(finding->use->function, "?"));
    text_list names = {0};
    FOR_EACH(field, finding->use->fields) {
        *LIST_APPEND(wording->arena, names) = text_or(field->name, "?");
    }
    SAY(&wording->detail, "It accesses ");
    say_names(&wording->detail, names);
    SAY(&wording->detail,
        ", and %s of the bytes that it fetches are never used. Keep the fields that are used often "
        "apart from the others; `cacheduel layout` finds the best way.",
        format_share(1 - finding->use->traffic.line_use).text);
}

static void say_memory(struct sentence *words, const struct allocation_row *allocation) {
    const char *name = text_or(allocation->name, "?");
    if (allocation->site.file) {
        const char *type = text_or(allocation->type, "Memory");
        bool is_map = text_starts_with(type, "std::pair<") && allocation->blocks > 1 &&
                      strstr(type, " const, ");
        SAY(words, "%s from %s", is_map ? "The entries of the map" : type, name);
    } else {
        SAY(words, "%s%s", allocation->kind == MEMORY_GLOBAL ? "" : "Data in ", name);
    }
}

static void say_scattered_objects(struct wording *wording,
                                  const struct allocation_row *allocation) {
    say_memory(&wording->headline, allocation);
    SAY(&wording->headline, ": %s separate blocks are visited in steps that are long or uneven.",
        format_count((double)allocation->blocks).text);
    SAY(&wording->detail, "The processor cannot prefetch them. Most of these misses are in ");
    say_place(&wording->detail, &allocation->hottest);
    SAY(&wording->detail, ". Keep the objects in one array, in the order in which they are "
                          "visited, or in a flat container.");
}

static void say_skipped_bytes(struct wording *wording, const struct allocation_row *allocation) {
    say_memory(&wording->headline, allocation);
    SAY(&wording->headline, ": %s of the bytes that are fetched are used.",
        format_share(allocation->traffic.line_use).text);
    SAY(&wording->detail, "The code skips most of each cache line, above all in ");
    say_place(&wording->detail, &allocation->hottest);
    SAY(&wording->detail,
        ". Visit it in the order of its memory, for example by swapping nested loops, or store "
        "together what is used together.");
}

static void say_sharing(struct wording *wording, const struct sharing_row *sharing) {
    text_list names = {0}, threads = {0}, places = {0};
    FOR_EACH(access, sharing->accesses) {
        add_if_new(wording->arena, &names,
                   text_or(arena_text(wording->arena, name_shared_data(access).text), "?"));
        add_if_new(wording->arena, &threads,
                   arena_text(wording->arena, name_thread(wording->profile, access->thread).text));
        add_if_new(wording->arena, &places,
                   arena_format(wording->arena, "%s:%zu", text_or(access->place.file, "?"),
                                access->place.line));
    }
    SAY(&wording->headline, "%s sharing in ", sharing->kind == SHARING_FALSE ? "False" : "True");
    say_names(&wording->headline, names);
    SAY(&wording->headline, ".");
    SAY(&wording->detail, "Threads ");
    say_names(&wording->detail, threads);
    SAY(&wording->detail, " take a cache line from each other, at ");
    say_names(&wording->detail, places);
    SAY(&wording->detail, "%s",
        sharing->kind == SHARING_FALSE
            ? ". They use different bytes of it, so give each thread's data a line of its own, as "
              "with alignas(64)."
            : ". They use the same bytes, so padding does not help. Let each work on a copy of its "
              "own, and combine the copies now and then.");
}

static struct worded_finding describe_one(const struct finding *finding,
                                          const struct profile_result *profile,
                                          struct arena *arena) {
    struct wording wording = {.profile = profile, .arena = arena};
    add_subjects(&wording, finding);
    if (finding->kind == FINDING_UNUSED_FIELDS) {
        say_unused_fields(&wording, finding);
    } else if (finding->kind == FINDING_SCATTERED_OBJECTS) {
        say_scattered_objects(&wording, finding->allocation);
    } else if (finding->kind == FINDING_SKIPPED_BYTES) {
        say_skipped_bytes(&wording, finding->allocation);
    } else {
        say_sharing(&wording, finding->sharing);
    }
    return (struct worded_finding){
        arena_text(arena, wording.headline.text), arena_text(arena, wording.detail.text),
        arena_format(arena, "Could save about %s of the time lost to misses (an estimate).",
                     percent_or_dash(fmax(round(20 * finding->share), 1) / 20).text),
        wording.subjects};
}

worded_finding_list describe_findings(const struct profile_result *profile, struct arena *arena) {
    worded_finding_list worded = {0};
    finding_list findings = find_findings(profile, arena);
    FOR_EACH(finding, findings) {
        *LIST_APPEND(arena, worded) = describe_one(finding, profile, arena);
    }
    if (worded.count == 0) {
        *LIST_APPEND(arena, worded) = (struct worded_finding){
            profile->untraced.function_count > 0 ||
                    profile->untraced.time_share > NOTABLE_UNTRACED_SHARE
                ? "No finding in the code that was traced."
                : "No finding.",
            misses_are_rare(profile)
                ? "Misses are too rare to matter much in the code that was traced."
                : "No single change of layout would save much. To have fewer misses, touch "
                  "less data, or do more with it while it is in the cache."};
    }
    return worded;
}
