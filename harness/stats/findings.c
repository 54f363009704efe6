#include "stats/findings.h"

#include "common/storage.h"
#include "common/text.h"
#include "stats/miss_cost.h"

#include <math.h>

enum { MOST_FINDINGS = 5, LEAST_ITEMS = 16 };
#define LEAST_SHARE 0.03
/* Threads are simulated in turns, and real cores take a line from each other more often. */
#define LEAST_SHARE_OF_FALSE_SHARING 0.01
#define NS_FOR_EACH_ACCESS 0.4 /* with the arithmetic around it */
#define POOR_LINE_USE 0.6
/* A random visit costs a miss in any layout, but a smaller or denser array stays in a nearer cache.
 */
#define CURABLE_SHARE_OF_SCATTERED 0.5

bool misses_are_rare(const struct profile_result *profile) {
    return !(total_miss_cost(&profile->traffic) >
             LEAST_SHARE * NS_FOR_EACH_ACCESS * profile->traffic.accesses);
}

static double cost_of_waste(const struct traffic *traffic) {
    struct miss_cost cost = miss_cost_of(traffic);
    return traffic->line_use < POOR_LINE_USE
               ? (1 - traffic->line_use) *
                     (cost.streamed + CURABLE_SHARE_OF_SCATTERED * cost.scattered)
               : 0;
}

static bool are_scattered_objects(const struct allocation_row *allocation) {
    enum { LARGEST_OBJECT = 1024 };
    struct miss_cost cost = miss_cost_of(&allocation->traffic);
    return allocation->kind == MEMORY_HEAP && allocation->blocks >= LEAST_ITEMS &&
           allocation->bytes / allocation->blocks <= LARGEST_OBJECT &&
           cost.scattered > cost.streamed;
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
            double saving =
                CURABLE_SHARE_OF_SCATTERED * miss_cost_of(&allocation->traffic).scattered;
            keep_if_notable(
                &findings,
                (struct finding){FINDING_SCATTERED_OBJECTS, saving, .allocation = allocation},
                profile, arena);
        }
    }
    FOR_EACH(type, profile->types) {
        struct finding finding = judge_type(type);
        if (finding.use && !is_explained(type->name, &findings)) {
            keep_if_notable(&findings, finding, profile, arena);
        }
    }
    FOR_EACH(allocation, profile->allocations) {
        if (!are_scattered_objects(allocation) && !is_explained(allocation->type, &findings)) {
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
                            (struct finding){FINDING_SHARING, coherence_cost(sharing->misses),
                                             .sharing = sharing},
                            profile, arena);
        }
    }
    LIST_SORT(findings, largest_first);
    findings.count = size_min(findings.count, MOST_FINDINGS);
    return findings;
}
