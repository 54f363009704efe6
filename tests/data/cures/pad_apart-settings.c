#include "two_threads.h"

static _Alignas(128) struct server {
    volatile uint64_t gravity;
#ifdef CURED
    _Alignas(128)
#endif
        _Atomic uint64_t packets;
} server = {9, 0};

static uint64_t height;

static void work(size_t worker) {
    uint64_t fall = 1;
    for (size_t i = 0; i < STEPS; i++) {
        if (worker == 0) {
            server.packets++;
        } else {
            fall = mix(fall + server.gravity);
        }
    }
    if (worker == 1) {
        height = fall;
    }
}

static uint64_t frame(void) {
    work_on_two_threads();
    return server.packets + height;
}
