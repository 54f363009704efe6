/* A profile for other tools: KCachegrind, and spreadsheets. */
#ifndef HARNESS_PROFILE_EXPORTS_H
#define HARNESS_PROFILE_EXPORTS_H

#include "results/results.h"

/* The results must hold a profile. */
void export_callgrind(const struct results *results);
void export_profile_csv(const struct results *results);

#endif
