/* A profile's call tree as a table, with a row for each function on each path. */
#ifndef HARNESS_PROFILE_PAGE_CALLS_H
#define HARNESS_PROFILE_PAGE_CALLS_H

#include "present/page.h"
#include "results/profile_results.h"

/* To the page's last block, unless it would have no rows. The report gets all of them, and draws
 * its flame graph from their first column. */
void add_call_table(struct page *page, const struct profile_result *profile);

#endif
