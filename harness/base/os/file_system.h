/* Within base/os/: what whole_files.c needs of the operating system beyond the descriptors of the C
 * library. On failure each leaves the cause in errno. */
#ifndef HARNESS_BASE_OS_FILE_SYSTEM_H
#define HARNESS_BASE_OS_FILE_SYSTEM_H

#include "base/os/files.h"

/* The file that `path` leads to, and the permissions for its replacement. False if it may not be
 * written. */
bool find_target(const char *path, struct path *target, unsigned *permissions);

/* FOLDER/.NAME.ENDING */
struct path hidden_path_beside(const char *path, const char *ending);

/* A descriptor to write to, which children do not inherit, or -1. `is_new` fails if it exists. */
int open_to_write(const char *path, bool is_new, unsigned permissions);
bool write_at(int descriptor, size_t offset, const char *content, size_t size);
bool wait_for_disk(int descriptor);

/* In one step. */
bool rename_over(const char *from, const char *to);
/* False where that cannot be done in one step. */
bool swap_names(const char *first, const char *second);

/* It changes whenever the file does. */
uint64_t identity_of(const char *path);

bool make_folder(const char *path);
/* And no link to one. */
bool is_plain_folder(const char *path);
/* In which programs keep files that they can do without. Empty if there is none. */
struct path user_cache_folder(void);

/* file_lock_take, for the file at lock->path. */
bool lock_file(struct file_lock *lock, bool waits);

#endif
