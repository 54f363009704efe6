/* Each program in this folder has one cache fault, and -DCURED mends it without changing its
 * answer. A file's name is its cure and its shape. The argument is the number of frames. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef CD_PROFILING
#include <cacheduel/profile.h>
#else
#define CD_FRAME() ((void)0)
#endif

static void set_up(void);
__attribute__((noinline)) static uint64_t frame(void);

static inline uint64_t mix(uint64_t value) {
    value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 29;
}

/* Visits all the numbers below `count`, which is a power of two, in no order. */
static inline size_t shuffled(size_t index, size_t count) {
    for (int round = 0; round < 3; round++) {
        index = (index * 0x2545f491 + 1) % count;
        index ^= index >> 7;
    }
    return index;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a program in C++ may run out of memory
int main(int count, char **words) {
    long frames = count > 1 ? strtol(words[1], NULL, 10) : 1;
    uint64_t answer = 0;
    struct timespec start, end;
    set_up();
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < frames; i++) {
        CD_FRAME();
        answer += frame();
    }
    CD_FRAME();
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("answer %llu\n%.0f us for all frames\n", (unsigned long long)answer,
           (double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3);
    return 0;
}
