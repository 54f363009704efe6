/* Prints a profile on standard output: its tables, and then its findings. */
#ifndef HARNESS_OUTPUT_PROFILE_SCREEN_H
#define HARNESS_OUTPUT_PROFILE_SCREEN_H

#include "results/profile_results.h"

void print_profile(const struct profile_result *profile);

#endif
