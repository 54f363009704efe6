/* Writes a trace of a toy game to standard output. A real game needs only the two functions at the
 * top. It made skirmish.csv. */
#include <stdint.h>
#include <stdio.h>

static void start_trace(FILE *file) {
    fputs("frame,id,x,y,z\n", file);
}

/* For each unit in each frame. Nine digits keep a float exact. */
static void record_unit(FILE *file, long frame, unsigned long long id, const float position[3]) {
    fprintf(file, "%ld,%llu,%.9g,%.9g,%.9g\n", frame, id, position[0], position[1], position[2]);
}

enum { UNITS = 60, FRAMES = 40 };

static uint32_t roll(uint32_t sides) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % sides;
}

/* Two sides walk towards each other, and those who fall are replaced at the back. */
int main(void) {
    unsigned long long ids[UNITS] = {0};
    unsigned long long last_id = 0;
    float positions[UNITS][3] = {{0}};
    start_trace(stdout);
    for (long frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < UNITS; i++) {
            float side = i % 2 ? 1 : -1;
            if (!ids[i] || roll(25) == 0) {
                ids[i] = ++last_id;
                positions[i][0] = side * (4 + (float)roll(16) / 4);
                positions[i][1] = (float)roll(64) / 4;
            }
            positions[i][0] -= side * (float)roll(3) / 4;
            positions[i][1] += ((float)roll(3) - 1) / 4;
            record_unit(stdout, frame, ids[i], positions[i]);
        }
    }
    return 0;
}
