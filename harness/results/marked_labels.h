/* Results as a reader sees them: the label of an unverified entry says so, and with it every table,
 * sentence and chart that names the entry. A results file keeps the plain labels. */
#ifndef HARNESS_RESULTS_MARKED_LABELS_H
#define HARNESS_RESULTS_MARKED_LABELS_H

#include "results/results.h"

/* "NAME (unverified)" or the plain label. */
const char *marked_label(const struct entry_result *entry, struct arena *arena);

/* Copies that share all else with the original, and are not to be saved. The baseline is named
 * by its label too. */
struct duel_result marked_duel(const struct duel_result *duel, struct arena *arena);
/* It has no conclusions yet. Release it with results_free, before the original. */
struct results marked_results(const struct results *results);

/* The same in place, for results that are not saved again. Draw their conclusions afterwards. */
void mark_labels(struct results *results);

#endif
