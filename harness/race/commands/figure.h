/* The time or the rate that a program prints of itself, which --figure names. */
#ifndef HARNESS_RACE_COMMANDS_FIGURE_H
#define HARNESS_RACE_COMMANDS_FIGURE_H

#include "base/failure.h"

#include <stdint.h>

/* Part of a text, which may hold any bytes. */
struct text_span {
    const char *start, *end;
};

/* The words around the number. Zero is valid, and matches nothing. */
struct figure_pattern {
    struct text_span before, after;
    bool starts_line;
    double unit_ns; /* 0 for a rate per second */
};

/* From a text such as "frame: {ms}", into which the pattern points. */
bool parse_figure_pattern(struct figure_pattern *pattern, const char *text,
                          struct failure *failure);

/* Whether a number starts at `at`, with the pattern's words around it in that text. */
bool is_figure_at(const struct figure_pattern *pattern, struct text_span text, const char *at);

/* Of all the times that it was printed. Zero is valid. */
struct figure_total {
    size_t count;
    double ns;
    double rounding_ns; /* the most by which the printed digits can be out */
    uint64_t label;     /* a digest of the words before it in its line */
    bool is_ambiguous;  /* those were not always the same */
};

/* The text must have a terminator after its end. */
void add_figures(struct figure_total *total, const struct figure_pattern *pattern,
                 struct text_span text);

#endif
