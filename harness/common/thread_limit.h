/* The most threads that a duel may have. */
#ifndef HARNESS_THREAD_LIMIT_H
#define HARNESS_THREAD_LIMIT_H

enum { THREAD_LIMIT = 256 };

#endif
