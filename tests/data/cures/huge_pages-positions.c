#include "frames.h"

#include <sys/mman.h>

enum { SLOTS = 1 << 25 };

static uint64_t *scores;

static void set_up(void) {
    scores = aligned_alloc(2 << 20, SLOTS * sizeof *scores);
#ifdef CURED
    madvise(scores, SLOTS * sizeof *scores, MADV_HUGEPAGE);
#endif
    for (size_t i = 0; i < SLOTS; i += 512) {
        memset(&scores[i], 0, 512 * sizeof *scores);
    }
}

static uint64_t frame(void) {
    static uint64_t position;
    for (size_t move = 1; move <= 50000; move++) {
        position = mix(position + move + scores[position % SLOTS]++);
    }
    return position;
}
