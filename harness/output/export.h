/* The formats of `cacheduel export`. Each prints results whose conclusions are drawn. */
#ifndef HARNESS_OUTPUT_EXPORT_H
#define HARNESS_OUTPUT_EXPORT_H

#include "results/results.h"

void export_csv(const struct results *results);
void export_markdown(const struct results *results);
void export_gbench(const struct results *results);

/* These two need a profile. */
void export_callgrind(const struct results *results);
void export_profile_csv(const struct results *results);

#endif
