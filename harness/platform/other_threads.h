/* The threads that variants start for themselves, as opposed to the harness's team. */
#ifndef HARNESS_PLATFORM_OTHER_THREADS_H
#define HARNESS_PLATFORM_OTHER_THREADS_H

#include "platform/thread_team.h"

struct other_threads {
    size_t count;
    size_t busy; /* running, or waiting for a CPU */
};

struct other_threads find_other_threads(const struct thread_team *team);

/* Sleeps until none is busy. False if that has not happened within `seconds`. */
bool wait_for_other_threads(const struct thread_team *team, double seconds);

/* Whether this process has had any thread but the calling one. */
bool has_had_other_threads(void);

#endif
