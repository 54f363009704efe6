#include "verify/variant_runs.h"

#include "workloads/user_duel.h"

/* The entries, and all that may be played to check them. */
enum { RUN_LIMIT = 2 * ENTRY_LIMIT };

void variant_runs_open(struct variant_runs *runs, struct duel *duel, struct skip_list *skip_list) {
    *runs = (struct variant_runs){duel, skip_list, .played.capacity = RUN_LIMIT};
    runs->played.items = arena_allocate(&runs->arena, RUN_LIMIT, sizeof *runs->played.items);
}

void variant_runs_close(struct variant_runs *runs) {
    arena_free(&runs->arena);
}

bool gives_answers(const struct workload *workload, const struct cd_variant *variant) {
    return !workload->is_users || functions_of(variant).answer;
}

bool run_completed(const struct variant_run *run) {
    return run->transcript.reply != NULL;
}

bool runs_agree(const struct variant_run *a, const struct variant_run *b) {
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

void run_variants(struct variant_runs *runs, const struct variant_list *wanted) {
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

const struct variant_run *run_variant(struct variant_runs *runs, const struct cd_variant *variant) {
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

bool can_stand_in(const struct duel *duel, const struct cd_variant *variant) {
    return variant->kind <= CD_TUNED &&
           !(variant->cpu_features & ~duel->plan->environment->cpu_features) &&
           !excluded_from(duel->trial.workload, duel->trial.scenario, variant);
}

const struct variant_run *find_expected(struct variant_runs *runs) {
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
