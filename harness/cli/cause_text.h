/* A duel's cache analysis, and the probe's ladder, in words and table cells. */
#ifndef HARNESS_CAUSE_TEXT_H
#define HARNESS_CAUSE_TEXT_H

#include "verdict_text.h"

/* Both point into what they are given. Release them with table_text_free. */
void cause_text_make(struct table_text *text, const json_t *duel);
void ladder_text_make(struct table_text *text, const json_t *probe);

#endif
