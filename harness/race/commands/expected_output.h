/* What a command must print, or write to a file, to agree with the baseline. Games print their own
 * timings, so what differs between the baseline's own runs is left out, word by word. */
#ifndef HARNESS_RACE_COMMANDS_EXPECTED_OUTPUT_H
#define HARNESS_RACE_COMMANDS_EXPECTED_OUTPUT_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/names.h"
#include "race/commands/figure.h"

/* What is never compared. */
struct exemptions {
    struct names ignored; /* lines that hold one of these */
    struct figure_pattern figure;
    double longest_run_seconds; /* a printed time up to about this may be a measurement */
};

/* Set `exemptions`, and leave the rest zero. */
struct expected_output {
    const struct exemptions *exemptions;
    struct text_span first; /* that the baseline gave */
    bool is_binary;         /* so nothing in it is a time */
    struct hash_map marks;  /* of what has varied since */
    struct arena arena;
};

/* Takes in an output of the baseline. Here and below, a terminator follows the output's end. */
void expect_output(struct expected_output *expected, struct text_span output);

struct output_difference {
    size_t line;                      /* in the output, from 1; 0 if there is no difference */
    struct text_span expected, found; /* either has no start if its output has ended there */
};

struct output_difference find_output_difference(const struct expected_output *expected,
                                                struct text_span output);

struct output_coverage {
    size_t compared_lines; /* in whole, or in one of their numbers */
    size_t varying_lines;  /* of which some or all is left out */
    text_list examples;    /* the last of those, with * for what is left out */
};

void add_coverage(struct output_coverage *coverage, const struct expected_output *expected,
                  struct arena *arena);

void expected_output_free(struct expected_output *expected);

#endif
