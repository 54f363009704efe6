/* A duel from a results file in words and table cells, for the terminal and for Markdown. */
#ifndef HARNESS_VERDICT_TEXT_H
#define HARNESS_VERDICT_TEXT_H

#include "json_values.h"
#include "text.h"

enum { TABLE_COLUMN_LIMIT = 12, SENTENCE_SIZE = 2048 };

struct verdict_row {
    const char *label;
    struct word cells[TABLE_COLUMN_LIMIT];
    const char *status, *reason; /* the reason is NULL if the entry was timed */
    bool wins;
};

struct verdict_text {
    char title[SENTENCE_SIZE];
    char agreement[SENTENCE_SIZE];
    struct word headings[TABLE_COLUMN_LIMIT]; /* of the cells */
    size_t column_count;
    struct verdict_row *rows; /* fastest first */
    size_t row_count;
    char conclusion[SENTENCE_SIZE];
};

/* Points into `duel`. */
void verdict_text_make(struct verdict_text *text, const json_t *duel);
void verdict_text_free(struct verdict_text *text);

/* The label, or for want of one the variant. */
const char *entry_label(const json_t *entry);
bool entry_was_timed(const json_t *entry);
/* A parameter's value as it would be typed. */
struct word format_setting(const json_t *value);

#endif
