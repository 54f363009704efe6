/* The tables of a profile, which the terminal, the Markdown export and the report each lay out. */
#ifndef HARNESS_OUTPUT_PROFILE_TABLES_H
#define HARNESS_OUTPUT_PROFILE_TABLES_H

#include "output/table.h"
#include "results/profile_results.h"

enum profile_view {
    VIEW_FUNCTIONS,
    VIEW_ZONES,
    VIEW_LINES,
    VIEW_ALLOCATIONS,
    VIEW_TYPES,
    VIEW_COUNT
};

struct profile_tabling {
    const struct profile_result *profile;
    size_t most_rows;
    struct arena *arena; /* for the labels */
};

/* Leaves out rows of hardly any cost. False, with nothing to free, if none is left. */
bool make_profile_table(struct table *table, const struct profile_tabling *tabling,
                        enum profile_view view);

/* Whether its fields are worth a table and a picture. */
bool is_notable_type(const struct type_row *type, const struct profile_result *profile);
void make_field_table(struct table *table, const struct profile_tabling *tabling,
                      const struct type_row *type);

void make_sharing_table(struct table *table, const struct profile_tabling *tabling,
                        const struct sharing_row *sharing);

#endif
