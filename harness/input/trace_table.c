#include "trace_table.h"

#include "text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { COLUMNS = 4, LONGEST_LINE = 65536 };

static const char *const column_names[COLUMNS] = {"frame", "id", "x", "y"};
static const char blanks[] = " \t\r";

static char *trim(char *text) {
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

/* Splits at commas if there are any, else at blanks. Counts the fields that do not fit too. */
static size_t split(char *line, char *fields[COLUMNS]) {
    bool commas = strchr(line, ',') != NULL;
    size_t count = 0;
    while (line) {
        char *field = strsep(&line, commas ? "," : blanks);
        if (commas || *field) {
            if (count < COLUMNS) {
                fields[count] = trim(field);
            }
            count++;
        }
    }
    return count;
}

/* Digits, perhaps followed by a point and zeros. Not read as a double, which holds 53 bits. */
static bool parse_whole(const char *text, uint64_t *value) {
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    if (*rest == '.') {
        rest += 1 + strspn(rest + 1, "0");
    }
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return digits > 0 && *rest == '\0' && errno == 0;
}

static bool parse_row(char *const fields[COLUMNS], struct table_row *row, struct failure *failure) {
    bool negative = fields[0][0] == '-';
    uint64_t frame = 0;
    if (!parse_whole(fields[0] + negative, &frame) || frame > INT64_MAX) {
        return FAIL(failure, "frame '%.40s' is not a whole number", fields[0]);
    }
    row->frame = negative ? -(int64_t)frame : (int64_t)frame;
    if (!parse_whole(fields[1], &row->id)) {
        return FAIL(failure, "id '%.40s' is not a whole number from 0 to 2^64 - 1", fields[1]);
    }
    float *coordinates[] = {&row->x, &row->y};
    for (size_t i = 0; i < 2; i++) {
        double value = 0;
        if (!parse_number(fields[2 + i], &value) || !isfinite((float)value)) {
            return FAIL(failure, "%s '%.40s' is not a finite number that fits a 32-bit float",
                        column_names[2 + i], fields[2 + i]);
        }
        *coordinates[i] = (float)value;
    }
    return true;
}

static bool read_line(char *line, bool first, size_t number, struct buffer *rows,
                      struct failure *failure) {
    char *fields[COLUMNS];
    size_t count = split(line, fields);
    if (count != COLUMNS) {
        return FAIL(failure,
                    "expected the 4 columns frame, id, x, y, separated by commas, tabs or "
                    "spaces, but found %zu",
                    count);
    }
    double ignored = 0;
    if (first && !parse_number(fields[0], &ignored)) {
        for (size_t i = 0; i < COLUMNS; i++) {
            if (strcasecmp(fields[i], column_names[i]) != 0) {
                return FAIL(
                    failure,
                    "a header must be frame, id, x, y in that order, but column %zu is '%.40s'",
                    i + 1, fields[i]);
            }
        }
        return true;
    }
    struct table_row row = {.line = number};
    if (!parse_row(fields, &row, failure)) {
        return false;
    }
    memcpy(buffer_append(rows, sizeof row), &row, sizeof row);
    return true;
}

/* Reads up to the next line end. Returns what stopped it: '\n', EOF, or a byte that it cannot hold.
 */
static int next_line(FILE *stream, char line[LONGEST_LINE + 1]) {
    size_t length = 0;
    int c = getc_unlocked(stream);
    for (; c != EOF && c != '\n' && c != '\0' && length < LONGEST_LINE; c = getc_unlocked(stream)) {
        line[length++] = (char)c;
    }
    line[length] = '\0';
    return c;
}

bool trace_table_read(FILE *stream, struct buffer *rows, struct failure *failure) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char line[LONGEST_LINE + 1];
    bool first = true;
    int end = 0;
    for (size_t number = 1; end != EOF; number++) {
        end = next_line(stream, line);
        if (ferror(stream)) {
            return FAIL(failure, "line %zu: %s", number, strerror(errno));
        }
        if (end == '\0') {
            return FAIL(failure, "line %zu: a zero byte; a trace is text in UTF-8", number);
        }
        if (end != '\n' && end != EOF) {
            return FAIL(failure, "line %zu: longer than %d bytes", number, LONGEST_LINE);
        }
        char *text = trim(number == 1 && strncmp(line, byte_order_mark, 3) == 0 ? line + 3 : line);
        if (*text == '\0' || *text == '#') {
            continue;
        }
        if (!read_line(text, first, number, rows, failure)) {
            return FAIL(failure, "line %zu: %s", number, failure->message);
        }
        first = false;
    }
    return true;
}
