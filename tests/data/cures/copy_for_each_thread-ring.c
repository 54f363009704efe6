/* The two ends of a ring that never fills or runs dry. Each side looks at the other's end. */
#include "two_threads.h"

#ifdef CURED
enum { BATCH = 65536 };
#else
enum { BATCH = 1 };
#endif

_Alignas(128) struct ring { _Atomic uint64_t head, tail; } ring;

static void work(size_t worker) {
    _Atomic uint64_t *own = worker ? &ring.tail : &ring.head;
    _Atomic uint64_t *other = worker ? &ring.head : &ring.tail;
    volatile uint64_t place = *own;
    for (size_t i = 1; i <= STEPS; i++) {
        place++;
        if (i % BATCH == 0 || i == STEPS) {
            (void)atomic_load(other);
            atomic_store(own, place);
        }
    }
}

static uint64_t frame(void) {
    work_on_two_threads();
    return ring.head + ring.tail;
}
