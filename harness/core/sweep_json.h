/* Who wins over which range of a series, and between which points the lead changes hands. */
#ifndef HARNESS_SWEEP_JSON_H
#define HARNESS_SWEEP_JSON_H

#include "series.h"

json_t *sweep_to_json(const struct series *series);

#endif
