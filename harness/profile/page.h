/* A profile's page: its findings, its tables and its structs. */
#ifndef HARNESS_PROFILE_PAGE_H
#define HARNESS_PROFILE_PAGE_H

#include "results/encoder.h"
#include "results/results.h"

void print_profile(const struct profile_result *profile);
/* The results must hold a profile. */
void export_profile_markdown(const struct results *results);
/* With the source of its lines. JSON's null if it is NULL. */
json_t *words_for_profile(const struct profile_result *profile);

#endif
