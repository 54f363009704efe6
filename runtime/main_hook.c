/* Starts main at the same place in a page each time. The kernel starts the stack at a random one,
 * which would move its cache lines from run to run. */
#include "recorder.h"

#include <alloca.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

WRAPPER(int, main, int count, char **arguments, char **environment) {
    struct event_ring *ring = cd_begin_message(CD_ANY_TIME);
    if (!ring) {
        return real_main(count, arguments, environment);
    }
    char *top = alloca((uintptr_t)__builtin_frame_address(0) % PAGE_BYTES + PAGE_BYTES);
    cd_append(ring, (uintptr_t)top, EVENT_MAIN);
    exit(real_main(count, arguments, environment));
}
