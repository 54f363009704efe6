#include "base/os/linux/system_file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct system_line system_file_field(const char *path, const char *key) {
    struct system_line found = {{0}};
    FILE *stream = fopen(path, "r");
    if (!stream) {
        return found;
    }
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stream) > 0) {
        if (strncmp(line, key, strlen(key)) == 0) {
            const char *value = line + strlen(key);
            value += strspn(value, " \t:");
            snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(value, "\n"), value);
            break;
        }
    }
    free(line);
    fclose(stream);
    return found;
}

struct system_line system_file_line(const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return system_file_field(path, "");
}

double system_line_number(struct system_line line, double otherwise) {
    char *end = NULL;
    double number = strtod(line.text, &end);
    return end == line.text ? otherwise : number;
}
