/* From the counts of tallies to the figures that results hold. */
#ifndef HARNESS_PROFILE_TRAFFIC_FIGURES_H
#define HARNESS_PROFILE_TRAFFIC_FIGURES_H

#include "profile/simulator.h"

struct figuring {
    const struct simulator *simulator;
    struct arena *arena; /* of the results */
};

/* Zero is valid. */
struct count_sums {
    uint64_t of[COUNT_KINDS];
};

void add_counts(struct count_sums *sums, const struct tally *tally);

double for_each_frame(const struct figuring *figuring, double count);

/* Without a working set. */
struct traffic traffic_of_counts(const struct figuring *figuring, const struct count_sums *sums);
struct traffic traffic_of_group(const struct figuring *figuring, const struct group *group);

struct source_line line_of_place(const struct figuring *figuring, const struct code_place *place);

/* The tallies of a group that belong to one group of another kind, such as a type's in one
 * function. */
struct subgroup {
    struct traffic traffic;
    const struct tally *example;
    LIST_OF(const struct tally *) tallies;
};

typedef LIST_OF(struct subgroup) subgroup_list;

/* The most costly first, and only those with accesses. */
subgroup_list split_group(const struct figuring *figuring, const struct group *group,
                          enum group_kind kind);

#endif
