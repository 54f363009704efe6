/* The calls that led to an allocation, by unwinding. Frame pointers do not form a chain here. */
#ifndef RUNTIME_WINDOWS_CALLERS_H
#define RUNTIME_WINDOWS_CALLERS_H

#include "base/os/windows/timing.h"
#include "recorder.h"

/* For a hook. */
INLINED struct cd_callers cd_find_callers(const struct event_ring *ring, uint64_t *calls) {
    enum { OWN_CALLS = 4 };
    (void)ring;
    *calls = (uintptr_t)__builtin_return_address(0);
    uint64_t key = key_with_call(0, *calls);
    struct cd_callers callers = {known_origin(cd_channel, key), 1};
    void *found[OWN_CALLS + STACK_DEPTH];
    size_t next = 0, end = callers.origin
                               ? 0
                               : RtlCaptureStackBackTrace(0, OWN_CALLS + STACK_DEPTH, found, NULL);
    while (next < end && (uintptr_t)found[next++] != *calls) {
    }
    for (; !callers.origin && callers.count < STACK_DEPTH && next < end; next++) {
        calls[callers.count++] = (uintptr_t)found[next];
        key = key_with_call(key, (uintptr_t)found[next]);
        callers.origin = known_origin(cd_channel, key);
    }
    return callers.origin ? (struct cd_callers){callers.origin} : callers;
}

#endif
