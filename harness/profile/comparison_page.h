/* The comparison of two profiles: as lines for `compare`, and as tables for the report. */
#ifndef HARNESS_PROFILE_COMPARISON_PAGE_H
#define HARNESS_PROFILE_COMPARISON_PAGE_H

#include "profile/comparison.h"

/* One of the profiles may be NULL. */
struct comparison_totals print_profile_comparison(const struct profile_result *old,
                                                  const struct profile_result *fresh,
                                                  struct gates gates);

void compose_comparison(struct page *page, const struct profile_result *old,
                        const struct profile_result *fresh);

#endif
