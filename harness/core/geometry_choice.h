/* What to simulate, from what is known of the caches and what the user says of the TLB. */
#ifndef HARNESS_GEOMETRY_CHOICE_H
#define HARNESS_GEOMETRY_CHOICE_H

#include "geometry.h"
#include "topology.h"

/* `tlb_spec` is ENTRIES[/WAYS[/PAGE]], or NULL. */
bool choose_geometry(struct geometry *geometry, const struct topology *topology,
                     const char *tlb_spec, struct failure *failure);

#endif
