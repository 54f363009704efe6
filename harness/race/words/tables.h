/* A duel's times, phases and simulated misses, and the probe's measurements, as tables. */
#ifndef HARNESS_RACE_WORDS_TABLES_H
#define HARNESS_RACE_WORDS_TABLES_H

#include "present/page.h"
#include "present/sentence.h"
#include "results/cache_results.h"
#include "results/results.h"

/* Where an entry's worst misses in the innermost cache are, to follow its label. Words and source
 * locations take turns in the list, words first. It is empty if there is nothing to say. */
text_list blame_in_full(const struct cache_result *cache, struct arena *arena);

/* Each adds a block of tables, which point into what they are given. Those of a duel are followed
 * by those of the phases that a user's cases name. */
void add_timing_tables(struct page *page, const struct duel_result *duel);
void add_miss_tables(struct page *page, const struct duel_result *analyzed);
void add_probe_table(struct page *page, const struct probe_result *probe);

#endif
