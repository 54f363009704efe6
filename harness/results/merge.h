/* Which results belong together, and joining the timings, analyses and probes of those that do. */
#ifndef HARNESS_RESULTS_MERGE_H
#define HARNESS_RESULTS_MERGE_H

#include "common/failure.h"
#include "results/results.h"

/* Whether both are of one machine and build; if not, how `old` differs. */
bool results_share_origin(const struct results *old, const struct results *fresh,
                          struct failure *failure);

/* Whether `old` is a part of the run that `fresh` starts: same machine, build and duels. */
bool results_can_continue(const struct results *old, const struct results *fresh,
                          struct failure *failure);

bool is_same_recording(const struct recording_summary *a, const struct recording_summary *b);
bool have_same_caches(const struct cache_model *a, const struct cache_model *b);
/* The TLB too. */
bool is_same_model(const struct cache_model *a, const struct cache_model *b);

/* The first duel of `results` that played the same input as `duel`, or NULL. */
struct duel_result *same_trial_in(const struct results *results, const struct duel_result *duel);

/* The first entry of `duel` with the variant, instruction set and code of `entry`, or NULL. */
struct entry_result *counterpart_in(const struct duel_result *duel,
                                    const struct entry_result *entry);

/* Gives the entries of `duel` what `analyzed` found for their counterparts, without copying it. */
void adopt_analysis(struct duel_result *duel, const struct duel_result *analyzed);

/* Moves all that `other` holds into `results`, and leaves `other` zero. */
void merge_results(struct results *results, struct results *other);

#endif
