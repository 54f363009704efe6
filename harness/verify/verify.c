#include "verify/verify.h"

#include "verify/cross_checks.h"
#include "verify/difference.h"

/* Returns whether there was one that the tolerance does not allow. */
static bool report_mismatch(struct duel *duel, struct entry *entry,
                            const struct variant_run *expected, const struct variant_run *actual) {
    size_t frame = 0;
    if (!actual->answers ||
        !find_differing_frame(&expected->transcript, &actual->transcript, &frame)) {
        return false;
    }
    struct difference difference =
        explain_mismatch(duel, expected->variant, actual->variant, frame,
                         size_min(expected->transcript.frames, actual->transcript.frames));
    if (difference.reason.code == REASON_NONE) {
        note_rounding(duel, entry, &difference);
        return false;
    }
    entry_drop(duel, entry, &difference.reason, "check");
    return true;
}

static const struct variant_run *find_disagreement(const struct variant_runs *runs,
                                                   const struct variant_run *run) {
    FOR_EACH(other, runs->played) {
        if (run_completed(other) && other->answers && !runs_agree(run, other)) {
            return other;
        }
    }
    return NULL;
}

/* The first case is right by definition. Any other needs a second one that gives answers. */
static bool is_unverified_case(const struct variant_runs *runs, const struct variant_run *run,
                               const struct variant_run *other) {
    const struct workload *workload = runs->duel->trial.workload;
    struct variant_list all = variants_of(workload, 0);
    size_t answering = 0;
    for (size_t i = 0; i < all.count; i++) {
        answering += gives_answers(workload, all.variants[i]);
    }
    return !other || run->transcript.reply->tally == 0 ||
           (answering == 1 && !text_equal(run->variant->name, all.variants[0]->name));
}

static void verify_entry(struct variant_runs *runs, struct entry *entry,
                         const struct variant_run *expected) {
    struct duel *duel = runs->duel;
    const struct variant_run *run = run_variant(runs, entry->variant);
    if (!run_completed(run)) {
        /* A wrong answer that came before a crash says more about its cause. */
        if (!expected || !report_mismatch(duel, entry, expected, run)) {
            entry_drop(duel, entry, &run->transcript.reason, "check");
        }
        return;
    }
    entry->result->digest =
        arena_text(&duel->arena, format_digest(run->transcript.reply->digest).text);
    entry->usage = run->transcript.reply->usage;
    const struct variant_run *other = expected ? expected : find_disagreement(runs, run);
    if (other && report_mismatch(duel, entry, other, run)) {
        return;
    }
    if (duel->trial.workload->is_users) {
        entry->result->unverified = is_unverified_case(runs, run, other);
    } else if (!other) {
        entry_drop(duel, entry, &(struct reason){REASON_UNVERIFIED}, NULL);
    }
}

static void warn_of_cases(struct duel *duel) {
    struct warning unverified = {WARNING_UNVERIFIED};
    FOR_EACH(entry, duel->entries) {
        if (entry->result->unverified) {
            text_append(unverified.text, sizeof unverified.text, "%s%s",
                        *unverified.text ? ", " : "", entry->result->label);
        }
        if (entry_is_ok(entry->result) && entry->usage.bytes_gained > 0) {
            struct warning warning =
                warning_with_text(WARNING_GROWING_MEMORY, entry->result->label);
            warning.bytes = (double)entry->usage.bytes_gained;
            duel_warn(duel, &warning);
        }
    }
    if (*unverified.text) {
        duel_warn(duel, &unverified);
    }
}

static void verify_entries(struct variant_runs *runs, enum purpose purpose) {
    struct duel *duel = runs->duel;
    struct variant_list entered = {0};
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result)) {
            entered.variants[entered.count++] = entry->variant;
        }
    }
    run_variants(runs, &entered);
    bool any_completed = false;
    FOR_EACH(run, runs->played) {
        any_completed |= run_completed(run);
    }
    const struct variant_run *expected = any_completed ? find_expected(runs) : NULL;
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result) && !runs->aborted) {
            verify_entry(runs, entry, expected);
        }
    }
    warn_of_cases(duel);
    if (expected) {
        struct verification_summary *summary = &duel->result.verification;
        summary->frames = expected->transcript.frames;
        summary->count = expected->transcript.reply->tally;
        summary->of = arena_text(&duel->arena, expected->transcript.reply->tallied.text);
    }
    if (expected && purpose == FOR_TIMING) {
        choose_cross_checks(runs, expected);
    }
}

/* Decided before anything is allocated, from the least that a variant could need. */
static void skip_all_if_input_is_too_big(struct duel *duel) {
    struct reason reason = {REASON_INPUT_TOO_BIG,
                            .bytes = (double)trial_harness_bytes(&duel->trial, 1),
                            .memory = (double)duel->request.memory};
    FOR_EACH(entry, duel->entries) {
        if (reason.bytes > reason.memory && entry_is_ok(entry->result)) {
            entry_drop(duel, entry, &reason, NULL);
        }
    }
}

bool verify_duel(struct duel *duel, enum purpose purpose, struct skip_list *skip_list,
                 struct failure *failure) {
    skip_list_drop_broken(skip_list, duel);
    skip_all_if_input_is_too_big(duel);
    if (entries_left(duel) == 0) {
        return true;
    }
    world_of(&duel->trial);
    struct variant_runs runs;
    variant_runs_open(&runs, duel, skip_list);
    verify_entries(&runs, purpose);
    if (interrupted() && !runs.aborted) {
        static const struct reason interruption = {REASON_INTERRUPTED};
        runs.aborted = &interruption;
    }
    bool complete = !runs.aborted || FAIL(failure, "%s", reason_message(runs.aborted).text);
    variant_runs_close(&runs);
    return complete;
}
