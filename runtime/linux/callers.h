/* The calls that led to an allocation, from frame pointers. */
#ifndef RUNTIME_LINUX_CALLERS_H
#define RUNTIME_LINUX_CALLERS_H

#include "recorder.h"

/* Whether it is in the thread's own stack, and not a fiber's. */
INLINED bool cd_is_in_stack(const struct event_ring *ring, void *const *frame) {
    return ring->stack_top - (uintptr_t)(frame + 2) < ring->stack_bytes - 2 * sizeof *frame;
}

/* For a hook. Traced code keeps its frame pointers. Past other code the addresses may be anything.
 */
INLINED struct cd_callers cd_find_callers(const struct event_ring *ring, uint64_t *calls) {
    void *const *frame = __builtin_frame_address(0);
    uint64_t call = (uintptr_t)__builtin_return_address(0), key = key_with_call(0, call);
    struct cd_callers callers = {known_origin(cd_channel, key)};
    for (bool is_readable = cd_is_in_stack(ring, frame); !callers.origin;) {
        calls[callers.count++] = call;
        void *const *outer = *frame;
        if (!is_readable || callers.count == STACK_DEPTH || outer <= frame ||
            !cd_is_in_stack(ring, outer) || (uintptr_t)outer % sizeof outer != 0) {
            return callers;
        }
        frame = outer;
        call = (uintptr_t)frame[1];
        key = key_with_call(key, call);
        callers.origin = known_origin(cd_channel, key);
    }
    return (struct cd_callers){callers.origin};
}

#endif
