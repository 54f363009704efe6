#include "patterns/trace/row_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES_IN_A_ROW = 100, ROWS_TO_SHOW_A_FORMAT = 20 };

static enum line_result read_line(struct row_reader *reader, struct failure *failure) {
    enum line_result result = text_stream_append_line(&reader->text, &reader->row, failure);
    if (result == LINE_READ && !reader->text.line_was_ended) {
        reader->unended_line = reader->text.line_number;
    }
    return result;
}

static bool take_sample(struct row_reader *reader, struct failure *failure) {
    while (reader->sampled < SAMPLED_LINES) {
        reader->row.used = 0;
        enum line_result result = read_line(reader, failure);
        if (result != LINE_READ) {
            bool is_of_a_line = reader->text.started && !reader->text.error;
            return result == LINE_NONE_LEFT ||
                   (is_of_a_line &&
                    FAIL(failure, "line %zu: %s", reader->text.line_number, failure->text));
        }
        const char *text = reader->row.data;
        if (text[strspn(text, " \t")]) {
            reader->sample[reader->sampled++] = (struct sampled_line){
                must_copy(text, reader->row.used + 1, 1), reader->text.line_number};
        }
    }
    return true;
}

static enum line_result append_line(struct row_reader *reader, size_t *number,
                                    struct failure *failure) {
    if (reader->next_sampled >= reader->sampled) {
        *number = reader->text.line_number + 1;
        return read_line(reader, failure);
    }
    const struct sampled_line *line = &reader->sample[reader->next_sampled++];
    memcpy(buffer_append(&reader->row, strlen(line->text) + 1), line->text, strlen(line->text) + 1);
    reader->row.used--;
    *number = line->number;
    return LINE_READ;
}

/* A row may start with an id such as #12, or with a spreadsheet's #REF! in place of its frame. */
static bool is_comment(const struct row_reader *reader) {
    const char *comment = comment_in(reader->row.data);
    const size_t *columns = reader->table_shape.choice.columns;
    if (!comment || *comment == ' ' || reader->cells.count != reader->table_shape.width) {
        return comment != NULL;
    }
    return columns[ROLE_FRAME] == 0 ? !isupper((unsigned char)*comment) ||
                                          !cell_is_number(reader->cells.at[columns[ROLE_X]])
                                    : !cell_is_number(reader->cells.at[columns[ROLE_FRAME]]);
}

/* 0 if it does not end in a decimal mark and digits. */
static size_t count_decimals(struct cell cell) {
    size_t start = cell.length;
    while (start > 0 && isdigit((unsigned char)cell.text[start - 1])) {
        start--;
    }
    return start > 0 && (cell.text[start - 1] == '.' || cell.text[start - 1] == ',')
               ? cell.length - start
               : 0;
}

static struct cell last_cell(const struct cells *cells) {
    return cells->at[size_min(cells->count, CELL_LIMIT) - 1];
}

static void note_shape(struct row_shape *shape, const struct cells *cells) {
    struct cell last = last_cell(cells);
    size_t decimals = count_decimals(last);
    if (shape->rows++ == 0) {
        *shape = (struct row_shape){1, cells->count, cells->components, decimals};
    }
    shape->fewest_cells = size_min(shape->fewest_cells, cells->count);
    shape->fewest_components = size_min(shape->fewest_components, cells->components);
    if (decimals != shape->decimals && !cell_is_missing(last)) {
        shape->decimals = SIZE_MAX;
    }
}

static size_t last_needed_column(const struct table_shape *table_shape) {
    size_t last = 0;
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        size_t column = table_shape->choice.columns[role];
        last = column == NO_COLUMN ? last : size_max(last, column);
    }
    return last;
}

/* Many a whole file lacks the end of its last line too, so that alone shows nothing. */
static bool may_be_cut_off(const struct row_reader *reader) {
    return reader->line == reader->unended_line && reader->shape.rows > 0;
}

static bool is_cut_off(const struct row_reader *reader) {
    const struct cells *cells = &reader->cells;
    const struct row_shape *shape = &reader->shape;
    if (!may_be_cut_off(reader)) {
        return false;
    }
    bool is_short = cells->inside_quote || cells->count < shape->fewest_cells ||
                    cells->components < shape->fewest_components;
    /* A cell that is not read can hold anything. */
    if (cells->count - 1 > last_needed_column(&reader->table_shape)) {
        return is_short && cells_can_slip(reader->table_shape.dialect);
    }
    struct cell last = last_cell(cells);
    bool stops_in_number = last.length > 0 && !cell_is_number(last) &&
                           strspn(last.text, "+-.,eE0123456789") >= last.length &&
                           cells->count - 1 != reader->table_shape.choice.columns[ROLE_ID];
    bool lacks_decimals = shape->rows >= ROWS_TO_SHOW_A_FORMAT && shape->decimals != SIZE_MAX &&
                          count_decimals(last) < shape->decimals &&
                          (last.length == 0 || cell_is_number(last));
    return is_short || lacks_decimals || stops_in_number;
}

/* Into `cells`, with as many lines as its quotes span. */
static enum line_result next_row(struct row_reader *reader, struct failure *failure) {
    reader->row.used = 0;
    enum line_result result = append_line(reader, &reader->line, failure);
    for (size_t lines = 1; result == LINE_READ; lines++) {
        cells_split(&reader->cells, reader->row.data, reader->table_shape.dialect);
        if (!reader->cells.inside_quote || comment_in(reader->row.data) || may_be_cut_off(reader)) {
            break;
        }
        *(char *)buffer_append(&reader->row, 1) = ' ';
        result = append_line(reader, &(size_t){0}, failure);
        if (result == LINE_NONE_LEFT || lines == MOST_LINES_IN_A_ROW) {
            describe_failure(failure, "a quote is never closed");
            return LINE_BAD;
        }
    }
    return result;
}

bool row_reader_start(struct row_reader *reader, const struct column_wishes *wishes,
                      struct failure *failure) {
    bool started = take_sample(reader, failure) &&
                   (reader->sampled == 0 || find_table_shape(&reader->table_shape, reader->sample,
                                                             reader->sampled, wishes, failure));
    reader->next_sampled = reader->table_shape.first_row;
    reader->is_below_header = reader->table_shape.header != NULL;
    return started;
}

/* Such as "s", "", "m", "m". A row of a spreadsheet's errors has no number either. */
static bool could_be_units(const struct row_reader *reader) {
    const struct cells *cells = &reader->cells;
    size_t x = reader->table_shape.choice.columns[ROLE_X];
    bool could = cells->filled <= reader->table_shape.width && x < cells->count &&
                 cells->at[x].length > 0 && *cells->at[x].text != '#';
    for (size_t i = 0; could && i < cells->filled; i++) {
        could = !cell_is_number(cells->at[i]);
    }
    for (size_t i = 0; could && i < cells->at[x].length; i++) {
        could = !isdigit((unsigned char)cells->at[x].text[i]);
    }
    return could;
}

/* Files that were joined have their header again, and perhaps a byte order mark before it. */
static bool is_header(const struct row_reader *reader) {
    static const char mark[] = "\xef\xbb\xbf";
    const char *row = reader->row.data;
    row += text_starts_with(row, mark) ? strlen(mark) : 0;
    return text_equal(row, reader->table_shape.header) ||
           text_equal(comment_in(row), reader->table_shape.header);
}

enum line_result row_reader_next(struct row_reader *reader, struct failure *failure) {
    for (;;) {
        enum line_result result = reader->sampled > 0 ? next_row(reader, failure) : LINE_NONE_LEFT;
        if (result != LINE_READ) {
            return result;
        }
        if (is_header(reader)) {
            reader->is_below_header = true;
            reader->repeated_headers++;
        } else if (reader->cells.filled > 0 && !is_comment(reader) &&
                   !(reader->is_below_header && could_be_units(reader))) {
            break;
        }
    }
    if (is_cut_off(reader)) {
        reader->cut_off_line = reader->line;
        return LINE_NONE_LEFT;
    }
    reader->is_below_header = false;
    note_shape(&reader->shape, &reader->cells);
    return LINE_READ;
}

void row_reader_free(struct row_reader *reader) {
    for (size_t i = 0; i < reader->sampled; i++) {
        free((char *)reader->sample[i].text);
    }
    buffer_free(&reader->row);
}
