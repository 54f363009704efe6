/* The workload of any duel that a user writes against duel.h. A variant of it is a case: its table
 * of operations is a struct cd_case. */
#ifndef HARNESS_RACE_CATALOG_USER_DUEL_H
#define HARNESS_RACE_CATALOG_USER_DUEL_H

#include "patterns/workload.h"

/* With the functions only. The rest comes from the user's file. */
extern const struct workload user_duel_workload;

/* A case whose frame does nothing, and likewise its `prepare` if it has one. */
const struct cd_variant *empty_case(bool prepares);

static inline const struct cd_case *functions_of(const struct cd_variant *variant) {
    return variant->operations;
}

#endif
