/* The most entries and threads that a duel may have, and the most phases in a frame. */
#ifndef HARNESS_BASE_LIMITS_H
#define HARNESS_BASE_LIMITS_H

enum { ENTRY_LIMIT = 64, THREAD_LIMIT = 256, PHASE_LIMIT = 12 };

/* What comes before the first phase that a frame names. */
#define FIRST_PHASE "frame"

#endif
