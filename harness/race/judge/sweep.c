#include "race/judge/sweep.h"

#include "race/judge/stopping.h"
#include "race/judge/verdict.h"

#include <math.h>

/* How the entries stand at one value. */
struct standing {
    const struct point *point;
    entry_set timed;
    entry_set contending; /* not shown to be slower */
    bool tied;
};

typedef LIST_OF(struct standing) standing_list;

static bool has_several(entry_set set) {
    return (set & (set - 1)) != 0;
}

static struct standing standing_among_all(const struct point *point) {
    struct standing standing = {point, .tied = outcome_of(point->duel) == OUTCOME_TIE};
    for (size_t i = 0; i < point->duel->entries.count; i++) {
        const struct entry_result *entry = &point->duel->entries.items[i];
        standing.timed |= entry_was_timed(entry) ? only_entry(i) : 0;
        standing.contending |= entry_contends(point->duel, entry) ? only_entry(i) : 0;
    }
    return standing;
}

/* By the rule that names a winner, which asks for more than the interval. */
static bool samples_show_slower(const struct duel_result *duel, const struct entry_result *slower,
                                const struct entry_result *faster) {
    struct gap gap = gap_between(duel, slower, faster);
    return gap.count == 0 || is_shown_slower(&gap);
}

static struct standing standing_of_pair(const struct point *point, size_t baseline, size_t rival) {
    const struct duel_result *duel = point->duel;
    const struct entry_result *entry = &duel->entries.items[rival];
    if (!duel->entries.items[baseline].is_baseline || !entry_was_timed(entry)) {
        return (struct standing){point};
    }
    const struct entry_result *base = &duel->entries.items[baseline];
    bool faster = has_sound_time(duel, entry) && entry->speedup.low > WINNING_RATIO &&
                  samples_show_slower(duel, base, entry);
    bool slower = !faster && has_sound_time(duel, entry) &&
                  entry->speedup.high < 1 / WINNING_RATIO && samples_show_slower(duel, entry, base);
    return (struct standing){point, only_entry(baseline) | only_entry(rival),
                             (faster ? 0 : only_entry(baseline)) |
                                 (slower ? 0 : only_entry(rival))};
}

/* Where two duels of one value disagree, the leaders of both contend. A spoiled one gives way. */
static void add_standing(standing_list *standings, struct standing standing, struct arena *arena) {
    struct standing *last = standings->count ? &standings->items[standings->count - 1] : NULL;
    if (!last || last->point->position != standing.point->position) {
        *LIST_APPEND(arena, *standings) = standing;
    } else if (last->point->duel->spoiled) {
        *last = standing;
    } else if (!standing.point->duel->spoiled) {
        last->tied &= standing.tied && last->contending == standing.contending;
        last->timed |= standing.timed;
        last->contending |= standing.contending;
    }
}

static text_list labels_of(const struct standing *standing, entry_set set, struct arena *arena) {
    text_list labels = {0};
    const struct duel_result *duel = standing->point->duel;
    for (size_t i = 0; i < duel->entries.count; i++) {
        if (set & only_entry(i)) {
            *LIST_APPEND(arena, labels) = duel->entries.items[i].label;
        }
    }
    return labels;
}

static setting_value_list values_of(const struct standing *first, const struct standing *end,
                                    struct arena *arena) {
    setting_value_list values = {0};
    for (; first < end; first++) {
        *LIST_APPEND(arena, values) = first->point->value;
    }
    return values;
}

static bool is_same_standing(const struct standing *a, const struct standing *b) {
    return a->contending == b->contending && a->tied == b->tied &&
           has_several(a->timed) == has_several(b->timed) &&
           a->point->duel->spoiled == b->point->duel->spoiled &&
           a->point->duel->repeats_input == b->point->duel->repeats_input;
}

static void add_ranges(struct sweep *sweep, const standing_list *standings, struct arena *arena) {
    const struct standing *end = standings->items + standings->count;
    for (const struct standing *first = standings->items, *next; first < end; first = next) {
        next = first;
        while (next < end && is_same_standing(first, next)) {
            next++;
        }
        text_list contenders = labels_of(first, first->contending, arena);
        bool won = has_several(first->timed) && contenders.count == 1;
        *LIST_APPEND(arena, sweep->ranges) = (struct range){values_of(first, next, arena),
                                                            won ? contenders.items[0] : NULL,
                                                            contenders,
                                                            first->tied,
                                                            first->point->duel->spoiled,
                                                            first->point->duel->repeats_input};
    }
}

/* As many standings in a row as have a contender in common. */
struct lead {
    const struct standing *first, *end;
    entry_set leaders;
};

static struct lead lead_from(const struct standing *first, const struct standing *end) {
    struct lead lead = {first, first, UINT64_MAX};
    for (; lead.end < end && (lead.leaders & lead.end->contending); lead.end++) {
        lead.leaders &= lead.end->contending;
    }
    return lead;
}

/* The machine drifts from duel to duel, so near a crossover wins and ties can alternate. The end of
 * a bracket moves out past any tie that is within a factor of two. */
static const struct standing *past_nearby_ties(const struct standing *end, ptrdiff_t step,
                                               const struct standing *last, entry_set rivals) {
    bool tied = false;
    for (const struct standing *at = end; at != last;) {
        at += step;
        double ratio = at->point->position / end->point->position;
        if (at->contending & rivals) {
            tied |= ratio >= 0.5 && ratio <= 2;
        } else if (tied) {
            end = at;
            tied = false;
        }
    }
    return end;
}

/* A tie is no change of the lead: each side needs a point at which the other is out. */
static void add_crossovers(crossover_list *crossovers, const standing_list *standings,
                           struct arena *arena) {
    if (standings->count == 0) {
        return;
    }
    const struct standing *end = standings->items + standings->count;
    struct lead old = lead_from(standings->items, end);
    while (old.end < end) {
        struct lead next = lead_from(old.end, end);
        const struct standing *high = next.first;
        const struct standing *low = high - 1;
        while (low > old.first && (low->contending & next.leaders)) {
            low--;
        }
        if (!(low->contending & next.leaders)) {
            low = past_nearby_ties(low, -1, old.first, next.leaders);
            high = past_nearby_ties(high, 1, next.end - 1, old.leaders);
            entry_set absent = (old.leaders & ~high->timed) | (next.leaders & ~low->timed);
            *LIST_APPEND(arena, *crossovers) = (struct crossover){
                .from = labels_of(low, old.leaders, arena),
                .to = labels_of(low, next.leaders, arena),
                .low = low->point->value,
                .high = high->point->value,
                .unresolved = values_of(low + 1, high, arena),
                .not_timed = labels_of(low, absent, arena),
            };
        }
        old = next;
    }
}

/* There is nothing between two choices, and no lead without a rival. */
static bool can_bound_a_crossover(struct standing standing) {
    return has_several(standing.timed) && !isnan(standing.point->value.number);
}

static void add_baseline_crossovers(struct sweep *sweep, const struct series *series,
                                    size_t baseline, struct arena *arena) {
    standing_list standings = {0};
    for (size_t rival = 0; rival < series->points.items[0].duel->entries.count; rival++) {
        standings.count = 0;
        FOR_EACH(point, series->points) {
            struct standing standing = standing_of_pair(point, baseline, rival);
            if (can_bound_a_crossover(standing)) {
                add_standing(&standings, standing, arena);
            }
        }
        add_crossovers(&sweep->baseline_crossovers, &standings, arena);
    }
}

struct sweep derive_sweep(const struct series *series, struct arena *arena) {
    struct sweep sweep = {summarize_series(series, arena)};
    standing_list all = {0};
    standing_list with_rivals = {0};
    FOR_EACH(point, series->points) {
        struct standing standing = standing_among_all(point);
        add_standing(&all, standing, arena);
        if (can_bound_a_crossover(standing)) {
            add_standing(&with_rivals, standing, arena);
        }
    }
    add_ranges(&sweep, &all, arena);
    add_crossovers(&sweep.crossovers, &with_rivals, arena);

    const struct duel_result *first = series->points.items[0].duel;
    for (size_t i = 0; i < first->entries.count; i++) {
        if (first->entries.items[i].is_baseline) {
            add_baseline_crossovers(&sweep, series, i, arena);
            break;
        }
    }
    return sweep;
}

static bool have_same_labels(const text_list *a, const text_list *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = text_equal(a->items[i], b->items[i]);
    }
    return same;
}

bool is_change_of_lead(const struct sweep *sweep, const struct crossover *crossover) {
    FOR_EACH(other, sweep->crossovers) {
        if (have_same_labels(&other->from, &crossover->from) &&
            have_same_labels(&other->to, &crossover->to) &&
            values_equal(other->low, crossover->low) &&
            values_equal(other->high, crossover->high) &&
            other->unresolved.count == crossover->unresolved.count &&
            have_same_labels(&other->not_timed, &crossover->not_timed)) {
            return true;
        }
    }
    return false;
}
