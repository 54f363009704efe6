/* Lets one process at a time write a file. The lock is on a hidden file beside it, since the file
 * itself is replaced as it is written. */
#ifndef HARNESS_PLATFORM_FILE_LOCK_H
#define HARNESS_PLATFORM_FILE_LOCK_H

#include "platform/path.h"

#include <stdbool.h>

/* Zero is valid, and holds nothing. */
struct file_lock {
    struct path path;
    int descriptor;
    bool held;
};

/* False only if another process has the lock, and `waits` is false. Where no lock can be made, as
 * in a folder that cannot be written, there is none. It ends with this process, and children lack
 * it. */
bool file_lock_take(struct file_lock *lock, const char *path, bool waits);
void file_lock_release(struct file_lock *lock);

#endif
