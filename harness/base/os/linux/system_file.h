/* The one-line files under /proc and /sys. */
#ifndef HARNESS_BASE_OS_LINUX_SYSTEM_FILE_H
#define HARNESS_BASE_OS_LINUX_SYSTEM_FILE_H

#include <stdbool.h>

struct system_line {
    char text[512]; /* empty if it could not be read */
};

/* The first line of the file at a formatted path. */
__attribute__((format(printf, 1, 2))) struct system_line system_file_line(const char *format, ...);

/* What follows `key` and any blanks or colon, on the first line that starts with it. */
struct system_line system_file_field(const char *path, const char *key);

/* The number that a line starts with, or `otherwise`. */
double system_line_number(struct system_line line, double otherwise);

#endif
