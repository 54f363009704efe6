/* What is doubtful about a trial's recording. */
#ifndef HARNESS_RUN_RECORDING_WARNINGS_H
#define HARNESS_RUN_RECORDING_WARNINGS_H

#include "common/arena.h"
#include "workloads/trial.h"

/* Adds the words of those warnings that the list lacks. A trial without a recording has none. */
void add_recording_warnings(text_list *warnings, const struct trial *trial, struct arena *arena);

#endif
