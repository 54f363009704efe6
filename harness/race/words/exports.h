/* A run's results as CSV, and as Google Benchmark's JSON. Their conclusions must be drawn. */
#ifndef HARNESS_RACE_WORDS_EXPORTS_H
#define HARNESS_RACE_WORDS_EXPORTS_H

#include "results/results.h"

void export_csv(const struct results *results);
void export_gbench(const struct results *results);

#endif
