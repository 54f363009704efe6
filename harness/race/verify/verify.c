#include "race/verify/verify.h"

#include "race/catalog/user_duel.h"
#include "race/verify/difference.h"
#include "race/verify/transcript.h"

#include <math.h>

/* --- The transcripts of the variants that were played to verify a duel, and which of them is
 * right. */

struct variant_run {
    const struct cd_variant *variant;
    bool answers; /* a user's case need not */
    struct transcript transcript;
};

struct variant_runs {
    struct duel *duel;
    struct skip_list *skip_list;
    LIST_OF(struct variant_run) played; /* with room for all, so that none moves */
    const struct reason *aborted;
    struct arena arena;
};

/* The entries, and all that may be played to check them. */
enum { RUN_LIMIT = 2 * ENTRY_LIMIT };

static void variant_runs_open(struct variant_runs *runs, struct duel *duel,
                              struct skip_list *skip_list) {
    *runs = (struct variant_runs){duel, skip_list, .played.capacity = RUN_LIMIT};
    runs->played.items = arena_allocate(&runs->arena, RUN_LIMIT, sizeof *runs->played.items);
}

static void variant_runs_close(struct variant_runs *runs) {
    arena_free(&runs->arena);
}

static bool gives_answers(const struct workload *workload, const struct cd_variant *variant) {
    return !workload->lacks_reference || functions_of(variant)->answer;
}

static bool run_completed(const struct variant_run *run) {
    return run->transcript.reply != NULL;
}

static bool runs_agree(const struct variant_run *a, const struct variant_run *b) {
    return run_completed(a) && run_completed(b) && a->answers && b->answers &&
           a->transcript.reply->digest == b->transcript.reply->digest;
}

static struct variant_run *find_run(const struct variant_runs *runs,
                                    const struct cd_variant *variant) {
    FOR_EACH(run, runs->played) {
        if (run->variant == variant) {
            return run;
        }
    }
    return NULL;
}

/* These play a variant unless it has been played already, or was too slow at a smaller size. */
static void run_variants(struct variant_runs *runs, const struct variant_list *wanted) {
    const struct trial *trial = &runs->duel->trial;
    struct variant_list playing = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const struct cd_variant *variant = wanted->variants[i];
        if (find_run(runs, variant)) {
            continue;
        }
        assert(runs->played.count < runs->played.capacity);
        size_t slow_at = skip_list_slow_at(runs->skip_list, variant, trial);
        runs->played.items[runs->played.count++] =
            (struct variant_run){variant,
                                 gives_answers(trial->workload, variant),
                                 {{REASON_SLOW_AT_SMALLER_SIZE, .count = (double)slow_at}}};
        if (slow_at == 0) {
            playing.variants[playing.count++] = variant;
        }
    }
    struct transcript *transcripts =
        arena_allocate(&runs->arena, playing.count, sizeof *transcripts);
    record_transcripts(runs->duel, &playing, transcripts, &runs->arena);
    for (size_t i = 0; i < playing.count; i++) {
        find_run(runs, playing.variants[i])->transcript = transcripts[i];
        if (reason_kind(&transcripts[i].reason) == KIND_TOO_SLOW) {
            skip_list_note_slow(runs->skip_list, playing.variants[i], trial);
        }
        if (reason_aborts(&transcripts[i].reason)) {
            runs->aborted = &transcripts[i].reason;
        }
    }
}

static const struct variant_run *run_variant(struct variant_runs *runs,
                                             const struct cd_variant *variant) {
    run_variants(runs, &(struct variant_list){{variant}, 1});
    return find_run(runs, variant);
}

/* The variants that agree with this one, itself included. Builds of one variant count once. */
static size_t support_for(const struct variant_runs *runs, const struct variant_run *run) {
    struct choices names = {0};
    FOR_EACH(other, runs->played) {
        if (runs_agree(run, other)) {
            choices_add(&names, other->variant->name);
        }
    }
    return names.count;
}

/* One of a group of two or more that agree and that no other group equals, or NULL. */
static const struct variant_run *find_consensus(const struct variant_runs *runs) {
    const struct variant_run *leader = NULL;
    size_t most = 1;
    bool tied = false;
    FOR_EACH(run, runs->played) {
        size_t support = support_for(runs, run);
        if (support > most) {
            most = support;
            leader = run;
            tied = false;
        } else if (leader && support == most && !runs_agree(run, leader)) {
            tied = true;
        }
    }
    return tied ? NULL : leader;
}

/* Whether a variant that was not entered may be played to check those that were. */
static bool can_stand_in(const struct duel *duel, const struct cd_variant *variant) {
    return variant->kind <= CD_TUNED &&
           !(variant->cpu_features & ~duel->plan->environment->cpu_features) &&
           !excluded_from(duel->trial.workload, duel->trial.scenario, variant);
}

/* The run that entries have to equal, or NULL. It may play further variants. */
static const struct variant_run *find_expected(struct variant_runs *runs) {
    struct duel *duel = runs->duel;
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
    const struct variant_run *reference = run_variant(runs, all.variants[first]);
    if (run_completed(reference)) {
        duel->result.verification.reference = reference->variant->name;
        return reference;
    }
    /* Our own variants that were not entered break a tie. The later ones tend to be the faster. */
    const struct variant_run *expected = find_consensus(runs);
    for (size_t i = all.count; !expected && i-- > 0;) {
        if (can_stand_in(duel, all.variants[i])) {
            run_variant(runs, all.variants[i]);
            expected = find_consensus(runs);
        }
    }
    return expected;
}

/* --- Chooses the variants against which each entry's state is checked after it has been timed. */

enum { TOLERABLE_SLOWNESS = 8 };

static double frame_seconds_of(const struct variant_run *run) {
    return run->transcript.reply->usage.play_seconds + run->transcript.reply->usage.prepare_seconds;
}

/* The two fastest built-in variants, or cases, that agree. Returns the time of the second, or
 * infinity. */
static double rank_cross_checks(struct variant_runs *runs, const struct variant_run *expected) {
    struct cross_check *best = runs->duel->cross_checks;
    best[0] = best[1] = (struct cross_check){NULL, INFINITY};
    bool any_will_do = runs->duel->trial.workload->lacks_reference;
    FOR_EACH(run, runs->played) {
        if (runs_agree(run, expected) && (is_trusted(run->variant) || any_will_do) &&
            frame_seconds_of(run) < best[1].frame_seconds) {
            bool leads = frame_seconds_of(run) < best[0].frame_seconds;
            best[1] = best[0];
            best[!leads] = (struct cross_check){run->variant, frame_seconds_of(run)};
        }
    }
    return best[1].frame_seconds;
}

/* Fills in the duel's `cross_checks`, from the variants that agree with `expected`. A cross-check
 * plays as many frames as the entry did. If those at hand are far slower than the fastest entry,
 * the last two of our variants, which tend to be the fastest, are tried too. */
static void choose_cross_checks(struct variant_runs *runs, const struct variant_run *expected) {
    const struct duel *duel = runs->duel;
    double fastest = INFINITY;
    FOR_EACH(run, runs->played) {
        fastest = runs_agree(run, expected) ? fmin(fastest, frame_seconds_of(run)) : fastest;
    }
    struct variant_list all =
        variants_of(duel->trial.workload, duel->plan->environment->cpu_features);
    for (size_t i = all.count, tried = 0;
         rank_cross_checks(runs, expected) > TOLERABLE_SLOWNESS * fastest && tried < 2 &&
         i-- > 0;) {
        if (can_stand_in(duel, all.variants[i])) {
            run_variant(runs, all.variants[i]);
            tried++;
        }
    }
}

/* --- Compares each entry with the run that is right. */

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
    if (duel->trial.workload->lacks_reference) {
        entry->nan_answer = run->transcript.reply->nan_answer;
        entry->result->unverified = *entry->nan_answer.text || is_unverified_case(runs, run, other);
    } else if (!other) {
        entry_drop(duel, entry, &(struct reason){REASON_UNVERIFIED}, NULL);
    }
}

static void warn_of_cases(struct duel *duel) {
    struct warning unverified = {WARNING_UNVERIFIED};
    FOR_EACH(entry, duel->entries) {
        if (*entry->nan_answer.text && !*unverified.advice) {
            unverified.code = WARNING_NAN_ANSWER;
            text_append(unverified.advice, sizeof unverified.advice, "%s", entry->nan_answer.text);
        }
        if (entry->result->unverified) {
            SAY(&unverified, "%s%s", *unverified.text ? ", " : "", entry->result->label);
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
        for (size_t i = 1; i < summary->frames; i++) {
            const uint64_t *digests = expected->transcript.frame_digests;
            duel->answers_vary |= digests[i] != digests[0];
        }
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

/* One is long enough for a counter of 8 bits to wrap. */
static const struct { size_t n, frames; } screenings[] = {{0}, {1}, {9}, {70}, {300}, {3, 600}};

bool check_duel(struct duel *duel, struct skip_list *skip_list, struct failure *failure) {
    bool complete = verify_duel(duel, FOR_CHECKING, skip_list, failure);
    skip_list_note_broken(skip_list, duel);
    return complete;
}

bool screen_entries(const struct duel *duel, struct skip_list *skip_list, struct failure *failure) {
    const struct workload *workload = duel->trial.workload;
    struct variant_list newcomers = {0};
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result) && skip_list_note_screened(skip_list, entry->variant)) {
            newcomers.variants[newcomers.count++] = entry->variant;
        }
    }
    bool complete = true;
    for (size_t s = 0; newcomers.count > 0 && s < workload->scenario_count; s++) {
        for (size_t i = 0;
             complete && workload->scenarios[s].edge_cases && i < COUNT_OF(screenings); i++) {
            struct trial trial =
                trial_make(workload, &workload->scenarios[s], duel->trial.seed, NULL);
            trial.n = screenings[i].n;
            struct duel *screening = duel_create(duel->plan, &trial, &newcomers);
            screening->frames_to_verify = screenings[i].frames;
            complete = check_duel(screening, skip_list, failure);
            duel_free(screening);
        }
    }
    return complete;
}

bool leaves_thread_safety_unchecked(const struct plan *plan, const struct workload *workload,
                                    struct warning *warning) {
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan_at(plan, i)->trial;
        if (trial->workload == workload && trial->scenario->checks_thread_safety &&
            trial_threads(trial) > 1 &&
            trial_threads(trial) <= plan->environment->topology.usable_cpus) {
            return false;
        }
    }
    for (size_t i = 0; i < workload->scenario_count; i++) {
        if (workload->scenarios[i].checks_thread_safety) {
            *warning = warning_with_text(WARNING_THREAD_SAFETY, workload->scenarios[i].name);
            return true;
        }
    }
    return false;
}
