/* cacheduel run: verifies, times, prints tables and writes results. */
#include "duel_json.h"
#include "journal.h"
#include "progress.h"
#include "referee.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>

static bool race_remaining(const struct session *session, struct journal *journal,
                           struct failure *failure) {
    const struct rig *rig = &session->rig;
    const struct plan *plan = &session->plan;
    double seconds =
        fmin(rig->preset->spare_seconds / (double)plan->count, rig->preset->most_duel_seconds);
    struct referee referee = {.rig = rig};
    struct progress progress = progress_start(plan, journal_duels(journal));
    bool going = true;
    for (size_t i = journal_duels(journal); going && i < plan->count; i++) {
        const struct fixture *fixture = plan_at(plan, i);
        struct duel *duel =
            duel_create(rig, &fixture->trial, &fixture->variants, fixture->baseline);
        progress_show(&progress, i);
        going = referee_race(&referee, duel, seconds, failure);
        progress_clear(&progress);
        if (going) {
            json_t *judged = duel_to_json(duel, rig, journal->command);
            going = journal_append(journal, json_incref(judged), plan, failure);
            print_verdict(judged);
            json_decref(judged);
        }
        free(duel);
    }
    referee_free(&referee);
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
