/* Joins the timings, analyses and probes of one machine and build. */
#ifndef HARNESS_MERGE_H
#define HARNESS_MERGE_H

#include <jansson.h>
#include <stdbool.h>

/* The first duel of `results` that played the same input as `duel`, or NULL. */
json_t *same_trial_in(const json_t *results, const json_t *duel);

/* The duel's first entry of that variant and instruction set, or NULL. */
json_t *entry_built_as(const json_t *duel, const char *variant, const char *isa);

/* Gives the entries of `duel` what `analyzed` found for their counterparts. */
void adopt_analysis(json_t *duel, const json_t *analyzed);

/* Adds all that `other` holds, and the limits that then follow. */
void merge_results(json_t *results, const json_t *other);

#endif
