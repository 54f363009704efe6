/* The results file that a command writes as it goes: a new one, one that it resumes, or one that it
 * adds to. */
#ifndef HARNESS_JOURNAL_H
#define HARNESS_JOURNAL_H

#include "results.h"
#include "session.h"

#include <limits.h>

#define TIMING_SELECTORS (ONLY(OPTION_CROSSOVER) | ONLY(OPTION_BUDGET))
#define SELECTORS                                                                                  \
    (INPUT_OPTIONS | MACHINE_OPTIONS | TIMING_SELECTORS | ONLY(OPTION_BASELINE) |                  \
     ONLY(OPTION_FRAME_LIMIT) | ONLY(OPTION_TLB))

/* Set `command`, and leave the rest zero. */
struct journal {
    const char *command;
    char path[PATH_MAX];
    json_t *results;
    bool adding; /* by --into */
};

/* Loads the file of --resume or --into, if either was given. */
bool journal_load(struct journal *journal, const struct options *options, struct failure *failure);

/* Adds to `options` the `wanted` selectors of the loaded file, unless the user gave their own. */
bool journal_recall(const struct journal *journal, struct options *options, unsigned wanted,
                    struct failure *failure);

/* Checks that the file can be written, and that what was loaded is of this machine and build. */
bool journal_begin(struct journal *journal, const struct options *options, struct rig *rig,
                   const struct plan *plan, struct failure *failure);

/* Appends and saves a duel, which it takes over. If that fails, the duel is left out. */
bool journal_append(struct journal *journal, json_t *duel, const struct plan *plan,
                    struct failure *failure);

static inline size_t journal_duels(const struct journal *journal) {
    return json_array_size(json_object_get(journal->results, "duels"));
}

void journal_print_warnings(const struct journal *journal);

/* Adds to the cause in `failure` the command that goes on. */
enum exit_status journal_break_off(const struct journal *journal, const struct options *options,
                                   const struct plan *plan, struct failure *failure);

/* Says where the file is. A failed entry makes it a fault. */
enum exit_status journal_conclude(const struct journal *journal, size_t failed,
                                  struct failure *failure);

size_t count_failed_entries(const json_t *duels);

#endif
