/* Files that are read whole and replaced whole or not at all. */
#ifndef HARNESS_PLATFORM_FILES_H
#define HARNESS_PLATFORM_FILES_H

#include "common/failure.h"
#include "platform/path.h"

#include <stddef.h>
#include <stdint.h>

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

/* 0 if it cannot be read. */
uint64_t file_digest(const char *path);

/* False on a file system that is mounted noexec, from which no library can be loaded. */
bool allows_programs(const char *path);

/* A new empty file in TMPDIR, for a library that is to be loaded. */
bool make_temporary_library(struct path *path, struct failure *failure);

/* The same for a folder, and its removal with the files in it. */
bool make_temporary_folder(struct path *path, struct failure *failure);
void remove_temporary_folder(const char *path);

/* A short path by which this process and its children can read the file once it is removed. */
struct path keep_open(const char *path);

/* The same for a new file that is in no folder. */
bool keep_in_memory(const char *content, size_t size, struct path *path, struct failure *failure);

/* Makes a folder and its parents. */
bool make_folders(const char *path, struct failure *failure);

/* Where this user's cacheduel keeps a file that it can do without. Makes the folder. */
bool user_cache_file(const char *name, struct path *path);

/* In seconds, or NaN if there is no such file. */
double file_change_time(const char *path);

/* The most recently changed file that matches a shell pattern. */
bool newest_file(const char *pattern, char *path, size_t size);

#endif
