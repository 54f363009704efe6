/* A mutex that costs nothing while the process has one thread, as the C library's malloc does. */
#ifndef HARNESS_BASE_OS_LOCK_H
#define HARNESS_BASE_OS_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

/* Zero is valid and free. */
struct lock {
    atomic_bool held;
};

/* Points to a value that is not 0 until a second thread is started. */
extern const char *const process_has_one_thread;
/* Call it before anything that may start one. */
void expect_threads(void);

void lock_wait_for(struct lock *lock);

static inline void lock_take(struct lock *lock) {
    if (!*process_has_one_thread &&
        atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        lock_wait_for(lock);
    }
}

static inline void lock_release(struct lock *lock) {
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
