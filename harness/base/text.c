#include "base/text.h"

#include "base/os/conventions.h"
#include "base/storage.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word word_from(const char *text) {
    return format_word("%s", text_or(text, ""));
}

struct word format_word(const char *format, ...) {
    struct word word;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

struct word format_count(double count) {
    char digits[40];
    snprintf(digits, sizeof digits, "%.0f", fabs(count));
    struct word word = {{count <= -0.5 ? '-' : '\0'}};
    size_t at = strlen(word.text);
    for (size_t i = 0, length = strlen(digits); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            word.text[at++] = ',';
        }
        word.text[at++] = digits[i];
    }
    return word;
}

struct word format_figure(double value) {
    if (value == 0 || fabs(value) >= 99.95) {
        return format_count(value);
    }
    /* Just under a power of ten, rounding adds a digit. */
    int decimals = 2 - (int)floor(log10(fabs(value) / 0.9995));
    return format_word("%.*f", decimals > 20 ? 20 : decimals, value);
}

struct word format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1024;
    }
    return format_word(bytes < 100 ? "%.3g %s" : "%.0f %s", bytes, units[unit]);
}

struct word format_duration(double seconds) {
    if (seconds < 59.5) {
        return seconds < 0.9995 ? format_word("%.3g ms", seconds * 1e3)
                                : format_word("%.2g s", seconds);
    }
    long whole = lround(seconds);
    return format_word("%ld min %ld s", whole / 60, whole % 60);
}

struct word format_digest(uint64_t digest) {
    return format_word("%016" PRIx64, digest);
}

void text_append(char *text, size_t size, const char *format, ...) {
    size_t length = strlen(text);
    assert(length < size);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

static bool is_plain_argument(const char *argument) {
    const char *marks = ON_WINDOWS ? "_-+=,./:\\" : "_-+=,./:@";
    bool plain = *argument != '\0';
    for (const char *c = argument; *c; c++) {
        plain = plain && (isalnum((unsigned char)*c) || strchr(marks, *c));
    }
    return plain;
}

void text_append_argument(char *text, size_t size, const char *argument) {
    if (is_plain_argument(argument)) {
        text_append(text, size, " %s", argument);
        return;
    }
    const char quote = ON_WINDOWS ? '"' : '\'';
    text_append(text, size, " %c", quote);
    for (size_t backslashes = 0;; argument++) {
        /* On Windows, backslashes are doubled before a quote, and only there. */
        for (; ON_WINDOWS && backslashes > 0 && (!*argument || *argument == quote); backslashes--) {
            text_append(text, size, "\\");
        }
        if (!*argument) {
            break;
        }
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        text_append(text, size,
                    *argument != quote ? "%c"
                    : ON_WINDOWS       ? "\\%c"
                                       : "%c\\''",
                    *argument);
    }
    text_append(text, size, "%c", quote);
}

/* The bytes in the printable character at `text`, or 0 if there is none. */
static size_t printable_length(const unsigned char *text) {
    if (text[0] < 0x80) {
        return text[0] >= ' ' && text[0] != 0x7f;
    }
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    size_t length = 1 + (size_t)(text[0] >= 0xc0) + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & 0xffU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return length > 1 && code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_make_printable(char *text) {
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length == 0) {
            *text++ = '?';
        }
        text += length;
    }
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}

const char *path_basename(const char *path) {
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));) {
        path = separator + 1;
    }
    return path;
}

bool has_folder(const char *path) {
    return path_basename(path) > path;
}

static bool starts_with_drive(const char *path) {
    return isalpha((unsigned char)*path) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

bool path_is_absolute(const char *path) {
    return *path == '/' || *path == '\\' || starts_with_drive(path);
}

static bool matches_one(const char *name, size_t length, const char *pattern, size_t size) {
    bool is_open_before = *pattern == '*', is_open_after = pattern[size - 1] == '*';
    pattern += is_open_before;
    size -= (size_t)is_open_before + is_open_after;
    for (size_t at = 0; at + size <= length && (at == 0 || is_open_before); at++) {
        if (name[at] == *pattern && (is_open_after || at + size == length) &&
            memcmp(name + at, pattern, size) == 0) {
            return true;
        }
    }
    return false;
}

bool text_matches(const char *name, const char *patterns) {
    size_t length = strlen(name);
    for (const char *end = patterns;; patterns = ++end) {
        while (*end > ' ') {
            end++;
        }
        if (matches_one(name, length, patterns, (size_t)(end - patterns))) {
            return true;
        }
        if (!*end) {
            return false;
        }
    }
}

bool path_ends_in(const char *path, const char *endings) {
    const char *ending = strrchr(path_basename(path), '.');
    for (const char *at = endings; ending && (at = strstr(at, ending)); at++) {
        if (strcspn(at, " ") == strlen(ending)) {
            return true;
        }
    }
    return false;
}

/* Not the slash of km/h or of a / b. The kernel's own files name nobody, and advice names them. */
static bool starts_a_path(const char *text, const char *at) {
    const char *root = *at == '~' ? at + 1 : at;
    bool follows_a_flag = at - text >= 2 && at[-2] == '-' && isupper((unsigned char)at[-1]);
    bool starts_a_word = at == text || follows_a_flag || strchr(" \t\n\"'`([{<=:,;|@", at[-1]);
    bool is_on_server = text_starts_with(at, "\\\\") && isalnum((unsigned char)at[2]);
    return starts_a_word && (starts_with_drive(at) || is_on_server ||
                             (*root == '/' && root[1] && root[1] != ' ' &&
                              !text_starts_with(at, "/proc/") && !text_starts_with(at, "/sys/")));
}

/* A folder's name can hold spaces, so only punctuation or the next path surely ends a path. */
static const char *end_of_path(const char *text, const char *path) {
    const char *end = path + (starts_with_drive(path) ? strlen("C:/") : 1);
    while (*end && !strchr("\"\n", *end) && !(strchr(":;'`]", *end) && end[1] == ' ') &&
           !starts_a_path(text, end)) {
        end++;
    }
    return end;
}

/* A home folder is named after its user. */
static bool ends_in_homes(const char *path, const char *end) {
    const size_t length = strlen("/Users/");
    return (size_t)(end - path) >= length - 1 &&
           (text_starts_with(end - (length - 1), "/home/") ||
            ((size_t)(end - path) >= length && text_matches(end - length, "/Users/* \\Users\\*")));
}

void text_remove_folders(char *text) {
    for (char *at = text; *at;) {
        const char *name = starts_a_path(text, at) ? end_of_path(text, at) : at;
        const char *separators = *at == '/' || *at == '~' ? PATH_SEPARATORS : "/\\";
        while (name > at && !strchr(separators, name[-1])) {
            name--;
        }
        if (name <= at + 1) {
            at++;
            continue;
        }
        if (ends_in_homes(at, name)) {
            name += strcspn(name, " \"'`)]>:,;");
            *at++ = '~';
        }
        memmove(at, name, strlen(name) + 1);
    }
}

char *text_split(char **rest, char separator) {
    char *first = *rest;
    char *end = first ? strchr(first, separator) : NULL;
    if (end) {
        *end++ = '\0';
    }
    *rest = end;
    return first;
}

bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_equal(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

bool text_differs(const char *a, const char *b) {
    return strcmp(text_or(a, ""), text_or(b, "")) != 0;
}

/* Returns what follows the number, or NULL. strtod alone would take hexadecimal, inf and nan. */
static const char *parse_leading_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end) + 0.0; /* -0 becomes 0 */
    size_t length = (size_t)(end - text);
    return length > 0 && strspn(text, "0123456789+-.eE") >= length && isfinite(*value) ? end : NULL;
}

bool parse_number(const char *text, double *value) {
    return text_equal(parse_leading_number(text, value), "");
}

bool parse_share(const char *text, double *share) {
    struct word number = word_from(text);
    char *sign = strchr(number.text, '%');
    bool is_percentage = sign && !sign[1];
    if (is_percentage) {
        *sign = '\0';
    }
    bool valid = parse_number(number.text, share);
    *share /= valid && is_percentage ? 100 : 1;
    return valid;
}

bool parse_count(const char *text, double *count) {
    const char *suffix = parse_leading_number(text, count);
    if (text_equal(suffix, "k") || text_equal(suffix, "K")) {
        *count *= 1e3;
    } else if (text_equal(suffix, "M")) {
        *count *= 1e6;
    } else if (!text_equal(suffix, "")) {
        return false;
    }
    bool whole = fabs(*count - round(*count)) < 1e-6;
    *count = round(*count);
    return whole && *count >= 0;
}

static bool text_equal_ignoring_case(const char *text, const char *lower_case) {
    while (*text && tolower((unsigned char)*text) == (unsigned char)*lower_case) {
        text++;
        lower_case++;
    }
    return !*text && !*lower_case;
}

bool parse_duration(const char *text, double *seconds) {
    /* The micro sign and the Greek letter look alike. 0 marks a rate. */
    static const struct {
        const char *name;
        double in_a_second;
    } units[] = {{"ns", 1e9}, {"us", 1e6}, {"\u00b5s", 1e6}, {"\u03bcs", 1e6},
                 {"ms", 1e3}, {"s", 1},    {"fps", 0},       {"hz", 0}};
    static const char *const spaces[] = {" ", "\u00a0", "\u2009", "\u202f"};
    double number = 0;
    const char *unit = parse_leading_number(text, &number);
    for (size_t i = 0; unit && i < COUNT_OF(spaces); i++) {
        unit += text_starts_with(unit, spaces[i]) ? strlen(spaces[i]) : 0;
    }
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (text_equal_ignoring_case(unit, units[i].name)) {
            *seconds = units[i].in_a_second > 0 ? number / units[i].in_a_second : 1 / number;
            return isfinite(*seconds);
        }
    }
    return false;
}

struct sentence fill_template(const char *template, const struct placeholder *placeholders) {
    struct sentence message = {{0}};
    for (const char *brace; (brace = strchr(template, '{'));) {
        const struct placeholder *found = placeholders;
        while (found->name && !text_starts_with(brace, found->name)) {
            found++;
        }
        assert(found->name);
        SAY(&message, "%.*s%s", (int)(brace - template), template, found->value);
        template = brace + strlen(found->name);
    }
    SAY(&message, "%s", template);
    return message;
}

void print_csv_text(const char *text, FILE *stream) {
    /* A spreadsheet would run these as formulas; after an apostrophe they stay text. */
    const char *start = text + strspn(text, " ");
    bool formula = *start && strchr("=+-@\t\r", *start);
    bool quoted = formula || strpbrk(text, ",;\"\r\n\t");
    fprintf(stream, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++) {
        fprintf(stream, "%s%c", *text == '"' ? "\"" : "", *text);
    }
    fprintf(stream, "%s", quoted ? "\"" : "");
}
