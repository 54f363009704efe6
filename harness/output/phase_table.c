#include "output/phase_table.h"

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
