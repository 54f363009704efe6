/* Tables for the terminal. */
#ifndef HARNESS_TABLE_H
#define HARNESS_TABLE_H

#include <jansson.h>

void print_verdict(const json_t *duel);
/* Of results whose conclusions are worded. */
void print_conclusions(const json_t *results);
void print_causes(const json_t *duel);
void print_ladder(const json_t *probe);

#endif
