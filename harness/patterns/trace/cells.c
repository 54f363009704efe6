#include "patterns/trace/cells.h"

#include "base/storage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Spreadsheets write larger whole numbers with an exponent, and drop digits when they do. */
#define LARGEST_UNROUNDED UINT64_C(100000000000)

enum { LONGEST_NUMBER = 400, EXACT_DIGITS = 15 };

/* A decimal number in parts. Its value is `digits` times ten to the `exponent`. */
struct decimal {
    bool negative, overflows, has_exponent;
    char mark;
    uint64_t digits;
    size_t digit_count;
    long exponent;
};

static const char *read_exponent(const char *at, const char *end, struct decimal *decimal) {
    const char *start = at + 1 + (at + 1 < end && (at[1] == '-' || at[1] == '+'));
    long exponent = 0;
    const char *next = start;
    for (; next < end && isdigit((unsigned char)*next); next++) {
        exponent = exponent < 100000 ? 10 * exponent + (*next - '0') : exponent;
    }
    decimal->has_exponent = true;
    decimal->exponent += start[-1] == '-' ? -exponent : exponent;
    return next > start ? next : at;
}

/* Zeros at the end go into the exponent, so that any number of them may follow a whole number. */
static bool read_decimal(struct cell cell, struct decimal *decimal) {
    const char *at = cell.text;
    const char *end = at + cell.length;
    *decimal = (struct decimal){.negative = at < end && *at == '-'};
    at += at < end && (*at == '-' || *at == '+');
    long zeros = 0;
    for (; at < end; at++) {
        if ((*at == '.' || *at == ',') && !decimal->mark) {
            decimal->mark = *at;
            continue;
        }
        if (*at < '0' || *at > '9') {
            break;
        }
        decimal->digit_count++;
        decimal->exponent -= decimal->mark != 0;
        for (zeros++; *at != '0' && zeros > 0; zeros--) {
            decimal->overflows |= __builtin_mul_overflow(decimal->digits, 10, &decimal->digits);
        }
        decimal->overflows |= __builtin_add_overflow(decimal->digits, *at - '0', &decimal->digits);
    }
    decimal->exponent += zeros;
    if (at < end && (*at == 'e' || *at == 'E')) {
        at = read_exponent(at, end, decimal);
    }
    return at == end && decimal->digit_count > 0;
}

bool cell_to_whole(struct cell cell, bool *negative, uint64_t *magnitude) {
    struct decimal decimal;
    if (!read_decimal(cell, &decimal) || (decimal.exponent < 0 && decimal.digits > 0)) {
        return false;
    }
    for (long i = 0; i < decimal.exponent && decimal.digits && !decimal.overflows; i++) {
        decimal.overflows = __builtin_mul_overflow(decimal.digits, 10, &decimal.digits);
    }
    *negative = decimal.negative && decimal.digits > 0;
    *magnitude = decimal.digits;
    return !decimal.overflows &&
           (!decimal.has_exponent || decimal.digits < LARGEST_UNROUNDED ||
            (decimal.digits >> 53 == 0 && decimal.digit_count > EXACT_DIGITS));
}

bool cell_to_number(struct cell cell, double *value, char *mark) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    struct decimal decimal;
    if (cell.length >= LONGEST_NUMBER || !read_decimal(cell, &decimal)) {
        return false;
    }
    *mark = decimal.mark;
    /* One operation on two exact numbers rounds as strtod does, in a fraction of its time. */
    if (decimal.digit_count <= EXACT_DIGITS && labs(decimal.exponent) < (long)COUNT_OF(powers)) {
        double digits = decimal.negative ? -(double)decimal.digits : (double)decimal.digits;
        *value = decimal.exponent < 0 ? digits / powers[-decimal.exponent]
                                      : digits * powers[decimal.exponent];
        return true;
    }
    char text[LONGEST_NUMBER];
    memcpy(text, cell.text, cell.length);
    text[cell.length] = '\0';
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    *value = strtod(text, NULL);
    return true;
}

bool cell_is_number(struct cell cell) {
    struct decimal decimal;
    return read_decimal(cell, &decimal);
}

struct cell cell_ungrouped(struct cell cell, char decimal_mark, struct word *room) {
    enum { GROUP = sizeof ",000" - 1 };
    if (cell.length == 0 || cell.length >= sizeof room->text) {
        return cell;
    }
    char separator = decimal_mark == '.' ? ',' : '.';
    const char *mark = memchr(cell.text, decimal_mark, cell.length);
    size_t end = mark ? (size_t)(mark - cell.text) : cell.length;
    size_t first = *cell.text == '-';
    bool is_grouped = end > first && cell.text[first] != '0' && cell.text[first] != separator;
    struct cell ungrouped = {room->text, 0};
    for (size_t i = 0; i < cell.length; i++) {
        if (i >= first && i < end && (end - i) % GROUP == 0) {
            is_grouped &= cell.text[i] == separator;
        } else {
            room->text[ungrouped.length++] = cell.text[i];
        }
    }
    return is_grouped && cell_is_number(ungrouped) ? ungrouped : cell;
}

static bool equals_ignoring_case(struct cell cell, const char *lower_case) {
    size_t i = 0;
    while (i < cell.length && lower_case[i] &&
           tolower((unsigned char)cell.text[i]) == lower_case[i]) {
        i++;
    }
    return i == cell.length && !lower_case[i];
}

bool cell_is_missing(struct cell cell) {
    static const char *const words[] = {
        "",     "?",    "nan",    "-nan", "nan(ind)", "-nan(ind)", "na",  "n/a",
        "#n/a", "null", "<null>", "nil",  "none",     "undefined", "\\n", "<na>"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (equals_ignoring_case(cell, words[i])) {
            return true;
        }
    }
    return false;
}

enum { LONGEST_VECTOR = 256 };

static const char opening[] = "([<{";
static const char closing[] = ")]>}";

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

/* Unity prints (1,50, 2,25) where the language has decimal commas. */
static bool has_decimal_commas(const char *text, char bracket) {
    for (size_t i = 0; bracket && i < LONGEST_VECTOR && text[i] && text[i] != bracket; i++) {
        if (text[i] == ';' || (text[i] == ',' && text[i + 1] == ' ')) {
            return true;
        }
    }
    return false;
}

/* Returns what follows it, or NULL. A label must be that of its place, since Unreal's compact form
 * leaves out the components that are 0. */
static const char *parse_component(struct printed_vector *vector, const char *text,
                                   bool needs_label, bool decimal_commas) {
    if (tolower((unsigned char)*text) == VECTOR_AXES[vector->count] &&
        (text[1] == '=' || text[1] == ':')) {
        text = skip_spaces(text + 2);
    } else if (needs_label) {
        return NULL;
    }
    const char *end = text;
    while (isalnum((unsigned char)*end) || (*end && strchr("+-.", *end)) ||
           (decimal_commas && *end == ',' && isdigit((unsigned char)end[1]))) {
        end++;
    }
    struct cell cell = {text, (size_t)(end - text)};
    cell.length -= cell.length > 1 && end[-1] == 'f' && isdigit((unsigned char)end[-2]);
    /* It is for the reader to refuse an infinite one. */
    if (cell.length == 0 || !(cell_is_number(cell) || cell_is_missing(cell) ||
                              tolower((unsigned char)text[*text == '-']) == 'i')) {
        return NULL;
    }
    vector->components[vector->count++] = cell;
    return end;
}

/* Returns what follows the vector at the start of `text`, or NULL if there is none. */
static const char *printed_vector_parse(struct printed_vector *vector, const char *text) {
    const char *type_end = text;
    while (isalpha((unsigned char)*text) && isalnum((unsigned char)*type_end)) {
        type_end++;
    }
    const char *found = *type_end ? strchr(opening, *type_end) : NULL;
    char bracket = (char)(found ? closing[found - opening] : '\0');
    const char *next = found ? skip_spaces(type_end + 1) : text;
    bool decimal_commas = has_decimal_commas(next, bracket);
    const char *end = next;
    vector->count = 0;
    while (vector->count < COMPONENT_LIMIT &&
           (next = parse_component(vector, next, !bracket, decimal_commas))) {
        end = next;
        next = skip_spaces(end);
        next = skip_spaces(next + (*next == ',' || *next == ';'));
    }
    if (vector->count < 2) {
        return NULL;
    }
    return !bracket ? end : *skip_spaces(end) == bracket ? skip_spaces(end) + 1 : NULL;
}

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
