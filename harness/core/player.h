/* One variant playing one trial on a heap of its own, inside a watched child. Nothing here returns
 * on failure: the child ends, and the watch has the reason. */
#ifndef HARNESS_PLAYER_H
#define HARNESS_PLAYER_H

#include "crew.h"
#include "rig.h"
#include "trial.h"
#include "watch.h"

/* What all the players of a duel have in common. */
struct arena {
    const struct rig *rig;
    const struct trial *trial;
    const void *world;
};

/* Pins this process, and starts and pins the trial's other threads. Call it before any player. */
void arena_muster(const struct arena *arena, struct watch *watch, struct crew *crew);

struct player_buffers {
    struct buffer input, output, exported;
};

struct player_setup {
    const struct arena *arena;
    const struct cd_variant *variant;
    struct watch *watch;
    size_t entry;
    struct player_buffers *buffers;
    uint64_t heap_seed;
    struct heap_demand expected;
    const struct crew *crew; /* for sampling */
    bool sweeps;             /* a cold frame needs more evicted than the heap */

    /* For tracing. The allocator stands in front of the heap's own. */
    const struct cd_allocator *allocator;
    const struct onlooker *onlooker;
    enum heap_purpose purpose;
};

/* Must not move once it is open. */
struct player {
    struct player_setup setup;
    struct heap *heap;
    struct stage stage;
    struct failure refusal, fault;
    void *run;
    size_t frame; /* how many have been played */
    size_t ready; /* how many more are prepared */
};

void player_open(struct player *player, const struct player_setup *setup);

/* How many of the crew this variant puts to work. */
size_t player_threads(const struct player *player);

/* Runs `work`, with the crew asleep if this variant has no use for it. */
void player_work(const struct player *player, void (*work)(void *context), void *context);

/* Tells the watch that a step of this player begins. */
void player_announce(const struct player *player, enum activity activity, double cpu_limit,
                     bool may_be_slow);

/* Prepares at least one frame and at most `wanted`, unless some are ready. */
void player_prepare(struct player *player, size_t wanted);
/* At most `ready` frames. */
void player_play(struct player *player, size_t frames);
void player_observe(struct player *player, struct observer *observer);

/* A leak is a failure. */
void player_close(struct player *player);
/* The same, but leaves the heap to be destroyed. */
void player_close_run(struct player *player);

/* Plays two frames, to find what to tell a later heap to expect. */
struct heap_demand player_rehearse(const struct player_setup *setup);

/* Up to this size, no algorithm is slow enough to be taken for a hang. */
enum { LARGEST_TRIVIAL_SIZE = 1000 };

#endif
