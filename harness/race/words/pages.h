/* The pages of duels and of their conclusions, on the terminal and as Markdown. */
#ifndef HARNESS_RACE_WORDS_PAGES_H
#define HARNESS_RACE_WORDS_PAGES_H

#include "results/results.h"

void print_timings(const struct duel_result *duel);
/* With the causes. The probe may be NULL. */
void print_misses(const struct probe_result *probe, const struct duel_result *analyzed);
void print_miss_legend(void);
void print_probe(const struct probe_result *probe);

/* For these, the conclusions must be drawn. */
void print_conclusions(const struct results *results, bool with_sweeps);
void export_markdown(const struct results *results);

#endif
