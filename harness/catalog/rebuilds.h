/* Our own variants, built again by a user's --toolchain from the sources in the kit. */
#ifndef HARNESS_CATALOG_REBUILDS_H
#define HARNESS_CATALOG_REBUILDS_H

#include "catalog/catalog.h"

/* Those of the pattern that are `named`, or all if none is. Peers are left as they are. */
bool add_rebuilds(const struct workload *workload, const struct names *named,
                  const struct compile_options *options, struct failure *failure);

#endif
