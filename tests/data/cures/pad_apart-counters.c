#include "two_threads.h"

static struct counter {
#ifdef CURED
    _Alignas(128)
#endif
        _Atomic uint64_t jobs;
} counters[2] __attribute__((aligned(128)));

static void work(size_t worker) {
    for (size_t i = 0; i < STEPS; i++) {
        counters[worker].jobs++;
    }
}

static uint64_t frame(void) {
    work_on_two_threads();
    return counters[0].jobs + counters[1].jobs;
}
