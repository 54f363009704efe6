/* cacheduel analyze: simulates the caches under each variant, prints tables and writes results. */
#include "analysis_json.h"
#include "duel_json.h"
#include "geometry_choice.h"
#include "journal.h"
#include "limit.h"
#include "merge.h"
#include "progress.h"
#include "referee.h"
#include "table.h"

#include <stdlib.h>

struct inquiry {
    struct session session;
    struct journal journal;
    struct analyst analyst;
    struct referee referee;
    struct progress progress;
    size_t failed; /* entries */
};

/* With --into, this many duels of a pattern share the CPUs before the file is saved. */
enum { MOST_AT_ONCE = 32 };

static struct duel *duel_at(const struct inquiry *inquiry, size_t index) {
    const struct fixture *fixture = plan_at(&inquiry->session.plan, index);
    return duel_create(&inquiry->session.rig, &fixture->trial, &fixture->variants, NO_ENTRY);
}

/* Both of these take the plan's duels from `*next` on, and advance it. */
static bool verify_and_append(struct inquiry *inquiry, size_t *next, struct failure *failure) {
    progress_show(&inquiry->progress, *next);
    struct study study = {duel_at(inquiry, (*next)++)};
    bool going = referee_verify(&inquiry->referee, study.duel, failure) &&
                 analyze_duels(&inquiry->analyst, &study, 1, failure);
    progress_clear(&inquiry->progress);
    if (going) {
        json_t *analyzed = analyzed_duel_to_json(study.duel, study.analyses, &inquiry->analyst);
        going = journal_append(&inquiry->journal, json_incref(analyzed), &inquiry->session.plan,
                               failure);
        print_causes(analyzed);
        json_decref(analyzed);
    }
    analyses_free(&study);
    free(study.duel);
    return going;
}

/* The file's duel of this trial, or NULL. */
static json_t *held_duel(const struct inquiry *inquiry, const struct duel *duel) {
    json_t *wanted = duel_to_json(duel, &inquiry->session.rig, inquiry->journal.command);
    json_t *held = same_trial_in(inquiry->journal.results, wanted);
    json_decref(wanted);
    return held;
}

/* Leaves those that passed verification in the file, and have no analysis there. */
static void drop_needless_entries(struct duel *duel, const json_t *held) {
    for (struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        const json_t *timed =
            entry_built_as(held, entry->variant->name, isa_name(entry->variant->cpu_features));
        if (!entry_is_ok(timed) || entry_was_analyzed(timed)) {
            entry_drop(entry, STATUS_SKIPPED, "not needed");
        }
    }
}

static bool add_to_held(struct inquiry *inquiry, size_t *next, struct failure *failure) {
    const struct plan *plan = &inquiry->session.plan;
    size_t first = *next;
    const struct workload *workload = plan_at(plan, first)->trial.workload;
    struct study studies[MOST_AT_ONCE];
    size_t count = 0;
    for (; *next < plan->count && count < MOST_AT_ONCE &&
           plan_at(plan, *next)->trial.workload == workload;
         ++*next) {
        struct duel *duel = duel_at(inquiry, *next);
        drop_needless_entries(duel, held_duel(inquiry, duel));
        if (duel_count_with(duel, STATUS_OK) > 0) {
            studies[count++] = (struct study){duel};
        } else {
            free(duel);
        }
    }
    progress_show_together(&inquiry->progress, first, *next);
    bool going = analyze_duels(&inquiry->analyst, studies, count, failure);
    progress_clear(&inquiry->progress);
    for (const struct study *study = studies; study < studies + count; study++) {
        if (going) {
            json_t *held = held_duel(inquiry, study->duel);
            json_t *analyzed =
                analyzed_duel_to_json(study->duel, study->analyses, &inquiry->analyst);
            inquiry->failed += duel_count_with(study->duel, STATUS_FAILED);
            adopt_analysis(held, analyzed);
            json_decref(analyzed);
            add_limits_to_duel(held, inquiry->journal.results);
            print_causes(held);
        }
        analyses_free(study);
        free(study->duel);
    }
    return going && results_save(inquiry->journal.results, inquiry->journal.path, failure);
}

static bool has_same_code(const struct duel *duel, const json_t *held) {
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        const struct addition *addition = addition_of(entry->variant);
        const json_t *source = json_object_get(entry_labelled(held, entry->label.text), "source");
        if (addition && source &&
            !text_equal(text_at(source, "digest"), format_digest(addition->digest).text)) {
            return false;
        }
    }
    return true;
}

/* That the file has some of the selected duels, and none that was analysed by another model. */
static bool check_held_duels(const struct inquiry *inquiry, struct failure *failure) {
    json_t *model = geometry_to_json(&inquiry->analyst.geometry);
    bool any = false;
    bool same_model = true;
    bool same_code = true;
    for (size_t i = 0; i < inquiry->session.plan.count; i++) {
        struct duel *duel = duel_at(inquiry, i);
        const json_t *held = held_duel(inquiry, duel);
        any |= held != NULL;
        same_code &= has_same_code(duel, held);
        same_model &=
            !duel_was_analyzed(held) || json_equal(model, json_object_get(held, "cache_model"));
        free(duel);
    }
    json_decref(model);
    if (!same_code) {
        return FAIL(failure,
                    "an added variant is not what was timed in %s; give the same --add and "
                    "--cflags, or write a file of its own with -o",
                    inquiry->journal.path);
    }
    return (any && same_model) ||
           FAIL(failure, "%s holds %s; write a file of its own with -o", inquiry->journal.path,
                any ? "an analysis with another TLB" : "none of these duels");
}

static enum exit_status analyze_plan(struct inquiry *inquiry, const struct options *options,
                                     struct failure *failure) {
    struct journal *journal = &inquiry->journal;
    const struct plan *plan = &inquiry->session.plan;
    if (!traced_code_load(&inquiry->analyst.code, &inquiry->session.recipe, failure) ||
        !results_save(journal->results, journal->path, failure)) {
        return EXIT_FAULT;
    }
    size_t first = journal->adding ? 0 : journal_duels(journal);
    inquiry->progress = progress_start(plan, first);
    for (size_t next = first; next < plan->count;) {
        if (!(journal->adding ? add_to_held : verify_and_append)(inquiry, &next, failure)) {
            return journal_break_off(journal, options, plan, failure);
        }
    }
    if (!journal->adding) {
        inquiry->failed = count_failed_entries(json_object_get(journal->results, "duels"));
    }
    return journal_conclude(journal, inquiry->failed, failure);
}

static enum exit_status analyze(struct options *options, struct failure *failure) {
    struct inquiry inquiry = {.journal = {"analyze"}};
    struct session *session = &inquiry.session;
    inquiry.analyst.rig = inquiry.referee.rig = &session->rig;
    enum exit_status status = EXIT_USAGE;
    if (journal_load(&inquiry.journal, options, failure) &&
        journal_recall(&inquiry.journal, options, SELECTORS, failure) &&
        session_open(session, options, FOR_TIMING, failure) &&
        choose_geometry(&inquiry.analyst.geometry, &session->rig.topology, session->rig.choices.tlb,
                        failure) &&
        journal_begin(&inquiry.journal, options, &session->rig, &session->plan, failure) &&
        (!inquiry.journal.adding || check_held_duels(&inquiry, failure))) {
        catch_interrupts();
        status = analyze_plan(&inquiry, options, failure);
    }
    traced_code_free(&inquiry.analyst.code);
    referee_free(&inquiry.referee);
    json_decref(inquiry.journal.results);
    session_close(session);
    return status;
}

const struct command analyze_command = {
    "analyze", "[PATTERN...] [OPTION...]",
    "Simulate the caches under each variant, to say why it wins or loses",
    (SELECTORS & ~TIMING_SELECTORS) | ONLY(OPTION_OUTPUT) | ONLY(OPTION_RESUME) | ONLY(OPTION_INTO),
    analyze};
