#include "verify.h"

#include "difference.h"

struct witness {
    const struct cd_variant *variant;
    struct transcript *transcript; /* NULL if it was too slow at a smaller size */
    size_t slow_at;
};

struct hearing {
    const struct arena *arena;
    struct ledger *ledger;
    struct witness witnesses[2 * ENTRY_LIMIT];
    size_t count;
    const struct outcome *aborted;
};

static bool testified(const struct witness *witness) {
    return witness->transcript && witness->transcript->outcome.status == STATUS_OK;
}

/* Plays a variant, unless it has been played already. */
static const struct witness *call(struct hearing *hearing, const struct cd_variant *variant) {
    for (size_t i = 0; i < hearing->count; i++) {
        if (hearing->witnesses[i].variant == variant) {
            return &hearing->witnesses[i];
        }
    }
    struct witness *witness = &hearing->witnesses[hearing->count++];
    *witness = (struct witness){variant, NULL,
                                ledger_slow_at(hearing->ledger, variant, hearing->arena->trial)};
    if (witness->slow_at == 0) {
        witness->transcript = transcript_record(hearing->arena, variant);
        if (witness->transcript->outcome.too_slow) {
            ledger_note_slow(hearing->ledger, variant, hearing->arena->trial);
        }
        if (witness->transcript->outcome.aborted) {
            hearing->aborted = &witness->transcript->outcome;
        }
    }
    return witness;
}

/* The variants that agree with this one, itself included. Builds of one variant count once. */
static size_t support_for(const struct hearing *hearing, const struct witness *witness) {
    struct choices names = {0};
    for (const struct witness *other = hearing->witnesses;
         other < hearing->witnesses + hearing->count; other++) {
        if (testified(witness) && testified(other) &&
            other->transcript->digest == witness->transcript->digest) {
            choices_add(&names, other->variant->name);
        }
    }
    return names.count;
}

/* One of a group of two or more that agree and that no other group equals, or NULL. */
static const struct witness *find_consensus(const struct hearing *hearing) {
    const struct witness *leader = NULL;
    size_t most = 1;
    bool tied = false;
    for (const struct witness *witness = hearing->witnesses;
         witness < hearing->witnesses + hearing->count; witness++) {
        size_t support = support_for(hearing, witness);
        if (support > most) {
            most = support;
            leader = witness;
            tied = false;
        } else if (leader && support == most &&
                   witness->transcript->digest != leader->transcript->digest) {
            tied = true;
        }
    }
    return tied ? NULL : leader;
}

static const struct witness *establish_truth(struct hearing *hearing, struct duel *duel) {
    const struct trial *trial = &duel->trial;
    uint32_t features = hearing->arena->rig->cpu_features;
    struct variant_list all = variants_of(trial->workload, features);
    const struct witness *reference = call(hearing, all.variants[0]);
    if (testified(reference)) {
        duel->reference = reference->variant;
        return reference;
    }
    /* Our own variants that were not entered break a tie. The later ones tend to be the faster. */
    const struct witness *truth = find_consensus(hearing);
    for (size_t i = all.count; !truth && i-- > 0;) {
        const struct cd_variant *variant = all.variants[i];
        if (variant->kind <= CD_TUNED && !(variant->cpu_features & ~features) &&
            !barred_from(trial->workload, trial->scenario, variant)) {
            call(hearing, variant);
            truth = find_consensus(hearing);
        }
    }
    return truth;
}

static void convict(const struct hearing *hearing, struct entry *entry, const struct witness *truth,
                    const struct witness *suspect) {
    size_t frame = 0;
    while (truth->transcript->frame_digests[frame] == suspect->transcript->frame_digests[frame]) {
        frame++;
    }
    struct failure reason;
    describe_difference(hearing->arena, truth->variant, suspect->variant, frame, &reason);
    describe_failure(&reason, "wrong answer in frame %zu: %s", frame, reason.message);
    entry_fail(entry, hearing->arena->trial, "check", reason.message);
}

static const struct witness *find_dissenter(const struct hearing *hearing,
                                            const struct witness *witness) {
    for (const struct witness *other = hearing->witnesses;
         other < hearing->witnesses + hearing->count; other++) {
        if (testified(other) && other->transcript->digest != witness->transcript->digest) {
            return other;
        }
    }
    return NULL;
}

static void judge(struct hearing *hearing, struct entry *entry, const struct witness *truth) {
    const struct witness *witness = call(hearing, entry->variant);
    const struct transcript *transcript = witness->transcript;
    if (!transcript) {
        entry_drop(entry, STATUS_SKIPPED,
                   "too slow: a frame took too long at n = %s already (--frame-limit)",
                   format_count((double)witness->slow_at).text);
        return;
    }
    if (transcript->outcome.status == STATUS_SKIPPED) {
        entry_drop(entry, STATUS_SKIPPED, "%s", transcript->outcome.reason.message);
        return;
    }
    if (transcript->outcome.status == STATUS_FAILED) {
        entry_fail(entry, hearing->arena->trial, "check", transcript->outcome.reason.message);
        return;
    }
    entry->has_digest = true;
    entry->digest = transcript->digest;
    entry->appetite = transcript->appetite;
    const struct witness *judged_by = truth ? truth : find_dissenter(hearing, witness);
    if (!judged_by) {
        entry_drop(entry, STATUS_SKIPPED,
                   "unverified: no other variant can play this size to check it against");
    } else if (judged_by->transcript->digest != transcript->digest) {
        convict(hearing, entry, judged_by, witness);
    }
}

bool verify_duel(const struct arena *arena, struct ledger *ledger, struct duel *duel,
                 struct failure *failure) {
    struct hearing hearing = {.arena = arena, .ledger = ledger};
    bool any_testified = false;
    for (size_t i = 0; i < duel->count; i++) {
        if (duel->entries[i].status == STATUS_OK) {
            any_testified |= testified(call(&hearing, duel->entries[i].variant));
        }
    }
    const struct witness *truth = any_testified ? establish_truth(&hearing, duel) : NULL;
    for (size_t i = 0; i < duel->count && !hearing.aborted; i++) {
        if (duel->entries[i].status == STATUS_OK) {
            judge(&hearing, &duel->entries[i], truth);
        }
    }
    if (truth) {
        duel->frames_verified = truth->transcript->frames;
        duel->tally = truth->transcript->tally;
        duel->tallied = truth->transcript->tallied;
    }
    bool complete = !hearing.aborted || FAIL(failure, "%s", hearing.aborted->reason.message);
    for (size_t i = 0; i < hearing.count; i++) {
        if (hearing.witnesses[i].transcript) {
            transcript_free(hearing.witnesses[i].transcript);
        }
    }
    return complete && (!interrupted() || FAIL(failure, "interrupted"));
}
