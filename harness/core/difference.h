/* Finds the first item in which two variants differ. */
#ifndef HARNESS_DIFFERENCE_H
#define HARNESS_DIFFERENCE_H

#include "player.h"

/* Plays both again up to `frame`, and describes what `suspect` has wrong there. */
void describe_difference(const struct arena *arena, const struct cd_variant *trusted,
                         const struct cd_variant *suspect, size_t frame,
                         struct failure *description);

#endif
