/* The machine and the build as they stand in a results file. Neither names a host, user or path. */
#ifndef HARNESS_MACHINE_JSON_H
#define HARNESS_MACHINE_JSON_H

#include "json_values.h"
#include "rig.h"

/* The rig must have been probed. */
json_t *machine_to_json(const struct rig *rig);
json_t *build_to_json(void);

#endif
