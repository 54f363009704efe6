#include "race/commands/figure.h"

#include "base/digest.h"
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
    bool starts_line = *text == '^';
    text += starts_line;
    size_t placeholders = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *at = text;
        for (; (at = strstr(at, units[i].placeholder)); at++, placeholders++) {
            *pattern =
                (struct figure_pattern){{text, at},
                                        {at + strlen(units[i].placeholder), text + strlen(text)},
                                        starts_line,
                                        units[i].ns};
        }
    }
    return placeholders == 1 ||
           FAIL(failure, "--figure takes the program's words, with one of {ns}, {us}, {ms}, {s} or "
                         "{fps} in place of the number, as in --figure 'frame time: {ms}'");
}

static bool is_digit_at(struct text_span text, const char *at) {
    return at >= text.start && at < text.end && isdigit((unsigned char)*at);
}

/* The next character of the text that is no blank, forwards or backwards, or EOF. */
static int take_character(struct text_span *text, bool backwards) {
    while (text->start < text->end) {
        unsigned char taken = (unsigned char)(backwards ? *--text->end : *text->start++);
        if (!isblank(taken)) {
            return taken;
        }
    }
    return EOF;
}

/* Takes them off the text. Blanks do not count, since programs pad their numbers. */
static bool take_words(struct text_span *text, struct text_span words, bool backwards) {
    int last = EOF;
    for (int wanted; (wanted = take_character(&words, backwards)) != EOF; last = wanted) {
        if (take_character(text, backwards) != wanted) {
            return false;
        }
    }
    /* "frame" is not the end of "keyframe". */
    return last == EOF || !isalpha(last) || text->start == text->end ||
           !isalpha((unsigned char)(backwards ? text->end[-1] : *text->start));
}

static bool is_line_break(int character) {
    return character == EOF || character == '\n' || character == '\r';
}

/* Of the line with which the text ends. Numbers, such as that of the frame, do not count. */
static uint64_t digest_of_label(struct text_span text) {
    const size_t most_characters = 200;
    uint64_t digest = 0;
    int character = 0;
    for (size_t i = 0;
         i < most_characters && !is_line_break(character = take_character(&text, true)); i++) {
        digest = isalpha(character) ? digest_word(digest, (uint64_t)character) : digest;
    }
    return digest;
}

struct printed_number {
    const char *end;
    double value, last_digit; /* what one of that digit is worth */
};

static struct printed_number read_number(struct text_span text, const char *at) {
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

bool is_figure_at(const struct figure_pattern *pattern, struct text_span text, const char *at) {
    if (!pattern->before.start || !is_digit_at(text, at) ||
        (at > text.start && is_digit_at(text, at - 1))) {
        return false;
    }
    struct text_span before = {text.start, at}, after = {read_number(text, at).end, text.end};
    /* The 5 of "2,5 ms" or "1e-5 s" is no number of its own, unless the pattern says so. */
    bool is_tail = pattern->before.start == pattern->before.end && at > text.start &&
                   (at[-1] == '-' || at[-1] == '+' || at[-1] == '.' ||
                    (at[-1] == ',' && at - 1 > text.start && is_digit_at(text, at - 2)));
    bool is_head = pattern->after.start == pattern->after.end && *after.start == ',' &&
                   is_digit_at(text, after.start + 1);
    return !is_tail && !is_head && take_words(&before, pattern->before, true) &&
           take_words(&after, pattern->after, false) &&
           (!pattern->starts_line || is_line_break(take_character(&before, true)));
}

void add_figures(struct figure_total *total, const struct figure_pattern *pattern,
                 struct text_span text) {
    for (const char *at = text.start; at < text.end; at++) {
        if (is_figure_at(pattern, text, at)) {
            struct printed_number number = read_number(text, at);
            double ns = pattern->unit_ns > 0 ? number.value * pattern->unit_ns : 1e9 / number.value;
            double digit_ns = pattern->unit_ns > 0 ? pattern->unit_ns : ns / number.value;
            uint64_t label = digest_of_label((struct text_span){text.start, at});
            total->is_ambiguous |= total->count++ > 0 && label != total->label;
            total->label = label;
            total->ns += ns;
            total->rounding_ns += digit_ns * number.last_digit / 2;
            at = number.end - 1;
        }
    }
}
