/* Finds where a file names the members that a split puts behind a pointer, and goes through that
 * pointer there.
 *
 * In a member function such a name stands alone, and may as well be a local variable's. So the file
 * is compiled without those members, and each place at which the compiler misses one is a use. */
#ifndef HARNESS_LAYOUT_COLD_USES_H
#define HARNESS_LAYOUT_COLD_USES_H

#include "layout/layout.h"

/* Both take a layout of LAYOUT_REDEFINED. This one also tells whether the file compiles with it. */
enum trial_outcome find_cold_uses(struct systems_file *file, const struct item_layout *layout,
                                  struct arena *arena, struct failure *failure);

/* All but the types and the functions. */
struct additions redefine_file(const struct systems_file *file, const struct item_layout *layout,
                               struct arena *arena);

#endif
