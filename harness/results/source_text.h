/* A source file's lines. Results keep only the file's digest, by which it is found again. */
#ifndef HARNESS_RESULTS_SOURCE_TEXT_H
#define HARNESS_RESULTS_SOURCE_TEXT_H

#include "base/arena.h"
#include "base/text.h"

struct source_text {
    struct word digest; /* empty if the file cannot be read */
    char *content;
};

struct source_text source_text_read(const char *path);
void source_text_free(struct source_text *source);

/* The line with that number, from 1: printable, with spaces for tabs, and cut if it is very long.
 * NULL past the end. */
const char *source_line_at(const struct source_text *source, size_t number, struct arena *arena);
/* The same without its indentation, and NULL if it is blank. */
const char *source_statement_at(const struct source_text *source, size_t number,
                                struct arena *arena);

#endif
