/* Finds what limits or disturbs measurements on this machine. */
#ifndef HARNESS_MACHINE_DIAGNOSTICS_H
#define HARNESS_MACHINE_DIAGNOSTICS_H

#include "common/arena.h"
#include "machine/environment.h"
#include "results/warning.h"

/* The environment must have been tried out. The preset is the one that will choose the sizes. */
warning_list find_diagnostics(const struct environment *environment, const char *preset_name,
                              size_t largest_working_set, struct arena *arena);

#endif
