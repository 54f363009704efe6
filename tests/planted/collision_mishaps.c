/* Variants of `collision` that give right answers and misbehave in some other way. */
#define cd_variant_collision_naive original_of_collision_mishaps
#include "collision/naive.c" // NOLINT(bugprone-suspicious-include)

#include "collision_planted.h"
#include "touch_pages.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

/* More than verification ever plays. */
enum { FRAMES_BEFORE_TIMING = 60 };

/* Each process starts from zero. */
static size_t frames_played;

static bool crashes(void *state, const struct cd_point *points, size_t count,
                    struct cd_pairs *pairs) {
    if (frames_played++ == 2) {
        signal(SIGSEGV, SIG_DFL); /* past any sanitizer */
        raise(SIGSEGV);
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(crashes);

static bool crashes_when_timed(void *state, const struct cd_point *points, size_t count,
                               struct cd_pairs *pairs) {
    if (frames_played++ == FRAMES_BEFORE_TIMING) {
        abort();
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(crashes_when_timed);

static bool exits(void *state, const struct cd_point *points, size_t count,
                  struct cd_pairs *pairs) {
    if (count > 0) {
        _exit(0);
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(exits);

static bool spins(void *state, const struct cd_point *points, size_t count,
                  struct cd_pairs *pairs) {
    for (volatile size_t forever = count; forever;) {
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(spins);

static bool sleeps(void *state, const struct cd_point *points, size_t count,
                   struct cd_pairs *pairs) {
    if (count > 0) {
        pause();
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(sleeps);

static bool leaks(void *state, const struct cd_point *points, size_t count,
                  struct cd_pairs *pairs) {
    const struct index *index = state;
    return cd_allocate(index->allocator, 1, 8) && find_pairs(state, points, count, pairs);
}
PLANT(leaks);

static bool prints(void *state, const struct cd_point *points, size_t count,
                   struct cd_pairs *pairs) {
    if (frames_played++ == 0) {
        puts("chatter from a variant");
    }
    return find_pairs(state, points, count, pairs);
}
PLANT(prints);

static bool touches_pages(void *state, const struct cd_point *points, size_t count,
                          struct cd_pairs *pairs) {
    touch_ten_pages();
    return find_pairs(state, points, count, pairs);
}
PLANT(touches_pages);

static bool naive_twice(void *state, const struct cd_point *points, size_t count,
                        struct cd_pairs *pairs) {
    /* The second pass gets the units in reverse, or it would find its branches already learned. */
    static struct cd_point reversed[4096];
    size_t again = count < 4096 ? count : 4096;
    for (size_t i = 0; i < again; i++) {
        reversed[i] = points[again - 1 - i];
    }
    const struct cd_collision_operations *volatile single = &operations;
    single->find_pairs(state, reversed, again, pairs);
    pairs->count = 0;
    return single->find_pairs(state, points, count, pairs);
}
PLANT(naive_twice);

extern const struct cd_variant cd_variant_collision_needs_avx2;
const struct cd_variant cd_variant_collision_needs_avx2 = {
    CD_ABI_VERSION, "collision", "needs_avx2",           &operations,
    CD_CPU_AVX2,    CD_USER,     "has no portable build"};
