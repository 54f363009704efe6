#include "race/judge/series.h"

#include "base/digest.h"
#include "base/storage.h"
#include "results/merge.h"

#include <stdlib.h>

/* A duel's place in the series along one of its parameters. */
struct membership {
    uint64_t signature; /* equal within a series */
    uint64_t order;     /* in which they were found */
    const char *parameter;
    struct point point;
};

static uint64_t digest_of_duel(const struct duel_result *duel) {
    uint64_t digest = setup_key(duel);
    /* A sum, so that their order does not matter and one can be taken out again. */
    FOR_EACH(setting, duel->params) {
        digest += setting_key(setting);
    }
    return digest;
}

/* A choice that the file does not list comes after those that it does. */
static double position_of(const struct duel_result *duel, size_t index,
                          const struct setting *setting) {
    if (!isnan(setting->value.number)) {
        return setting->value.number;
    }
    size_t listed = 0;
    FOR_EACH(order, duel->about.choices) {
        for (; text_equal(order->name, setting->name) && listed < order->choices.count; listed++) {
            if (text_equal(order->choices.items[listed], setting->value.choice)) {
                return (double)listed;
            }
        }
    }
    return (double)(listed + index);
}

static int by_signature_then_order(const void *left, const void *right) {
    const struct membership *a = left;
    const struct membership *b = right;
    return a->signature != b->signature ? compare_u64(&a->signature, &b->signature)
                                        : compare_u64(&a->order, &b->order);
}

static int by_order_then_position(const void *left, const void *right) {
    const struct membership *a = left;
    const struct membership *b = right;
    if (a->order != b->order) {
        return compare_u64(&a->order, &b->order);
    }
    if (a->point.position != b->point.position) {
        return a->point.position < b->point.position ? -1 : 1;
    }
    return compare_u64(&a->point.index, &b->point.index);
}

series_list find_series(const struct results *results, struct arena *arena) {
    LIST_OF(struct membership) all = {0};
    for (size_t i = 0; i < results->duels.count; i++) {
        const struct duel_result *duel = &results->duels.items[i];
        if (count_timed_entries(duel) == 0 || duel->narrows) {
            continue;
        }
        uint64_t digest = digest_of_duel(duel);
        FOR_EACH(setting, duel->params) {
            struct membership member = {digest_text(digest - setting_key(setting), setting->name),
                                        all.count,
                                        setting->name,
                                        {duel, i, setting->value, position_of(duel, i, setting)}};
            *LIST_APPEND(arena, all) = member;
        }
    }
    /* Each takes the order of its series' first, so that a second sort puts the series in order. */
    LIST_SORT(all, by_signature_then_order);
    for (size_t i = 1; i < all.count; i++) {
        if (all.items[i].signature == all.items[i - 1].signature) {
            all.items[i].order = all.items[i - 1].order;
        }
    }
    LIST_SORT(all, by_order_then_position);
    series_list found = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || all.items[i].order != all.items[i - 1].order) {
            LIST_APPEND(arena, found)->parameter = all.items[i].parameter;
        }
        *LIST_APPEND(arena, found.items[found.count - 1].points) = all.items[i].point;
    }
    return found;
}

struct series_summary summarize_series(const struct series *series, struct arena *arena) {
    const struct duel_result *first = series->points.items[0].duel;
    struct series_summary summary = {first->pattern, first->scenario, series->parameter};
    FOR_EACH(setting, first->params) {
        if (!text_equal(setting->name, series->parameter)) {
            *LIST_APPEND(arena, summary.fixed) = *setting;
        }
    }
    FOR_EACH(point, series->points) {
        *LIST_APPEND(arena, summary.duels) = point->index;
    }
    return summary;
}
