#include "frames.h"

enum { ROWS = 6000, COLUMNS = 700 };

static uint64_t samples[ROWS][COLUMNS];

static void set_up(void) {
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
        samples[i / COLUMNS][i % COLUMNS] = mix(i);
    }
}

static uint64_t frame(void) {
    static uint32_t counts[1024];
#ifdef CURED
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            counts[samples[row][column] % 1024]++;
        }
    }
#else
    for (size_t column = 0; column < COLUMNS; column++) {
        for (size_t row = 0; row < ROWS; row++) {
            counts[samples[row][column] % 1024]++;
        }
    }
#endif
    return counts[7];
}
