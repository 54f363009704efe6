#include "input/cells.h"

#include "input/printed_vector.h"

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool separates(char c, char separator) {
    return separator == ' ' ? is_blank(c) : c == separator;
}

static const char *skip_blanks(const char *text, char separator) {
    while (is_blank(*text) && (*text != separator || separator == ' ')) {
        text++;
    }
    return text;
}

static const char *closing_quote(const char *text) {
    while (*text && (*text != '"' || text[1] == '"')) {
        text += *text == '"' ? 2 : 1;
    }
    return text;
}

static struct cell trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start)) {
        start++;
    }
    while (end > start && is_blank(end[-1])) {
        end--;
    }
    return (struct cell){start, (size_t)(end - start)};
}

static void add_cell(struct cells *cells, struct cell cell, size_t axis) {
    if (cells->count < CELL_LIMIT) {
        cells->at[cells->count] = cell;
        cells->axis[cells->count] = (unsigned char)axis;
    }
    cells->count++;
    cells->filled = cell.length ? cells->count : cells->filled;
}

/* This and add_plain_cell return the end of the cell at `start`; this one NULL if it is no vector.
 */
static const char *add_vector(struct cells *cells, const char *start, char separator) {
    struct printed_vector vector;
    bool quoted = *start == '"';
    const char *end = printed_vector_parse(&vector, start + quoted);
    if (!end || (quoted && *end++ != '"')) {
        return NULL;
    }
    end = separator == ' ' ? end : skip_blanks(end, separator);
    if (*end && !separates(*end, separator)) {
        return NULL;
    }
    for (size_t i = 0; i < vector.count; i++) {
        add_cell(cells, vector.components[i], i + 1);
    }
    cells->vectors++;
    cells->components += vector.count;
    return end;
}

static const char *add_plain_cell(struct cells *cells, const char *start, char separator) {
    bool quoted = *start == '"';
    const char *quote = quoted ? closing_quote(start + 1) : start;
    const char *end = quote;
    cells->inside_quote = quoted && !*quote;
    while (*end && !separates(*end, separator)) {
        end++;
    }
    struct cell cell = trimmed(start, end);
    add_cell(cells,
             quoted && cell.text + cell.length == quote + 1 ? trimmed(start + 1, quote) : cell, 0);
    return end;
}

void cells_split(struct cells *cells, const char *row, struct dialect dialect) {
    char separator = dialect.separator;
    cells->count = cells->filled = cells->vectors = cells->components = 0;
    cells->inside_quote = false;
    for (const char *start = skip_blanks(row, separator); *start || separator != ' ';) {
        const char *end = dialect.has_vectors ? add_vector(cells, start, separator) : NULL;
        end = end ? end : add_plain_cell(cells, start, separator);
        if (!*end) {
            break;
        }
        start = skip_blanks(end + 1, separator);
    }
}
