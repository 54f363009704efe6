#include "frames.h"

enum { SPARKS = 200000 };

static struct spark {
    uint32_t age, speed, height;
#ifndef CURED
    float colour[4], start[4], texture[4], trail[8];
#endif
} * sparks;

static void set_up(void) {
    sparks = calloc(SPARKS, sizeof *sparks);
    for (size_t i = 0; i < SPARKS; i++) {
        sparks[i].speed = mix(i) % 9;
    }
}

static uint64_t frame(void) {
    uint64_t heights = 0;
    for (struct spark *spark = sparks; spark < sparks + SPARKS; spark++) {
        heights += spark->height += spark->speed + spark->age++;
    }
    return heights;
}
