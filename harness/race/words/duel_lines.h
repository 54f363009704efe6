/* A line for each duel, in place of its page, for a long run on a terminal. */
#ifndef HARNESS_RACE_WORDS_DUEL_LINES_H
#define HARNESS_RACE_WORDS_DUEL_LINES_H

#include "race/plan/plan.h"
#include "results/results.h"

/* Zero is valid. */
struct duel_lines {
    struct arena arena;
    text_list said; /* warnings and failures, each of which is printed once */
};

/* Whether tables would be too many to read as they go by. */
bool prefers_lines(const struct plan *plan);

void print_timed_line(struct duel_lines *lines, const struct duel_result *duel,
                      const struct trial *trial);
/* The probe may be NULL. */
void print_analyzed_line(struct duel_lines *lines, const struct probe_result *probe,
                         const struct duel_result *duel, const struct trial *trial);

void duel_lines_free(struct duel_lines *lines);

#endif
