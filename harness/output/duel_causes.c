#include "output/duel_causes.h"

#include "stats/lesson.h"
#include "stats/verdict.h"

struct cause_gatherer {
    const struct probe_result *probe;
    const struct duel_result *duel;
    struct arena *arena;
    LIST_OF(struct explanation) gaps;
};

/* Either may be NULL, or be the faster. */
static void add_pair(struct cause_gatherer *gatherer, const struct entry_result *a,
                     const struct entry_result *b) {
    const struct duel_result *duel = gatherer->duel;
    if (!a || !b) {
        return;
    }
    const struct entry_result *slower = is_behind(gatherer->probe, duel, a, b) ? a : b;
    const struct entry_result *faster = slower == a ? b : a;
    bool is_new = is_behind(gatherer->probe, duel, slower, faster);
    FOR_EACH(gap, gatherer->gaps) {
        is_new &= gap->slower != slower || gap->faster != faster;
    }
    if (is_new) {
        *LIST_APPEND(gatherer->arena, gatherer->gaps) =
            explain_gap(gatherer->probe, duel, slower, faster);
    }
}

static void gather_gaps(struct cause_gatherer *gatherer) {
    const struct duel_result *duel = gatherer->duel;
    struct ranking ranking = rank_entries(duel, gatherer->arena);
    const struct entry_result *fastest = ranking.timed > 1 ? ranking.entries[0] : NULL;
    const struct entry_result *cure = entry_labelled(duel, duel->about.cure);
    FOR_EACH(entry, duel->entries) {
        add_pair(gatherer, is_users(entry) ? entry : NULL, fastest);
    }
    add_pair(gatherer, entry_labelled(duel, duel->about.plain), cure);
    add_pair(gatherer, cure, fastest);
    add_pair(gatherer, fastest ? ranking.entries[1] : NULL, fastest);
    FOR_EACH(entry, duel->entries) {
        add_pair(gatherer, baseline_of(duel), entry);
    }
}

static bool has_same_reason(const struct explanation *a, const struct explanation *b) {
    return a->slower == b->slower && a->doubt == DOUBT_NONE && a->main.kind == b->main.kind &&
           a->main.level == b->main.level;
}

static bool repeats_a_reason(const struct cause_gatherer *gatherer, const struct explanation *gap) {
    bool repeats = false;
    for (const struct explanation *earlier = gatherer->gaps.items; earlier < gap; earlier++) {
        repeats |= has_same_reason(earlier, gap);
    }
    return repeats;
}

/* Names the later entries that beat the same one for the same reason. */
static const char *extend_to_others(const struct cause_gatherer *gatherer,
                                    const struct explanation *gap, const char *text) {
    const struct duel_result *duel = gatherer->duel;
    text_list others = {0};
    FOR_EACH(later, gatherer->gaps) {
        if (later > gap && has_same_reason(gap, later)) {
            struct sentence other = {{0}};
            SAY(&other, "%s", later->faster->label);
            if (duel->clock != NOT_TIMED) {
                SAY(&other, " (%s)",
                    format_factor(speedup_over(duel, later->faster, later->slower).estimate).text);
            }
            *LIST_APPEND(gatherer->arena, others) = arena_text(gatherer->arena, other.text);
        }
    }
    if (others.count == 0) {
        return text;
    }
    struct sentence sentence = {{0}};
    SAY(&sentence, "%s For the same reason, %s %s ", text, gap->slower->label,
        duel->clock == NOT_TIMED ? "should lose to" : "loses to");
    say_list(&sentence, &others, " and ");
    SAY(&sentence, ".");
    return arena_text(gatherer->arena, sentence.text);
}

cause_text_list describe_causes(const struct probe_result *probe, const struct duel_result *duel,
                                struct arena *arena) {
    struct cause_gatherer gatherer = {probe, duel, arena};
    cause_text_list causes = {0};
    if (duel->cache_model) {
        gather_gaps(&gatherer);
    }
    FOR_EACH(gap, gatherer.gaps) {
        if (!repeats_a_reason(&gatherer, gap)) {
            struct cause_text text = describe_cause(duel, gap, arena);
            text.sentence = extend_to_others(&gatherer, gap, text.sentence);
            *LIST_APPEND(arena, causes) = text;
        }
    }
    return causes;
}
