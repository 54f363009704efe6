/* Results of duels that were never played. */
#ifndef TESTS_INVENTED_DUEL_H
#define TESTS_INVENTED_DUEL_H

#include "race/judge/verdict.h"
#include "support.h"

/* Entry i takes ns[i], and `wobble` more in every other process; 0 means skipped. */
static inline struct duel_result *add_judged_duel(struct results *results, const char *const *names,
                                                  const double *ns, size_t count, double wobble) {
    struct arena *arena = &results->arena;
    struct duel_result *duel = LIST_APPEND(arena, results->duels);
    *duel = blank_duel();
    duel->pattern = "invented";
    duel->scenario = "usual";
    duel->clock = TIMED_BY_CPU;
    duel->processes = 40;
    duel->items_per_frame = 1;
    for (size_t i = 0; i < count; i++) {
        struct entry_result entry = blank_entry();
        entry.variant = entry.label = names[i];
        entry.status = ns[i] > 0 ? STATUS_OK : STATUS_SKIPPED;
        for (size_t process = 0; ns[i] > 0 && process < duel->processes; process++) {
            struct process_samples *samples = LIST_APPEND(arena, entry.samples);
            *LIST_APPEND(arena, samples->cpu_ns) = ns[i] * ((process + i) % 2 ? 1 + wobble : 1);
        }
        *LIST_APPEND(arena, duel->entries) = entry;
    }
    judge_duel(duel, 0, arena);
    return duel;
}

static inline void add_setting(struct results *results, struct duel_result *duel, const char *name,
                               double number) {
    *LIST_APPEND(&results->arena, duel->params) =
        (struct setting){name, {.number = number, .whole = text_equal(name, "n")}};
}

#endif
