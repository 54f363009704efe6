/* Numbers and names as users read and type them. The process stays in the C locale. */
#ifndef HARNESS_BASE_TEXT_H
#define HARNESS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Returned by value, so that several can be passed to one printf. */
struct word {
    char text[64];
};

/* Cut to fit. NULL gives the empty word. */
struct word word_from(const char *text);
__attribute__((format(printf, 1, 2))) struct word format_word(const char *format, ...);

/* 1,234,567 */
struct word format_count(double count);
/* At least three significant digits and no exponent: 0.0123, 1.20, 123, 12,346 */
struct word format_figure(double value);
/* 48 KiB, 1.25 MiB */
struct word format_bytes(double bytes);
/* 250 ms, 1.5 s, 3 min 20 s */
struct word format_duration(double seconds);
struct word format_digest(uint64_t digest);

enum { SENTENCE_SIZE = 2048 };

/* Built piece by piece, and returned by value. */
struct sentence {
    char text[SENTENCE_SIZE];
};

/* Appends to any struct that has an array `text`, and cuts what does not fit. */
#define SAY(to, ...) text_append((to)->text, sizeof(to)->text, __VA_ARGS__)
/* Appends a space and the argument, quoted if the system's shell would not take it literally. */
#define SAY_ARGUMENT(to, argument) text_append_argument((to)->text, sizeof(to)->text, argument)

__attribute__((format(printf, 3, 4))) void text_append(char *text, size_t size, const char *format,
                                                       ...);
void text_append_argument(char *text, size_t size, const char *argument);

struct placeholder {
    const char *name; /* with its braces */
    const char *value;
};

/* For wording that stands in a table. `placeholders` ends with a NULL name, and has each one that
 * the template uses. */
struct sentence fill_template(const char *template, const struct placeholder *placeholders);

/* As one cell, quoted if need be. */
void print_csv_text(const char *text, FILE *stream);

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void text_make_printable(char *text);
/* The columns that UTF-8 text takes, at one for each character. */
size_t text_width(const char *text);

const char *path_basename(const char *path);
bool has_folder(const char *path);
/* On Linux or on Windows, since debug information may be from either. */
bool path_is_absolute(const char *path);
/* `endings` are separated by spaces, as in ".c .cpp". */
bool path_ends_in(const char *path, const char *endings);

/* Cuts every absolute path in the text down to the name of its file. */
void text_remove_folders(char *text);

/* Ends the text at `*rest` at its first separator and returns it. `*rest` moves past that, or
 * becomes NULL if there was none. Given NULL, returns NULL. */
char *text_split(char **rest, char separator);

/* Whether neither is NULL, and they are equal. */
bool text_equal(const char *a, const char *b);

/* Takes NULL for the empty text. */
bool text_differs(const char *a, const char *b);

static inline const char *text_or(const char *text, const char *otherwise) {
    return text && *text ? text : otherwise;
}

bool text_starts_with(const char *text, const char *start);

/* `patterns` are separated by spaces, and each may start or end with a *. */
bool text_matches(const char *name, const char *patterns);

/* A finite decimal number and nothing else. */
bool parse_number(const char *text, double *value);
/* The same, or a percentage: 0.01, 1%. */
bool parse_share(const char *text, double *share);
/* A whole number, with k or M for thousands or millions: 1000, 64k, 1.5M, 1e6. */
bool parse_count(const char *text, double *count);
/* A number with a unit of time, or a frame rate: 250ms, 1.5 s, 60fps. */
bool parse_duration(const char *text, double *seconds);

#endif
