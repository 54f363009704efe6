/* cacheduel run: verifies, times, prints tables and writes results. */
#include "conclusion_text.h"
#include "conclusions.h"
#include "duel_json.h"
#include "journal.h"
#include "narrowing.h"
#include "progress.h"
#include "referee.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>

struct meeting {
    const struct session *session;
    struct journal *journal;
    struct referee referee;
    struct progress progress;
};

static bool race_fixture(struct meeting *meeting, const struct fixture *fixture,
                         struct failure *failure) {
    const struct rig *rig = &meeting->session->rig;
    const struct plan *plan = &meeting->session->plan;
    double seconds =
        fmin(rig->preset->spare_seconds / (double)plan->count, rig->preset->most_duel_seconds);
    struct duel *duel = duel_create(rig, &fixture->trial, &fixture->variants, fixture->baseline);
    bool going = referee_race(&meeting->referee, duel, seconds, failure);
    progress_clear(&meeting->progress);
    if (going) {
        json_t *judged = duel_to_json(duel, rig, meeting->journal->command);
        going = journal_append(meeting->journal, json_incref(judged), plan, failure);
        print_verdict(judged);
        json_decref(judged);
    }
    free(duel);
    return going;
}

static bool narrow_crossovers(struct meeting *meeting, struct failure *failure) {
    const struct journal *journal = meeting->journal;
    draw_conclusions(journal->results);
    for (struct fixture fixture;
         next_narrowing(journal->results, &meeting->session->plan, &fixture);) {
        progress_show_further(&meeting->progress, &fixture.trial);
        if (!race_fixture(meeting, &fixture, failure)) {
            return false;
        }
    }
    put(journal->results, "complete", json_true());
    return results_save(journal->results, journal->path, failure);
}

static bool race_remaining(const struct session *session, struct journal *journal,
                           struct failure *failure) {
    const struct plan *plan = &session->plan;
    struct meeting meeting = {
        session, journal, {.rig = &session->rig}, progress_start(plan, journal_duels(journal))};
    bool going = true;
    for (size_t i = journal_duels(journal); going && i < plan->count; i++) {
        progress_show(&meeting.progress, i);
        going = race_fixture(&meeting, plan_at(plan, i), failure);
    }
    going = going && (!plan->narrowed || narrow_crossovers(&meeting, failure));
    referee_free(&meeting.referee);
    return going;
}

static enum exit_status race(const struct session *session, struct journal *journal,
                             const struct options *options, struct failure *failure) {
    journal_print_warnings(journal);
    if (!start_timing(failure) || !results_save(journal->results, journal->path, failure)) {
        return EXIT_FAULT;
    }
    if (!race_remaining(session, journal, failure)) {
        return journal_break_off(journal, options, &session->plan, failure);
    }
    word_conclusions(journal->results, 0);
    print_conclusions(journal->results);
    return journal_conclude(
        journal, count_failed_entries(json_object_get(journal->results, "duels")), failure);
}

static enum exit_status run(struct options *options, struct failure *failure) {
    struct journal journal = {"run"};
    struct session session = {0};
    enum exit_status status = EXIT_USAGE;
    if (journal_load(&journal, options, failure) &&
        journal_recall(&journal, options, SELECTORS, failure) &&
        session_open(&session, options, FOR_TIMING, failure) &&
        journal_begin(&journal, options, &session.rig, &session.plan, failure)) {
        catch_interrupts();
        status = race(&session, &journal, options, failure);
    }
    json_decref(journal.results);
    session_close(&session);
    return status;
}

const struct command run_command = {
    "run", "[PATTERN...] [OPTION...]",
    "Verify and time variants, print ranked tables, write results",
    (SELECTORS & ~ONLY(OPTION_TLB)) | ONLY(OPTION_OUTPUT) | ONLY(OPTION_RESUME), run};
