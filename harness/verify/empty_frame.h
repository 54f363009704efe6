/* Notices a user's case whose work the compiler has removed, which would win by any margin. */
#ifndef HARNESS_VERIFY_EMPTY_FRAME_H
#define HARNESS_VERIFY_EMPTY_FRAME_H

#include "run/instance.h"

/* In a supervised child. It plays more frames, unless `usage` shows that they take time. */
bool has_empty_frames(struct instance *instance, const struct resource_usage *usage);

#endif
