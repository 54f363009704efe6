/* cacheduel replay: one variant's answers for a recording, as CSV. */
#include "race/replay.h"

#include "cli/session.h"

/* The user's own, or the reference, unless the recording is too large for an algorithm that is
 * often quadratic. */
static struct entry *choose_entry(const struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        if (is_added(entry->variant)) {
            return entry;
        }
    }
    FOR_EACH(entry, duel->entries) {
        if (duel->trial.n > LARGEST_TRIVIAL_SIZE && entry->variant->kind == CD_TUNED &&
            entry_is_ok(entry->result)) {
            return entry;
        }
    }
    return duel->entries.items;
}

static enum exit_status replay_duel(struct duel *duel, struct entry *entry,
                                    struct failure *failure) {
    if (entry_is_ok(entry->result)) {
        catch_interrupts();
        struct reason reason = replay_entry(duel, entry);
        if (reason.code == REASON_NONE) {
            return EXIT_DONE;
        }
        if (reason_aborts(&reason)) {
            describe_failure(failure, "%s: %s", entry->variant->name, reason_message(&reason).text);
            return status_when_aborted();
        }
        entry_drop(duel, entry, &reason, NULL);
    }
    describe_failure(failure, "%s: %s", entry->variant->name, entry->result->reason);
    return entry->result->status == STATUS_FAILED ? EXIT_FAULT : EXIT_USAGE;
}

static enum exit_status replay(struct options *options, struct failure *failure) {
    if (options->operands.count != 1 || !option_value(options, OPTION_TRACE)) {
        describe_failure(failure, "replay takes one pattern and --trace FILE");
        return EXIT_USAGE;
    }
    struct session session = {.needs_no_cache_sizes = true};
    const struct plan *plan = &session.plan;
    size_t named = options->given[OPTION_VARIANT].count;
    enum exit_status status = EXIT_USAGE;
    if (session_open(&session, options, FOR_TIMING, failure) &&
        ((plan->count == 1 && named <= 1) ||
         FAIL(failure, "replay takes one variant, and one value for each parameter"))) {
        struct duel *duel =
            duel_create(plan, &plan_at(plan, 0)->trial, &plan_at(plan, 0)->variants);
        status = replay_duel(duel, named ? duel->entries.items : choose_entry(duel), failure);
        duel_free(duel);
    }
    session_close(&session);
    return status;
}

const struct command replay_command = {
    "replay",
    {.group = GROUP_RACING,
     .usage = "PATTERN --trace FILE [OPTION...]",
     .summary = "Print one variant's answers for a trace from your game, as CSV",
     .details = "Use it to check that the trace is read as you meant it.",
     .example = "cacheduel replay collision --trace examples/skirmish.csv",
     .page = "your-trace.md"},
    TRACE_OPTIONS | ONLY(OPTION_ADD) | ONLY(OPTION_CFLAGS) | ONLY(OPTION_VARIANT) |
        ONLY(OPTION_SET) | ONLY(OPTION_SEED) | ONLY(OPTION_ISA),
    replay,
};
