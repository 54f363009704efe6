#include "table_text.h"

#include "storage.h"

#include <math.h>
#include <stdlib.h>

void table_text_start(struct table_text *text, const char *label_heading, size_t rows) {
    *text = (struct table_text){.label_heading = label_heading,
                                .rows = must_allocate(rows, sizeof *text->rows),
                                .row_count = rows};
}

void table_text_free(struct table_text *text) {
    free(text->rows);
}

struct word figure_or_dash(double value) {
    return isnan(value) ? (struct word){"-"} : format_figure(value);
}
