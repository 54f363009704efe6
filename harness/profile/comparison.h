/* How the misses of two profiles differ, for `compare` and for the report. */
#ifndef HARNESS_PROFILE_COMPARISON_H
#define HARNESS_PROFILE_COMPARISON_H

#include "present/page.h"
#include "results/gates.h"
#include "results/profile_results.h"

enum part_kind { PART_PROGRAM, PART_ZONE, PART_FUNCTION, PART_TYPE };

struct change {
    double old, fresh;
    bool is_notable, fails;
};

struct compared_part {
    enum part_kind kind;
    const char *name;
    struct subject subject; /* in the new profile */
    bool is_gone, is_new;
    LIST_OF(struct change) misses;          /* by level */
    struct change of_kind[MISS_KIND_COUNT]; /* but for L1_MISSES */
};

struct profile_comparison {
    const struct profile_result *old, *fresh;
    const char *obstacle; /* why they are not compared, or NULL */
    /* The whole program, and then the parts with a notable change and the zones that are gone. */
    LIST_OF(struct compared_part) parts;
    text_list warnings;
    bool ends_otherwise, ending_fails;
    struct comparison_totals totals;
};

/* The whole program and each zone are gated. Functions and types are only listed, since code and
 * data move between them. */
struct profile_comparison compare_profiles(const struct profile_result *old,
                                           const struct profile_result *fresh, struct gates gates,
                                           struct arena *arena);

#endif
