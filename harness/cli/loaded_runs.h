/* Results files, merged where they are parts of one run, with their conclusions drawn. */
#ifndef HARNESS_CLI_LOADED_RUNS_H
#define HARNESS_CLI_LOADED_RUNS_H

#include "base/failure.h"
#include "base/names.h"
#include "results/merge.h"

/* What a file was before it became part of a run. */
struct loaded_file {
    const char *path;
    size_t run;
    struct plan_summary plan;
    text_list patterns; /* that it timed */
    const char *lack;   /* what an unfinished run of duels still lacks, or NULL */
};

/* Zero is valid and empty. */
struct runs {
    LIST_OF(struct results) results;
    LIST_OF(struct loaded_file) files;
    struct arena arena;
};

/* `budget` is in seconds, or 0. Call runs_free either way. */
bool runs_load(struct runs *runs, const struct names *files, enum merging merging, double budget,
               struct failure *failure);
text_list paths_of_run(const struct runs *runs, size_t run, struct arena *arena);
/* The first of a run's files that did, or NULL. */
const struct loaded_file *file_that_timed(const struct runs *runs, size_t run, const char *pattern);

/* Says on standard error how to finish results that are unfinished. */
void warn_if_unfinished(const struct results *results, const char *path);

/* Prints warnings that a file holds on standard error. */
void repeat_warnings(const text_list *warnings);

void runs_free(struct runs *runs);

#endif
