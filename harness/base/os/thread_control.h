/* Within base/os/: what team.c needs of the operating system. */
#ifndef HARNESS_BASE_OS_THREAD_CONTROL_H
#define HARNESS_BASE_OS_THREAD_CONTROL_H

#include "base/os/threads.h"

int own_thread_id(void);

/* The calling thread. hwloc would need a topology, and a child is given only numbers. */
void bind_thread(const int *cpus, size_t count);

/* The first remembers where the calling thread may run, and the second allows it that again. */
bool save_binding(void);
void restore_binding(void);

bool is_in_team(const struct thread_team *team, long id);

#endif
