/* Sweeps and budgets in words, for the terminal, Markdown and the report. */
#ifndef HARNESS_CONCLUSION_TEXT_H
#define HARNESS_CONCLUSION_TEXT_H

#include "verdict_text.h"

/* Draws the conclusions anew, for `budget` seconds unless that is 0. Then it adds what no file
 * holds: a `title` to each; to a sweep its `sentences`, and as its `verdict` those that are about
 * the lead; and a `text` to each capacity. */
void word_conclusions(json_t *results, double budget);

/* Points into a worded budget. */
void budget_text_make(struct table_text *text, const json_t *budget);

#endif
