/* This machine's load latency and bandwidth, by working-set size. */
#ifndef HARNESS_PROBE_H
#define HARNESS_PROBE_H

#include "json_values.h"
#include "rig.h"

/* The `probe` of a results file. NULL if it could not be measured, with the cause. */
json_t *probe_machine(const struct rig *rig, struct failure *failure);

#endif
