/* Within platform/: the steps of replacing a file by another that was written beside it. On failure
 * each leaves the cause in errno. */
#ifndef HARNESS_PLATFORM_TEMPORARY_FILE_H
#define HARNESS_PLATFORM_TEMPORARY_FILE_H

#include "platform/path.h"

#include <stdbool.h>
#include <sys/types.h>

/* The file that `path` leads to, and the permissions for its replacement. False if it may not be
 * written. */
bool find_target(const char *path, struct path *target, mode_t *mode);

/* FOLDER/.NAME.ENDING */
struct path hidden_path_beside(const char *path, const char *ending);

bool write_at(int descriptor, size_t offset, const char *content, size_t size);

/* Waits for the disk, if all has been `written` so far, and closes the file either way. */
bool sync_and_close(int descriptor, bool written);

#endif
