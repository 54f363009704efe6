#include "race/commands/rounds.h"

#include "base/os/clock.h"
#include "base/storage.h"
#include "race/commands/checked_run.h"
#include "race/judge/verdict.h"
#include "race/warning.h"

#include <math.h>

/* --- The rounds. */

#define SECONDS_FOR_EACH_ENTRY 25.0

static void record_run(struct command_race *race, const struct checked_run *run) {
    const struct shell_run *cost = &run->reply.run;
    struct raced_command *command = &race->commands[run->index];
    struct process_samples *samples =
        LIST_APPEND(race->arena, command_at(race, run->index)->samples);
    *LIST_APPEND(race->arena, samples->wall_ns) = round_figure(cost->wall_ns);
    if (!isnan(cost->cpu_ns)) {
        *LIST_APPEND(race->arena, samples->cpu_ns) = round_figure(fmax(cost->cpu_ns, 1));
    }
    if (judges_by_figure(race)) {
        *LIST_APPEND(race->arena, samples->figure_ns) =
            round_figure(run->figure.ns / (double)run->figure.count);
    }
    *LIST_APPEND(race->arena, command->peak_bytes) = cost->peak_bytes;
    *LIST_APPEND(race->arena, command->page_faults) = cost->page_faults;
}

/* It counts only if it is whole. */
static bool play_round(struct command_race *race, entry_set racing, struct failure *failure) {
    size_t indices[ENTRY_LIMIT], order[ENTRY_LIMIT], count = 0;
    for (size_t i = 0; i < race->duel.entries.count; i++) {
        indices[count] = i;
        count += (racing & only_entry(i)) != 0;
    }
    balanced_order(race->order_seed, race->duel.processes, count, order);
    size_t entries_before = count_entries(&race->duel, STATUS_OK);
    struct checked_run *runs = must_allocate(count, sizeof *runs);
    bool going = true, is_whole = true;
    for (size_t i = 0; going && is_whole && i < count; i++) {
        runs[i].index = indices[order[i]];
        runs[i].request.calibrates = i + 1 == count;
        going = make_checked_run(race, &runs[i], failure);
        is_whole = going && count_entries(&race->duel, STATUS_OK) == entries_before;
    }
    for (size_t i = 0; is_whole && i < count; i++) {
        record_run(race, &runs[i]);
    }
    for (size_t i = 0; is_whole && count == entries_before && i < CALIBRATION_LOOPS; i++) {
        *LIST_APPEND(race->arena, race->calibration_logs[i]) =
            log(runs[count - 1].reply.calibration_ns[i]);
    }
    race->duel.processes += is_whole;
    free(runs);
    return going;
}

static void show_round(const struct command_race *race, double seconds_left) {
    size_t round = race->duel.processes + 1;
    struct sentence step = {{0}};
    SAY(&step, "[round %zu] ", round);
    if (seconds_left > 0) {
        SAY(&step, "at most about %s left", format_duration(ceil(seconds_left)).text);
    } else {
        SAY(&step, "the time is up, but a verdict needs a few more rounds");
    }
    bool is_power_of_two = (round & (round - 1)) == 0; /* enough for a log */
    (is_power_of_two ? progress_show_line : progress_show_step)(&race->progress, step.text);
}

static bool can_rule_out_a_gain(const struct duel_result *duel) {
    bool can = duel->processes >= PROCESSES_FOR_A_TIE;
    FOR_EACH(entry, duel->entries) {
        struct gap gap = gap_between(duel, &duel->entries.items[BASELINE_COMMAND], entry);
        can = can && (gap.count == 0 || ratio_of(&gap).high <= WINNING_RATIO);
    }
    return can;
}

bool time_commands(struct command_race *race, size_t most_rounds, struct failure *failure) {
    const struct duel_result *duel = &race->duel;
    if (count_shared_processes(duel) == 0) {
        discard_rounds(race);
    }
    bool going = true;
    while (going && is_racing(race, BASELINE_COMMAND) && duel->processes < most_rounds) {
        double entries = (double)count_entries(duel, STATUS_OK);
        double allowed =
            race->settings.seconds > 0 ? race->settings.seconds : SECONDS_FOR_EACH_ENTRY * entries;
        double left = allowed - race->seconds_spent;
        struct stopping_rule rule = {entries > 1 && left > allowed / 2, left > 0,
                                     command_at(race, BASELINE_COMMAND), ~(entry_set)0};
        entry_set racing = entries_to_time(duel, rule);
        if (!racing || (race->settings.tries_cures && can_rule_out_a_gain(duel))) {
            break;
        }
        show_round(race, left);
        double start = wall_seconds();
        going = play_round(race, racing, failure);
        race->seconds_spent += wall_seconds() - start;
    }
    return going;
}

/* --- The result. */

/* Starting a shell and a program takes about a millisecond. */
#define SHORT_RUN_NS 1e7

static void warn(struct command_race *race, enum warning_code code, const char *label) {
    struct warning warning = warning_with_text(code, label);
    *LIST_APPEND(race->arena, race->duel.warnings) =
        arena_text(race->arena, warning_message(&warning).text);
}

static void record_costs(struct command_race *race, size_t index) {
    struct entry_result *entry = command_at(race, index);
    const struct raced_command *command = &race->commands[index];
    const struct counter_plan *plan = race->settings.counters;
    entry->frames_per_sample = 1;
    entry->peak_bytes = (size_t)median(command->peak_bytes.items, command->peak_bytes.count);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        double count = i == COUNTER_PAGE_FAULTS
                           ? median(command->page_faults.items, command->page_faults.count)
                           : command->counters[i];
        entry->counters.per_frame[i] = round_figure(count);
        if (isnan(count)) {
            entry->unmeasured.counters[i] =
                counter_error_cause(plan->errors[i] ? plan->errors[i] : COUNTER_NEVER_SCHEDULED);
        }
    }
    struct unmeasured *unmeasured = &entry->unmeasured;
    unmeasured->frame_ns = unmeasured->cache = unmeasured->limit = unmeasured->bytes =
        "a command is measured only as a whole";
    if (command->first_run.left_processes) {
        warn(race, WARNING_LEFT_PROCESSES, entry->label);
    }
}

static text_list record_verification(struct command_race *race) {
    struct output_coverage coverage = {0};
    for (size_t i = 0; race->baseline_seconds > 0 && i < count_outputs(race); i++) {
        add_coverage(&coverage, &race->expected[i], race->arena);
    }
    struct command_summary summary = {(size_t)race->exit_status, race->settings.files.count,
                                      coverage.compared_lines, coverage.varying_lines};
    race->duel.commands = arena_copy(race->arena, &summary, sizeof summary);
    race->duel.verification.reference = command_at(race, BASELINE_COMMAND)->label;
    FOR_EACH(entry, race->duel.entries) {
        entry->unverified = entry_is_ok(entry) && coverage.compared_lines == 0;
    }
    if (command_at(race, BASELINE_COMMAND)->unverified) {
        warn(race, WARNING_NO_OUTPUT, "");
    }
    return coverage.examples;
}

text_list judge_commands(struct command_race *race) {
    struct duel_result *duel = &race->duel;
    progress_clear(&race->progress);
    for (size_t i = BASELINE_COMMAND + 1; i < duel->entries.count; i++) {
        if (is_racing(race, i) && !is_racing(race, BASELINE_COMMAND)) {
            command_race_drop(race, i, KIND_UNAVAILABLE,
                              "the baseline failed, so there is nothing to compare it with");
        } else if (is_racing(race, i) && duel->processes > 0 &&
                   command_at(race, i)->samples.count == 0) {
            command_race_drop(race, i, KIND_UNAVAILABLE, "the race ended before its first round");
        }
    }
    text_list examples = record_verification(race);
    if (!is_racing(race, BASELINE_COMMAND) || duel->processes < FEWEST_PROCESSES) {
        duel->clock = NOT_TIMED;
        FOR_EACH(entry, duel->entries) {
            entry->unmeasured.ns_per_frame =
                entry_is_ok(entry) ? "the race ended before its third round" : NULL;
        }
        return examples;
    }
    for (size_t i = 0; i < CALIBRATION_LOOPS; i++) {
        const number_list *logs = &race->calibration_logs[i];
        duel->calibration.ns[i] = round_figure(exp(mean_of(logs->items, logs->count)));
    }
    for (size_t i = 0; i < duel->entries.count; i++) {
        if (is_racing(race, i)) {
            record_costs(race, i);
        }
    }
    judge_duel(duel, BASELINE_COMMAND, race->arena);
    if (!judges_by_figure(race) &&
        command_at(race, BASELINE_COMMAND)->ns_per_frame < SHORT_RUN_NS) {
        warn(race, WARNING_SHORT_RUN, command_at(race, BASELINE_COMMAND)->label);
    }
    return examples;
}
