/* Where a pattern's textbook cure stops beating its plain way. */
#ifndef HARNESS_RACE_JUDGE_THRESHOLD_H
#define HARNESS_RACE_JUDGE_THRESHOLD_H

#include "race/judge/lesson.h"
#include "race/judge/series.h"

enum payoff { PAYOFF_UNKNOWN, PAYS, DOES_NOT_PAY };

/* It pays if it is shown to be faster, and does not if it is not and seems to gain under 3%. */
enum payoff payoff_in(const struct duel_result *duel);

/* The cure's speed-up over the plain way, in a duel that timed both. */
struct ratio gain_in(const struct duel_result *duel);

/* Whether the two differ in that parameter at most, and the first timed the plain way and the cure.
 */
bool lies_along(const struct duel_result *duel, const struct duel_result *other,
                const char *parameter);

/* False if the pattern declares no threshold, or its lesson lacks the plain way or the cure. */
bool derive_threshold(const struct results *results, const struct lesson *lesson,
                      struct threshold *threshold, struct arena *arena);

/* The value nearest to the pattern's limit. */
double last_value_raced(const struct results *results, const struct threshold *threshold);

/* Between two neighbouring values that were raced inside `whole`; {1, 1} if there is none. */
struct bracket widest_gap(const struct results *results, const struct threshold *threshold,
                          struct bracket whole);

/* For a cure that paid wherever it was raced: the widest gap between two such values, if it is wide
 * enough to hide a loss. Splitting off cold fields pays if they are read seldom or always, but not
 * in between. Sizes have no such gap, since the presets have one for each cache level. */
bool find_unraced_gap(const struct results *results, const struct threshold *threshold,
                      struct bracket *gap);

/* NULL if the conclusions have none. */
const struct threshold *threshold_of(const struct results *results, const char *pattern);

/* --- Whether a threshold along a parameter holds at a much smaller size too. */

/* The duel of that size at which the cure pays as it does in the summary's, or NULL. */
const struct duel_result *find_other_size(const struct results *results,
                                          const struct threshold *threshold);

/* Duels of that size, each of which may be NULL. */
struct size_check {
    const struct duel_result *at_pays, *at_stops;
    const struct duel_result *differing; /* one of those two */
};

struct size_check check_other_size(const struct results *results,
                                   const struct threshold *threshold);

#endif
