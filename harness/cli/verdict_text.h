/* A duel from a results file in words and table cells, for the terminal and for Markdown. */
#ifndef HARNESS_VERDICT_TEXT_H
#define HARNESS_VERDICT_TEXT_H

#include "results.h"

enum { TABLE_COLUMN_LIMIT = 14, SENTENCE_SIZE = 2048, NOTE_SIZE = 512 };

struct verdict_row {
    const char *label;
    struct word cells[TABLE_COLUMN_LIMIT];
    const char *status, *reason; /* the reason is NULL if the row has cells */
    char note[NOTE_SIZE];
    bool wins;
};

struct verdict_text {
    char title[SENTENCE_SIZE];
    char agreement[SENTENCE_SIZE];
    const char *label_heading;
    struct word headings[TABLE_COLUMN_LIMIT]; /* of the cells */
    size_t column_count;
    struct verdict_row *rows; /* fastest first */
    size_t row_count;
    char conclusion[SENTENCE_SIZE];
};

/* Points into `duel`. */
void verdict_text_make(struct verdict_text *text, const json_t *duel);
/* Empty but for its number of rows. */
void verdict_text_start(struct verdict_text *text, const char *label_heading, size_t rows);
void verdict_text_free(struct verdict_text *text);

/* What the duel calls an "item" or "items". */
const char *item_word(const json_t *duel, const char *number);
void write_title(char *title, const json_t *duel);
struct word figure_or_dash(double value);
/* A parameter's value as it would be typed. */
struct word format_setting(const json_t *value);

#endif
