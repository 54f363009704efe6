#include "stats/toolchain_verdict.h"

#include "common/names.h"
#include "stats/verdict.h"

static bool contains(const text_list *list, const char *name) {
    return names_contain(&(struct names){list->items, list->count}, name);
}

static bool was_timed_by_any(const struct duel_result *duel, const char *variant) {
    bool timed = false;
    FOR_EACH(entry, duel->entries) {
        timed |= text_equal(entry->variant, variant) && entry_was_timed(entry);
    }
    return timed;
}

static struct toolchain_verdict judge_one(const struct duel_result *duel, const char *toolchain,
                                          struct arena *arena) {
    struct toolchain_verdict verdict = {toolchain};
    struct ranking ranking = rank_entries(duel, arena);
    bool all_tie = true;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry_result *entry = ranking.entries[i];
        if (!text_equal(entry->toolchain, toolchain)) {
            continue;
        }
        if (i >= ranking.timed) {
            if (entry->status == STATUS_FAILED || was_timed_by_any(duel, entry->variant)) {
                add_if_new(arena, &verdict.untimed, entry->variant);
            }
            continue;
        }
        verdict.runner_up = verdict.leader && !verdict.runner_up ? entry : verdict.runner_up;
        verdict.leader = verdict.leader ? verdict.leader : entry;
        if (entry == verdict.leader || !is_shown_behind(duel, entry, verdict.leader)) {
            *LIST_APPEND(arena, verdict.contenders) = entry->variant;
            all_tie &= entry == verdict.leader ||
                       is_within_a_tie(speedup_over(duel, verdict.leader, entry));
        }
    }
    verdict.outcome = !verdict.leader                 ? OUTCOME_NONE
                      : !verdict.runner_up            ? OUTCOME_NO_RIVAL
                      : verdict.contenders.count == 1 ? OUTCOME_WIN
                      : all_tie                       ? OUTCOME_TIE
                                                      : OUTCOME_TOO_NOISY;
    return verdict;
}

static size_t count_shared(const text_list *a, const text_list *b) {
    size_t count = 0;
    FOR_EACH(name, *a) {
        count += contains(b, *name);
    }
    return count;
}

/* Whether all that lead under one were timed under the other, and lost. */
static bool is_overturned(const struct toolchain_verdict *a, const struct toolchain_verdict *b) {
    return a->runner_up && b->runner_up && count_shared(&a->contenders, &b->contenders) == 0 &&
           count_shared(&a->contenders, &b->untimed) == 0 &&
           count_shared(&b->contenders, &a->untimed) == 0;
}

struct toolchain_verdicts judge_toolchains(const struct duel_result *duel, struct arena *arena) {
    struct toolchain_verdicts verdicts = {.agreement = VERDICT_NONE};
    text_list toolchains = duel->spoiled ? (text_list){0} : toolchains_in(duel, arena);
    FOR_EACH(toolchain, toolchains) {
        struct toolchain_verdict verdict = judge_one(duel, *toolchain, arena);
        *LIST_APPEND(arena, verdicts.each) = verdict;
    }
    bool any = false, flips = false, is_decided = true, is_same = true;
    FOR_EACH(a, verdicts.each) {
        any |= a->runner_up != NULL;
        is_decided &=
            (a->outcome == OUTCOME_WIN || a->outcome == OUTCOME_TIE) && a->untimed.count == 0;
        FOR_EACH(b, verdicts.each) {
            flips |= is_overturned(a, b);
            is_same &= count_shared(&a->contenders, &b->contenders) == a->contenders.count;
        }
    }
    if (any) {
        verdicts.agreement = flips         ? VERDICT_FLIPS
                             : !is_decided ? VERDICT_UNPROVEN
                             : is_same     ? VERDICT_HOLDS
                                           : VERDICT_WEAKENS;
    }
    return verdicts;
}
