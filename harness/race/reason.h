/* Why an entry was skipped or failed, or why it lacks a figure. A reason is a code with its data,
 * which a child process can reply with, and reason.c has the wording of all. */
#ifndef HARNESS_RACE_REASON_H
#define HARNESS_RACE_REASON_H

#include "base/failure.h"
#include "base/os/child.h"
#include "results/results.h"

enum reason_code {
    REASON_NONE,

    /* The entry cannot play this duel here. */
    REASON_NOT_BUILT,
    REASON_EXCLUDED,
    REASON_INPUT_REFUSED,
    REASON_TOO_FEW_CPUS,
    REASON_TOO_FEW_THREADS,
    REASON_ISA_RULED_OUT,
    REASON_ISA_LACKING,
    REASON_OTHER_OPENMP,
    REASON_UNSEEN_THREADS,
    REASON_CASE_SKIPPED,
    REASON_UNVERIFIED,

    /* Some of its work would not be timed. */
    REASON_EMPTY_FRAME,
    REASON_DEFERRED_WORK,
    REASON_NEVER_STEADY,
    REASON_RESTLESS_THREADS,
    REASON_UNCHARGED_WORK,

    /* It takes too much time or memory. */
    REASON_SLOW_FRAME,
    REASON_SLOW_AT_SMALLER_SIZE,
    REASON_SLOW_TO_CREATE,
    REASON_INPUT_TOO_BIG,
    REASON_INPUT_OUT_OF_MEMORY,
    REASON_HEAP_EXHAUSTED,
    REASON_MALLOC_EXHAUSTED,
    REASON_OUTGREW_MEMORY,
    REASON_TOO_BIG_WITH_RIVALS,
    REASON_KILLED_FOR_MEMORY,

    /* It is at fault. */
    REASON_WRONG_ANSWER,
    REASON_ROUNDING,
    REASON_WRONG_WHEN_TIMED,
    REASON_UNSTEADY_REFERENCE,
    REASON_UNSTEADY_ANSWER,
    REASON_CASE_FAILED,
    REASON_BROKEN_CONTRACT,
    REASON_FALSE_OUT_OF_MEMORY,
    REASON_LEAK,
    REASON_WRONG_RELEASE_SIZE,
    REASON_WROTE_PAST_BLOCK,
    REASON_BAD_FREE,
    REASON_SIGNALLED,
    REASON_EXITED,
    REASON_OVERRAN,
    REASON_STALLED,
    REASON_HEADER_MISMATCH,

    /* The cache model cannot take it. */
    REASON_MODEL_HAS_ONE_CORE,
    REASON_CASE_HAS_THREADS,
    REASON_MODEL_CANNOT_FLUSH,
    REASON_CAME_BUILT,
    REASON_NO_TRACED_BUILD,
    REASON_NOTHING_TRACED,
    REASON_TOO_MANY_ACCESSES,
    REASON_TOO_MANY_LINES,
    REASON_TOO_MANY_BLOCKS,
    REASON_MODEL_OUT_OF_MEMORY,
    REASON_ANALYSIS_NOT_NEEDED,

    /* The harness could not do its part. */
    REASON_STOPWATCH_FAILED,
    REASON_COPY_NOT_LOADED,
    REASON_OUTPUT_FAILED,
    REASON_NO_ROOM_TO_PROBE,
    REASON_INTERRUPTED,
    REASON_NO_PROCESS,
    REASON_KILLED,

    /* An entry that is ok lacks one figure. */
    REASON_NOT_TIMED,
    REASON_NOT_TIMED_SINGLY,
    REASON_TOO_FEW_FRAMES,
    REASON_COUNTER_NOT_SCHEDULED,
    REASON_NOT_SIMULATED,
    REASON_NO_LIMIT,
    REASON_FASTER_THAN_PROBED,
    REASON_BYTES_UNKNOWN,
    REASON_CASE_HOLDS_NOTHING,
    REASON_PEAK_BYTES_UNKNOWN,
    REASON_NOTHING_TO_PICTURE,

    REASON_CODE_COUNT
};

enum activity { CREATING, PLAYING, EXPORTING, ANSWERING, DESTROYING, LOADING, PROBING };

/* What a child process is doing. */
struct step {
    size_t entry; /* who is to blame */
    enum activity activity;
    size_t frame;
    double cpu_limit;    /* seconds */
    bool may_be_slow;    /* passing the limit means too slow for this size, not hung */
    size_t later_frames; /* that are played in the same step */
    bool lacks_state;    /* it is a user's case, whose `create` gave NULL */
};

/* Zero is no reason. The wording of a code shows which fields it takes. */
struct reason {
    enum reason_code code;
    double count, limit, seconds;
    double bytes, memory;
    struct step step;
    char text[SENTENCE_SIZE];
};

struct reason reason_with_text(enum reason_code code, const char *text);

/* Why a child ended in `step`. If it finished, that is the reason which it `replied` with. */
struct reason reason_of_child(struct child_report report, struct step step,
                              const struct reason *replied);

enum reason_kind reason_kind(const struct reason *reason);
/* What an entry becomes for this reason. */
enum status reason_status(const struct reason *reason);
/* Whether it ends the whole command, and is no variant's fault. */
bool reason_aborts(const struct reason *reason);

struct sentence reason_message(const struct reason *reason);
/* The message of a code that takes no data. */
const char *reason_plain_message(enum reason_code code);

#endif
