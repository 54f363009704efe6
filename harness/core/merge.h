/* Joins the timings, analyses and probes of one machine and build. */
#ifndef HARNESS_MERGE_H
#define HARNESS_MERGE_H

#include <jansson.h>
#include <stdbool.h>

/* Whether two duels played the same input. */
bool is_same_trial(const json_t *a, const json_t *b);

/* The duel's first entry of the same variant and instruction set as `entry`, or NULL. */
json_t *counterpart_in(const json_t *duel, const json_t *entry);

/* Gives the entries of `duel` what `analyzed` found for their counterparts. */
void adopt_analysis(json_t *duel, const json_t *analyzed);

/* Adds all that `other` holds, and the limits that then follow. */
void merge_results(json_t *results, const json_t *other);

#endif
