#include "change.h"

#include "duel.h"
#include "results.h"

#include <math.h>

/* What differs between runs even on a quiet machine, and the share of its drift by which one
 * variant can differ from the others. */
#define LEAST_DOUBT 0.04
#define DOUBT_PER_DRIFT 0.75

enum { ENTRIES_FOR_A_MAJORITY = 3 };

static double log_change(const json_t *old, const json_t *fresh, const char *key) {
    return log(number_at(fresh, key) / number_at(old, key));
}

static double clamp(double value, struct drift drift) {
    return fmin(fmax(value, drift.low), drift.high);
}

struct drift drift_between(const json_t *old_duel, const json_t *new_duel, bool same_machine) {
    struct drift drift = {0};
    for (size_t i = 0; same_machine && i < YARDSTICK_COUNT; i++) {
        double change = log_change(json_object_get(old_duel, "yardstick_ns"),
                                   json_object_get(new_duel, "yardstick_ns"), yardsticks[i].name);
        if (isfinite(change)) {
            drift.widest = fmax(drift.widest, fabs(change));
            drift.low = fmin(drift.low, yardsticks[i].weight * change);
            drift.high = fmax(drift.high, yardsticks[i].weight * change);
        }
    }
    double changes[ENTRY_LIMIT];
    size_t count = 0;
    const json_t *entries = json_object_get(old_duel, "entries");
    for (size_t i = 0; i < size_min(json_array_size(entries), ENTRY_LIMIT); i++) {
        const json_t *old = json_array_get(entries, i);
        const json_t *fresh = entry_labelled(new_duel, entry_label(old));
        if (entry_was_timed(old) && entry_was_timed(fresh)) {
            changes[count++] = log_change(old, fresh, "ns_per_frame");
        }
    }
    drift.typical = count >= ENTRIES_FOR_A_MAJORITY ? clamp(median(changes, count), drift) : NAN;
    return drift;
}

struct spread {
    double variance; /* of the mean of the processes' log times */
    size_t processes;
};

static struct spread spread_of(const json_t *duel, const json_t *entry) {
    const char *clock = text_equal(text_at(duel, "clock"), "wall") ? "wall_ns" : "cpu_ns";
    const json_t *samples = json_object_get(entry, "samples");
    double logs[MOST_PROCESSES];
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(samples) && count < MOST_PROCESSES; i++) {
        const json_t *times = json_object_get(json_array_get(samples, i), clock);
        double rounds[ROUND_LIMIT] = {0};
        size_t round_count = size_min(json_array_size(times), ROUND_LIMIT);
        for (size_t round = 0; round < round_count; round++) {
            rounds[round] = json_number_value(json_array_get(times, round));
        }
        logs[count] = log(median(rounds, size_max(round_count, 1)));
        count += isfinite(logs[count]) != 0;
    }
    return (struct spread){count > 1 ? variance_of(logs, count) / (double)count : 0, count};
}

struct change change_between(const json_t *old_duel, const json_t *old_entry,
                             const json_t *new_duel, const json_t *new_entry, struct drift drift,
                             size_t comparisons) {
    double measured = log_change(old_entry, new_entry, "ns_per_frame");
    double excused = isnan(drift.typical) ? clamp(measured, drift) : drift.typical;
    double doubt =
        LEAST_DOUBT + (isnan(drift.typical) ? 0 : DOUBT_PER_DRIFT * (drift.high - drift.low));

    struct spread old = spread_of(old_duel, old_entry);
    struct spread fresh = spread_of(new_duel, new_entry);
    size_t degrees = size_max(old.processes + fresh.processes, 3) - 2;
    /* The 5% of false alarms are for the whole comparison, not for each entry. */
    double noise =
        student_t(1 - 0.05 / (double)comparisons, degrees) * sqrt(old.variance + fresh.variance);
    return (struct change){exp(measured), exp(measured - excused),
                           fabs(measured - excused) > hypot(noise, doubt)};
}
