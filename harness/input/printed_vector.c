#include "input/printed_vector.h"

#include <ctype.h>
#include <string.h>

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

const char *printed_vector_parse(struct printed_vector *vector, const char *text) {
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
