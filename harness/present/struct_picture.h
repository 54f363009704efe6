/* A user's struct in words, as a table of its uses and drawn over its cache lines. */
#ifndef HARNESS_PRESENT_STRUCT_PICTURE_H
#define HARNESS_PRESENT_STRUCT_PICTURE_H

#include "present/sentence.h"
#include "results/encoder.h"
#include "results/struct_results.h"

/* Its size, and how much of it is holes and how much is used. */
struct sentence describe_struct_size(const struct struct_result *described);

/* What each system does with each field, and its cache lines. */
void print_struct(const struct struct_result *described);

/* Only the picture of its cache lines. */
void print_struct_lines(const struct struct_result *described);

/* JSON's null if it is NULL. */
json_t *words_for_struct(const struct struct_result *described, struct arena *arena);

#endif
