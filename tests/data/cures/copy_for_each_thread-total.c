#include "two_threads.h"

static _Atomic uint64_t damage;

static void work(size_t worker) {
#ifdef CURED
    volatile uint64_t own = 0;
    for (size_t i = 0; i < STEPS; i++) {
        own += mix(i + worker) % 9;
    }
    damage += own;
#else
    for (size_t i = 0; i < STEPS; i++) {
        damage += mix(i + worker) % 9;
    }
#endif
}

static uint64_t frame(void) {
    work_on_two_threads();
    return damage;
}
