#include "stats/findings.h"

#include "common/storage.h"
#include "common/text.h"
#include "stats/miss_cost.h"

#include <math.h>

enum { MOST_FINDINGS = 5, LEAST_ITEMS = 16 };
#define LEAST_SHARE 0.03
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
        struct miss_cost cost = miss_cost_of(&use->traffic);
        bool is_by_pointer = 2 * type->arrays > type->items && cost.scattered > cost.streamed;
        double saving = has_parts && !is_by_pointer &&
                                (double)use->used_bytes < POOR_LINE_USE * (double)type->bytes
                            ? cost_of_waste(&use->traffic)
                            : 0;
        finding.share += saving;
        finding.use = saving > most ? use : finding.use;
        most = fmax(most, saving);
    }
    return finding;
}

static struct finding judge_allocation(const struct allocation_row *allocation,
                                       const finding_list *earlier) {
    if (are_scattered_objects(allocation)) {
        return (struct finding){FINDING_SCATTERED_OBJECTS,
                                CURABLE_SHARE_OF_SCATTERED *
                                    miss_cost_of(&allocation->traffic).scattered,
                                .allocation = allocation};
    }
    bool is_explained = false;
    FOR_EACH(finding, *earlier) {
        is_explained |= finding->type && text_equal(finding->type->name, allocation->type);
    }
    return (struct finding){FINDING_SKIPPED_BYTES,
                            is_explained ? 0 : cost_of_waste(&allocation->traffic),
                            .allocation = allocation};
}

static int largest_first(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

/* Its `share` is in nanoseconds until it is kept. */
static void keep_if_notable(finding_list *findings, struct finding finding,
                            const struct profile_result *profile, struct arena *arena) {
    double misses = total_miss_cost(&profile->traffic);
    if (finding.share > LEAST_SHARE * (misses + NS_FOR_EACH_ACCESS * profile->traffic.accesses)) {
        finding.share = fmin(finding.share / misses, 1);
        *LIST_APPEND(arena, *findings) = finding;
    }
}

finding_list find_findings(const struct profile_result *profile, struct arena *arena) {
    finding_list findings = {0};
    FOR_EACH(type, profile->types) {
        struct finding finding = judge_type(type);
        if (finding.use) {
            keep_if_notable(&findings, finding, profile, arena);
        }
    }
    FOR_EACH(allocation, profile->allocations) {
        keep_if_notable(&findings, judge_allocation(allocation, &findings), profile, arena);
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
