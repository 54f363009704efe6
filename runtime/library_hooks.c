/* The accesses that the C library makes for the program, in copies and in locks. */
#include "recorder.h"

/* Piece by piece and in the library's direction, so that an overlap is found in the cache. */
static void cd_record_copy(const char *to, const char *from, size_t bytes, uintptr_t code) {
    bool backwards = (uintptr_t)to - (uintptr_t)from < bytes;
    for (size_t done = 0; done < bytes && cd_traces(); done += LONGEST_ACCESS) {
        size_t piece = bytes - done < LONGEST_ACCESS ? bytes - done : LONGEST_ACCESS;
        size_t at = backwards ? bytes - done - piece : done;
        cd_record(EVENT_LOAD, from + at, piece, code);
        cd_record(EVENT_STORE, to + at, piece, code);
    }
}

WRAPPER(void *, memcpy, void *to, const void *from, size_t bytes) {
    cd_record_copy(to, from, bytes, CALLER);
    return real_memcpy(to, from, bytes);
}

WRAPPER(void *, memmove, void *to, const void *from, size_t bytes) {
    cd_record_copy(to, from, bytes, CALLER);
    return real_memmove(to, from, bytes);
}

WRAPPER(void *, memset, void *to, int value, size_t bytes) {
    cd_record_range(EVENT_STORE, to, bytes, CALLER);
    return real_memset(to, value, bytes);
}

#define LOCK_HOOK(name)                                                                            \
    WRAPPER(int, name, void *lock) {                                                               \
        cd_record(EVENT_STORE, lock, sizeof(int), CALLER);                                         \
        return real_##name(lock);                                                                  \
    }

LOCK_HOOK(pthread_mutex_lock)
LOCK_HOOK(pthread_mutex_trylock)
LOCK_HOOK(pthread_mutex_unlock)
LOCK_HOOK(pthread_rwlock_rdlock)
LOCK_HOOK(pthread_rwlock_unlock)
LOCK_HOOK(pthread_rwlock_wrlock)
LOCK_HOOK(pthread_spin_lock)
LOCK_HOOK(pthread_spin_unlock)
