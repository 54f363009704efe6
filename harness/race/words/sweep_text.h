/* Sweeps and budgets in words: who wins where, and how many items fit in a frame. */
#ifndef HARNESS_RACE_WORDS_SWEEP_TEXT_H
#define HARNESS_RACE_WORDS_SWEEP_TEXT_H

#include "present/page.h"
#include "present/sentence.h"
#include "results/results.h"

struct sweep_text {
    struct sentence title;
    text_list sentences; /* about the lead, then about the baseline */
};

struct sweep_text describe_sweep(const struct sweep *sweep, const struct results *results,
                                 struct arena *arena);

/* Who wins where, and where that changes. */
text_list describe_lead(const struct sweep *sweep, struct arena *arena);

/* Its sentences about the lead and, along sizes, the margin at the largest. */
text_list sweep_verdict(const struct sweep *sweep, const struct results *results,
                        struct arena *arena);

bool series_has_duel(const struct series_summary *series, const struct results *results,
                     const struct duel_result *duel);

struct sentence budget_title(const struct budget *budget, const struct results *results);
/* `capacity` is one of the budget's. */
struct word describe_capacity(struct capacity capacity, const struct budget *budget,
                              const struct results *results);

/* Points into `budget`, which is one of those in `results`. */
void add_budget_table(struct page *page, const struct budget *budget,
                      const struct results *results);

#endif
