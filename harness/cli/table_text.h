/* A table in words and cells, which the terminal and the Markdown export each lay out. */
#ifndef HARNESS_TABLE_TEXT_H
#define HARNESS_TABLE_TEXT_H

#include "text.h"

enum { TABLE_COLUMN_LIMIT = 14, SENTENCE_SIZE = 2048, NOTE_SIZE = 512 };

struct table_row {
    const char *label;
    struct word cells[TABLE_COLUMN_LIMIT];
    const char *status, *reason; /* the reason is NULL if the row has cells */
    char note[NOTE_SIZE];
    bool wins;
};

struct table_text {
    char title[SENTENCE_SIZE];
    char subtitle[SENTENCE_SIZE];
    const char *label_heading;
    struct word headings[TABLE_COLUMN_LIMIT]; /* of the cells */
    size_t column_count;
    struct table_row *rows;
    size_t row_count;
    char conclusion[SENTENCE_SIZE];
};

/* Empty but for its number of rows. */
void table_text_start(struct table_text *text, const char *label_heading, size_t rows);
void table_text_free(struct table_text *text);

struct word figure_or_dash(double value);

#endif
