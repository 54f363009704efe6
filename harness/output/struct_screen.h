/* Prints a user's struct: what each system does with each field, and its cache lines. */
#ifndef HARNESS_OUTPUT_STRUCT_SCREEN_H
#define HARNESS_OUTPUT_STRUCT_SCREEN_H

#include "results/struct_results.h"

void print_struct(const struct struct_result *described);

/* Only the picture of its cache lines. */
void print_struct_lines(const struct struct_result *described);

#endif
