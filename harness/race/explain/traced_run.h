/* One entry's traced build, played through the cache model in a child process of its own. */
#ifndef HARNESS_RACE_EXPLAIN_TRACED_RUN_H
#define HARNESS_RACE_EXPLAIN_TRACED_RUN_H

#include "cache/tracer.h"
#include "race/worker/instance.h"

struct analysis_request {
    struct run_request run;
    struct variant_manifest variant;
    struct path traced_file;
    struct geometry geometry;
    uint64_t most_accesses; /* in a frame, or 0 for no limit */
};

struct analysis_reply {
    struct supervision supervision; /* the summary is valid if its reason is REASON_NONE */
    struct trace_summary summary;
};

/* Up to `processes` at a time. */
void run_traced(const struct analysis_request *requests, struct analysis_reply *replies,
                size_t count, size_t processes);

#endif
