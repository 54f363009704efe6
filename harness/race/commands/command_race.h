/* A duel whose entries are whole programs. A process of the duel is a round with one run of each,
 * and every run is checked against the baseline's. */
#ifndef HARNESS_RACE_COMMANDS_COMMAND_RACE_H
#define HARNESS_RACE_COMMANDS_COMMAND_RACE_H

#include "base/random.h"
#include "race/commands/command_run.h"
#include "race/commands/expected_output.h"
#include "race/judge/stopping.h"
#include "race/words/progress.h"

enum { BASELINE_COMMAND };
enum { FILE_LIMIT = 14, OUTPUT_LIMIT = OUTPUT_STREAMS + FILE_LIMIT };

struct command_settings {
    struct names files; /* that every run must write */
    struct exemptions exemptions;
    double timeout, seconds; /* for a run, and for all the timed ones; 0 for the default */
    const struct counter_plan *counters;
    bool tries_cures; /* so entries are inspected, and it does not matter by how much one loses */
};

struct raced_command {
    const char *text;
    struct shell_run first_run; /* which is not timed */
    struct figure_total figure; /* in all its runs */
    double counters[COUNTER_COUNT];
    number_list peak_bytes, page_faults; /* by round */
};

/* It must not move once it is open. */
struct command_race {
    struct command_settings settings;
    struct duel_result duel;
    struct raced_command commands[ENTRY_LIMIT]; /* as the duel's entries */
    struct arena *arena;
    struct progress progress;
    struct random random;
    struct path streams[OUTPUT_STREAMS]; /* the files that take what a run prints */

    /* What the baseline's runs have shown. */
    struct expected_output expected[OUTPUT_LIMIT]; /* the streams, and then the files */
    int exit_status;
    struct sentence last_message; /* to follow a sentence, on the terminal alone; may be empty */
    double baseline_seconds;      /* of its longest run; 0 before the first */

    /* Of the rounds. */
    uint64_t order_seed;
    number_list calibration_logs[CALIBRATION_LOOPS];
    double seconds_spent;
};

/* Give it its settings and its arena first. The duel is named after cacheduel's `command`. Call
 * command_race_close either way. */
bool command_race_open(struct command_race *race, const char *command, struct failure *failure);
void command_race_close(struct command_race *race);

/* The first is the baseline. */
struct entry_result *command_race_enter(struct command_race *race, const char *name,
                                        const char *text);

/* Skips the entry for KIND_UNAVAILABLE, and otherwise fails it. */
void command_race_drop(struct command_race *race, size_t index, enum reason_kind kind,
                       const char *reason);

void discard_rounds(struct command_race *race);

static inline struct entry_result *command_at(const struct command_race *race, size_t index) {
    return &race->duel.entries.items[index];
}

static inline bool is_racing(const struct command_race *race, size_t index) {
    return entry_is_ok(command_at(race, index));
}

static inline size_t count_outputs(const struct command_race *race) {
    return OUTPUT_STREAMS + race->settings.files.count;
}

static inline bool judges_by_figure(const struct command_race *race) {
    return race->settings.exemptions.figure.before.start != NULL;
}

#endif
