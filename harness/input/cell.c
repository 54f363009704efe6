#include "input/cell.h"

#include "common/storage.h"

#include <ctype.h>
#include <math.h>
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
