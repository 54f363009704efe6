#include "frames.h"

enum { SIDE = 1200 };

static struct cell { uint32_t water, height; } * terrain;

static void set_up(void) {
    terrain = calloc((size_t)SIDE * SIDE, sizeof *terrain);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        terrain[i].height = mix(i) % 256;
    }
}

static uint64_t frame(void) {
    uint64_t flooded = 0;
    for (size_t outer = 0; outer < SIDE; outer++) {
        for (size_t inner = 0; inner < SIDE; inner++) {
#ifdef CURED
            struct cell *cell = &terrain[outer * SIDE + inner];
#else
            struct cell *cell = &terrain[inner * SIDE + outer];
#endif
            flooded += ++cell->water > cell->height;
        }
    }
    return flooded;
}
