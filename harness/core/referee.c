#include "referee.h"

#include "measure.h"
#include "verdict.h"
#include "verify.h"

#include <stdlib.h>

static const size_t screening_sizes[] = {0, 1, 9, 70, 300};

/* Decided before anything is allocated, from the least that a variant could need. */
static void skip_all_if_hopeless(const struct rig *rig, struct duel *duel) {
    const struct trial *trial = &duel->trial;
    size_t least = trial_harness_bytes(trial, 1);
    for (size_t i = 0; least > rig->memory && i < duel->count; i++) {
        if (duel->entries[i].status == STATUS_OK) {
            entry_drop(&duel->entries[i], STATUS_SKIPPED,
                       "too big: the input alone needs %s, and %s is at hand",
                       format_bytes((double)least).text, format_bytes((double)rig->memory).text);
        }
    }
}

/* A measuring process holds all entries at once. The hungriest go first. */
static void skip_until_all_fit(const struct rig *rig, struct duel *duel) {
    for (;;) {
        size_t total = trial_harness_bytes(&duel->trial, duel_count_with(duel, STATUS_OK));
        struct entry *hungriest = NULL;
        for (struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
            if (entry->status == STATUS_OK) {
                total += entry->appetite.heap.footprint;
                if (!hungriest ||
                    entry->appetite.heap.footprint > hungriest->appetite.heap.footprint) {
                    hungriest = entry;
                }
            }
        }
        if (!hungriest || total <= rig->memory) {
            return;
        }
        entry_drop(hungriest, STATUS_SKIPPED,
                   "too big: with its rivals it needs %s, and %s is at hand",
                   format_bytes((double)total).text, format_bytes((double)rig->memory).text);
    }
}

/* Measures too if `seconds` is above zero. */
static bool hold(struct referee *referee, struct duel *duel, double seconds,
                 struct failure *failure) {
    ledger_drop_broken(&referee->ledger, duel);
    skip_all_if_hopeless(referee->rig, duel);
    if (duel_count_with(duel, STATUS_OK) == 0) {
        return true;
    }
    const struct workload *workload = duel->trial.workload;
    void *world = workload->make_world(&duel->trial);
    struct arena arena = {referee->rig, &duel->trial, world};
    bool complete = verify_duel(&arena, &referee->ledger, duel, failure);
    if (complete && seconds > 0) {
        skip_until_all_fit(referee->rig, duel);
        complete = measure_duel(&arena, duel, seconds, failure);
    }
    workload->free_world(world);
    return complete;
}

bool referee_check(struct referee *referee, struct duel *duel, struct failure *failure) {
    bool complete = hold(referee, duel, 0, failure);
    ledger_note_broken(&referee->ledger, duel);
    return complete;
}

/* A variant could win a duel by leaving out a case that the duel's input never has. */
static bool screen(struct referee *referee, const struct duel *duel, struct failure *failure) {
    const struct workload *workload = duel->trial.workload;
    struct variant_list newcomers = {0};
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        if (entry->status == STATUS_OK && ledger_meet(&referee->ledger, entry->variant)) {
            newcomers.variants[newcomers.count++] = entry->variant;
        }
    }
    bool complete = true;
    for (size_t s = 0; s < workload->scenario_count; s++) {
        for (size_t i = 0;
             complete && workload->scenarios[s].edge_cases && i < COUNT_OF(screening_sizes); i++) {
            struct trial trial =
                trial_make(workload, &workload->scenarios[s], duel->trial.seed, NULL);
            trial.n = screening_sizes[i];
            struct duel *screening = duel_create(referee->rig, &trial, &newcomers, 0);
            complete = referee_check(referee, screening, failure);
            free(screening);
        }
    }
    return complete;
}

bool referee_race(struct referee *referee, struct duel *duel, double seconds,
                  struct failure *failure) {
    if (!screen(referee, duel, failure) || !hold(referee, duel, seconds, failure)) {
        return false;
    }
    judge_duel(duel);
    return true;
}

bool referee_verify(struct referee *referee, struct duel *duel, struct failure *failure) {
    return screen(referee, duel, failure) && hold(referee, duel, 0, failure);
}

void referee_free(struct referee *referee) {
    ledger_free(&referee->ledger);
}
