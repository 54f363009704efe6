#include "base/os/lock.h"

#include <sched.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
const char *const process_has_one_thread = &__libc_single_threaded;
#else
const char *const process_has_one_thread = "";
#endif

void expect_threads(void) {
    /* The C library notices them itself. */
}

/* It yields, since the holder may be waiting for the same CPU. */
void lock_wait_for(struct lock *lock) {
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        sched_yield();
    }
}
