#include "output/phase_table.h"

#include "common/duel_limits.h"
#include "common/storage.h"
#include "stats/verdict.h"

#include <math.h>

bool make_phase_table(struct table *table, const struct duel_result *duel) {
    struct arena arena = {0};
    struct ranking ranking = rank_entries(duel, &arena);
    text_list names = {0};
    for (size_t i = 0; i < ranking.timed; i++) {
        FOR_EACH(phase, ranking.entries[i]->phase_ns) {
            add_if_new(&arena, &names, phase->name);
        }
    }
    if (names.count > 0) {
        table_start(table, "by phase", ranking.timed);
    }
    for (size_t k = 0; k < size_min(names.count, TABLE_COLUMN_LIMIT); k++) {
        size_t column = table_add_column(table, word_from(names.items[k]));
        for (size_t i = 0; i < ranking.timed; i++) {
            double ns = phase_ns_of(ranking.entries[i], names.items[k]);
            table->rows[i].label = ranking.entries[i]->label;
            table->rows[i].cells[column] = isnan(ns) ? figure_or_dash(ns) : format_time(ns);
        }
    }
    arena_free(&arena);
    return names.count > 0;
}

static struct word misses_in_phase(const struct duel_result *duel, const struct entry_result *entry,
                                   const char *name) {
    struct word cell = {{0}};
    FOR_EACH(phase, entry->cache->phases) {
        for (size_t i = 0; text_equal(phase->name, name) && i < phase->misses_per_frame.count;
             i++) {
            text_append(
                cell.text, sizeof cell.text, "%s%s", i ? " / " : "",
                figure_or_dash(phase->misses_per_frame.items[i] / duel->items_per_frame).text);
        }
    }
    return *cell.text ? cell : figure_or_dash(NAN);
}

bool make_phase_miss_table(struct table *table, const struct duel_result *analyzed) {
    struct arena arena = {0};
    text_list names = {0};
    LIST_OF(const struct entry_result *) entries = {0};
    FOR_EACH(entry, analyzed->entries) {
        if (analyzed->about.file && entry_was_analyzed(entry) && entry->cache->phases.count > 1) {
            *LIST_APPEND(&arena, entries) = entry;
            FOR_EACH(phase, entry->cache->phases) {
                /* Before the first named phase there may be only a look at the state. */
                if (!text_equal(phase->name, FIRST_PHASE) ||
                    phase->accesses_per_frame > 0.01 * entry->cache->accesses_per_frame) {
                    add_if_new(&arena, &names, phase->name);
                }
            }
        }
    }
    if (names.count > 0) {
        table_start(table, "by phase (L1 / L2 / ...)", entries.count);
    }
    for (size_t k = 0; k < size_min(names.count, TABLE_COLUMN_LIMIT); k++) {
        size_t column = table_add_column(table, word_from(names.items[k]));
        for (size_t i = 0; i < entries.count; i++) {
            table->rows[i].label = entries.items[i]->label;
            table->rows[i].cells[column] =
                misses_in_phase(analyzed, entries.items[i], names.items[k]);
        }
    }
    arena_free(&arena);
    return names.count > 0;
}
