#include "frames.h"

enum { VOICES = 48, SAMPLES = 4096 };
#ifdef CURED
enum { ROOM = SAMPLES + 32 };
#else
enum { ROOM = SAMPLES };
#endif

static int16_t voices[VOICES][ROOM];

static void set_up(void) {
    for (size_t i = 0; i < (size_t)VOICES * SAMPLES; i++) {
        voices[i / SAMPLES][i % SAMPLES] = (int16_t)(mix(i) % 999);
    }
}

static uint64_t frame(void) {
    uint64_t loudness = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        int level = 0;
        for (size_t voice = 0; voice < VOICES; voice++) {
            level = voices[voice][sample] - level;
            voices[voice][sample] ^= 1;
        }
        loudness += (uint64_t)abs(level);
    }
    return loudness;
}
