#include "patterns/trace/table_shape.h"

#include "base/storage.h"
#include "patterns/trace/cells.h"

#include <stdlib.h>
#include <string.h>

/* The comma is also a decimal mark, and blanks are also in names, so they come last. */
static const char separators[] = "\t;|, ";

struct search {
    const struct sampled_line *lines;
    size_t count;
    const struct column_wishes *wishes;
    struct cells cells;
    struct cells vector_row; /* the row with the most components, if vectors are sought */
    struct word vector_headings[CELL_LIMIT];
};

static void split_line(struct search *search, size_t line, char separator) {
    cells_split(&search->cells, search->lines[line].text,
                (struct dialect){separator, search->vector_row.vectors > 0});
}

/* Four components may be two numbers with decimal commas, so they are only numbered. */
static struct word heading_of_component(struct cell heading, const struct cells *row,
                                        size_t column) {
    size_t axis = row->axis[column];
    size_t last = column + COMPONENT_LIMIT - axis;
    heading.length = size_min(heading.length, strcspn(heading.text, "([")); /* without its unit */
    return last < row->count && row->axis[last] == COMPONENT_LIMIT
               ? format_word("%.*s.%zu", CELL_TEXT(heading), axis)
               : format_word("%.*s.%c", CELL_TEXT(heading), VECTOR_AXES[axis - 1]);
}

/* Where one heading stands over a vector, each component gets its own: position.x and so on. */
static void split_header(struct search *search, const char *text, char separator) {
    struct cells *cells = &search->cells;
    const struct cells *row = &search->vector_row;
    cells_split(cells, text, (struct dialect){separator, row->vectors > 0});
    if (row->vectors == 0 || cells->vectors > 0 ||
        cells->count != row->count - row->components + row->vectors) {
        return;
    }
    for (size_t column = row->count, field = cells->count; column-- > 0;) {
        struct cell heading = cells->at[field - 1];
        field -= row->axis[column] <= 1;
        if (row->axis[column] > 0 && !cell_is_missing(heading)) {
            struct word *name = &search->vector_headings[column];
            *name = heading_of_component(heading, row, column);
            heading = (struct cell){name->text, strlen(name->text)};
        }
        cells->at[column] = heading;
    }
    cells->count = cells->filled = row->count;
}

const char *comment_in(const char *line) {
    line += strspn(line, " \t");
    return *line == '#' || *line == '%' || strncmp(line, "//", 2) == 0 ? line + strspn(line, "#%/")
                                                                       : NULL;
}

/* At least a frame and two coordinates, of which the latter may be missing. A heading may be
 * missing too, but a header has no numbers. */
static bool is_row(struct search *search, size_t line, char separator) {
    const struct cells *cells = &search->cells;
    split_line(search, line, separator);
    size_t numbers = 0;
    size_t missing = 0;
    for (size_t i = 0; i < size_min(cells->count, CELL_LIMIT); i++) {
        numbers += cell_is_number(cells->at[i]);
        missing += cell_is_missing(cells->at[i]);
    }
    bool only_a_title = cells->filled < 2;
    return !comment_in(search->lines[line].text) && cells->count >= ROLE_Z && !only_a_title &&
           numbers > 0 && numbers + missing >= 3;
}

static bool find_separator_of_header(struct search *search, const char *text, char *separator) {
    size_t most = 1; /* a title may well say "frame" once */
    for (const char *candidate = separators; *candidate; candidate++) {
        split_header(search, text, *candidate);
        size_t headings = count_headings(&search->cells, search->wishes);
        if (headings > most && search->cells.count >= ROLE_Z) {
            most = headings;
            *separator = *candidate;
        }
    }
    return most > 1;
}

/* The first row, or the number of lines. Then `separator` is the one that makes it a row. */
static size_t find_first_row(struct search *search, size_t line, char *separator) {
    for (; line < search->count; line++) {
        for (const char *candidate = separators; *candidate; candidate++) {
            if (is_row(search, line, *candidate)) {
                *separator = *candidate;
                return line;
            }
        }
    }
    return line;
}

static bool choose_by_heading(struct search *search, struct table_shape *shape, size_t line,
                              struct failure *failure) {
    struct column_choice *choice = &shape->choice;
    if (!columns_by_heading(choice->columns, &search->cells, search->wishes, failure)) {
        return FAIL(failure, "line %zu: %s", search->lines[line].number, failure->text);
    }
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        if (choice->columns[role] != NO_COLUMN) {
            choice->headings[role] =
                format_word("%.*s", CELL_TEXT(search->cells.at[choice->columns[role]]));
            text_make_printable(choice->headings[role].text);
        }
    }
    choice->frames_may_be_times =
        search->wishes->of[ROLE_FRAME].text ||
        heading_fit(search->cells.at[choice->columns[ROLE_FRAME]], ROLE_FRAME) != FIT_USUAL;
    return true;
}

/* The line that names the most roles, and of those the last. A comment counts only if it is as wide
 * as the rows, as NumPy writes it. Leaves its headings in the search's cells. */
static size_t find_header(struct search *search, struct table_shape *shape) {
    size_t found = search->count;
    size_t most = 0;
    char header_separator = ' ';
    for (size_t line = 0; line < search->count; line++) {
        const char *comment = comment_in(search->lines[line].text);
        const char *text = comment ? comment : search->lines[line].text;
        char separator = ' ';
        if (!find_separator_of_header(search, text, &separator)) {
            if (most == (size_t)2 * ROLE_Z + 1) {
                break;
            }
            continue;
        }
        split_header(search, text, separator);
        size_t merit = 2 * count_headings(&search->cells, search->wishes) + !comment;
        size_t width = search->cells.count;
        char of_rows = separator;
        size_t row = find_first_row(search, line + 1, &of_rows);
        bool fits = row < search->count && search->cells.count == width;
        if (merit > most && (fits || (!comment && merit > (size_t)2 * ROLE_Z))) {
            most = merit;
            found = line;
            *shape = (struct table_shape){{(char)(fits ? of_rows : separator)},
                                          .width = width,
                                          .first_row = line + 1,
                                          .header = text};
            header_separator = separator;
        }
    }
    if (shape->header) {
        split_header(search, shape->header, header_separator);
    }
    return found;
}

/* Too few of its words are known for a header, but those that are put the id before the frame. */
static bool comment_puts_id_first(struct search *search, const struct table_shape *shape,
                                  const char *comment) {
    const struct cells *cells = &search->cells;
    bool puts = false;
    for (const char *separator = separators; *separator; separator++) {
        split_header(search, comment, *separator);
        puts |= cells->count == shape->width && !cell_is_number(cells->at[ROLE_X]) &&
                !cell_is_number(cells->at[ROLE_Y]) &&
                (heading_fit(cells->at[0], ROLE_ID) || heading_fit(cells->at[1], ROLE_FRAME));
    }
    return puts;
}

/* What stands above a table with no known header must be a title, and no broken row or header. */
static bool check_preamble(struct search *search, struct table_shape *shape,
                           struct failure *failure) {
    const struct cells *cells = &search->cells;
    for (size_t line = shape->first_row; line-- > 0;) {
        const char *above = search->lines[line].text;
        if (comment_in(above)) {
            shape->choice.comment_says_otherwise |=
                comment_puts_id_first(search, shape, comment_in(above));
            continue;
        }
        split_header(search, above, shape->dialect.separator);
        if (cells->filled < 2) {
            continue;
        }
        if (cell_is_number(cells->at[0]) && cell_is_number(cells->at[1])) {
            shape->first_row = line;
        } else if (cells->filled == shape->width) {
            shape->header = above;
            return choose_by_heading(search, shape, line, failure);
        }
    }
    return true;
}

/* A data frame's index would be taken for the frame, and push every column out of its place. */
static bool starts_with_an_index(struct search *search, const struct table_shape *shape) {
    uint64_t expected = 0;
    for (size_t line = shape->first_row; line < search->count; line++, expected++) {
        const struct cells *cells = &search->cells;
        split_line(search, line, shape->dialect.separator);
        bool negative = false;
        uint64_t index = 0;
        if (cells->count < ROLE_COUNT || cells->vectors > 0 ||
            !cell_to_whole(cells->at[0], &negative, &index) ||
            (index != expected && (expected > 0 || index > 1)) ||
            !cell_to_whole(cells->at[ROLE_X], &negative, &(uint64_t){0})) {
            return false;
        }
        expected = index;
    }
    return search->count > shape->first_row + 1;
}

static bool lay_out_without_header(struct search *search, struct table_shape *shape,
                                   struct failure *failure) {
    size_t row = shape->first_row = find_first_row(search, 0, &shape->dialect.separator);
    if (row == search->count) {
        return FAIL(failure,
                    "line %zu: expected a table of frame, id, x and y, separated by commas, "
                    "semicolons, tabs or spaces, but found no such row from here on",
                    search->lines[0].number);
    }
    shape->width = search->cells.filled > ROLE_Z ? search->cells.filled : ROLE_Z;
    if (!check_preamble(search, shape, failure)) {
        return false;
    }
    if (shape->header) {
        return true;
    }
    size_t number = search->lines[row].number;
    const struct column_wishes *wishes = search->wishes;
    if (!wishes->of[ROLE_FRAME].text && shape->width == ROLE_COUNT &&
        starts_with_an_index(search, shape)) {
        return FAIL(
            failure,
            "line %zu: with no header, the first column could be the frame or a row number. "
            "For the frame, say %s and for a row number, say --columns frame=2,id=3,x=4,y=5",
            number,
            columns_option(wishes, (size_t[]){0, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN}).text);
    }
    shape->choice.frames_may_be_times = true;
    shape->choice.assumes_frame_then_id = !wishes->of[ROLE_FRAME].text && !wishes->of[ROLE_ID].text;
    split_line(search, row, shape->dialect.separator);
    return columns_by_place(shape->choice.columns, &search->cells, wishes, failure) ||
           FAIL(failure, "line %zu: %s", number, failure->text);
}

static bool lay_out(struct search *search, struct table_shape *shape, struct failure *failure) {
    *shape = (struct table_shape){0};
    size_t header = find_header(search, shape);
    bool found = header < search->count ? choose_by_heading(search, shape, header, failure)
                                        : lay_out_without_header(search, shape, failure);
    shape->dialect.has_vectors = search->vector_row.vectors > 0;
    return found;
}

static bool has_a_sound_row(struct search *search, const struct table_shape *shape) {
    static const enum column_role numeric[] = {ROLE_FRAME, ROLE_X, ROLE_Y};
    const struct cells *cells = &search->cells;
    bool sound = false;
    for (size_t line = shape->first_row; !sound && line < search->count; line++) {
        split_line(search, line, shape->dialect.separator);
        sound = cells->filled <= shape->width;
        for (size_t i = 0; sound && i < COUNT_OF(numeric); i++) {
            size_t column = shape->choice.columns[numeric[i]];
            sound = column < cells->count && cell_is_number(cells->at[column]);
        }
    }
    return sound;
}

static bool find_vector_row(struct search *search) {
    const struct cells *cells = &search->cells;
    for (size_t line = 0; line < search->count; line++) {
        for (const char *separator = separators; *separator; separator++) {
            cells_split(&search->cells, search->lines[line].text,
                        (struct dialect){*separator, true});
            if (cells->count >= ROLE_Z && cells->count < CELL_LIMIT &&
                cells->count > cells->components &&
                cells->components > search->vector_row.components &&
                !comment_in(search->lines[line].text)) {
                search->vector_row = *cells;
            }
        }
    }
    return search->vector_row.vectors > 0;
}

bool find_table_shape(struct table_shape *shape, const struct sampled_line *lines, size_t count,
                      const struct column_wishes *wishes, struct failure *failure) {
    struct search *search = must_allocate(1, sizeof *search);
    search->lines = lines;
    search->count = count;
    search->wishes = wishes;
    bool found = lay_out(search, shape, failure);
    /* Only now, so that a vector which is not needed does not shift the columns' numbers. */
    if (!(found && has_a_sound_row(search, shape)) && find_vector_row(search)) {
        found = lay_out(search, shape, failure);
    }
    free(search);
    return found;
}
