/* What limits the worth of a run or of one duel. A warning is a code with its data, and warning.c
 * has the wording of all. Results files keep only the words, so no logic may depend on a warning.
 */
#ifndef HARNESS_RACE_WARNING_H
#define HARNESS_RACE_WARNING_H

#include "base/arena.h"
#include "base/failure.h"
#include "base/os/counters.h"

enum warning_code {
    /* Of the machine and the build. */
    WARNING_DEBUG_BUILD,
    WARNING_INSTRUMENTED_BUILD,
    WARNING_NO_COUNTER,
    WARNING_FOREIGN_TOPOLOGY,
    WARNING_NOT_PINNED,
    WARNING_UNKNOWN_CACHES,
    WARNING_PRESET_TOO_SMALL,
    WARNING_SMALLER_CACHE,
    WARNING_BUSY_MACHINE,
    WARNING_DRIFT,
    WARNING_HYBRID_CORES,
    WARNING_OTHER_FAST_CORES,
    WARNING_SMT,
    WARNING_GOVERNOR,
    WARNING_TURBO,
    WARNING_VIRTUAL_MACHINE,

    /* Of a user's file. */
    WARNING_OPENMP_IGNORED,
    WARNING_LONE_CASE,
    WARNING_FIXED_MEMORY,
    WARNING_SIZES_CAPPED,

    /* Of one duel. */
    WARNING_UNVERIFIED,
    WARNING_NAN_ANSWER,
    WARNING_GROWING_MEMORY,
    WARNING_ROUNDING_GREW,
    WARNING_ROWS_LEFT_OUT,
    WARNING_CUT_OFF,
    WARNING_FROM_WORKLOAD,
    WARNING_SHORT_RECORDING,
    WARNING_SHARED_CORE,
    WARNING_SPOILED,
    WARNING_STOPWATCH_COST,
    WARNING_FEWER_CORES,
    WARNING_MIXED_CORES,
    WARNING_CACHE_SWEEP,
    WARNING_OTHER_ISA,
    WARNING_THREAD_SAFETY,
    WARNING_FINAL_STATE_UNCHECKED,
    WARNING_WAITS,
    WARNING_FEW_FRAMES,

    /* About a duel of commands. */
    WARNING_NO_OUTPUT,
    WARNING_SHORT_RUN,
    WARNING_LEFT_PROCESSES,

    WARNING_CODE_COUNT
};

/* The wording of a code shows which fields it takes. */
struct warning {
    enum warning_code code;
    double count, cpus, ratio;
    double bytes, cache_bytes;
    int cpu;
    enum counter_error counter_error;
    char text[SENTENCE_SIZE];
    char advice[256];
};

typedef LIST_OF(struct warning) warning_list;

struct warning warning_with_text(enum warning_code code, const char *text);

struct sentence warning_cause(const struct warning *warning);
/* Empty for a duel's warning, whose cause ends with any advice. */
struct sentence warning_cure(const struct warning *warning);
/* The cause, and the cure if there is one. */
struct sentence warning_message(const struct warning *warning);

/* A run warns of the serious ones; `doctor` lists the others too. */
bool warning_is_serious(const struct warning *warning);

#endif
