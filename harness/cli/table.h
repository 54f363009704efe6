/* A duel's ranked table, for the terminal. */
#ifndef HARNESS_TABLE_H
#define HARNESS_TABLE_H

#include <jansson.h>

void print_table(const json_t *duel);

#endif
