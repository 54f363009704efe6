#include "race/judge/stopping.h"

#include <math.h>

enum { PROCESSES_FOR_ALL = 8 };
/* However long they take. The second is for a duel that looks like a win. */
enum { PROCESSES_BEFORE_GIVING_UP = 8, PROCESSES_TO_CONFIRM = 16 };

static entry_set finalists_in(const struct duel_result *duel) {
    entry_set finalists = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry_result *entry = &duel->entries.items[i];
        finalists |=
            entry_is_ok(entry) && entry->samples.count == duel->processes ? only_entry(i) : 0;
    }
    return finalists;
}

/* Those of `set` that are not shown to be slower than `rival`. */
static entry_set keeping_up_with(const struct duel_result *duel, entry_set set,
                                 const struct entry_result *rival) {
    entry_set keeping_up = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        if (set & only_entry(i)) {
            struct gap gap = gap_between(duel, &duel->entries.items[i], rival);
            keeping_up |= is_shown_slower(&gap) ? 0 : only_entry(i);
        }
    }
    return keeping_up;
}

entry_set contenders_in(const struct duel_result *duel) {
    return keeping_up_with(duel, finalists_in(duel), find_fastest(duel));
}

/* Those of `set` that neither lose to `rival`, nor beat it, nor tie with it. */
static entry_set undecided_against(const struct duel_result *duel, entry_set set,
                                   const struct entry_result *rival) {
    entry_set undecided = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry_result *entry = &duel->entries.items[i];
        if (set & only_entry(i) && entry != rival) {
            struct gap behind = gap_between(duel, entry, rival);
            struct gap ahead = gap_between(duel, rival, entry);
            bool ties = behind.count >= PROCESSES_FOR_A_TIE && is_within_a_tie(ratio_of(&behind));
            undecided |=
                ties || is_shown_slower(&behind) || is_shown_slower(&ahead) ? 0 : only_entry(i);
        }
    }
    return undecided;
}

static bool looks_like_a_win(const struct duel_result *duel) {
    const struct entry_result *fastest = find_fastest(duel);
    bool leads_all = true;
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry) && entry != fastest) {
            struct gap gap = gap_between(duel, entry, fastest);
            leads_all &= ratio_of(&gap).low > WINNING_RATIO;
        }
    }
    return leads_all;
}

static bool is_out_of_time(const struct duel_result *duel, struct stopping_rule rule) {
    size_t processes = duel->processes;
    return processes >= MOST_PROCESSES ||
           (processes >= PROCESSES_BEFORE_GIVING_UP && !rule.has_time_for_contenders &&
            (processes >= PROCESSES_TO_CONFIRM || !looks_like_a_win(duel)));
}

/* Each toolchain has a verdict of its own, so its entries are decided against its fastest. */
static entry_set undecided_within_toolchains(const struct duel_result *duel, entry_set finalists) {
    entry_set staying = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry_result *leader = &duel->entries.items[i];
        entry_set rivals = 0;
        bool leads = finalists & only_entry(i) && leader->toolchain;
        for (size_t k = 0; leads && k < duel->entries.count; k++) {
            const struct entry_result *rival = &duel->entries.items[k];
            if (finalists & only_entry(k) && text_equal(rival->toolchain, leader->toolchain)) {
                struct gap gap = gap_between(duel, rival, leader);
                leads = mean_of(gap.logs, gap.count) >= 0;
                rivals |= only_entry(k);
            }
        }
        entry_set undecided = leads ? undecided_against(duel, rivals, leader) : 0;
        staying |= undecided ? undecided | only_entry(i) : 0;
    }
    return staying;
}

entry_set entries_to_time(const struct duel_result *duel, struct stopping_rule rule) {
    size_t processes = duel->processes;
    entry_set finalists = finalists_in(duel);
    if (processes < FEWEST_PROCESSES || (processes < PROCESSES_FOR_ALL && rule.has_time_for_all)) {
        return finalists;
    }
    if (!finalists || is_out_of_time(duel, rule)) {
        return 0;
    }
    entry_set contenders = contenders_in(duel);
    entry_set staying = 0;
    if (undecided_against(duel, contenders, find_fastest(duel))) {
        /* Any contender may yet turn out the fastest, so an entry must have lost to them all. */
        for (size_t i = 0; i < duel->entries.count; i++) {
            staying |= contenders & only_entry(i)
                           ? keeping_up_with(duel, finalists, &duel->entries.items[i])
                           : 0;
        }
    }
    entry_set near_baseline =
        rule.baseline ? undecided_against(duel, finalists & rule.compared, rule.baseline) : 0;
    if (near_baseline) {
        staying |=
            contenders | near_baseline | only_entry((size_t)(rule.baseline - duel->entries.items));
    }
    entry_set within_toolchains = undecided_within_toolchains(duel, finalists);
    staying |= within_toolchains ? within_toolchains | contenders : 0;
    return staying & finalists;
}

entry_set entries_within(const struct duel_result *duel, double ratio) {
    const struct entry_result *fastest = find_fastest(duel);
    entry_set close = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        if (entry_is_ok(&duel->entries.items[i])) {
            struct gap gap = gap_between(duel, &duel->entries.items[i], fastest);
            close |= mean_of(gap.logs, gap.count) < log(ratio) ? only_entry(i) : 0;
        }
    }
    return close;
}
