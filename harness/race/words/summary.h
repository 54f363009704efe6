/* The answer that a run gives to each pattern's question, in words and on the terminal. */
#ifndef HARNESS_RACE_WORDS_SUMMARY_H
#define HARNESS_RACE_WORDS_SUMMARY_H

#include "present/sentence.h"
#include "race/judge/lesson.h"
#include "race/words/cause_text.h"
#include "results/results.h"

/* --- Where a pattern's cure stops paying, in words. */

/* NULL if the duel does not say. */
const char *meaning_of(const struct duel_result *duel, const char *parameter);

struct summary_row {
    const struct entry_result *entry;
    enum lesson_role role;
    const char *role_words, *phrase, *time;
    /* These are NAN, NULL or empty in the first row, and where nothing is known. */
    struct ratio factor; /* over the first row */
    const char *factor_words, *cause;
    bool is_too_noisy;
    struct cause_text why;
};

struct pattern_summary {
    const struct duel_result *duel;
    const char *question; /* or NULL */
    const char *setting;  /* "100,000 slots, active=0.5" */
    LIST_OF(struct summary_row) rows;
    text_list notes;
    text_list answer; /* only if the user's own code races */
};

typedef LIST_OF(struct pattern_summary) summary_list;

/* The conclusions must be drawn. */
summary_list summarize_patterns(const struct results *results, struct arena *arena);

/* The conclusions must be drawn. `analyze_command` is advised if there are no causes. It returns
 * false, and prints nothing, if nothing was timed. */
bool print_summary(const struct results *results, const char *analyze_command);

#endif
