#include "race/commands/checked_run.h"

#include "base/os/child.h"
#include "base/os/clock.h"
#include "base/storage.h"

#include <math.h>

/* --- A run, and what it leaves. */

/* The streams, and then the files. One that was not written has no start. */
struct outputs {
    struct text_span texts[OUTPUT_LIMIT];
};

static void outputs_free(struct outputs *outputs) {
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        free((char *)outputs->texts[i].start);
    }
}

static const char *path_of_output(const struct command_race *race, size_t output) {
    return output < OUTPUT_STREAMS ? race->streams[output].text
                                   : race->settings.files.items[output - OUTPUT_STREAMS];
}

static const char *name_of_output(const struct command_race *race, size_t output) {
    static const char *const streams[] = {"standard output", "standard error"};
    return output < OUTPUT_STREAMS ? streams[output] : path_basename(path_of_output(race, output));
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
    return race->baseline_seconds == 0
               ? FIRST_TIMEOUT_SECONDS
               : fmax(LEAST_TIMEOUT_SECONDS, TIMEOUT_RATIO * race->baseline_seconds);
}

static struct text_span read_output(const char *path) {
    if (file_size(path) > MOST_OUTPUT_BYTES) {
        struct word digest = format_word("digest %s", format_digest(file_digest(path)).text);
        const char *text = must_copy(&digest, 1, sizeof digest);
        return (struct text_span){text, text + strlen(text)};
    }
    size_t size = 0;
    const char *text = file_read(path, &size, &(struct failure){{0}});
    return (struct text_span){text, text ? text + size : NULL};
}

static bool start_and_await(struct command_race *race, const char *text, struct checked_run *run,
                            struct failure *failure) {
    struct shell_setup *setup = &run->request.setup;
    memcpy(setup->outputs, race->streams, sizeof setup->outputs);
    setup->timeout = timeout_for(race) * (setup->stutters ? STUTTER_SLOWDOWN : 1);
    setup->padding = random_below(&race->random, SMALL_PAGE);
    return interrupted() ? FAIL(failure, "interrupted")
                         : run_command_in_worker(text, &run->request, &run->reply, failure);
}

/* A file is never removed first, since it may be the user's only copy. */
static bool make_run(struct command_race *race, struct checked_run *run, struct outputs *outputs,
                     struct failure *failure) {
    double changed[OUTPUT_LIMIT] = {0};
    for (size_t i = OUTPUT_STREAMS; i < count_outputs(race); i++) {
        changed[i] = file_status_time(path_of_output(race, i));
    }
    if (count_outputs(race) > OUTPUT_STREAMS) {
        sleep_seconds(FILE_CLOCK_SECONDS);
    }
    if (!start_and_await(race, race->commands[run->index].text, run, failure)) {
        return false;
    }
    for (size_t i = 0; run->reply.run.end != SHELL_FLOODED && i < count_outputs(race); i++) {
        const char *path = path_of_output(race, i);
        bool is_file = file_kind_of(path) == FILE_EMPTY || file_kind_of(path) == FILE_WITH_CONTENT;
        if (i < OUTPUT_STREAMS || (is_file && file_status_time(path) != changed[i])) {
            outputs->texts[i] = read_output(path);
        }
        if (i < OUTPUT_STREAMS && judges_by_figure(race)) {
            add_figures(&run->figure, &race->settings.exemptions.figure, outputs->texts[i]);
        }
    }
    return true;
}

bool runs_cleanly(struct command_race *race, const char *text, bool *is_clean,
                  struct failure *failure) {
    struct checked_run run = {0};
    bool going = start_and_await(race, text, &run, failure);
    *is_clean = going && run.reply.run.end == SHELL_EXITED && run.reply.run.detail == 0 &&
                file_size(race->streams[STANDARD_ERROR].text) == 0;
    return going;
}

/* --- What can be wrong with it. */

/* What a program prints may repeat its arguments, so only the terminal gets the `quotation`. */
struct fault {
    enum reason_kind kind;
    struct sentence reason, quotation;
};

#define FAULT(fault, its_kind, ...) ((fault)->kind = (its_kind), SAY(&(fault)->reason, __VA_ARGS__))

enum { LONGEST_QUOTATION = 120 };

static void quote(struct sentence *quotation, struct text_span line, size_t skipped) {
    size_t length = (size_t)(line.end - line.start) - skipped;
    SAY(quotation, "\"%s%.*s%s\"", skipped ? "..." : "", (int)size_min(length, LONGEST_QUOTATION),
        line.start + skipped, length > LONGEST_QUOTATION ? "..." : "");
}

static struct text_span last_line_of(struct text_span text) {
    while (text.end > text.start && (text.end[-1] == '\n' || text.end[-1] == '\r')) {
        text.end--;
    }
    struct text_span line = {text.end, text.end};
    while (line.start > text.start && line.start[-1] != '\n') {
        line.start--;
    }
    return line;
}

static struct sentence quote_last_message(struct text_span message) {
    struct sentence quotation = {{0}};
    if (message.start != message.end) {
        SAY(&quotation, ". Its last message was ");
        quote(&quotation, message, 0);
    }
    return quotation;
}

static void find_bad_end(struct fault *fault, const struct command_race *race,
                         const struct checked_run *run) {
    const struct shell_run *ended = &run->reply.run;
    switch (ended->end) {
    case SHELL_NOT_STARTED:
        FAULT(fault, KIND_ERROR, "the shell could not run it");
        break;
    case SHELL_SIGNALLED:
        FAULT(fault, KIND_CRASHED, "it was ended by %s", describe_signal(ended->detail));
        break;
    case SHELL_TIMED_OUT:
        FAULT(fault, KIND_HUNG, "it did not end within %s. If it needs longer, give --timeout",
              format_duration(run->request.setup.timeout).text);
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
        if (race->baseline_seconds > 0 && ended->detail != race->exit_status) {
            FAULT(fault, KIND_WRONG, "it ended with status %d, and %s with %d", ended->detail,
                  run->index == BASELINE_COMMAND ? "its first run"
                                                 : command_at(race, BASELINE_COMMAND)->label,
                  race->exit_status);
        }
        break;
    }
}

static void find_missing_output(struct fault *fault, const struct command_race *race,
                                const struct checked_run *run, const struct outputs *outputs) {
    for (size_t i = 0; !fault->kind && i < count_outputs(race); i++) {
        if (!outputs->texts[i].start) {
            FAULT(fault, KIND_WRONG, "it did not write %s", name_of_output(race, i));
        }
    }
    if (fault->kind || !judges_by_figure(race)) {
        return;
    }
    if (run->figure.count == 0) {
        FAULT(fault, KIND_ERROR,
              "it printed nothing that matches --figure. Check the words. The number needs a point "
              "as its decimal mark, and no separators for thousands");
    } else if (run->figure.is_ambiguous) {
        FAULT(fault, KIND_ERROR,
              "--figure matches numbers that follow different words. Give more of "
              "the words, or start them with ^ for the start of a line");
    } else if (!(run->figure.ns > 0 && run->figure.ns < 1e18)) {
        FAULT(fault, KIND_ERROR, "the figure that it printed is 0, or out of range");
    }
}

static void quote_difference(struct fault *fault, struct output_difference difference,
                             const char *baseline) {
    struct text_span expected = difference.expected, found = difference.found;
    size_t same = 0;
    while (expected.start && found.start && expected.start + same < expected.end &&
           found.start + same < found.end && expected.start[same] == found.start[same]) {
        same++;
    }
    size_t skipped = same < LONGEST_QUOTATION / 2 ? 0 : same - LONGEST_QUOTATION / 4;
    const struct text_span lines[] = {found, expected};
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

static struct fault find_difference(const struct command_race *race,
                                    const struct outputs *outputs) {
    struct fault fault = {KIND_NONE};
    const char *baseline = command_at(race, BASELINE_COMMAND)->label;
    for (size_t i = 0; !fault.kind && i < count_outputs(race); i++) {
        struct output_difference found =
            find_output_difference(&race->expected[i], outputs->texts[i]);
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
    command_at(race, index)->reason_with_paths = arena_text(
        race->arena, arena_format(race->arena, "%s%s", fault->reason.text, fault->quotation.text));
}

/* --- Checking it. */

static void learn_from(struct command_race *race, const struct checked_run *run,
                       const struct outputs *outputs) {
    const struct shell_run *ended = &run->reply.run;
    if (!run->request.setup.stutters) {
        double *longest = &race->settings.exemptions.longest_run_seconds;
        *longest = fmax(*longest, fmax(ended->wall_ns, ended->cpu_ns) * 1e-9);
    }
    if (run->index != BASELINE_COMMAND) {
        return;
    }
    if (!run->request.setup.stutters) {
        race->baseline_seconds = fmax(race->baseline_seconds, ended->wall_ns * 1e-9);
    }
    race->exit_status = ended->detail;
    race->last_message = quote_last_message(last_line_of(outputs->texts[STANDARD_ERROR]));
    for (size_t i = 0; i < count_outputs(race); i++) {
        expect_output(&race->expected[i], outputs->texts[i]);
    }
}

/* All but the comparison of its output. A run that we have disturbed fails nothing. */
static bool run_and_examine(struct command_race *race, struct checked_run *run,
                            struct outputs *outputs, struct failure *failure) {
    if (!make_run(race, run, outputs, failure)) {
        return false;
    }
    struct fault fault = {KIND_NONE};
    struct text_span message = last_line_of(outputs->texts[STANDARD_ERROR]);
    struct shell_run *ended = &run->reply.run;
    /* As for a file that it cannot open, or a quote that is not closed. */
    if (ended->end == SHELL_EXITED && (ended->detail == 1 || ended->detail == 2) && message.start &&
        text_starts_with(message.start, "sh: ")) {
        ended->end = SHELL_NOT_STARTED;
    }
    find_bad_end(&fault, race, run);
    find_missing_output(&fault, race, run, outputs);
    if (!fault.kind) {
        learn_from(race, run, outputs);
    } else if (!run->request.setup.stutters) {
        fault.quotation = quote_last_message(message);
        fail_entry(race, run->index, &fault);
    }
    return true;
}

static bool repeat_baseline(struct command_race *race, bool stutters, struct failure *failure) {
    struct checked_run run = {BASELINE_COMMAND, .request.setup.stutters = stutters};
    struct outputs outputs = {0};
    bool going = run_and_examine(race, &run, &outputs, failure);
    outputs_free(&outputs);
    return going;
}

/* Of two figures together. It is well within a tie. */
#define HARMLESS_ROUNDING 0.02

/* By all their runs so far. "3" and "2" may be 2.51 and 2.49, and "2" and "2" may be far apart. */
static void check_precision_of_figure(struct command_race *race, size_t index) {
    struct figure_total own = race->commands[index].figure;
    for (size_t i = 0; is_racing(race, index) && i < index; i++) {
        struct figure_total other = race->commands[i].figure;
        double rounding = own.rounding_ns / own.ns + other.rounding_ns / other.ns;
        double gap = fabs(log(own.ns / (double)own.count / (other.ns / (double)other.count)));
        if (is_racing(race, i) && rounding > HARMLESS_ROUNDING &&
            gap < rounding + log(WINNING_RATIO)) {
            command_race_drop(
                race, index, KIND_ERROR,
                arena_format(race->arena,
                             "its figure has too few digits to tell it from %s. Print more of them",
                             command_at(race, i)->label));
        }
    }
}

/* A difference may be in a timing that has been the same in all of the baseline's runs so far. More
 * of those show that, above all if some are slowed down. */
enum { FEWEST_SECOND_CHANCES = 2, MOST_SECOND_CHANCES = 10 };
#define SECOND_CHANCE_SECONDS 3.0

bool make_checked_run(struct command_race *race, struct checked_run *run, struct failure *failure) {
    struct outputs outputs = {0};
    bool going = run_and_examine(race, run, &outputs, failure);
    for (size_t chance = 0; going && run->index != BASELINE_COMMAND &&
                            is_racing(race, BASELINE_COMMAND) && is_racing(race, run->index);
         chance++) {
        struct fault fault = find_difference(race, &outputs);
        if (!fault.kind) {
            break;
        }
        bool has_time = (double)chance * race->baseline_seconds < SECOND_CHANCE_SECONDS;
        if (chance < (has_time ? MOST_SECOND_CHANCES : FEWEST_SECOND_CHANCES)) {
            going = repeat_baseline(race, chance % 2 == 1, failure);
        } else {
            fail_entry(race, run->index, &fault);
        }
    }
    outputs_free(&outputs);
    if (going && judges_by_figure(race)) {
        struct figure_total *total = &race->commands[run->index].figure;
        total->count += run->figure.count;
        total->ns += run->figure.ns;
        total->rounding_ns += run->figure.rounding_ns;
        check_precision_of_figure(race, run->index);
    }
    return going;
}

static bool is_verifiable(const struct command_race *race, size_t index) {
    return is_racing(race, BASELINE_COMMAND) && is_racing(race, index);
}

/* Events are counted in a run of their own, since counting slows a run, and would take in an
 * inspection. */
bool verify_command(struct command_race *race, size_t index, struct failure *failure) {
    if (!is_verifiable(race, index)) {
        return true;
    }
    struct sentence step = {{0}};
    SAY(&step, "[verifying] %s", command_at(race, index)->label);
    progress_show_line(&race->progress, step.text);
    struct raced_command *command = &race->commands[index];
    struct checked_run run = {index, .request.setup.inspects = race->settings.tries_cures};
    bool going = make_checked_run(race, &run, failure);
    command->first_run = run.reply.run;
    bool has_pmu = race->settings.counters->errors[COUNTER_CYCLES] == COUNTER_WORKS;
    if (going && is_verifiable(race, index) && (has_pmu || index == BASELINE_COMMAND)) {
        run = (struct checked_run){index, .request.counters = *race->settings.counters};
        going = make_checked_run(race, &run, failure);
    }
    memcpy(command->counters, run.reply.counters, sizeof command->counters);
    return going;
}
