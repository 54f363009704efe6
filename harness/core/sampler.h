/* Takes samples of one player, inside a measuring process. */
#ifndef HARNESS_SAMPLER_H
#define HARNESS_SAMPLER_H

#include "crew_counters.h"
#include "duel.h"
#include "stopwatch.h"

/* In nanoseconds for each frame. */
struct sample {
    struct elapsed time;
    double stopwatch_ns; /* its own cost, which has been taken off */
};

/* What the stopwatch reads when it is started and stopped with nothing in between. */
struct elapsed measure_empty_lap(void);

/* A reading less the clock's own cost. */
double net_of(double gross, double overhead);

/* Brings back what the player's rivals pushed out, unless the trial is cold. */
void bring_into_cache(const struct player *player);
/* The untimed work before a lap of up to `remaining` frames. Returns how many the lap has. */
size_t get_ready(struct player *player, size_t remaining);

struct schedule choose_schedule(struct player *player, const struct appetite *appetite,
                                struct elapsed empty_lap);

/* Warms up, then times the schedule's frames. The stopwatch and `counters`, which may be NULL, stop
 * while input is made or memory is evicted. */
struct sample take_sample(struct player *player, const struct schedule *schedule,
                          struct elapsed empty_lap, const struct crew_counters *counters);

#endif
