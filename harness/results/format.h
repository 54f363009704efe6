/* The results file format, as tables that the reader and the writer both follow. The names of the
 * fields are spelled in format.c and profile_format.c, and a new field needs only its member and a
 * line there. */
#ifndef HARNESS_RESULTS_FORMAT_H
#define HARNESS_RESULTS_FORMAT_H

#include "results/field_type.h"

#define RESULTS_FORMAT "cacheduel-results"
enum { RESULTS_VERSION = 1 };

/* More duels than any plan makes, with those that narrow its crossovers. */
enum { MOST_RESULTS_BYTES = 1 << 30, MOST_SAVED_DUELS = 50000 };

extern const struct type results_type, duel_type, machine_type, build_type, setting_value_type;

#endif
