/* The cure for false sharing, measured: cacheduel run --add false_sharing.c --cflags -fopenmp
 *
 * Each worker of a job system adds up the damage of its share of the shots, in counters that the
 * main thread can read at any time. No two workers write the same counter, yet side by side they
 * share a cache line, which the cores then take from each other. */
#include <cacheduel/duel.h>
#include <cacheduel/lift.h> /* for aligned memory, on any system */
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_WORKERS = 256, LINE_BYTES = 64 };

struct volley {
    size_t shot_count;
    int workers;
    uint8_t *damage;
    _Alignas(LINE_BYTES) atomic_long side_by_side[MOST_WORKERS];
    struct {
        _Alignas(LINE_BYTES) atomic_long damage;
    } padded[MOST_WORKERS];
};

static void *create(struct cd_duel *duel) {
    struct volley *volley = cd_malloc_allocate(NULL, sizeof *volley, LINE_BYTES);
    size_t threads = cd_threads(duel);
    *volley = (struct volley){cd_size(duel), threads < MOST_WORKERS ? (int)threads : MOST_WORKERS,
                              malloc(cd_size(duel))};
    for (size_t i = 0; i < volley->shot_count; i++) {
        volley->damage[i] = (uint8_t)cd_random(duel);
    }
    return volley;
}

static void destroy(void *state) {
    free(((struct volley *)state)->damage);
    cd_malloc_release(NULL, state, sizeof(struct volley));
}

static size_t first_shot(const struct volley *volley, int worker) {
    return volley->shot_count * (size_t)worker / (size_t)volley->workers;
}

static void count_each_shot(const struct volley *volley, int worker, atomic_long *counter) {
    size_t end = first_shot(volley, worker + 1);
    for (size_t i = first_shot(volley, worker); i < end; i++) {
        atomic_fetch_add_explicit(counter, volley->damage[i], memory_order_relaxed);
    }
}

static void count_side_by_side(void *state, struct cd_duel *duel) {
    struct volley *volley = state;
    cd_phase(duel, "count");
#pragma omp parallel for num_threads(volley->workers)
    for (int worker = 0; worker < volley->workers; worker++) {
        count_each_shot(volley, worker, &volley->side_by_side[worker]);
    }
}

static void count_padded(void *state, struct cd_duel *duel) {
    struct volley *volley = state;
    cd_phase(duel, "count");
#pragma omp parallel for num_threads(volley->workers)
    for (int worker = 0; worker < volley->workers; worker++) {
        count_each_shot(volley, worker, &volley->padded[worker].damage);
    }
}

/* Where nobody needs the count before the job ends, this cures true sharing too. */
static void count_locally(void *state, struct cd_duel *duel) {
    struct volley *volley = state;
    cd_phase(duel, "count");
#pragma omp parallel for num_threads(volley->workers)
    for (int worker = 0; worker < volley->workers; worker++) {
        long damage = 0;
        size_t end = first_shot(volley, worker + 1);
        for (size_t i = first_shot(volley, worker); i < end; i++) {
            damage += volley->damage[i];
        }
        atomic_fetch_add_explicit(&volley->side_by_side[worker], damage, memory_order_relaxed);
    }
}

static void answer(const void *state, struct cd_duel *duel) {
    const struct volley *volley = state;
    for (int i = 0; i < volley->workers; i++) {
        cd_answer_integer(duel, "damage", volley->side_by_side[i] + volley->padded[i].damage);
    }
}

CD_DUEL(counters, .item = "shot", .question = "What does false sharing cost?");
CD_CASE(counters, side_by_side, .summary = "counters side by side", .create = create,
        .frame = count_side_by_side, .answer = answer, .destroy = destroy);
CD_CASE(counters, padded, .summary = "a cache line for each counter", .create = create,
        .frame = count_padded, .answer = answer, .destroy = destroy);
CD_CASE(counters, local, .summary = "a local sum, added once", .create = create,
        .frame = count_locally, .answer = answer, .destroy = destroy);
