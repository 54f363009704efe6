/* Within this folder: what workers and their parents do with signals. */
#ifndef HARNESS_BASE_OS_LINUX_SIGNALS_H
#define HARNESS_BASE_OS_LINUX_SIGNALS_H

#include <signal.h>

/* For a worker that `has_children`, also when its parent dies. Unless it is blocked, it ends it. */
enum { REQUEST_TO_END = SIGUSR1 };

#endif
