/* A worker that holds some of a duel's entries, and takes each step of timing them when it is told
 * to. */
#ifndef HARNESS_RACE_MEASURE_TIMING_WORKER_H
#define HARNESS_RACE_MEASURE_TIMING_WORKER_H

#include "race/judge/stopping.h"
#include "race/measure/process_run.h"

/* In their order. The first and the last two are for the worker as a whole. */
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
    size_t samples;    /* in a turn */
    entry_set members; /* that this worker holds */
    struct measure_request request;
};

/* Its reply is a `measure_reply`, of which it fills in what concerns its members. */
struct child *start_timing_worker(const struct measure_request *request, entry_set members,
                                  const char *allocator);

#endif
