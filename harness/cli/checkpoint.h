/* The results file that a command writes as it goes: a new one, one that it resumes, or one that it
 * adds to. */
#ifndef HARNESS_CLI_CHECKPOINT_H
#define HARNESS_CLI_CHECKPOINT_H

#include "base/os/files.h"
#include "cli/saved_selectors.h"
#include "cli/session.h"
#include "race/duel.h"
#include "results/writer.h"

/* --- Where a command's results go: a file that no other command writes meanwhile, and whose
 * earlier results are kept, or standard output. */

#define DEFAULT_FOLDER "results/local"

/* Both in that folder. */
bool name_new_results(const char *command, struct path *path, struct failure *failure);
bool find_latest_results(const char *command, struct path *path);

/* Set `path`, or leave it empty for a new file in DEFAULT_FOLDER, and leave the rest zero. */
struct destination {
    struct path path;
    FILE *standard_output; /* if that is where they go */
    struct file_lock lock;
    struct results_appender appender;
    bool needs_backup;
    struct path backup; /* empty until one is made */
};

/* What advice calls the file. */
const char *destination_name(const struct destination *destination);

/* Set `command` and `runs_commands`, and leave the rest zero. */
struct checkpoint {
    const char *command;
    struct destination destination;
    struct results results;
    bool was_loaded;
    bool adding;        /* by --into */
    bool runs_commands; /* of the user's, which neither our build nor our pinning affects */
};

/* Loads the file of --resume or --into, if either was given, and adds its `wanted` selectors to
 * `options`. */
bool checkpoint_load(struct checkpoint *checkpoint, struct options *options,
                     struct session *session, option_set wanted, struct failure *failure);

/* Checks that the file can be written, and that what was loaded is of this machine and build. */
bool checkpoint_begin(struct checkpoint *checkpoint, const struct options *options,
                      struct session *session, struct failure *failure);

/* Saves all of it, with its conclusions drawn anew. */
bool checkpoint_save(struct checkpoint *checkpoint, struct failure *failure);

/* The first of the plan's duels from `index` on that the results lack, or in which a process was
 * killed from outside. */
size_t checkpoint_next_duel(const struct checkpoint *checkpoint, const struct plan *plan,
                            size_t index);

/* Moves a finished duel's result to that place in the results, which may be their end, and saves
 * it. If that fails, a new duel is left out. Its result can be read for as long as the checkpoint.
 */
bool checkpoint_record(struct checkpoint *checkpoint, struct duel *duel, size_t index,
                       struct failure *failure);

/* Saves results that have all their duels. They are complete unless one is to be played again. */
bool checkpoint_complete(struct checkpoint *checkpoint, struct failure *failure);

/* For a command that was cut short. Adds to the cause in `failure` the command that goes on. */
enum exit_status checkpoint_break_off(struct checkpoint *checkpoint, const struct options *options,
                                      const struct plan *plan, struct failure *failure);

/* Says where the file is. A failed entry makes it a fault. */
enum exit_status checkpoint_conclude(struct checkpoint *checkpoint, const struct options *options,
                                     size_t failed, struct failure *failure);

void checkpoint_close(struct checkpoint *checkpoint);

size_t count_failed_entries(const struct results *results);

#endif
