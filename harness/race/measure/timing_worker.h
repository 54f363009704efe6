/* A worker that holds some of a duel's entries, and takes each step of timing them when it is told
 * to. */
#ifndef HARNESS_RACE_MEASURE_TIMING_WORKER_H
#define HARNESS_RACE_MEASURE_TIMING_WORKER_H

#include "race/judge/stopping.h"
#include "race/measure/phase_times.h"
#include "race/measure/schedule.h"
#include "race/worker/instance.h"

enum { ROUND_LIMIT = 16 };

struct entry_request {
    struct variant_manifest variant;
    struct resource_usage usage;
    struct schedule schedule; /* the first process chooses it */
    size_t most_frames;       /* for choosing it */
    size_t most_rounds;       /* of the schedule's */

    /* What follows the rounds. */
    bool counts_events, takes_digest, times_phases;
    size_t single_frames;   /* to time one by one */
    bool checks_threads;    /* for work that its samples miss */
    struct elapsed charged; /* for that check: a frame in its fastest process */
};

struct measure_request {
    struct run_request run;
    struct sampling_limits limits;
    struct counter_plan counters;
    bool thrashes; /* as in struct instance_setup */
    bool calibrates;
    bool tests_for_neighbours; /* if wall time may count */
    size_t run_in_frames;
    uint64_t seed;
    size_t process; /* how many came before */
    struct entry_request entries[ENTRY_LIMIT];
    size_t entry_count;
};

/* Times and counts are for each frame. */
struct entry_reply {
    struct frame_cost cost; /* if it came without a schedule */
    struct schedule schedule;
    size_t rounds;
    double cpu_ns[ROUND_LIMIT], wall_ns[ROUND_LIMIT];
    double unsettled_ns; /* of the first settling sample, or 0 */
    double stopwatch_ns;
    double counters[COUNTER_COUNT]; /* NAN if not counted */
    size_t samples_that_waited;
    bool started_threads;
    size_t frames_played; /* when the digest was taken */
    uint64_t digest;
    struct phase_times phases;
};

struct measure_reply {
    struct supervision supervision;
    double calibration_ns[CALIBRATION_LOOPS];
    struct elapsed busy;       /* of the steps that time frames and did not block */
    double step_cpu_seconds;   /* of a worker's last step; NAN if it blocked */
    bool has_threads;          /* that worker has more than one */
    double team_waiting_ratio; /* 0 unless it was tested */
    struct entry_reply entries[ENTRY_LIMIT];
    double single_frame_ns[]; /* those of one entry after those of the other */
};

/* Where that entry's times start in `single_frame_ns`. */
size_t single_frames_before(const struct measure_request *request, size_t entry);

/* The first two and the last two are for the worker as a whole. */
enum timing_step {
    STEP_START,
    STEP_OPEN,
    STEP_PILOT,
    STEP_TURN,
    STEP_EXAMINE,
    STEP_CALIBRATE,
    STEP_LOOK_FOR_NEIGHBOURS
};

struct timing_order {
    enum timing_step step;
    size_t entry;
    size_t samples;       /* in a turn */
    entry_set members;    /* that this worker holds */
    bool opens_elsewhere; /* on the spare CPU */
    struct measure_request request;
};

/* Its reply is a `measure_reply`, of which it fills in what concerns its members. */
struct child *start_timing_worker(const struct measure_request *request, entry_set members,
                                  bool opens_elsewhere, const char *allocator);

/* Pages that are touched first are placed differently, so each entry takes its turn at that. */
void order_of_opening(const struct measure_request *request, size_t *order);

#endif
