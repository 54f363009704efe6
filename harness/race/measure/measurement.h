/* A duel that is being timed: what is asked of each process, and what their replies add up to. */
#ifndef HARNESS_RACE_MEASURE_MEASUREMENT_H
#define HARNESS_RACE_MEASURE_MEASUREMENT_H

#include "race/duel.h"
#include "race/judge/stopping.h"
#include "race/measure/scrutiny.h"

struct measured_entry {
    struct entry_request request; /* as it stands for the next process */
    struct scrutiny scrutiny;
    size_t processes_that_waited;
    bool started_threads, gains_by_settling;
    struct phase_times phases[FEWEST_PROCESSES];
    size_t phase_timings;
};

struct measurement {
    struct duel *duel;
    struct measured_entry entries[ENTRY_LIMIT]; /* as in the duel */
    struct measure_request request;
    double calibration_logs[MOST_PROCESSES][CALIBRATION_LOOPS];
    bool has_periods;           /* some samples were lengthened for periodic work */
    const char *cause_of_sweep; /* the label of an entry that a flush cannot make cold, or NULL */
    struct elapsed busy;        /* summed over the processes */
    number_list team_waiting_ratios;
    struct arena arena;
};

/* Free its arena when done. */
void measurement_start(struct measurement *measurement, struct duel *duel);

/* Forgets their schedules and scrutiny, which depend on the rivals that they have. */
void measurement_plan_entries(struct measurement *measurement);

/* Forgets all samples. What is known of the entries stays. */
void measurement_start_over(struct measurement *measurement);

/* Times these entries in one more process, and drops any that fail in it. False if it was cut
 * short, with the cause. */
bool measurement_add_process(struct measurement *measurement, entry_set racing,
                             struct failure *failure);

/* Whether CPU time misses some of the entry's cost. Once may be an accident, such as Ctrl-Z. */
static inline bool entry_waits(const struct measured_entry *entry) {
    return entry->processes_that_waited >= 2;
}

/* Not before its samples have their share of any periodic work, which a thread may be doing. */
static inline bool entry_wants_thread_check(const struct measured_entry *entry) {
    const struct scrutiny *scrutiny = &entry->scrutiny;
    return entry->started_threads && !scrutiny->has_checked_threads && scrutiny->is_planned &&
           !scrutiny->wants_repetition && scrutiny->longer_sample <= entry->request.schedule.frames;
}

#endif
