/* A duel whose entries are whole programs. A process of the duel is a round with one run of each,
 * and every run is checked against the baseline's. */
#ifndef HARNESS_RACE_COMMANDS_COMMAND_RACE_H
#define HARNESS_RACE_COMMANDS_COMMAND_RACE_H

#include "base/random.h"
#include "race/commands/command_run.h"
#include "race/commands/expected_output.h"
#include "race/judge/stopping.h"
#include "race/words/progress.h"

enum { FILE_LIMIT = 14, OUTPUT_LIMIT = OUTPUT_STREAMS + FILE_LIMIT };

struct command_settings {
    struct names files; /* that every run must write */
    struct exemptions exemptions;
    double timeout, seconds; /* for a run, and for all the timed ones; 0 for the default */
    const struct counter_plan *counters;
};

struct raced_command {
    const char *text;
    struct command_reply first_run; /* which is counted and inspected, and not timed */
    struct figure_total figure;     /* in that run */
    number_list peak_bytes, page_faults;
};

/* It must not move once it is open. */
struct command_race {
    struct command_settings settings;
    struct duel_result duel;
    struct command_summary summary;
    struct raced_command commands[ENTRY_LIMIT]; /* as the duel's entries; the baseline is first */
    struct arena *arena;

    struct shell_setup setup;
    struct expected_output expected[OUTPUT_LIMIT]; /* the streams, and then the files */
    size_t baseline_runs;
    double baseline_seconds; /* of its longest run */
    number_list calibration_logs[CALIBRATION_LOOPS];
    double seconds_spent;
    bool seeks_only_gains; /* so it does not matter by how much a rival loses to the baseline */
    uint64_t seed;
    struct random random;
    struct progress progress;
};

/* Give it its settings and its arena first. The duel is named after cacheduel's `command`. Call
 * command_race_close either way. */
bool command_race_open(struct command_race *race, const char *command, struct failure *failure);
void command_race_close(struct command_race *race);

/* Adds an entry, and discards the rounds that it has missed. */
struct entry_result *command_race_enter(struct command_race *race, const char *name,
                                        const char *text);

/* The three that follow return false if they were cut short, with the cause. */

/* The first run of an entry, which may fail it. The baseline's comes before all others. */
bool command_race_verify(struct command_race *race, size_t index, struct failure *failure);

/* Adds rounds until the duel is decided, or has `most_rounds`. */
bool command_race_time(struct command_race *race, size_t most_rounds, struct failure *failure);

/* Runs a command that is no entry, and says whether it ends with 0 and prints no error. */
bool runs_cleanly(struct command_race *race, const char *text, bool *is_clean,
                  struct failure *failure);

/* That the printed figures have enough digits to tell the verified entries apart. */
bool check_precision_of_figures(const struct command_race *race, struct failure *failure);

void command_race_drop(struct command_race *race, size_t index, enum reason_kind kind,
                       const char *reason);

/* Completes the duel from the rounds that it has. Returns some lines of the baseline's output that
 * are compared only in part, for the terminal alone. */
text_list command_race_judge(struct command_race *race);

#endif
