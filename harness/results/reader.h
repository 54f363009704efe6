/* Reads a results file of any version up to this program's own. */
#ifndef HARNESS_RESULTS_READER_H
#define HARNESS_RESULTS_READER_H

#include "base/failure.h"
#include "results/results.h"

/* A field that is absent, or holds the wrong kind of value, reads as unknown. The file is refused
 * only if it lacks what every reader relies on. On failure `results` is left zero. */
bool results_load(struct results *results, const char *path, struct failure *failure);

#endif
