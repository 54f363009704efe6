#include "frames.h"

enum { DRAWS = 1 << 20, IN_A_FRAME = 1 << 14, AHEAD = 8, LIGHTS = 64 };

struct material {
    uint64_t values[8];
};

static struct draw {
    const struct material *material;
    uint64_t lights;
} draws[DRAWS + AHEAD];

static volatile uint32_t lights[LIGHTS];

static void set_up(void) {
    struct material *all = aligned_alloc(64, DRAWS * sizeof *all);
    for (size_t i = 0; i < DRAWS; i++) {
        all[i] = (struct material){{i, mix(i)}};
        draws[i] = (struct draw){&all[shuffled(i, DRAWS)], LIGHTS - mix(i) % 16};
    }
}

__attribute__((noinline)) static uint64_t shade(uint64_t colour, uint64_t count) {
    for (size_t i = 0; i < count; i++) {
        colour = colour * 5 + lights[i];
    }
    return colour;
}

static uint64_t frame(void) {
    static size_t first;
    uint64_t image = 0;
    for (const struct draw *draw = &draws[first]; draw < &draws[first + IN_A_FRAME]; draw++) {
#ifdef CURED
        __builtin_prefetch(draw[AHEAD].material);
#endif
        uint64_t colour = 0;
        for (size_t i = 0; i < 8; i++) {
            colour += draw->material->values[i];
        }
        image += shade(colour, draw->lights);
    }
    first = (first + IN_A_FRAME) % DRAWS;
    return image;
}
