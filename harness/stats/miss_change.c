#include "stats/miss_change.h"

#include "results/merge.h"

#include <assert.h>
#include <math.h>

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
