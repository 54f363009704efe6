#include "frames.h"

enum { TIMERS = 100000 };

static struct timer {
    struct timer *next;
    char *label;
    uint64_t ticks;
} * first;

static void set_up(void) {
    struct timer **end = &first;
#ifdef CURED
    struct timer *pool = calloc(TIMERS, sizeof *pool);
#endif
    for (size_t i = 0; i < TIMERS; i++) {
#ifdef CURED
        *end = &pool[i];
#else
        *end = calloc(1, sizeof **end);
#endif
        (*end)->label = calloc(1, 100 + mix(i) % 300);
        end = &(*end)->next;
    }
}

static uint64_t frame(void) {
    uint64_t ticks = 0;
    for (struct timer *timer = first; timer; timer = timer->next) {
        ticks += ++timer->ticks;
    }
    return ticks;
}
