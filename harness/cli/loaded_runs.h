/* Results files, merged where they are parts of one run, with their conclusions drawn. */
#ifndef HARNESS_CLI_LOADED_RUNS_H
#define HARNESS_CLI_LOADED_RUNS_H

#include "base/failure.h"
#include "base/names.h"
#include "results/merge.h"

/* Zero is valid and empty. */
struct runs {
    LIST_OF(struct results) results;
    LIST_OF(text_list) paths; /* of each run's files */
    struct arena arena;
};

/* `budget` is in seconds, or 0. Call runs_free either way. */
bool runs_load(struct runs *runs, const struct names *files, enum merging merging, double budget,
               struct failure *failure);
/* Says on standard error how to finish results that are unfinished. */
void warn_if_unfinished(const struct results *results, const char *path);

/* Prints warnings that a file holds on standard error. */
void repeat_warnings(const text_list *warnings);

void runs_free(struct runs *runs);

#endif
