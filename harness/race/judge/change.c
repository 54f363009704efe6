#include "race/judge/change.h"

#include "base/limits.h"
#include "base/statistics.h"
#include "base/storage.h"
#include "results/merge.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* What differs between runs even on a quiet machine, and the share of its drift by which one
 * variant can differ from the others. */
#define LEAST_UNCERTAINTY 0.04
#define UNCERTAINTY_PER_DRIFT 0.75

/* A first frame can cost several later ones, and it is the first that is held to the limit. */
#define FIRST_FRAME_FACTOR 4

enum { ENTRIES_FOR_A_MAJORITY = 3, SMALLEST_L2_BYTES = 256 << 10 };

/* The most that variants follow a change in each loop, as seen on shared machines. */
static const double loop_weights[CALIBRATION_LOOPS] = {
    [LOOP_CLOCK] = 1, [LOOP_CORE] = 1.25, [LOOP_CACHE] = 0.6};

bool can_compare(struct duel_pair duels, const char *label) {
    return entry_was_timed(entry_labelled(duels.old, label)) && !duels.old->spoiled &&
           entry_was_timed(entry_labelled(duels.fresh, label)) && !duels.fresh->spoiled;
}

static double log_change(struct duel_pair duels, const char *label) {
    return log(entry_labelled(duels.fresh, label)->ns_per_frame /
               entry_labelled(duels.old, label)->ns_per_frame);
}

static double clamp(double value, struct drift drift) {
    return fmin(fmax(value, drift.low), drift.high);
}

/* Then the state of the shared cache and of memory does not matter to it. */
static bool stays_in_own_caches(const struct duel_result *duel) {
    const char *cache = setting_of(&duel->params, "cache").choice;
    bool stays = !text_equal(cache, "cold");
    FOR_EACH(entry, duel->entries) {
        stays &= !entry_was_timed(entry) ||
                 (entry->peak_bytes > 0 && entry->peak_bytes <= SMALLEST_L2_BYTES);
    }
    return stays;
}

struct drift drift_between(struct duel_pair duels, bool same_machine) {
    struct drift drift = {0};
    for (size_t i = 0; same_machine && i < CALIBRATION_LOOPS; i++) {
        double change = log(duels.fresh->calibration.ns[i] / duels.old->calibration.ns[i]);
        if (isfinite(change) && (i != LOOP_CACHE || !stays_in_own_caches(duels.fresh))) {
            drift.widest = fmax(drift.widest, fabs(change));
            drift.low = fmin(drift.low, loop_weights[i] * change);
            drift.high = fmax(drift.high, loop_weights[i] * change);
        }
    }
    double changes[ENTRY_LIMIT];
    size_t count = 0;
    FOR_EACH(entry, duels.old->entries) {
        if (can_compare(duels, entry->label)) {
            changes[count++] = log_change(duels, entry->label);
        }
    }
    drift.typical = count >= ENTRIES_FOR_A_MAJORITY ? clamp(median(changes, count), drift) : NAN;
    return drift;
}

struct spread {
    double variance; /* of the mean of the processes' log times */
    size_t processes;
};

static struct spread spread_of(const struct duel_result *duel, const char *label) {
    const struct entry_result *entry = entry_labelled(duel, label);
    double *logs = must_allocate(entry->samples.count, sizeof *logs);
    size_t count = 0;
    FOR_EACH(samples, entry->samples) {
        const number_list *times = judged_times(duel, samples);
        logs[count] = times->count ? log(median(times->items, times->count)) : NAN;
        count += isfinite(logs[count]) != 0;
    }
    double behind_its_time = (double)size_max(size_min(count, count_shared_processes(duel)), 1);
    struct spread spread = {count > 1 ? variance_of(logs, count) / behind_its_time : 0, count};
    free(logs);
    return spread;
}

struct change change_between(struct duel_pair duels, const char *label, struct drift drift,
                             size_t comparisons) {
    assert(can_compare(duels, label) && comparisons > 0);
    double measured = log_change(duels, label);
    double excused = isnan(drift.typical) ? clamp(measured, drift) : drift.typical;
    double uncertainty =
        LEAST_UNCERTAINTY +
        (isnan(drift.typical) ? 0 : UNCERTAINTY_PER_DRIFT * (drift.high - drift.low));

    struct spread old = spread_of(duels.old, label);
    struct spread fresh = spread_of(duels.fresh, label);
    size_t degrees = size_max(old.processes + fresh.processes, 3) - 2;
    /* The 5% of false alarms are for the whole comparison, not for each entry. */
    double noise =
        student_t(1 - 0.05 / (double)comparisons, degrees) * sqrt(old.variance + fresh.variance);
    return (struct change){exp(measured), exp(measured - excused),
                           fabs(measured - excused) > hypot(noise, uncertainty)};
}

bool has_failed(const struct entry_result *entry) {
    return entry && entry->status == STATUS_FAILED && entry->reason_kind != KIND_KILLED;
}

bool has_dropped_out(struct duel_pair duels, const struct entry_result *old) {
    const struct entry_result *fresh = entry_labelled(duels.fresh, old->label);
    assert(entry_was_timed(old));
    if (!fresh || fresh->status == STATUS_FAILED) {
        return has_failed(fresh);
    }
    /* Threads that spin for one that is held up use CPU time too, so a spoiled duel proves nothing.
     */
    return fresh->reason_kind == KIND_TOO_SLOW && !duels.fresh->spoiled &&
           duels.fresh->frame_limit_ns > FIRST_FRAME_FACTOR * old->ns_per_frame;
}

/* Any edit can move a variable on the stack into another line. */
#define FEW_MISSES 4.0

bool can_compare_misses(struct duel_pair duels, const char *label) {
    return entry_was_analyzed(entry_labelled(duels.old, label)) &&
           entry_was_analyzed(entry_labelled(duels.fresh, label)) && duels.old->cache_model &&
           duels.fresh->cache_model &&
           is_same_model(duels.old->cache_model, duels.fresh->cache_model);
}

static void add_if_changed(miss_change_list *changes, struct miss_change change, double least_share,
                           struct arena *arena) {
    if (fabs(change.fresh - change.old) > fmax(FEW_MISSES, least_share * change.old)) {
        *LIST_APPEND(arena, *changes) = change;
    }
}

miss_change_list miss_changes(struct duel_pair duels, const char *label, double least_share,
                              struct arena *arena) {
    assert(can_compare_misses(duels, label));
    const struct cache_result *old = entry_labelled(duels.old, label)->cache;
    const struct cache_result *fresh = entry_labelled(duels.fresh, label)->cache;
    miss_change_list changes = {0};
    for (size_t i = 0; i < old->levels.count && i < fresh->levels.count; i++) {
        const struct level_misses *level = &old->levels.items[i];
        add_if_changed(&changes,
                       (struct miss_change){text_or(level->name, "?"), level->misses_per_frame,
                                            fresh->levels.items[i].misses_per_frame},
                       least_share, arena);
    }
    add_if_changed(
        &changes,
        (struct miss_change){"TLB", old->tlb.misses_per_frame, fresh->tlb.misses_per_frame},
        least_share, arena);
    return changes;
}
