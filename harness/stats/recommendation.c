#include "stats/recommendation.h"

#include "common/text.h"
#include "stats/verdict.h"

static const struct entry_result *entry_of(const struct duel_result *duel,
                                           const struct layout_result *layout) {
    FOR_EACH(entry, duel->entries) {
        if (text_equal(entry->variant, layout->variant)) {
            return has_sound_time(duel, entry) ? entry : NULL;
        }
    }
    return NULL;
}

/* Noise does not make a tie of a gap that looks wider than this. */
#define LIKELY_TIE_RATIO 1.05

static bool keeps_up(const struct duel_result *duel, const struct entry_result *entry,
                     const struct entry_result *fastest) {
    return entry == fastest || (!is_shown_behind(duel, entry, fastest) &&
                                speedup_over(duel, fastest, entry).estimate < LIKELY_TIE_RATIO);
}

struct recommendation recommend_layout(const struct duel_result *duel) {
    struct recommendation found = {0};
    if (!duel->about.user_struct) {
        return found;
    }
    FOR_EACH(layout, duel->about.user_struct->layouts) {
        const struct entry_result *entry = entry_of(duel, layout);
        found.declared = text_equal(layout->variant, duel->about.plain) ? entry : found.declared;
        found.rivals += entry && found.fastest;
        if (entry && (!found.fastest || entry->ns_per_frame < found.fastest->ns_per_frame)) {
            found.fastest = entry;
        }
    }
    FOR_EACH(layout, duel->about.user_struct->layouts) {
        const struct entry_result *entry = found.chosen ? NULL : entry_of(duel, layout);
        if (entry && keeps_up(duel, entry, found.fastest)) {
            found.chosen = entry;
        } else if (entry && (!found.smaller || entry->ns_per_frame < found.smaller->ns_per_frame)) {
            found.smaller = entry;
        }
    }
    /* To be the only one left is no merit. */
    return found.rivals == 0 && duel->entries.count > 1 && count_timed_entries(duel) == 1
               ? (struct recommendation){0}
               : found;
}
