/* Prints results on standard output, as aligned tables and sentences. */
#ifndef HARNESS_OUTPUT_TERMINAL_H
#define HARNESS_OUTPUT_TERMINAL_H

#include "output/table.h"
#include "results/results.h"

void print_table(const struct table *table);

void print_timings(const struct duel_result *duel);
/* With the causes. The probe may be NULL. */
void print_misses(const struct probe_result *probe, const struct duel_result *analyzed);
void print_miss_legend(void);
void print_probe(const struct probe_result *probe);

/* The conclusions must be drawn. */
void print_sweeps(const struct results *results);
void print_budgets(const struct results *results);

#endif
