/* Which of a profiled program's processes is followed, once the last one has gone. */
#ifndef HARNESS_BASE_OS_SUCCESSION_H
#define HARNESS_BASE_OS_SUCCESSION_H

#include "base/os/profiled_program.h"

struct succession {
    bool is_alive;   /* the followed process, or one that may take over */
    bool is_late;    /* for a process in the background to turn out to be a traced one */
    bool is_settled; /* no other can take over */
};

/* `followed` is the roster's, as it was before `is_alive` was found out for that process. */
struct succession look_for_successor(struct profiled_program *program, uint32_t followed,
                                     bool is_alive);

#endif
