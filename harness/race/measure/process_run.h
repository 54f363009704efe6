/* One measuring process. It holds all the entries that are still racing at once, and samples them
 * in turn. */
#ifndef HARNESS_RACE_MEASURE_PROCESS_RUN_H
#define HARNESS_RACE_MEASURE_PROCESS_RUN_H

#include "race/measure/phase_times.h"
#include "race/measure/schedule.h"
#include "race/worker/instance.h"

/* --- Finds work that a variant puts off until its state is exported, which no sample times. Such
 * work makes the first export after many frames slower than a second one straight after it. */

struct export_times {
    double first, second; /* seconds */
    size_t frames;        /* that came before */
};

/* Whether the difference is beyond noise, and enough to make a winner of frames that take
 * `frame_seconds`. */
bool shows_deferred_work(struct export_times times, double frame_seconds);

enum { ROUND_LIMIT = 16 };

struct entry_request {
    struct variant_manifest variant;
    struct resource_usage usage;
    struct schedule schedule; /* the first process chooses it */
    size_t most_frames;       /* for choosing it */
    size_t most_rounds;       /* of the schedule's */

    /* What follows the rounds. */
    bool counts_events, takes_digest, times_exports, times_phases;
    size_t single_frames;   /* to time one by one */
    bool checks_threads;    /* for work that its samples miss */
    struct elapsed charged; /* for that check: a frame in its fastest process */
};

struct measure_request {
    struct run_request run;
    struct sampling_limits limits;
    struct counter_plan counters;
    bool thrashes;             /* as in struct instance_setup */
    bool tests_for_neighbours; /* if wall time may count */
    uint64_t seed;
    size_t process; /* how many came before */
    struct entry_request entries[ENTRY_LIMIT];
    size_t entry_count;
};

/* Times and counts are for each frame. */
struct entry_reply {
    struct schedule schedule;
    size_t rounds;
    double cpu_ns[ROUND_LIMIT], wall_ns[ROUND_LIMIT];
    double stopwatch_ns;
    double counters[COUNTER_COUNT]; /* NAN if not counted */
    size_t samples_that_waited;
    bool started_threads;
    size_t frames_played; /* when the digest was taken */
    uint64_t digest;
    struct export_times exports;
    struct phase_times phases;
};

struct measure_reply {
    struct supervision supervision;
    double calibration_ns[CALIBRATION_LOOPS];
    struct elapsed busy;       /* of set-up and rounds; 0 if the process blocked in those */
    double team_waiting_ratio; /* 0 unless it was tested */
    struct entry_reply entries[ENTRY_LIMIT];
    double single_frame_ns[]; /* those of one entry after those of the other */
};

/* The reply is valid if the reason is REASON_NONE. Release it with free either way. */
struct measure_reply *run_measuring_process(const struct measure_request *request,
                                            struct reason *reason);

#endif
