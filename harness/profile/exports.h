/* A profile for other tools: KCachegrind, viewers of flame graphs, and spreadsheets. */
#ifndef HARNESS_PROFILE_EXPORTS_H
#define HARNESS_PROFILE_EXPORTS_H

#include "results/results.h"

/* The results must hold a profile. */
void export_callgrind(const struct results *results);
void export_folded_stacks(const struct results *results);
void export_profile_csv(const struct results *results);

#endif
