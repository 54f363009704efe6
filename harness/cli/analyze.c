/* cacheduel analyze: simulates the caches under each variant, prints tables and writes results. */
#include "cache/geometry.h"
#include "cli/checkpoint.h"
#include "cli/command.h"
#include "race/catalog/traced_code.h"
#include "race/explain/analysis.h"
#include "race/explain/cause.h"
#include "race/verify/verify.h"
#include "race/words/duel_lines.h"
#include "race/words/pages.h"
#include "race/words/progress.h"
#include "results/merge.h"
#include "results/results.h"

struct analyzer {
    struct session session;
    struct checkpoint checkpoint;
    struct hash_map saved_trials; /* with --into */
    struct geometry geometry;
    struct skip_list skip_list;
    struct progress progress;
    bool prints_tables;
    struct duel_lines lines; /* or else these */
    size_t failed;           /* entries */
};

/* With --into, this many duels of a pattern share the CPUs before the file is saved. */
enum { MOST_AT_ONCE = 32 };

static struct duel *create_duel_at(const struct plan *plan, size_t index) {
    return duel_create(plan, &plan_at(plan, index)->trial, &plan_at(plan, index)->variants);
}

static void print_duel(struct analyzer *analyzer, const struct duel_result *result,
                       const struct trial *trial) {
    const struct probe_result *probe = analyzer->checkpoint.results.probe;
    struct duel_result shown = marked_duel(result, &analyzer->lines.arena);
    if (analyzer->prints_tables) {
        print_misses(probe, &shown);
    } else {
        print_analyzed_line(&analyzer->lines, probe, &shown, trial);
    }
}

/* This and analyze_into_file take the plan's duels from `*next` on, and advance it. */
static bool analyze_and_append(struct analyzer *analyzer, size_t *next, struct failure *failure) {
    progress_show(&analyzer->progress, *next);
    struct duel *duel = create_duel_at(&analyzer->session.plan, *next);
    bool going = screen_entries(duel, &analyzer->skip_list, failure) &&
                 verify_duel(duel, FOR_CHECKING, &analyzer->skip_list, failure) &&
                 analyze_duels(&duel, 1, &analyzer->geometry, failure);
    progress_clear(&analyzer->progress);
    if (going) {
        duel_finish(duel, analyzer->checkpoint.command);
        going = checkpoint_record(&analyzer->checkpoint, duel, *next, failure);
        print_duel(analyzer, &duel->result, &duel->trial);
    }
    *next = checkpoint_next_duel(&analyzer->checkpoint, &analyzer->session.plan, *next + 1);
    duel_free(duel);
    return going;
}

/* Leaves those that passed verification in the file, and have no analysis there. */
static void drop_needless_entries(struct duel *duel, const struct duel_result *saved) {
    FOR_EACH(entry, duel->entries) {
        const struct entry_result *timed = saved ? counterpart_in(saved, entry->result) : NULL;
        if (!entry_is_ok(timed) || (has_whole_analysis(saved) && entry_was_analyzed(timed))) {
            entry_drop(duel, entry, &(struct reason){REASON_ANALYSIS_NOT_NEEDED}, NULL);
        }
    }
}

static void add_to_saved_duel(struct analyzer *analyzer, struct duel *duel) {
    struct results *results = &analyzer->checkpoint.results;
    struct duel_result *saved = same_trial_in(&analyzer->saved_trials, &duel->result);
    analyzer->failed += count_entries(&duel->result, STATUS_FAILED);
    adopt_analysis(saved, &duel->result);
    arena_adopt(&results->arena, &duel->arena);
    add_limits_to_duel(results, saved);
    print_duel(analyzer, saved, &duel->trial);
}

static bool analyze_into_file(struct analyzer *analyzer, size_t *next, struct failure *failure) {
    const struct plan *plan = &analyzer->session.plan;
    size_t first = *next;
    const struct workload *workload = plan_at(plan, first)->trial.workload;
    struct duel *duels[MOST_AT_ONCE];
    size_t count = 0;
    for (; *next < plan->count && count < MOST_AT_ONCE &&
           plan_at(plan, *next)->trial.workload == workload;
         ++*next) {
        struct duel *duel = create_duel_at(plan, *next);
        drop_needless_entries(duel, same_trial_in(&analyzer->saved_trials, &duel->result));
        if (entries_left(duel) > 0) {
            duels[count++] = duel;
        } else {
            duel_free(duel);
        }
    }
    progress_show_together(&analyzer->progress, first, *next);
    bool going = analyze_duels(duels, count, &analyzer->geometry, failure);
    progress_clear(&analyzer->progress);
    for (size_t i = 0; i < count; i++) {
        if (going) {
            add_to_saved_duel(analyzer, duels[i]);
        }
        duel_free(duels[i]);
    }
    return going && checkpoint_save(&analyzer->checkpoint, failure);
}

static bool has_same_code(const struct duel_result *duel, const struct duel_result *saved) {
    FOR_EACH(entry, duel->entries) {
        const struct entry_result *timed = entry_labelled(saved, entry->label);
        if (timed && (text_differs(timed->source.digest, entry->source.digest) ||
                      text_differs(timed->toolchain, entry->toolchain))) {
            return false;
        }
    }
    return true;
}

/* That the file has some of the selected duels, and none that was analysed by another model. */
static bool check_saved_duels(struct analyzer *analyzer, struct failure *failure) {
    const char *path = analyzer->checkpoint.destination.path.text;
    analyzer->saved_trials = index_trials(&analyzer->checkpoint.results);
    bool any = false;
    bool same_model = true;
    bool same_code = true;
    for (size_t i = 0; i < analyzer->session.plan.count; i++) {
        struct duel *duel = create_duel_at(&analyzer->session.plan, i);
        const struct duel_result *saved = same_trial_in(&analyzer->saved_trials, &duel->result);
        any |= saved != NULL;
        same_code &= has_same_code(&duel->result, saved);
        same_model &=
            !saved || !has_whole_analysis(saved) ||
            is_same_model(saved->cache_model, describe_geometry(&analyzer->geometry, &duel->arena));
        duel_free(duel);
    }
    if (!same_code) {
        return FAIL(failure,
                    "an added variant is not what was timed in %s; give the same --add, --cflags "
                    "and --toolchain, or write a new results file with -o",
                    path);
    }
    return (any && same_model) ||
           FAIL(failure, "%s holds %s; write a new results file with -o", path,
                any ? "an analysis with another TLB" : "none of these duels");
}

static enum exit_status analyze_plan(struct analyzer *analyzer, const struct options *options,
                                     struct failure *failure) {
    struct checkpoint *checkpoint = &analyzer->checkpoint;
    const struct plan *plan = &analyzer->session.plan;
    if (!traced_code_load(failure) || !checkpoint_save(checkpoint, failure)) {
        return EXIT_FAULT;
    }
    size_t next = checkpoint->adding ? 0 : checkpoint_next_duel(checkpoint, plan, 0);
    analyzer->prints_tables = option_value(options, OPTION_TABLES) || !prefers_lines(plan);
    analyzer->progress = progress_start(plan, next);
    bool going = true;
    while (going && next < plan->count) {
        going =
            (checkpoint->adding ? analyze_into_file : analyze_and_append)(analyzer, &next, failure);
    }
    if (going && analyzer->prints_tables) {
        print_miss_legend();
    }
    if (going && !checkpoint->adding) {
        analyzer->failed = count_failed_entries(&checkpoint->results);
        going = checkpoint_complete(checkpoint, failure);
    }
    return going ? checkpoint_conclude(checkpoint, options, analyzer->failed, failure)
                 : checkpoint_break_off(checkpoint, options, plan, failure);
}

static enum exit_status analyze(struct options *options, struct failure *failure) {
    struct analyzer analyzer = {.checkpoint = {"analyze"}};
    const struct environment *environment = &analyzer.session.environment;
    enum exit_status status = EXIT_USAGE;
    if (checkpoint_load(&analyzer.checkpoint, options, &analyzer.session, SELECTORS, failure) &&
        session_open(&analyzer.session, options, FOR_TIMING, failure) &&
        choose_geometry(&analyzer.geometry, &environment->topology, environment->choices.tlb,
                        failure) &&
        checkpoint_begin(&analyzer.checkpoint, options, &analyzer.session, failure) &&
        (!analyzer.checkpoint.adding || check_saved_duels(&analyzer, failure))) {
        catch_interrupts();
        status = analyze_plan(&analyzer, options, failure);
    }
    traced_code_unload();
    map_free(&analyzer.saved_trials);
    duel_lines_free(&analyzer.lines);
    skip_list_free(&analyzer.skip_list);
    checkpoint_close(&analyzer.checkpoint);
    session_close(&analyzer.session);
    return status;
}

const struct command analyze_command = {
    "analyze",
    {.group = GROUP_RACING,
     .usage = "[PATTERN...] [OPTION...]",
     .summary = "Simulate the caches, to explain why each variant wins or loses",
     .details = "With --into, it analyses the duels of an earlier run, and explains their times.",
     .example = "cacheduel analyze hotcold --n 100k",
     .page = "cache-model.md"},
    (SELECTORS & ~TIMING_SELECTORS) | ONLY(OPTION_OUTPUT) | ONLY(OPTION_RESUME) |
        ONLY(OPTION_INTO) | ONLY(OPTION_TABLES),
    analyze,
};
