#include "verify/verify.h"

#include "verify/difference.h"
#include "verify/transcript.h"
#include "workloads/user_duel.h"

#include <math.h>

enum { TOLERABLE_SLOWNESS = 8 };

/* The entries, and all that may be played to check them. */
enum { RUN_LIMIT = 2 * ENTRY_LIMIT };

struct variant_run {
    const struct cd_variant *variant;
    bool answers; /* a user's case need not */
    struct transcript transcript;
};

struct verification {
    struct duel *duel;
    struct skip_list *skip_list;
    enum purpose purpose;
    LIST_OF(struct variant_run) runs; /* with room for all, so that none moves */
    const struct reason *aborted;
    struct arena arena;
};

static bool gives_answers(const struct workload *workload, const struct cd_variant *variant) {
    return !workload->is_users || functions_of(variant).answer;
}

static bool completed(const struct variant_run *run) {
    return run->transcript.reply != NULL;
}

static bool agree(const struct variant_run *a, const struct variant_run *b) {
    return completed(a) && completed(b) && a->answers && b->answers &&
           a->transcript.reply->digest == b->transcript.reply->digest;
}

static struct variant_run *find_run(const struct verification *verification,
                                    const struct cd_variant *variant) {
    FOR_EACH(run, verification->runs) {
        if (run->variant == variant) {
            return run;
        }
    }
    return NULL;
}

/* Plays those that have not been played yet, unless they were too slow at a smaller size. */
static void run_variants(struct verification *verification, const struct variant_list *wanted) {
    const struct trial *trial = &verification->duel->trial;
    struct variant_list playing = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const struct cd_variant *variant = wanted->variants[i];
        if (find_run(verification, variant)) {
            continue;
        }
        assert(verification->runs.count < verification->runs.capacity);
        size_t slow_at = skip_list_slow_at(verification->skip_list, variant, trial);
        verification->runs.items[verification->runs.count++] =
            (struct variant_run){variant,
                                 gives_answers(trial->workload, variant),
                                 {{REASON_SLOW_AT_SMALLER_SIZE, .count = (double)slow_at}}};
        if (slow_at == 0) {
            playing.variants[playing.count++] = variant;
        }
    }
    struct transcript *transcripts =
        arena_allocate(&verification->arena, playing.count, sizeof *transcripts);
    record_transcripts(verification->duel, &playing, transcripts, &verification->arena);
    for (size_t i = 0; i < playing.count; i++) {
        find_run(verification, playing.variants[i])->transcript = transcripts[i];
        if (reason_kind(&transcripts[i].reason) == KIND_TOO_SLOW) {
            skip_list_note_slow(verification->skip_list, playing.variants[i], trial);
        }
        if (reason_aborts(&transcripts[i].reason)) {
            verification->aborted = &transcripts[i].reason;
        }
    }
}

static const struct variant_run *run_variant(struct verification *verification,
                                             const struct cd_variant *variant) {
    run_variants(verification, &(struct variant_list){{variant}, 1});
    return find_run(verification, variant);
}

/* The variants that agree with this one, itself included. Builds of one variant count once. */
static size_t support_for(const struct verification *verification, const struct variant_run *run) {
    struct choices names = {0};
    FOR_EACH(other, verification->runs) {
        if (agree(run, other)) {
            choices_add(&names, other->variant->name);
        }
    }
    return names.count;
}

/* One of a group of two or more that agree and that no other group equals, or NULL. */
static const struct variant_run *find_consensus(const struct verification *verification) {
    const struct variant_run *leader = NULL;
    size_t most = 1;
    bool tied = false;
    FOR_EACH(run, verification->runs) {
        size_t support = support_for(verification, run);
        if (support > most) {
            most = support;
            leader = run;
            tied = false;
        } else if (leader && support == most && !agree(run, leader)) {
            tied = true;
        }
    }
    return tied ? NULL : leader;
}

static bool can_stand_in(const struct duel *duel, const struct cd_variant *variant) {
    return variant->kind <= CD_TUNED &&
           !(variant->cpu_features & ~duel->plan->environment->cpu_features) &&
           !excluded_from(duel->trial.workload, duel->trial.scenario, variant);
}

/* The run that entries have to equal, or NULL. */
static const struct variant_run *find_expected(struct verification *verification) {
    struct duel *duel = verification->duel;
    const struct trial *trial = &duel->trial;
    uint32_t features = duel->plan->environment->cpu_features;
    struct variant_list all = variants_of(trial->workload, features);
    size_t first = 0;
    while (first < all.count && !gives_answers(trial->workload, all.variants[first])) {
        first++;
    }
    if (first == all.count) {
        return NULL;
    }
    const struct variant_run *reference = run_variant(verification, all.variants[first]);
    if (completed(reference)) {
        duel->result.verification.reference = reference->variant->name;
        return reference;
    }
    /* Our own variants that were not entered break a tie. The later ones tend to be the faster. */
    const struct variant_run *expected = find_consensus(verification);
    for (size_t i = all.count; !expected && i-- > 0;) {
        if (can_stand_in(duel, all.variants[i])) {
            run_variant(verification, all.variants[i]);
            expected = find_consensus(verification);
        }
    }
    return expected;
}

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

static const struct variant_run *find_disagreement(const struct verification *verification,
                                                   const struct variant_run *run) {
    FOR_EACH(other, verification->runs) {
        if (completed(other) && other->answers && !agree(run, other)) {
            return other;
        }
    }
    return NULL;
}

/* The first case is right by definition. Any other needs a second one that gives answers. */
static bool is_unverified_case(const struct verification *verification,
                               const struct variant_run *run, const struct variant_run *other) {
    const struct workload *workload = verification->duel->trial.workload;
    struct variant_list all = variants_of(workload, 0);
    size_t answering = 0;
    for (size_t i = 0; i < all.count; i++) {
        answering += gives_answers(workload, all.variants[i]);
    }
    return !other || run->transcript.reply->tally == 0 ||
           (answering == 1 && !text_equal(run->variant->name, all.variants[0]->name));
}

static void verify_entry(struct verification *verification, struct entry *entry,
                         const struct variant_run *expected) {
    struct duel *duel = verification->duel;
    const struct variant_run *run = run_variant(verification, entry->variant);
    if (!completed(run)) {
        /* A wrong answer that came before a crash says more about its cause. */
        if (!expected || !report_mismatch(duel, entry, expected, run)) {
            entry_drop(duel, entry, &run->transcript.reason, "check");
        }
        return;
    }
    entry->result->digest =
        arena_text(&duel->arena, format_digest(run->transcript.reply->digest).text);
    entry->usage = run->transcript.reply->usage;
    const struct variant_run *other = expected ? expected : find_disagreement(verification, run);
    if (other && report_mismatch(duel, entry, other, run)) {
        return;
    }
    if (duel->trial.workload->is_users) {
        entry->result->unverified = is_unverified_case(verification, run, other);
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

static double frame_seconds_of(const struct variant_run *run) {
    return run->transcript.reply->usage.play_seconds + run->transcript.reply->usage.prepare_seconds;
}

/* The two fastest built-in variants, or cases, that agree. Returns the time of the second, or
 * infinity. */
static double rank_cross_checks(struct verification *verification,
                                const struct variant_run *expected) {
    struct cross_check *best = verification->duel->cross_checks;
    best[0] = best[1] = (struct cross_check){NULL, INFINITY};
    bool all_are_users = verification->duel->trial.workload->is_users;
    FOR_EACH(run, verification->runs) {
        if (agree(run, expected) && (run->variant->kind != CD_USER || all_are_users) &&
            frame_seconds_of(run) < best[1].frame_seconds) {
            bool leads = frame_seconds_of(run) < best[0].frame_seconds;
            best[1] = best[0];
            best[!leads] = (struct cross_check){run->variant, frame_seconds_of(run)};
        }
    }
    return best[1].frame_seconds;
}

/* A cross-check plays as many frames as the entry did. If those at hand are far slower than the
 * fastest entry, the last two of our variants, which tend to be the fastest, are tried too. */
static void choose_cross_checks(struct verification *verification,
                                const struct variant_run *expected) {
    const struct duel *duel = verification->duel;
    double fastest = INFINITY;
    FOR_EACH(run, verification->runs) {
        fastest = agree(run, expected) ? fmin(fastest, frame_seconds_of(run)) : fastest;
    }
    struct variant_list all =
        variants_of(duel->trial.workload, duel->plan->environment->cpu_features);
    for (size_t i = all.count, tried = 0;
         rank_cross_checks(verification, expected) > TOLERABLE_SLOWNESS * fastest && tried < 2 &&
         i-- > 0;) {
        if (can_stand_in(duel, all.variants[i])) {
            run_variant(verification, all.variants[i]);
            tried++;
        }
    }
}

static void verify_entries(struct verification *verification) {
    struct duel *duel = verification->duel;
    struct variant_list entered = {0};
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result)) {
            entered.variants[entered.count++] = entry->variant;
        }
    }
    run_variants(verification, &entered);
    bool any_completed = false;
    FOR_EACH(run, verification->runs) {
        any_completed |= completed(run);
    }
    const struct variant_run *expected = any_completed ? find_expected(verification) : NULL;
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result) && !verification->aborted) {
            verify_entry(verification, entry, expected);
        }
    }
    warn_of_cases(duel);
    if (expected) {
        struct verification_summary *summary = &duel->result.verification;
        summary->frames = expected->transcript.frames;
        summary->count = expected->transcript.reply->tally;
        summary->of = arena_text(&duel->arena, expected->transcript.reply->tallied.text);
    }
    if (expected && verification->purpose == FOR_TIMING) {
        choose_cross_checks(verification, expected);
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
    struct verification verification = {duel, skip_list, purpose, .runs.capacity = RUN_LIMIT};
    verification.runs.items =
        arena_allocate(&verification.arena, RUN_LIMIT, sizeof *verification.runs.items);
    verify_entries(&verification);
    if (interrupted() && !verification.aborted) {
        static const struct reason interruption = {REASON_INTERRUPTED};
        verification.aborted = &interruption;
    }
    bool complete =
        !verification.aborted || FAIL(failure, "%s", reason_message(verification.aborted).text);
    arena_free(&verification.arena);
    return complete;
}
