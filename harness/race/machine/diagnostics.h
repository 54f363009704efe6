/* What limits or disturbs measurements on this machine, and what `doctor` says of it. */
#ifndef HARNESS_RACE_MACHINE_DIAGNOSTICS_H
#define HARNESS_RACE_MACHINE_DIAGNOSTICS_H

#include "base/arena.h"
#include "race/machine/environment.h"
#include "race/warning.h"

/* The environment must have been tried out. The preset is the one that will choose the sizes. */
warning_list find_diagnostics(const struct environment *environment, const char *preset_name,
                              size_t largest_working_set, struct arena *arena);

/* --- What can be measured on this machine and what adds noise, as text or as JSON, on standard
 * output.
 */

void print_diagnosis(const struct environment *environment, const warning_list *warnings);
void print_diagnosis_json(const struct environment *environment, const warning_list *warnings);

#endif
