/* Where a command's results go: a file that no other command writes meanwhile, and whose earlier
 * results are kept, or standard output. */
#ifndef HARNESS_CLI_DESTINATION_H
#define HARNESS_CLI_DESTINATION_H

#include "platform/file_lock.h"
#include "results/writer.h"

#define DEFAULT_FOLDER "results/local"

/* Set `path`, or leave it empty for a new file in DEFAULT_FOLDER, and leave the rest zero. */
struct destination {
    struct path path;
    FILE *standard_output; /* if that is where they go */
    struct file_lock lock;
    struct results_appender appender;
    bool needs_backup;
    struct path backup; /* empty until one is made */
};

/* Loads the file, to write it again. This and destination_open wait for any other writer. */
bool destination_load(struct destination *destination, struct results *results,
                      struct failure *failure);
/* For results that start afresh. Makes the file's folder, and changes nothing else yet. */
bool destination_open(struct destination *destination, const char *command,
                      struct failure *failure);

bool destination_save(struct destination *destination, const struct results *results,
                      struct failure *failure);
/* For results that have only gained duels. */
bool destination_append(struct destination *destination, const struct results *results,
                        struct failure *failure);

/* When the command ends: standard output gets the results, and the user is told of any backup. */
bool destination_finish(struct destination *destination, const struct results *results,
                        struct failure *failure);

/* What advice calls the file. */
const char *destination_name(const struct destination *destination);

void destination_close(struct destination *destination);

#endif
