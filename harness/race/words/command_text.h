/* The table of a duel of whole programs, and the advice of `try`. */
#ifndef HARNESS_RACE_WORDS_COMMAND_TEXT_H
#define HARNESS_RACE_WORDS_COMMAND_TEXT_H

#include "present/page.h"
#include "results/results.h"

void add_command_table(struct page *page, const struct duel_result *duel);

/* NULL unless it is a duel of `try`, and a cure is shown to beat the program as it is. */
const struct entry_result *cure_to_adopt(const struct duel_result *duel);

/* What to adopt and what that costs, or that nothing helps. Empty unless the duel is of `try`, and
 * was timed. */
struct sentence advise_on_cures(const struct duel_result *duel);

#endif
