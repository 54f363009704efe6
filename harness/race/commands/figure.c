#include "race/commands/figure.h"

#include "base/storage.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parse_figure_pattern(struct figure_pattern *pattern, const char *text,
                          struct failure *failure) {
    static const struct {
        const char *placeholder;
        double ns;
    } units[] = {{"{ns}", 1}, {"{us}", 1e3}, {"{ms}", 1e6}, {"{s}", 1e9}, {"{fps}", 0}};
    size_t placeholders = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *at = text;
        for (; (at = strstr(at, units[i].placeholder)); at++, placeholders++) {
            *pattern = (struct figure_pattern){
                {text, at}, {at + strlen(units[i].placeholder), text + strlen(text)}, units[i].ns};
        }
    }
    return placeholders == 1 ||
           FAIL(failure, "--figure takes the program's words, with one of {ns}, {us}, {ms}, {s} or "
                         "{fps} in place of the number, as in --figure 'frame time: {ms}'");
}

static bool is_digit_at(struct span text, const char *at) {
    return at >= text.start && at < text.end && isdigit((unsigned char)*at);
}

/* The next character of the text that is no blank, forwards or backwards, or EOF. */
static int take_character(struct span *text, bool backwards) {
    while (text->start < text->end) {
        unsigned char taken = (unsigned char)(backwards ? *--text->end : *text->start++);
        if (!isblank(taken)) {
            return taken;
        }
    }
    return EOF;
}

/* Blanks do not count, since programs pad their numbers. */
static bool goes_on_with(struct span text, struct span words, bool backwards) {
    for (int wanted; (wanted = take_character(&words, backwards)) != EOF;) {
        if (take_character(&text, backwards) != wanted) {
            return false;
        }
    }
    return true;
}

struct printed_number {
    const char *end;
    double value, last_digit; /* what one of that digit is worth */
};

static struct printed_number read_number(struct span text, const char *at) {
    struct printed_number number = {at, .last_digit = 1};
    while (is_digit_at(text, number.end)) {
        number.value = 10 * number.value + (*number.end++ - '0');
    }
    if (*number.end == '.' && is_digit_at(text, number.end + 1)) {
        while (is_digit_at(text, ++number.end)) {
            number.last_digit /= 10;
            number.value += number.last_digit * (*number.end - '0');
        }
    }
    if (tolower((unsigned char)*number.end) == 'e' && number.end[1] &&
        is_digit_at(text, number.end + 1 + (strchr("+-", number.end[1]) != NULL))) {
        char *end = NULL;
        double scale = pow(10, (double)strtol(number.end + 1, &end, 10));
        number = (struct printed_number){end, number.value * scale, number.last_digit * scale};
    }
    return number;
}

bool is_figure_at(const struct figure_pattern *pattern, struct span text, const char *at) {
    if (!pattern->before.start || !is_digit_at(text, at) ||
        (at > text.start && is_digit_at(text, at - 1))) {
        return false;
    }
    struct span before = {text.start, at}, after = {read_number(text, at).end, text.end};
    /* The 5 of "2,5 ms" or "1e-5 s" is no number of its own, unless the pattern says so. */
    bool is_tail = pattern->before.start == pattern->before.end && at > text.start &&
                   (at[-1] == '-' || at[-1] == '+' || at[-1] == '.' ||
                    (at[-1] == ',' && at - 1 > text.start && is_digit_at(text, at - 2)));
    bool is_head = pattern->after.start == pattern->after.end && *after.start == ',' &&
                   is_digit_at(text, after.start + 1);
    return !is_tail && !is_head && goes_on_with(before, pattern->before, true) &&
           goes_on_with(after, pattern->after, false);
}

void add_figures(struct figure_total *total, const struct figure_pattern *pattern,
                 struct span text) {
    for (const char *at = text.start; at < text.end; at++) {
        if (is_figure_at(pattern, text, at)) {
            struct printed_number number = read_number(text, at);
            double ns = pattern->unit_ns > 0 ? number.value * pattern->unit_ns : 1e9 / number.value;
            double digit_ns = pattern->unit_ns > 0 ? pattern->unit_ns : ns / number.value;
            total->count++;
            total->ns += ns;
            total->rounding_ns += digit_ns * number.last_digit / 2;
            at = number.end - 1;
        }
    }
}
