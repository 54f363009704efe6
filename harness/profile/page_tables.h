/* The tables of a profile's page. Each goes into the page's last block, with as many rows as the
 * medium has room for, and is left out if it would have none. */
#ifndef HARNESS_PROFILE_PAGE_TABLES_H
#define HARNESS_PROFILE_PAGE_TABLES_H

#include "present/page.h"
#include "results/profile_results.h"

enum { MOST_SHOWN_LEVELS = 5, LONGEST_TERMINAL_LABEL = 56 };

enum view { VIEW_TYPES, VIEW_FUNCTIONS, VIEW_ZONES, VIEW_LINES, VIEW_ALLOCATIONS, VIEW_COUNT };

void add_view(struct page *page, const struct profile_result *profile, enum view view);
/* A table for each type that matters. */
void add_field_tables(struct page *page, const struct profile_result *profile);
void add_sharing_tables(struct page *page, const struct profile_result *profile);

/* A cell for each level. */
void add_miss_cells(struct table *table, struct table_row *row, const number_list *misses,
                    const struct profile_result *profile);

#endif
