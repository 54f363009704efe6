/* cacheduel run: verifies, times, writes results, and prints tables and a summary. */
#include "cli/run.h"

#include "base/os/streams.h"
#include "cli/checkpoint.h"
#include "layout/recommendation.h"
#include "layout/study.h"
#include "present/struct_picture.h"
#include "present/terminal.h"
#include "race/explain/analysis.h"
#include "race/measure/measure.h"
#include "race/plan/narrowing.h"
#include "race/verify/verify.h"
#include "race/words/duel_lines.h"
#include "race/words/pages.h"
#include "race/words/progress.h"
#include "race/words/summary.h"
#include "results/results.h"

struct runner {
    struct session session;
    struct checkpoint checkpoint;
    struct skip_list skip_list;
    struct progress progress;
    run_sequel sequel;
    bool prints_tables;
    struct duel_lines lines; /* or else these */
};

static bool run_duel(struct runner *runner, const struct planned_duel *planned, size_t index,
                     struct failure *failure) {
    const struct plan *plan = &runner->session.plan;
    size_t layouts = planned->trial.workload->user_struct ? planned->variants.count : 0;
    struct duel_time time = duel_time_for(&plan->limits, plan->count, layouts);
    if (planned->narrows) {
        time.for_all = time.for_contenders =
            0; /* a threshold does not depend on a gap of a few percent */
    }
    struct duel *duel = duel_create(plan, &planned->trial, &planned->variants);
    duel->result.narrows = planned->narrows;
    bool going = screen_entries(duel, &runner->skip_list, failure) &&
                 verify_duel(duel, FOR_TIMING, &runner->skip_list, failure) &&
                 measure_duel(duel, &runner->checkpoint.results, planned->baseline, &time, failure);
    progress_clear(&runner->progress);
    struct warning warning;
    if (leaves_thread_safety_unchecked(plan, duel->trial.workload, &warning)) {
        duel_warn(duel, &warning);
    }
    if (going) {
        duel_finish(duel, runner->checkpoint.command);
        going = checkpoint_record(&runner->checkpoint, duel, index, failure);
        struct duel_result shown = marked_duel(&duel->result, &duel->arena);
        if (runner->prints_tables) {
            print_timings(&shown);
        } else {
            print_timed_line(&runner->lines, &shown, &duel->trial);
        }
    }
    duel_free(duel);
    return going;
}

/* Narrows the crossovers that the user asked for, or else each pattern's threshold. */
static bool run_further_duels(struct runner *runner, struct failure *failure) {
    const struct plan *plan = &runner->session.plan;
    struct results *results = &runner->checkpoint.results;
    for (;;) {
        struct planned_duel planned;
        draw_conclusions_with_advice(results);
        if (!(plan->narrowed ? next_narrowing : next_threshold_duel)(results, plan, &planned)) {
            return true;
        }
        progress_show_further(&runner->progress, &planned.trial,
                              text_or(plan->narrowed, planned.narrows));
        if (!run_duel(runner, &planned, results->duels.count, failure)) {
            return false;
        }
    }
}

static void warn_of_drift(struct results *results) {
    struct warning warning;
    if (find_drift(results, &warning)) {
        const char *text = arena_text(&results->arena, warning_message(&warning).text);
        add_if_new(&results->arena, &results->warnings, text);
        print_warning("%s", text);
    }
}

/* Each further duel is chosen from those before it, so all go that follow one which is played
 * again. */
static void forget_outdated_duels(struct results *results, const struct plan *plan) {
    for (size_t i = 0; i < results->duels.count; i++) {
        if (has_killed_entry(&results->duels.items[i])) {
            results->duels.count = size_min(results->duels.count, size_max(i, plan->count));
        }
    }
}

static bool run_remaining(struct runner *runner, struct failure *failure) {
    const struct plan *plan = &runner->session.plan;
    struct checkpoint *checkpoint = &runner->checkpoint;
    forget_outdated_duels(&checkpoint->results, plan);
    size_t next = checkpoint_next_duel(checkpoint, plan, 0);
    runner->progress = progress_start(plan, next);
    for (; next < plan->count; next = checkpoint_next_duel(checkpoint, plan, next + 1)) {
        progress_show(&runner->progress, next);
        if (!run_duel(runner, plan_at(plan, next), next, failure)) {
            return false;
        }
    }
    if (has_further_duels(plan) && !run_further_duels(runner, failure)) {
        return false;
    }
    warn_of_drift(&checkpoint->results);
    return checkpoint_complete(checkpoint, failure);
}

/* A script that names its sizes is spared the time that this takes, unless it asks for a layout. */
static void find_causes_for_summary(struct runner *runner) {
    const struct plan *plan = &runner->session.plan;
    if (!is_terminal(stdout) && !plan->limits.default_sizes && !runner->sequel) {
        return;
    }
    struct failure failure = {{0}};
    progress_show_step(&runner->progress, "Simulating, to find the causes");
    bool analyzed = analyze_lessons(&runner->checkpoint.results, plan, &failure) &&
                    checkpoint_save(&runner->checkpoint, &failure);
    progress_clear(&runner->progress);
    if (!analyzed) {
        print_warning("the causes are missing: %s", failure.text);
    }
}

static enum exit_status run_plan(struct runner *runner, const struct options *options,
                                 struct failure *failure) {
    struct checkpoint *checkpoint = &runner->checkpoint;
    FOR_EACH(warning, checkpoint->results.warnings) {
        print_warning("%s", *warning);
    }
    runner->prints_tables =
        option_value(options, OPTION_TABLES) || !prefers_lines(&runner->session.plan);
    if (!start_timing(failure) || !checkpoint_save(checkpoint, failure)) {
        return EXIT_FAULT;
    }
    for (size_t i = 0; study_at(i); i++) {
        print_struct(&study_at(i)->description);
    }
    if (!run_remaining(runner, failure)) {
        return checkpoint_break_off(checkpoint, options, &runner->session.plan, failure);
    }
    bool has_summary = !option_value(options, OPTION_NO_SUMMARY);
    if (has_summary) {
        find_causes_for_summary(runner);
    }
    struct results shown = marked_results(&checkpoint->results);
    draw_conclusions_with_advice(&shown);
    fputs(runner->prints_tables ? "" : "\n", stdout);
    print_conclusions(&shown, runner->prints_tables);
    if (has_summary) {
        print_summary(
            &shown, analyze_command_for(destination_name(&checkpoint->destination), options).text);
    }
    struct failure of_sequel;
    bool is_done = !runner->sequel || runner->sequel(&shown, options, &of_sequel);
    results_free(&shown);
    enum exit_status status = checkpoint_conclude(
        checkpoint, options, count_failed_entries(&checkpoint->results), failure);
    *failure = is_done ? *failure : of_sequel;
    return is_done ? status : EXIT_FAULT;
}

enum exit_status run_duels(struct options *options, run_sequel sequel, struct failure *failure) {
    struct runner runner = {.checkpoint = {"run"}, .sequel = sequel};
    enum exit_status status = EXIT_USAGE;
    if (checkpoint_load(&runner.checkpoint, options, &runner.session, SELECTORS, failure) &&
        session_open(&runner.session, options, FOR_TIMING, failure) &&
        checkpoint_begin(&runner.checkpoint, options, &runner.session, failure)) {
        catch_interrupts();
        status = run_plan(&runner, options, failure);
    }
    duel_lines_free(&runner.lines);
    skip_list_free(&runner.skip_list);
    checkpoint_close(&runner.checkpoint);
    session_close(&runner.session);
    return status;
}

static enum exit_status run(struct options *options, struct failure *failure) {
    return run_duels(options, NULL, failure);
}

const struct command run_command = {
    "run",
    {.group = GROUP_RACING,
     .usage = "[PATTERN...] [OPTION...]",
     .summary = "Verify and time the variants, and print a summary",
     .details = "The results go to a file. If you name no pattern, cacheduel takes all patterns, "
                "or with --add the patterns that the added files belong to.",
     .example = "cacheduel run particles --n 100k --set active=0.1,0.5,0.9",
     .page = "running.md"},
    RUN_OPTIONS,
    run,
};
