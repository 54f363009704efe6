#include "duel_warnings.h"

#include "trace.h"
#include "verdict.h"

#define STOPWATCH_SHARE_WORTH_A_WARNING 0.5

/* A modern predictor holds tens of thousands of branch outcomes. */
enum { ROWS_BEYOND_LEARNING = 50000 };

json_t *duel_warnings_to_json(const struct duel *duel) {
    json_t *warnings = json_array();
    struct failure doubts[DOUBT_LIMIT];
    for (size_t i = 0, count = trial_doubts(&duel->trial, doubts); i < count; i++) {
        json_array_append_new(warnings, text_or_null(doubts[i].message));
    }
    if (duel->processes == 0) {
        return warnings;
    }
    double waiting = waiting_ratio(duel);
    if (waiting > SHARED_CORE_RATIO && duel->by_wall_clock) {
        json_array_append_new(
            warnings,
            json_sprintf("noise: a core was shared, so a thread took %.2f times as long "
                         "as its CPU time, and no entry is shown to be slower; stop other work",
                         waiting));
    } else if (waiting > SHARED_CORE_RATIO) {
        json_array_append_new(
            warnings, json_sprintf("noise: the core was shared, so samples took %.2f times as long "
                                   "as their CPU time; stop other work, or choose another --cpu",
                                   waiting));
    }
    char brief[512] = "";
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        if (entry->status == STATUS_OK &&
            entry->samples[0].stopwatch_ns >
                STOPWATCH_SHARE_WORTH_A_WARNING * entry->ns_per_frame) {
            text_append(brief, sizeof brief, "%s%s", *brief ? ", " : "", entry->label.text);
        }
    }
    if (*brief) {
        json_array_append_new(
            warnings,
            json_sprintf("the stopwatch stops between these frames, and its own cost, which is "
                         "subtracted, is over half the time of %s: trust that less than the "
                         "interval says, or use a larger n",
                         brief));
    }
    if (duel->trial.trace && duel->trial.trace->row_count < ROWS_BEYOND_LEARNING) {
        json_array_append_new(
            warnings, json_string("this trace is short and is played many times, so the branch "
                                  "predictor can learn it, which flatters variants that branch"));
    }
    return warnings;
}
