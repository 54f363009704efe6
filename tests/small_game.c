/* A program for the controls of `cacheduel race`: it moves units, and counts them in the cells of a
 * grid. Usage: small-game FRAMES EXTRA_FRAMES. The extra frames do not change what it prints. */
#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { UNITS = 50000, SIDE = 1024 };

static struct unit { uint32_t x, y, dx, dy; } units[UNITS];
static uint32_t visits[SIDE][SIDE];

static uint64_t play(long frames) {
    uint64_t checksum = 0;
    for (long frame = 0; frame < frames; frame++) {
        for (struct unit *unit = units; unit < units + UNITS; unit++) {
            unit->x = (unit->x + unit->dx) % SIDE;
            unit->y = (unit->y + unit->dy) % SIDE;
            checksum += visits[unit->y][unit->x]++;
        }
    }
    return checksum;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    struct random random = {1};
    for (size_t i = 0; i < UNITS; i++) {
        uint32_t *numbers[] = {&units[i].x, &units[i].y, &units[i].dx, &units[i].dy};
        for (size_t k = 0; k < 4; k++) {
            *numbers[k] = (uint32_t)random_below(&random, SIDE);
        }
    }
    printf("check %" PRIu64 "\n", play(strtol(argv[1], NULL, 10)));
    return play(strtol(argv[2], NULL, 10)) == UINT64_MAX; /* so that they are played */
}
