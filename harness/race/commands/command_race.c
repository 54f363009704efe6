#include "race/commands/command_race.h"

#include "base/os/child.h"
#include "base/os/clock.h"
#include "base/storage.h"
#include "present/sentence.h"
#include "race/judge/verdict.h"
#include "race/warning.h"

#include <assert.h>
#include <math.h>

enum { BASELINE };

static struct entry_result *entry_at(const struct command_race *race, size_t index) {
    return &race->duel.entries.items[index];
}

static size_t count_outputs(const struct command_race *race) {
    return OUTPUT_STREAMS + race->settings.files.count;
}

static const char *path_of_output(const struct command_race *race, size_t output) {
    return output < OUTPUT_STREAMS ? race->setup.outputs[output].text
                                   : race->settings.files.items[output - OUTPUT_STREAMS];
}

static const char *name_of_output(const struct command_race *race, size_t output) {
    static const char *const streams[] = {"standard output", "standard error"};
    return output < OUTPUT_STREAMS ? streams[output] : path_basename(path_of_output(race, output));
}

static bool judges_by_figure(const struct command_race *race) {
    return race->settings.exemptions.figure.before.start != NULL;
}

bool command_race_open(struct command_race *race, const char *command, struct failure *failure) {
    assert(race->settings.files.count <= FILE_LIMIT);
    bool by_figure = judges_by_figure(race);
    struct duel_result *duel = &race->duel;
    *duel = blank_duel();
    duel->pattern = command;
    duel->scenario = by_figure ? "figure" : "run";
    duel->about = (struct duel_about){"whole programs",
                                      by_figure ? "the time that each program prints"
                                                : "the wall time of a whole run",
                                      "run",
                                      "runs",
                                      "Which command is the fastest?",
                                      .threshold_limit = NAN};
    *LIST_APPEND(race->arena, duel->params) = (struct setting){"n", {.number = 1, .whole = true}};
    duel->items_per_frame = 1;
    duel->command = arena_format(race->arena, "cacheduel %s ...", command);
    duel->clock = by_figure ? TIMED_BY_FIGURE : TIMED_BY_WALL;
    /* By the clock, since orders and paddings are noise to average over. */
    race->random.state = race->seed = scramble((uint64_t)wall_nanoseconds());
    race->progress = progress_start(NULL, 0);
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        race->expected[i].exemptions = &race->settings.exemptions;
    }
    for (size_t i = 0; i < OUTPUT_STREAMS; i++) {
        struct path path;
        if (!keep_in_memory("", 0, &path, failure)) {
            return false;
        }
        race->setup.outputs[i] = word_from(path.text);
    }
    return true;
}

void command_race_close(struct command_race *race) {
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        expected_output_free(&race->expected[i]);
    }
}

/* Only runs of one round are compared, and an entry may have left for one that is gone. */
static void discard_rounds(struct command_race *race) {
    FOR_EACH(entry, race->duel.entries) {
        LIST_RESET(entry->samples);
    }
    race->duel.processes = 0;
}

static struct entry_result describe_command(const char *name) {
    struct entry_result entry = blank_entry();
    entry.variant = entry.label = name;
    entry.kind = "command";
    return entry;
}

struct entry_result *command_race_enter(struct command_race *race, const char *name,
                                        const char *text) {
    assert(race->duel.entries.count < ENTRY_LIMIT);
    discard_rounds(race);
    race->commands[race->duel.entries.count].text = text;
    struct entry_result *entry = LIST_APPEND(race->arena, race->duel.entries);
    *entry = describe_command(arena_text(race->arena, name));
    return entry;
}

void command_race_drop(struct command_race *race, size_t index, enum reason_kind kind,
                       const char *reason) {
    struct entry_result *entry = entry_at(race, index);
    struct entry_result dropped = describe_command(entry->label);
    dropped.phrase = entry->phrase;
    dropped.variables = entry->variables;
    dropped.status = kind == KIND_UNAVAILABLE ? STATUS_SKIPPED : STATUS_FAILED;
    dropped.reason_kind = kind;
    dropped.reason = arena_text(race->arena, reason);
    if (entry->samples.count > 0) {
        discard_rounds(race);
    }
    *entry = dropped;
}

/* --- One run, and whether it is a right one. */

struct run {
    size_t index; /* of its entry */
    struct command_reply reply;
    struct span outputs[OUTPUT_LIMIT]; /* a file that it did not write has no start */
    struct figure_total figure;
    double timeout;
};

static void run_free(struct run *run) {
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        free((char *)run->outputs[i].start);
    }
}

#define FIRST_TIMEOUT_SECONDS 60.0
#define LEAST_TIMEOUT_SECONDS 10.0
#define TIMEOUT_RATIO 30.0 /* to the baseline's longest run */
/* A file's times come from the kernel's coarse clock. */
#define FILE_CLOCK_SECONDS 0.012

static double timeout_for(const struct command_race *race) {
    if (race->settings.timeout > 0) {
        return race->settings.timeout;
    }
    return race->baseline_runs == 0
               ? FIRST_TIMEOUT_SECONDS
               : fmax(LEAST_TIMEOUT_SECONDS, TIMEOUT_RATIO * race->baseline_seconds);
}

static struct span read_output(const char *path) {
    if (file_size(path) > MOST_OUTPUT_BYTES) {
        struct word digest = format_word("digest %s", format_digest(file_digest(path)).text);
        const char *text = must_copy(&digest, 1, sizeof digest);
        return (struct span){text, text + strlen(text)};
    }
    size_t size = 0;
    const char *text = file_read(path, &size, &(struct failure){{0}});
    return (struct span){text, text ? text + size : NULL};
}

static bool start_and_await(struct command_race *race, const char *text,
                            struct command_request *request, struct command_reply *reply,
                            struct failure *failure) {
    bool inspects = request->setup.inspects;
    request->setup = race->setup;
    request->setup.inspects = inspects;
    request->setup.timeout = timeout_for(race);
    request->setup.padding = random_below(&race->random, SMALL_PAGE);
    return interrupted() ? FAIL(failure, "interrupted")
                         : run_command_in_worker(text, request, reply, failure);
}

/* A file is never removed first, since it may be the user's only copy. */
static bool make_run(struct command_race *race, struct run *run, struct command_request request,
                     struct failure *failure) {
    double changed[OUTPUT_LIMIT] = {0};
    for (size_t i = OUTPUT_STREAMS; i < count_outputs(race); i++) {
        changed[i] = file_status_time(path_of_output(race, i));
    }
    if (count_outputs(race) > OUTPUT_STREAMS) {
        sleep_seconds(FILE_CLOCK_SECONDS);
    }
    if (!start_and_await(race, race->commands[run->index].text, &request, &run->reply, failure)) {
        return false;
    }
    run->timeout = request.setup.timeout;
    for (size_t i = 0; run->reply.run.end != SHELL_FLOODED && i < count_outputs(race); i++) {
        const char *path = path_of_output(race, i);
        bool is_file = file_kind_of(path) == FILE_EMPTY || file_kind_of(path) == FILE_WITH_CONTENT;
        if (i < OUTPUT_STREAMS || (is_file && file_status_time(path) != changed[i])) {
            run->outputs[i] = read_output(path);
        }
        if (i < OUTPUT_STREAMS && judges_by_figure(race)) {
            add_figures(&run->figure, &race->settings.exemptions.figure, run->outputs[i]);
        }
    }
    double *longest = &race->settings.exemptions.longest_run_seconds;
    *longest = fmax(*longest, fmax(run->reply.run.wall_ns, run->reply.run.cpu_ns) * 1e-9);
    return true;
}

/* What a program prints may repeat its arguments, so only the terminal gets the `quotation`. */
struct fault {
    enum reason_kind kind;
    struct sentence reason, quotation;
};

#define FAULT(fault, its_kind, ...) ((fault)->kind = (its_kind), SAY(&(fault)->reason, __VA_ARGS__))

enum { LONGEST_QUOTATION = 120 };

static void quote(struct sentence *quotation, struct span line, size_t skipped) {
    size_t length = (size_t)(line.end - line.start) - skipped;
    SAY(quotation, "\"%s%.*s%s\"", skipped ? "..." : "", (int)size_min(length, LONGEST_QUOTATION),
        line.start + skipped, length > LONGEST_QUOTATION ? "..." : "");
}

static void quote_last_error(struct fault *fault, const struct run *run) {
    struct span errors = run->outputs[STANDARD_ERROR];
    while (errors.end > errors.start && errors.end[-1] == '\n') {
        errors.end--;
    }
    struct span line = {errors.end, errors.end};
    while (line.start > errors.start && line.start[-1] != '\n') {
        line.start--;
    }
    if (line.start < line.end) {
        SAY(&fault->quotation, ". Its last message was ");
        quote(&fault->quotation, line, 0);
    }
}

static void find_bad_end(struct fault *fault, const struct command_race *race,
                         const struct run *run) {
    const struct shell_run *ended = &run->reply.run;
    switch (ended->end) {
    case SHELL_NOT_STARTED:
        FAULT(fault, KIND_ERROR, "the shell could not find or start its program");
        break;
    case SHELL_SIGNALLED:
        FAULT(fault, KIND_CRASHED, "it was ended by %s", describe_signal(ended->detail));
        break;
    case SHELL_TIMED_OUT:
        FAULT(fault, KIND_HUNG, "it did not end within %s. If it needs longer, give --timeout",
              format_duration(run->timeout).text);
        break;
    case SHELL_USED_TERMINAL:
        FAULT(fault, KIND_ERROR, "it waits for the terminal, and a raced command has none");
        break;
    case SHELL_FLOODED:
        FAULT(fault, KIND_HUNG,
              "it printed over %s. If it is meant to, send its output to a file, and name that "
              "with --file",
              format_bytes(MOST_OUTPUT_BYTES).text);
        break;
    case SHELL_EXITED:
        if (race->baseline_runs > 0 && (size_t)ended->detail != race->summary.exit_status) {
            FAULT(fault, KIND_WRONG, "it ended with status %d, and %s with %zu", ended->detail,
                  run->index == BASELINE ? "its first run" : entry_at(race, BASELINE)->label,
                  race->summary.exit_status);
        }
        break;
    }
}

static void find_missing_output(struct fault *fault, const struct command_race *race,
                                const struct run *run) {
    for (size_t i = 0; !fault->kind && i < count_outputs(race); i++) {
        if (!run->outputs[i].start) {
            FAULT(fault, KIND_WRONG, "it did not write %s", name_of_output(race, i));
        }
    }
    if (fault->kind || !judges_by_figure(race)) {
        return;
    }
    if (run->figure.count == 0) {
        FAULT(fault, KIND_ERROR,
              "it printed nothing that matches --figure. The number needs a point as its decimal "
              "mark, and no separators for thousands");
    } else if (!(run->figure.ns > 0 && run->figure.ns < 1e18)) {
        FAULT(fault, KIND_ERROR, "the figure that it printed is 0, or out of range");
    }
}

static void quote_difference(struct fault *fault, struct output_difference difference,
                             const char *baseline) {
    struct span expected = difference.expected, found = difference.found;
    size_t same = 0;
    while (expected.start && found.start && expected.start + same < expected.end &&
           found.start + same < found.end && expected.start[same] == found.start[same]) {
        same++;
    }
    size_t skipped = same < LONGEST_QUOTATION / 2 ? 0 : same - LONGEST_QUOTATION / 4;
    const struct span lines[] = {found, expected};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        SAY(&fault->quotation, i ? ", where %s has " : ": it has ", baseline);
        if (lines[i].start) {
            quote(&fault->quotation, lines[i], skipped);
        } else {
            SAY(&fault->quotation, "no more lines");
        }
    }
    SAY(&fault->quotation, ". If that line may differ, name it with --ignore");
}

static struct fault find_difference(const struct command_race *race, const struct run *run) {
    struct fault fault = {KIND_NONE};
    const char *baseline = entry_at(race, BASELINE)->label;
    for (size_t i = 0; !fault.kind && i < count_outputs(race); i++) {
        struct output_difference found =
            find_output_difference(&race->expected[i], run->outputs[i]);
        if (found.line > 0) {
            FAULT(&fault, KIND_WRONG, "it differs from %s in line %s of %s", baseline,
                  format_count((double)found.line).text, name_of_output(race, i));
            quote_difference(&fault, found, baseline);
        }
    }
    return fault;
}

static void fail_entry(struct command_race *race, size_t index, const struct fault *fault) {
    command_race_drop(race, index, fault->kind, fault->reason.text);
    entry_at(race, index)->reason_with_paths = arena_text(
        race->arena, arena_format(race->arena, "%s%s", fault->reason.text, fault->quotation.text));
}

/* Fails the entry unless the run ends as it should. Learns from a run of the baseline. */
static bool play(struct command_race *race, struct run *run, struct command_request request,
                 struct failure *failure) {
    if (!make_run(race, run, request, failure)) {
        return false;
    }
    struct fault fault = {KIND_NONE};
    find_bad_end(&fault, race, run);
    find_missing_output(&fault, race, run);
    if (fault.kind) {
        quote_last_error(&fault, run);
        fail_entry(race, run->index, &fault);
    } else if (run->index == BASELINE) {
        race->baseline_runs++;
        race->baseline_seconds = fmax(race->baseline_seconds, run->reply.run.wall_ns * 1e-9);
        race->summary.exit_status = (size_t)run->reply.run.detail;
        for (size_t i = 0; i < count_outputs(race); i++) {
            expect_output(&race->expected[i], run->outputs[i]);
        }
    }
    return true;
}

static bool repeat_baseline(struct command_race *race, struct failure *failure) {
    struct run run = {BASELINE};
    bool going = play(race, &run, (struct command_request){0}, failure);
    run_free(&run);
    return going;
}

static bool has_baseline(const struct command_race *race) {
    return entry_is_ok(entry_at(race, BASELINE));
}

/* A timing may have been the same in all of the baseline's runs so far, by chance. */
enum { FEWEST_SECOND_CHANCES = 2, MOST_SECOND_CHANCES = 10 };
#define SECOND_CHANCE_SECONDS 5.0

static bool play_and_compare(struct command_race *race, struct run *run,
                             struct command_request request, struct failure *failure) {
    bool going = play(race, run, request, failure);
    double chances =
        fmin(MOST_SECOND_CHANCES,
             fmax(FEWEST_SECOND_CHANCES, SECOND_CHANCE_SECONDS / race->baseline_seconds));
    for (size_t taken = 0; going && run->index != BASELINE && has_baseline(race) &&
                           entry_is_ok(entry_at(race, run->index));
         taken++) {
        struct fault fault = find_difference(race, run);
        if (!fault.kind) {
            break;
        }
        if (taken < (size_t)chances) {
            going = repeat_baseline(race, failure);
        } else {
            fail_entry(race, run->index, &fault);
        }
    }
    run_free(run);
    return going;
}

bool command_race_verify(struct command_race *race, size_t index, struct failure *failure) {
    if (!has_baseline(race)) {
        return true;
    }
    struct sentence step = {{0}};
    SAY(&step, "[verifying] %s", entry_at(race, index)->label);
    progress_show_line(&race->progress, step.text);
    struct run run = {index};
    struct command_request request = {.setup.inspects = true, .counters = *race->settings.counters};
    bool going = play_and_compare(race, &run, request, failure) &&
                 (index != BASELINE || !has_baseline(race) || repeat_baseline(race, failure));
    race->commands[index].first_run = run.reply;
    race->commands[index].figure = run.figure;
    return going;
}

bool runs_cleanly(struct command_race *race, const char *text, bool *is_clean,
                  struct failure *failure) {
    struct command_reply reply = {0};
    bool going = start_and_await(race, text, &(struct command_request){0}, &reply, failure);
    *is_clean = going && reply.run.end == SHELL_EXITED && reply.run.detail == 0 &&
                file_size(path_of_output(race, STANDARD_ERROR)) == 0;
    return going;
}

/* Rounding that cannot turn a tie into a win. */
#define HARMLESS_ROUNDING 0.025

bool check_precision_of_figures(const struct command_race *race, struct failure *failure) {
    for (size_t a = 0; judges_by_figure(race) && a < race->duel.entries.count; a++) {
        for (size_t b = 0; entry_is_ok(entry_at(race, a)) && b < a; b++) {
            struct figure_total one = race->commands[a].figure, other = race->commands[b].figure;
            double rounding = one.rounding_ns / one.ns + other.rounding_ns / other.ns;
            double gap = fabs(log(one.ns / (double)one.count / (other.ns / (double)other.count)));
            if (entry_is_ok(entry_at(race, b)) && rounding > HARMLESS_ROUNDING &&
                gap < rounding + log(WINNING_RATIO)) {
                return FAIL(failure,
                            "the figure has too few digits to tell %s from %s; print more of them",
                            entry_at(race, b)->label, entry_at(race, a)->label);
            }
        }
    }
    return true;
}

/* --- The rounds. */

#define SECONDS_FOR_EACH_ENTRY 25.0

static void record_run(struct command_race *race, const struct run *run) {
    const struct shell_run *cost = &run->reply.run;
    struct raced_command *command = &race->commands[run->index];
    struct process_samples *samples = LIST_APPEND(race->arena, entry_at(race, run->index)->samples);
    *LIST_APPEND(race->arena, samples->wall_ns) = round_figure(cost->wall_ns);
    *LIST_APPEND(race->arena, samples->cpu_ns) = round_figure(fmax(cost->cpu_ns, 1));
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
    balanced_order(race->seed, race->duel.processes, count, order);
    size_t entries_before = count_entries(&race->duel, STATUS_OK);
    struct run *runs = must_allocate(count, sizeof *runs);
    bool going = true, is_whole = true;
    for (size_t i = 0; going && is_whole && i < count; i++) {
        runs[i].index = indices[order[i]];
        going = play_and_compare(race, &runs[i],
                                 (struct command_request){.calibrates = i + 1 == count}, failure);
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
        struct gap gap = gap_between(duel, &duel->entries.items[BASELINE], entry);
        can = can && (gap.count == 0 || ratio_of(&gap).high <= WINNING_RATIO);
    }
    return can;
}

bool command_race_time(struct command_race *race, size_t most_rounds, struct failure *failure) {
    const struct duel_result *duel = &race->duel;
    bool going = true;
    while (going && has_baseline(race) && duel->processes < most_rounds) {
        double entries = (double)count_entries(duel, STATUS_OK);
        double allowed =
            race->settings.seconds > 0 ? race->settings.seconds : SECONDS_FOR_EACH_ENTRY * entries;
        double left = allowed - race->seconds_spent;
        struct stopping_rule rule = {entries > 1 && left > allowed / 2, left > 0,
                                     entry_at(race, BASELINE), ~(entry_set)0};
        entry_set racing = entries_to_time(duel, rule);
        if (!racing || (race->seeks_only_gains && can_rule_out_a_gain(duel))) {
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
    struct entry_result *entry = entry_at(race, index);
    const struct raced_command *command = &race->commands[index];
    const struct counter_plan *plan = race->settings.counters;
    entry->frames_per_sample = 1;
    entry->peak_bytes = (size_t)median(command->peak_bytes.items, command->peak_bytes.count);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        double count = i == COUNTER_PAGE_FAULTS
                           ? median(command->page_faults.items, command->page_faults.count)
                           : command->first_run.counters[i];
        entry->counters.per_frame[i] = round_figure(count);
        if (isnan(count)) {
            entry->unmeasured.counters[i] =
                counter_error_cause(plan->errors[i] ? plan->errors[i] : COUNTER_NEVER_SCHEDULED);
        }
    }
    struct unmeasured *unmeasured = &entry->unmeasured;
    unmeasured->frame_ns = unmeasured->cache = unmeasured->limit = unmeasured->bytes =
        "a command is measured only as a whole";
    if (command->first_run.run.left_processes) {
        warn(race, WARNING_LEFT_PROCESSES, entry->label);
    }
}

static text_list record_verification(struct command_race *race) {
    struct output_coverage coverage = {0};
    for (size_t i = 0; race->baseline_runs > 0 && i < count_outputs(race); i++) {
        add_coverage(&coverage, &race->expected[i], race->arena);
    }
    race->summary.compared_lines = coverage.compared_lines;
    race->summary.varying_lines = coverage.varying_lines;
    race->summary.files = race->settings.files.count;
    race->duel.commands = arena_copy(race->arena, &race->summary, sizeof race->summary);
    race->duel.verification.reference = entry_at(race, BASELINE)->label;
    FOR_EACH(entry, race->duel.entries) {
        entry->unverified = entry_is_ok(entry) && coverage.compared_lines == 0;
    }
    if (entry_at(race, BASELINE)->unverified) {
        warn(race, WARNING_NO_OUTPUT, "");
    }
    return coverage.examples;
}

text_list command_race_judge(struct command_race *race) {
    struct duel_result *duel = &race->duel;
    progress_clear(&race->progress);
    for (size_t i = BASELINE + 1; !has_baseline(race) && i < duel->entries.count; i++) {
        if (entry_is_ok(entry_at(race, i))) {
            command_race_drop(race, i, KIND_UNAVAILABLE,
                              "the baseline failed, so there is nothing to compare it with");
        }
    }
    text_list examples = record_verification(race);
    if (!has_baseline(race) || duel->processes < FEWEST_PROCESSES) {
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
        if (entry_is_ok(entry_at(race, i))) {
            record_costs(race, i);
        }
    }
    judge_duel(duel, BASELINE, race->arena);
    if (!judges_by_figure(race) && entry_at(race, BASELINE)->ns_per_frame < SHORT_RUN_NS) {
        warn(race, WARNING_SHORT_RUN, entry_at(race, BASELINE)->label);
    }
    return examples;
}
