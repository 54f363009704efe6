/* A duel from a results file in words and table cells, for the terminal and for Markdown. */
#ifndef HARNESS_VERDICT_TEXT_H
#define HARNESS_VERDICT_TEXT_H

#include "results.h"
#include "table_text.h"

/* Fastest first. Points into `duel`. */
void verdict_text_make(struct table_text *text, const json_t *duel);

/* What the duel calls an "item" or "items". */
const char *item_word(const json_t *duel, const char *number);
void write_title(char *title, const json_t *duel);
/* A parameter's value as it would be typed. */
struct word format_setting(const json_t *value);

#endif
