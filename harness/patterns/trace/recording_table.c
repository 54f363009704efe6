#include "patterns/trace/recording_table.h"

#include "base/storage.h"
#include "patterns/trace/row_reader.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- Text that people give in place of a table: JSON, or an engine's whole log. */

/* A table may have a line of JSON for a title, so the second line counts too. */
static bool is_json(const struct sampled_line *lines, size_t count) {
    bool found = count > 0;
    for (size_t i = 0; found && i < size_min(count, 2); i++) {
        const char *text = lines[i].text + strspn(lines[i].text, " \t");
        bool opens = *text == '{' || (*text == '[' && strchr("[{\"", text[1]));
        found = opens || (i > 0 && (strstr(text, "\":") || *text == '['));
    }
    return found;
}

/* In "[12.00.00][ 7]LogTemp: Warning: 7,Bot,...", that is "LogTemp: Warning: ". Empty if the line
 * has none. */
static struct word find_log_label(const char *line) {
    const char *end = strstr(line, ": ");
    while (end && !isdigit((unsigned char)end[2])) {
        end = strstr(end + 2, ": ");
    }
    const char *start = end;
    while (end && start > line && (isalpha((unsigned char)start[-1]) || strchr("_: ", start[-1]))) {
        start--;
    }
    bool is_label =
        end && end - start > 1 && end - start < 60 && start < line + strcspn(line, ",;\t|(");
    return is_label ? format_word("%.*s", (int)(end + 2 - start), start) : (struct word){{0}};
}

/* For lines that could not be read as a table. If they are one of those, returns true, and
 * `failure` says how to make a table of them. */
static bool name_other_kind_of_text(const struct sampled_line *lines, size_t count,
                                    struct failure *failure) {
    if (is_json(lines, count)) {
        describe_failure(failure, "this is JSON, and a trace is a table such as CSV. With an "
                                  "object on each line, convert it as in "
                                  "`jq -r '[.tick, .id, .x, .y] | @csv'`, using your own keys");
        return true;
    }
    /* The last lines of the sample are past the engine's own start. */
    struct word label = count > 1 ? find_log_label(lines[count - 1].text) : (struct word){{0}};
    if (*label.text && text_equal(label.text, find_log_label(lines[count - 2].text).text)) {
        describe_failure(failure,
                         "this is a log, with text before each row. Keep only the rows, as in `sed "
                         "-n 's/^.*%s//p'`",
                         label.text);
        return true;
    }
    return false;
}

/* --- Finds the table among the lines, and its header. */

enum { MOST_ROWS = 100000000, LONGEST_ID = 255 };

#define THOUSANDS_ADVICE                                                                           \
    "If one mark separates thousands, name the other: --decimal point or --decimal comma"

/* What the numbers of some columns say of their decimal mark. */
struct marks {
    char mark;
    bool certain;          /* some value could not have been grouped in thousands */
    unsigned bare, marked; /* the roles, as bits, that have a value without and with it */
    size_t first_line;
};

struct reader {
    struct recording_table *table;
    const struct column_wishes *wishes;
    char decimal_mark; /* 0 unless the user gave it */
    struct word ungrouped[ROLE_COUNT];
    struct row_reader rows;
    size_t headers; /* that came before the last row in the table */
    struct marks coordinate_marks, frame_marks;
};

static struct cell cell_of(const struct reader *reader, enum column_role role) {
    return reader->rows.cells.at[reader->rows.table_shape.choice.columns[role]];
}

/* Where the decimal mark is known, the other mark separates thousands. */
static void remove_thousands_separators(struct reader *reader) {
    for (enum column_role role = 0; reader->decimal_mark && role < ROLE_COUNT; role++) {
        size_t column = reader->rows.table_shape.choice.columns[role];
        if (column != NO_COLUMN) {
            struct cell *cell = &reader->rows.cells.at[column];
            *cell = cell_ungrouped(*cell, reader->decimal_mark, &reader->ungrouped[role]);
        }
    }
}

static bool could_be_thousands(struct cell cell, char mark) {
    size_t sign = *cell.text == '-';
    return cell.length >= sign + 5 && cell.length <= sign + 7 && cell.text[sign] != '0' &&
           cell.text[cell.length - 4] == mark;
}

static bool note_mark(struct reader *reader, enum column_role role, char mark,
                      struct failure *failure) {
    struct marks *marks = role == ROLE_FRAME ? &reader->frame_marks : &reader->coordinate_marks;
    struct cell cell = cell_of(reader, role);
    if (reader->decimal_mark) {
        return !mark || mark == reader->decimal_mark ||
               FAIL(failure, "%s '%.*s' has another decimal mark than --decimal gives",
                    role_names[role], CELL_TEXT(cell));
    }
    if (mark && marks->mark && mark != marks->mark) {
        return FAIL(failure, "%s '%.*s' has another decimal mark than line %zu. " THOUSANDS_ADVICE,
                    role_names[role], CELL_TEXT(cell), marks->first_line);
    }
    if (mark && !marks->mark) {
        marks->mark = mark;
        marks->first_line = reader->rows.line;
    }
    marks->certain |= mark && !could_be_thousands(cell, mark);
    *(mark ? &marks->marked : &marks->bare) |= 1U << role;
    return true;
}

static bool may_mark_thousands(const struct marks *marks) {
    return marks->mark && !marks->certain && marks->bare;
}

static bool is_grouped(struct cell cell) {
    struct word digits;
    return cell_ungrouped(cell, '.', &digits).length < cell.length ||
           cell_ungrouped(cell, ',', &digits).length < cell.length;
}

static bool read_coordinate(struct reader *reader, enum column_role role, float *coordinate,
                            struct failure *failure) {
    struct cell cell = cell_of(reader, role);
    double value = 0;
    char mark = 0;
    if (!cell_to_number(cell, &value, &mark) || fabs(value) > FLT_MAX * (1 + 0x1p-26)) {
        *coordinate = NAN;
        return cell_is_missing(cell) ||
               FAIL(failure, "%s '%.*s' is not a finite number that fits a 32-bit float%s",
                    role_names[role], CELL_TEXT(cell),
                    is_grouped(cell) ? ". " THOUSANDS_ADVICE : "");
    }
    *coordinate = (float)value;
    return note_mark(reader, role, mark, failure);
}

/* Keys sort as their times do. */
static uint64_t key_of_time(double time) {
    uint64_t bits = 0;
    memcpy(&bits, &(double){time + 0.0}, sizeof bits); /* -0 becomes 0 */
    return time < 0 ? ~bits : bits | FRAME_BIAS;
}

/* The frames so far were whole numbers. False if a double cannot tell two of them apart. */
static bool take_frames_for_times(struct recording_table *table) {
    struct intern_table times = {0};
    for (size_t i = 0; i < table->frames.count; i++) {
        intern_table_add_number(
            &times,
            key_of_time((double)(int64_t)(intern_table_at(&table->frames, i)->key - FRAME_BIAS)));
    }
    bool distinct = times.count == table->frames.count;
    intern_table_free(&table->frames);
    table->frames = times;
    table->has_times = true;
    return distinct;
}

/* Follows the cause in `failure`, which is that the frame or the id is not what it should be. */
static bool advise_on_order(const struct reader *reader, struct failure *failure) {
    if (reader->rows.table_shape.choice.assumes_frame_then_id &&
        cell_is_number(cell_of(reader, ROLE_ID))) {
        SAY(failure, ". If the id comes before the frame, say %s",
            columns_option(reader->wishes, (size_t[]){1, 0, NO_COLUMN, NO_COLUMN, NO_COLUMN}).text);
    }
    return false;
}

static bool read_time(struct reader *reader, uint32_t *frame, struct failure *failure) {
    struct recording_table *table = reader->table;
    const struct column_choice *choice = &reader->rows.table_shape.choice;
    struct cell cell = cell_of(reader, ROLE_FRAME);
    double time = 0;
    char mark = 0;
    /* A whole number comes here first only if it has lost digits to an exponent. */
    if (!cell_to_number(cell, &time, &mark) || !(fabs(time) < 0x1p53) ||
        (!table->has_times && time == floor(time))) {
        describe_failure(
            failure,
            "frame '%.*s' is neither a whole number with all its digits nor a time such as 0.25",
            CELL_TEXT(cell));
        return advise_on_order(reader, failure);
    }
    if (!choice->frames_may_be_times) {
        size_t chosen[] = {choice->columns[ROLE_FRAME], NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN};
        return !reader->decimal_mark && could_be_thousands(cell, mark)
                   ? FAIL(failure, "frame '%.*s' is not a whole number. " THOUSANDS_ADVICE,
                          CELL_TEXT(cell))
                   : FAIL(failure,
                          "frame '%.*s' is not a whole number. If the column holds times, say %s",
                          CELL_TEXT(cell), columns_option(reader->wishes, chosen).text);
    }
    if (!table->has_times && !take_frames_for_times(table)) {
        return FAIL(failure, "frame '%.*s' is not a whole number, as those before it are",
                    CELL_TEXT(cell));
    }
    *frame = intern_table_add_number(&table->frames, key_of_time(time));
    return note_mark(reader, ROLE_FRAME, mark, failure);
}

static bool read_frame(struct reader *reader, uint32_t *frame, struct failure *failure) {
    struct cell cell = cell_of(reader, ROLE_FRAME);
    bool negative = false;
    uint64_t number = 0;
    if (reader->table->has_times || !cell_to_whole(cell, &negative, &number) ||
        number >= FRAME_BIAS) {
        return read_time(reader, frame, failure);
    }
    *frame = intern_table_add_number(&reader->table->frames,
                                     negative ? FRAME_BIAS - number : FRAME_BIAS + number);
    int mark = memchr(cell.text, '.', cell.length)   ? '.'
               : memchr(cell.text, ',', cell.length) ? ','
                                                     : 0;
    return note_mark(reader, ROLE_FRAME, (char)mark, failure);
}

static bool read_id(struct reader *reader, uint32_t *unit, struct failure *failure) {
    struct cell cell = cell_of(reader, ROLE_ID);
    size_t marks = 0;
    size_t letters = 0;
    for (size_t i = 0; i < cell.length; i++) {
        marks += cell.text[i] == '.' || cell.text[i] == ',' || (i > 0 && cell.text[i] == '+');
        letters += isalpha((unsigned char)cell.text[i]) != 0;
    }
    /* 12e5 is hexadecimal, and 007 is not 7. */
    bool padded = cell.length > 1 && *cell.text == '0' && isdigit((unsigned char)cell.text[1]);
    bool negative = false;
    uint64_t number = 0;
    bool whole = !padded && (marks > 0 || letters == 0) && cell_to_whole(cell, &negative, &number);
    if (whole && !negative) {
        *unit = intern_table_add_number(&reader->table->units, number);
        return true;
    }
    if (!whole && marks > 0 && cell_is_number(cell)) {
        describe_failure(failure, "id '%.*s' %s", CELL_TEXT(cell),
                         letters ? "has lost digits to its exponent; save the ids as text"
                                 : "is neither a whole number nor a name");
        return !letters && advise_on_order(reader, failure);
    }
    if (cell.length == 0 || cell.length > LONGEST_ID) {
        return FAIL(failure, "the id must have from 1 to %d bytes", LONGEST_ID);
    }
    char name[LONGEST_ID + 1];
    size_t length = whole ? (size_t)snprintf(name, sizeof name, "-%ju", (uintmax_t)number) : 0;
    for (size_t i = 0; !whole && i < cell.length; i++) {
        name[length++] = cell.text[i];
        i += cell.text[i] == '"' && i + 1 < cell.length && cell.text[i + 1] == '"';
    }
    *unit = intern_table_add_name(&reader->table->units, (struct cell){name, length});
    return true;
}

static bool has_right_width(const struct row_reader *rows) {
    const struct table_shape *table_shape = &rows->table_shape;
    const struct cells *cells = &rows->cells;
    /* Only columns that are not needed may be left off, and only where none can slip. */
    bool right = cells->filled <= table_shape->width &&
                 (!cells_can_slip(table_shape->dialect) || cells->count >= table_shape->width);
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        size_t column = table_shape->choice.columns[role];
        right &= column == NO_COLUMN || column < cells->count;
    }
    return right;
}

/* A vector that is missing takes one cell, and not one for each component. */
static bool lacks_vector(const struct row_reader *rows) {
    const size_t *columns = rows->table_shape.choice.columns;
    size_t first = size_min(columns[ROLE_X], columns[ROLE_Y]);
    return rows->table_shape.dialect.has_vectors && rows->cells.count < rows->table_shape.width &&
           first < rows->cells.count && cell_is_missing(rows->cells.at[first]);
}

static bool read_row(struct reader *reader, struct failure *failure) {
    const struct row_reader *rows = &reader->rows;
    struct recording_table *table = reader->table;
    if (lacks_vector(rows)) {
        table->rows_without_position++;
        return true;
    }
    if (!has_right_width(rows)) {
        bool is_row = rows->cells.count > 2;
        return FAIL(
            failure, "expected %zu columns, but found %zu%s", rows->table_shape.width,
            rows->cells.count,
            !is_row ? "; remove the lines that are not rows, with grep for instance"
            : rows->table_shape.dialect.has_vectors ? ", with one for each component of a vector"
            : rows->table_shape.dialect.separator == ',' &&
                    rows->cells.count > rows->table_shape.width
                ? ". If its numbers have decimal commas, write them with points, or separate the "
                  "columns with semicolons"
                : "");
    }
    remove_thousands_separators(reader);
    struct parsed_row row = {.line = (uint32_t)rows->line,
                             .follows_header = rows->repeated_headers > reader->headers};
    for (enum column_role role = ROLE_X;
         role <= ROLE_Z && rows->table_shape.choice.columns[role] != NO_COLUMN; role++) {
        if (!read_coordinate(reader, role, &row.position[role - ROLE_X], failure)) {
            return false;
        }
    }
    if (isnan(row.position[0]) || isnan(row.position[1])) {
        table->rows_without_position++;
        return true;
    }
    table->lacks_some_z |= isnan(row.position[2]);
    row.position[2] = isnan(row.position[2]) ? 0 : row.position[2];
    if (table->rows.used == MOST_ROWS * sizeof row || rows->line > INT32_MAX) {
        return FAIL(failure, "a trace may have at most %s rows", format_count(MOST_ROWS).text);
    }
    if (!read_frame(reader, &row.frame, failure) || !read_id(reader, &row.unit, failure)) {
        return false;
    }
    *(struct parsed_row *)buffer_append(&table->rows, sizeof row) = row;
    reader->headers = rows->repeated_headers;
    return true;
}

static bool refuse_marks(const struct marks *marks, const char *columns, struct failure *failure) {
    bool is_point = marks->mark == '.';
    return FAIL(failure,
                "line %zu: the %s in the %s could mark decimals or thousands. For decimals, say "
                "--decimal %s and for thousands, say --decimal %s",
                marks->first_line, is_point ? "points" : "commas", columns,
                is_point ? "point" : "comma", is_point ? "comma" : "point");
}

static bool read_rows(struct reader *reader, struct failure *failure) {
    for (enum line_result result;
         (result = row_reader_next(&reader->rows, failure)) != LINE_NONE_LEFT;) {
        if (result == LINE_BAD || !read_row(reader, failure)) {
            return FAIL(failure, "line %zu: %s", reader->rows.line, failure->text);
        }
    }
    if (may_mark_thousands(&reader->frame_marks)) {
        return refuse_marks(&reader->frame_marks, "frames", failure);
    }
    const struct marks *marks = &reader->coordinate_marks;
    /* Three decimals are common, but then in the whole column. Where points mark thousands, commas
     * mark decimals, and do not separate cells. */
    bool is_plain = marks->mark == '.' && (!(marks->bare & marks->marked) ||
                                           reader->rows.table_shape.dialect.separator == ',');
    return is_plain || !may_mark_thousands(marks) || refuse_marks(marks, "coordinates", failure);
}

bool recording_table_read(struct recording_table *table, FILE *stream,
                          const struct column_wishes *wishes, char decimal_mark,
                          struct failure *failure) {
    struct reader *reader = must_allocate(1, sizeof *reader);
    reader->table = table;
    reader->wishes = wishes;
    reader->decimal_mark = decimal_mark;
    reader->rows.text.stream = stream;
    bool read = row_reader_start(&reader->rows, wishes, failure) && read_rows(reader, failure);
    if (!read || table->rows.used == 0) {
        read = !name_other_kind_of_text(reader->rows.sample, reader->rows.sampled, failure) && read;
    }
    table->choice = reader->rows.table_shape.choice;
    table->cut_off_line = reader->rows.cut_off_line;
    row_reader_free(&reader->rows);
    free(reader);
    return read;
}

void recording_table_free(struct recording_table *table) {
    buffer_free(&table->rows);
    intern_table_free(&table->frames);
    intern_table_free(&table->units);
}
