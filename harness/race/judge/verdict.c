#include "race/judge/verdict.h"

#include "base/names.h"
#include "base/storage.h"

#include <assert.h>
#include <math.h>

/* The geometric mean of each process's median. It keeps to the processes that timed all entries,
 * since their times follow from this one, and the machine's speed may have changed after those. */
static double typical_ns(const struct duel_result *duel, const struct entry_result *entry) {
    size_t processes = count_shared_processes(duel);
    double sum = 0;
    for (size_t i = 0; i < processes; i++) {
        const number_list *times = judged_times(duel, &entry->samples.items[i]);
        sum += log(median(times->items, times->count));
    }
    return exp(sum / (double)processes);
}

/* From two gaps to the fastest entry, so that it is the quotient of the two times. The interval is
 * that of the processes which timed both, moved out to take in that quotient. */
static struct ratio speedup_from(const struct gap *baseline, const struct gap *entry,
                                 double quotient) {
    struct gap between = {.count = size_min(baseline->count, entry->count),
                          .drift = baseline->drift};
    for (size_t i = 0; i < between.count; i++) {
        between.logs[i] = baseline->logs[i] - entry->logs[i];
    }
    struct ratio shared = ratio_of(&between);
    double shift = quotient / shared.estimate;
    return (struct ratio){round_figure(quotient), round_figure(shared.low * fmin(shift, 1)),
                          round_figure(shared.high * fmax(shift, 1))};
}

size_t baseline_in(const struct duel_result *duel, size_t wanted) {
    assert(wanted < duel->entries.count && count_entries(duel, STATUS_OK) > 0);
    size_t baseline = wanted;
    for (size_t i = 0; !entry_is_ok(&duel->entries.items[baseline]); i++) {
        baseline = i;
    }
    return baseline;
}

/* Among three that all but tie, even the fastest can be a hair behind another. */
static struct ratio behind_fastest(const struct gap *gap) {
    struct ratio ratio = ratio_of(gap);
    return (struct ratio){fmax(ratio.estimate, 1), ratio.low, fmax(ratio.high, 1)};
}

void judge_duel(struct duel_result *duel, size_t baseline, struct arena *arena) {
    assert(duel->contenders.count == 0);
    const struct entry_result *fastest = find_fastest(duel);
    if (!fastest) {
        return;
    }
    struct entry_result *base = &duel->entries.items[baseline_in(duel, baseline)];
    base->is_baseline = true;
    duel->baseline = base->variant;
    struct gap base_gap = gap_between(duel, base, fastest);
    double base_behind = behind_fastest(&base_gap).estimate;
    FOR_EACH(entry, duel->entries) {
        if (!entry_is_ok(entry)) {
            continue;
        }
        struct gap gap = gap_between(duel, entry, fastest);
        entry->behind_best = behind_fastest(&gap);
        double ns = typical_ns(duel, fastest) * entry->behind_best.estimate;
        entry->ns_per_frame = round_figure(ns);
        entry->ns_per_item = round_figure(ns / duel->items_per_frame);
        entry->speedup = speedup_from(&base_gap, &gap, base_behind / entry->behind_best.estimate);
        entry->contender = duel->spoiled || !is_shown_slower(&gap);
        if (entry->contender) {
            *LIST_APPEND(arena, duel->contenders) = entry->variant;
        }
    }
    if (duel->contenders.count == 1 && count_entries(duel, STATUS_OK) > 1) {
        duel->winner = fastest->variant;
    }
    duel->outcome = outcome_of(duel);
}

void withdraw_verdict(struct duel_result *duel, struct arena *arena) {
    duel->repeats_input = true;
    duel->winner = NULL;
    LIST_RESET(duel->contenders);
    FOR_EACH(entry, duel->entries) {
        entry->contender = entry_was_timed(entry);
        if (entry->contender) {
            *LIST_APPEND(arena, duel->contenders) = entry->variant;
        }
    }
    duel->outcome = outcome_of(duel);
}

/* An insertion sort, which keeps equals in their order. */
struct ranking rank_entries(const struct duel_result *duel, struct arena *arena) {
    const struct entry_result **ranked =
        arena_allocate(arena, duel->entries.count, sizeof(const struct entry_result *));
    size_t timed = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry_result *entry = &duel->entries.items[i];
        size_t place = i;
        while (entry_was_timed(entry) && place > 0 &&
               (place > timed || entry->ns_per_frame < ranked[place - 1]->ns_per_frame)) {
            ranked[place] = ranked[place - 1];
            place--;
        }
        ranked[place] = entry;
        timed += entry_was_timed(entry);
    }
    return (struct ranking){ranked, timed};
}

bool entry_contends(const struct duel_result *duel, const struct entry_result *entry) {
    bool any_marked = false;
    FOR_EACH(other, duel->entries) {
        any_marked |= entry_was_timed(other) && other->contender;
    }
    return entry_was_timed(entry) && (entry->contender || is_inconclusive(duel) || !any_marked);
}

struct ratio speedup_over(const struct duel_result *duel, const struct entry_result *entry,
                          const struct entry_result *other) {
    assert(entry_was_timed(entry) && entry_was_timed(other));
    if (other->is_baseline && entry->speedup.estimate > 0) {
        return entry->speedup;
    }
    double quotient = round_figure(other->ns_per_frame / entry->ns_per_frame);
    struct gap gap = gap_between(duel, other, entry);
    return gap.count < 2 ? (struct ratio){quotient, NAN, NAN}
                         : speedup_from(&gap, &(struct gap){.count = gap.count}, quotient);
}

bool is_shown_behind(const struct duel_result *duel, const struct entry_result *slower,
                     const struct entry_result *faster) {
    if (!has_sound_time(duel, slower) || !has_sound_time(duel, faster) ||
        slower->ns_per_frame <= WINNING_RATIO * faster->ns_per_frame) {
        return false;
    }
    struct gap gap = gap_between(duel, slower, faster);
    bool always_behind = true;
    for (size_t i = 0; i < gap.count; i++) {
        always_behind &= gap.logs[i] > log(WINNING_RATIO);
    }
    return is_shown_slower(&gap) ||
           (always_behind && slower->ns_per_frame > WIDE_RATIO * faster->ns_per_frame);
}

double time_by_clock(const struct duel_result *duel, const struct entry_result *entry,
                     enum duel_clock clock) {
    double logs = 0;
    FOR_EACH(samples, entry->samples) {
        const number_list *wanted = times_by_clock(samples, clock);
        const number_list *judged = judged_times(duel, samples);
        logs +=
            wanted->count > 0 && judged->count > 0 /* Windows gives no CPU times */
                ? log(median(wanted->items, wanted->count) / median(judged->items, judged->count))
                : NAN;
    }
    return round_figure(entry->ns_per_frame * exp(logs / (double)entry->samples.count));
}

const struct entry_result *winner_of(const struct duel_result *duel) {
    const struct entry_result *winner = NULL;
    FOR_EACH(entry, duel->entries) {
        if (entry_contends(duel, entry) &&
            (!winner || entry->ns_per_frame < winner->ns_per_frame)) {
            winner = entry;
        }
    }
    return duel->winner && !is_inconclusive(duel) ? winner : NULL;
}

enum outcome outcome_of(const struct duel_result *duel) {
    size_t timed = count_timed_entries(duel);
    if (timed == 0 || is_inconclusive(duel)) {
        return timed == 0 ? OUTCOME_NONE : duel->spoiled ? OUTCOME_SPOILED : OUTCOME_REPEATS_INPUT;
    }
    if (timed == 1 || winner_of(duel)) {
        return timed == 1 ? OUTCOME_NO_RIVAL : OUTCOME_WIN;
    }
    bool tied = true;
    FOR_EACH(entry, duel->entries) {
        tied &= !entry_contends(duel, entry) || is_within_a_tie(entry->behind_best);
    }
    return tied ? OUTCOME_TIE : OUTCOME_TOO_NOISY;
}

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
    struct toolchain_verdicts verdicts = {.agreement = TOOLCHAINS_UNTIMED};
    text_list toolchains = is_inconclusive(duel) ? (text_list){0} : toolchains_in(duel, arena);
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
        verdicts.agreement = flips         ? TOOLCHAINS_FLIP
                             : !is_decided ? TOOLCHAINS_UNPROVEN
                             : is_same     ? TOOLCHAINS_AGREE
                                           : TOOLCHAINS_WEAKEN;
    }
    return verdicts;
}
