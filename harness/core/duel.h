/* One trial, its entries, and all that is found out about them. */
#ifndef HARNESS_DUEL_H
#define HARNESS_DUEL_H

#include "catalog.h"
#include "frame_times.h"
#include "statistics.h"
#include "transcript.h"
#include "yardstick.h"

enum { FEWEST_PROCESSES = 8, MOST_PROCESSES = 20, ROUND_LIMIT = 8 };

#define NO_ENTRY SIZE_MAX

/* How an entry is sampled, the same in every process. */
struct schedule {
    size_t frames; /* in a sample; 0 until it has been chosen */
    size_t warm_up_frames;
    size_t rounds;
    double frame_seconds; /* a rough cost, with what is not timed */
};

/* One process's samples, in nanoseconds for each frame. */
struct samples {
    double cpu_ns[ROUND_LIMIT], wall_ns[ROUND_LIMIT];
    double stopwatch_ns; /* its own cost, which has been taken off them */
};

/* The state in which one process found the machine. */
struct conditions {
    double yardstick_ns[YARDSTICK_COUNT];
    double crew_waiting_ratio; /* only in a duel with threads */
};

struct entry {
    const struct cd_variant *variant;
    struct word label; /* its name, numbered from the second time that it is entered */
    enum status status;
    struct failure reason;
    bool has_digest;
    uint64_t digest;
    struct appetite appetite;

    struct schedule schedule;
    struct samples samples[MOST_PROCESSES];
    double counters[COUNTER_COUNT]; /* for each frame; NAN if not counted */
    struct frame_times frame_times;

    double ns_per_frame;
    struct interval speedup;     /* over the baseline */
    struct interval behind_best; /* its time over that of the fastest entry */
    bool contends;
};

struct duel {
    struct trial trial;
    struct entry entries[ENTRY_LIMIT];
    size_t count;
    size_t baseline; /* the wanted one until it has been judged, then the one that was used */

    const struct cd_variant *reference; /* NULL if variants were checked against each other */
    size_t frames_verified;
    size_t tally;
    const char *tallied;

    bool by_wall_clock;
    size_t processes;
    struct conditions conditions[MOST_PROCESSES];
    size_t best, winner;
};

/* Entries that cannot play here are skipped already. Release it with free. */
struct duel *duel_create(const struct rig *rig, const struct trial *trial,
                         const struct variant_list *variants, size_t baseline);

__attribute__((format(printf, 3, 4))) void entry_drop(struct entry *entry, enum status status,
                                                      const char *format, ...);
/* Fails the entry, and adds to the reason the command that repeats it. */
void entry_fail(struct entry *entry, const struct trial *trial, const char *command,
                const char *reason);

size_t duel_count_with(const struct duel *duel, enum status status);

#endif
