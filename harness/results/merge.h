/* Which results belong together, and joining the timings, analyses and probes of those that do. */
#ifndef HARNESS_RESULTS_MERGE_H
#define HARNESS_RESULTS_MERGE_H

#include "base/failure.h"
#include "base/hash_map.h"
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

/* Equal for duels of one scenario, and for duels that also played the same input. */
uint64_t scenario_key(const struct duel_result *duel);
uint64_t setting_key(const struct setting *setting);
uint64_t trial_key(const struct duel_result *duel);

/* Equal for duels that differ only in their parameters, and so can be in one sweep. */
uint64_t setup_key(const struct duel_result *duel);

/* The first duel for each trial_key, apart from those that narrow a threshold. It is valid until
 * the results gain a duel. Release it with map_free. */
struct hash_map index_trials(const struct results *results);

/* The duel in such an index that played the same input as `duel`, or NULL. */
struct duel_result *same_trial_in(const struct hash_map *trials, const struct duel_result *duel);

/* The first entry of `duel` with the variant, instruction set and code of `entry`, or NULL. */
struct entry_result *counterpart_in(const struct duel_result *duel,
                                    const struct entry_result *entry);

/* Which entries a summary shows depends on their times, so nothing else builds on that analysis. */
void forget_analysis_for_summary(struct duel_result *duel);
bool has_whole_analysis(const struct duel_result *duel);

/* Gives the entries of `duel` what `analyzed` found for their counterparts, without copying it. */
void adopt_analysis(struct duel_result *duel, const struct duel_result *analyzed);

/* Which timings may stand together in one run. Its summary shows one duel of each pattern, and its
 * charts show every duel of a sweep. */
enum merging { MERGE_PATTERNS, MERGE_SWEEPS };

/* Whether merging them would make the timings of one hide those of the other. */
bool timings_clash(const struct results *results, const struct results *other,
                   enum merging merging);

/* Whether a duel of `other` is the analysis or the timing that one of `results` lacks. */
bool completes_a_duel(const struct results *results, const struct results *other);

/* Moves all that `other` holds into `results`, and leaves `other` zero. */
void merge_results(struct results *results, struct results *other);

#endif
