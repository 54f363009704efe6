/* The patterns that users' files define. Several files may add to one. */
#ifndef HARNESS_RACE_CATALOG_USER_PATTERNS_H
#define HARNESS_RACE_CATALOG_USER_PATTERNS_H

#include "duel.h"
#include "patterns/workload.h"

enum { THREADS_INDEX = 0 };

struct user_pattern {
    struct workload workload; /* as the catalog has it */
    struct scenario scenario;
    struct parameter parameters[PARAMETER_LIMIT];
    struct preset_sweep sweeps[PARAMETER_LIMIT];
    bool declares_threads;
};

/* Whether a user's pattern may be called so. */
bool check_user_pattern_name(const char *name, struct failure *failure);

/* Adds it to the catalog if it is new. `file` has its first case. NULL on failure. */
struct user_pattern *user_pattern_for_case(const struct cd_declaration *declaration,
                                           const char *file, struct failure *failure);

/* NULL for a built-in pattern. */
struct user_pattern *user_pattern_of(const struct workload *workload);

/* The pattern must have a case. Both keep the descriptor's texts. */
bool declare_parameter(const struct cd_parameter_range *range, struct failure *failure);
bool declare_pattern(const struct cd_pattern *about, struct failure *failure);

#endif
