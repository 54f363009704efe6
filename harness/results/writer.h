/* Writes a results file: whole, or duel by duel while a run is under way. A name that ends in
 * .xz gives a compressed file. */
#ifndef HARNESS_RESULTS_WRITER_H
#define HARNESS_RESULTS_WRITER_H

#include "base/os/files.h"
#include "base/storage.h"
#include "results/results.h"

#include <stdio.h>

/* Refuses a name whose ending promises another format. */
bool check_results_name(const char *path, struct failure *failure);

/* After a crash or a failure the file has its old content or the new. */
bool results_save(const struct results *results, const char *path, struct failure *failure);

/* Leaves the cause of a failure in errno. */
bool results_print(const struct results *results, FILE *stream);

/* Zero is valid, and has written nothing. */
struct results_appender {
    struct growing_file file;
    struct buffer content; /* up to the last duel */
    size_t duels;
};

/* Saves results that have gained duels, and nothing else, since the last call, at a cost that does
 * not grow with the file. It leaves out the sweeps and budgets, which a reader derives. */
bool results_append(struct results_appender *appender, const struct results *results,
                    const char *path, struct failure *failure);
void results_appender_close(struct results_appender *appender);

#endif
