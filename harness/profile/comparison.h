/* Prints how the misses of two profiles differ. */
#ifndef HARNESS_PROFILE_COMPARISON_H
#define HARNESS_PROFILE_COMPARISON_H

#include "results/gates.h"
#include "results/profile_results.h"

/* At least one of them has a profile. The whole program and each zone are gated, and functions are
 * only listed, since code moves between them. */
struct comparison_totals print_profile_comparison(const struct profile_result *old,
                                                  const struct profile_result *fresh,
                                                  struct gates gates);

#endif
