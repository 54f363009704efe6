/* Files that are read whole, and replaced whole or not at all. */
#ifndef HARNESS_BASE_OS_FILES_H
#define HARNESS_BASE_OS_FILES_H

#include "base/failure.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { PATH_SIZE = 4096 };

struct path {
    char text[PATH_SIZE];
};

/* Absolute, without links and with forward slashes, if it exists; otherwise as it is. */
struct path path_resolve(struct path path);

enum file_kind { FILE_ABSENT, FILE_EMPTY, FILE_WITH_CONTENT, FILE_DISCARDS, FILE_SPECIAL };

/* FILE_DISCARDS is /dev/null. FILE_SPECIAL is a folder, a pipe or any other device. */
enum file_kind file_kind_of(const char *path);

/* Whether file_replace would be allowed to work. Changes nothing. */
bool file_can_replace(const char *path, struct failure *failure);

/* After a crash or a failure the file has its old content or the new. Follows a symbolic link. */
bool file_replace(const char *path, const char *content, size_t size, struct failure *failure);

/* Copies a file to the first of PATH.1.bak, PATH.2.bak and so on that does not exist. */
bool file_back_up(const char *path, struct path *copy, struct failure *failure);

/* All of it, and a terminator after `size` bytes. NULL on failure; otherwise release it with free.
 */
char *file_read(const char *path, size_t *size, struct failure *failure);
/* The same, with the cause of a failure in errno. */
char *stream_read(FILE *stream, size_t *size);

/* 0 unless it is a regular file. */
size_t file_size(const char *path);

/* 0 if it cannot be read. */
uint64_t file_digest(const char *path);

/* False on a file system that is mounted noexec, from which no library can be loaded. */
bool allows_programs(const char *path);

/* A new empty file in the folder for temporary ones, for a library that is to be loaded. */
bool make_temporary_library(struct path *path, struct failure *failure);

/* A path by which this process and its children can read the file, whoever tries to remove it. */
struct path keep_open(const char *path);

/* The same for a new file, which goes when this process does. */
bool keep_in_memory(const char *content, size_t size, struct path *path, struct failure *failure);

/* A whole file, read-only, for as long as the process lasts. NULL on failure. */
const void *file_map(const char *path);

/* Makes a folder and its parents. */
bool make_folders(const char *path, struct failure *failure);

/* Where this user's cacheduel keeps a file that it can do without. Makes the folder. */
bool user_cache_file(const char *name, struct path *path);

/* In seconds, or NaN if there is no such file. The second also counts a move into its place, and
 * cannot be set back. */
double file_change_time(const char *path);
double file_status_time(const char *path);

/* Visits the files in a folder and below it, nearest first, until `visit` returns false. Passes
 * over hidden folders, and links to folders. */
void for_each_file(const char *folder, bool (*visit)(void *context, const char *path),
                   void *context);

/* The most recently changed file in the folder whose name starts and ends so. */
bool newest_file(const char *folder, const char *start, const char *ending, struct path *newest);

/* --- Lets one process at a time write a file. The lock is on a hidden file beside it, since the
 * file itself is replaced as it is written. */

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

/* --- A file whose text grows before a fixed ending. It is whole at every moment, and an update
 * costs only what is new: a hidden copy beside it is brought up to date, and the two swap names. */

/* One of the two copies as it was last written, so that a change by another program is noticed. */
struct file_copy {
    size_t text_bytes; /* 0 if it has to be written from the start */
    uint64_t identity;
};

/* Zero is valid, and has written nothing. */
struct growing_file {
    struct path spare_path;
    struct file_copy visible, spare;
};

/* Gives the file this content, which ends in an ending of `ending_bytes`. What comes before that
 * must start as it did in the last call. After a crash or a failure the file has its old content or
 * the new. */
bool growing_file_update(struct growing_file *file, const char *path, const char *content,
                         size_t bytes, size_t ending_bytes, struct failure *failure);

/* Removes the hidden copy, and leaves `file` zero. */
void growing_file_close(struct growing_file *file);

#endif
