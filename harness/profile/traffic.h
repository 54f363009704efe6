/* From the counts of tallies to the figures that results hold. */
#ifndef HARNESS_PROFILE_TRAFFIC_H
#define HARNESS_PROFILE_TRAFFIC_H

#include "cache/costs.h"
#include "profile/attribution.h"

struct profile_builder {
    const struct attribution *attribution;
    struct arena *arena; /* of the results */
    size_t frames;       /* that the counts are of */
    struct cost_table costs;
};

/* Zero is valid. */
struct count_sums {
    uint64_t of[COUNT_KINDS];
};

void add_counts(struct count_sums *sums, const uint64_t counts[COUNT_KINDS]);

/* The counts of a whole run stay exact. */
double for_each_frame(const struct profile_builder *builder, double count);

/* Without a working set. */
struct traffic traffic_of_counts(const struct profile_builder *builder,
                                 const struct count_sums *sums);
struct traffic traffic_of_group(const struct profile_builder *builder, const struct group *group);

/* Takes NULL. */
struct source_line line_of_place(const struct profile_builder *builder,
                                 const struct code_place *place);

/* The tallies of a group that belong to one group of another kind, such as a type's in one
 * function. */
struct subgroup {
    struct traffic traffic;
    const struct tally *example;
    LIST_OF(const struct tally *) tallies;
};

typedef LIST_OF(struct subgroup) subgroup_list;

/* The most costly first, and only those with accesses. */
subgroup_list split_group(const struct profile_builder *builder, const struct group *group,
                          enum group_kind kind);

#endif
