/* The words for a duel and its verdict, which the terminal, the exports and the report all use. */
#ifndef HARNESS_RACE_WORDS_VERDICT_TEXT_H
#define HARNESS_RACE_WORDS_VERDICT_TEXT_H

#include "present/sentence.h"
#include "results/results.h"

#define SPOILED_WORDS "other work on the machine spoiled the times"
#define REPEATS_INPUT_WORDS "the frames repeat their input, and fresh input changes the order"

/* What it takes to win. */
struct sentence describe_winning_rule(void);

/* What the duel calls one item, or several. */
const char *item_word(const struct duel_result *duel);
const char *items_word(const struct duel_result *duel);
/* Whichever of the two follows the duel's size. */
const char *word_for_size(const struct duel_result *duel);

struct sentence duel_title(const struct duel_result *duel);
/* "2.10× [2.05, 2.16]" */
struct word format_ratio(struct ratio ratio);

struct sentence duel_verdict(const struct duel_result *duel);
/* In a word or two, why a duel in which something was timed has no winner. */
const char *why_no_winner(const struct duel_result *duel);
/* The labels of the entries that were not shown to be slower, fastest first. */
text_list contender_labels(const struct duel_result *duel, struct arena *arena);

/* Who won how many of the duels in the scenario of this one, which is among `results`. */
struct sentence scenario_verdict(const struct results *results, const struct duel_result *member);

/* --- Whether a duel's verdict holds under each --toolchain, in words. */

/* The answer, and then a sentence for each toolchain. Empty if the duel had none. */
text_list describe_toolchains(const struct duel_result *duel, struct arena *arena);

/* About the other duels of its pattern. NULL if there is nothing to say. */
const char *describe_toolchains_elsewhere(const struct results *results,
                                          const struct duel_result *duel, struct arena *arena);

#endif
