#include "output/timing_table.h"

#include "common/storage.h"
#include "output/verdict_text.h"
#include "stats/verdict.h"

#include <math.h>

/* Shown for each item, where the machine has them. */
static const struct {
    enum counter counter;
    const char *heading;
} counter_columns[] = {{COUNTER_CYCLES, "cycles"},
                       {COUNTER_BRANCH_MISSES, "mispredicts"},
                       {COUNTER_L1D_MISSES, "L1d misses"},
                       {COUNTER_LLC_MISSES, "LLC misses"}};

static void say_agreement(struct sentence *sentence, const struct duel_result *duel) {
    const struct verification_summary *verification = &duel->verification;
    size_t timed = 0;
    FOR_EACH(entry, duel->entries) {
        timed += entry_was_timed(entry) && !entry->unverified;
    }
    if (timed == 0 || verification->frames == 0) {
        return;
    }
    SAY(sentence, "%zu %s", timed, timed == 1 ? "variant agrees" : "variants agree");
    if (verification->reference) {
        SAY(sentence, " with the reference");
    } else if (timed == 1) {
        SAY(sentence, " with another");
    }
    if (verification->of) {
        SAY(sentence, " on %s %s", format_count((double)verification->count).text,
            verification->of);
    }
    SAY(sentence, " over %s frame%s", format_count((double)verification->frames).text,
        verification->frames == 1 ? "" : "s");
    if (verification->tolerance > 0) {
        SAY(sentence, ", floats to within %g", verification->tolerance);
    }
}

/* Unless it would be empty. */
static void add_single_frame_column(struct table *table, struct ranking ranking, bool worst,
                                    double unit_ns) {
    bool any = false;
    for (size_t i = 0; i < ranking.timed; i++) {
        const struct frame_times *times = &ranking.entries[i]->frame_ns;
        double ns = worst ? times->max : times->p99;
        table->rows[i].cells[table->column_count] = figure_or_dash(ns / unit_ns);
        any |= !isnan(ns);
    }
    if (any) {
        table_add_column(table, word_from(worst ? "worst" : "p99"));
    }
}

static void add_time_columns(struct table *table, const struct duel_result *duel,
                             struct ranking ranking) {
    bool in_ms = ranking.timed > 0 && ranking.entries[0]->ns_per_frame >= 1e5;
    double unit_ns = in_ms ? 1e6 : 1e3;
    size_t per_item = table_add_column(table, format_word("ns/%s", item_word(duel)));
    size_t per_frame = table_add_column(table, word_from(in_ms ? "ms/frame" : "µs/frame"));
    add_single_frame_column(table, ranking, false, unit_ns);
    add_single_frame_column(table, ranking, true, unit_ns);
    size_t speedup = table_add_column(table, word_from("speed-up [95%]"));
    size_t bytes = table_add_column(table, format_word("bytes/%s", item_word(duel)));
    for (size_t i = 0; i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        struct word *cells = table->rows[i].cells;
        cells[per_item] = figure_or_dash(entry->ns_per_item);
        cells[per_frame] = figure_or_dash(entry->ns_per_frame / unit_ns);
        cells[speedup] = entry->is_baseline ? word_from("baseline") : format_ratio(entry->speedup);
        cells[bytes] = figure_or_dash(entry->bytes ? (double)entry->bytes / duel_size(duel) : NAN);
    }
}

static void add_counter_columns(struct table *table, const struct duel_result *duel,
                                struct ranking ranking) {
    for (size_t c = 0; ranking.timed > 0 && c < COUNT_OF(counter_columns); c++) {
        enum counter counter = counter_columns[c].counter;
        if (isnan(ranking.entries[0]->counters.per_frame[counter])) {
            continue;
        }
        size_t column = table_add_column(
            table, format_word("%s/%s", counter_columns[c].heading, item_word(duel)));
        for (size_t i = 0; i < ranking.timed; i++) {
            table->rows[i].cells[column] = figure_or_dash(
                ranking.entries[i]->counters.per_frame[counter] / duel->items_per_frame);
        }
    }
}

static void add_work_columns(struct table *table, struct ranking ranking, struct arena *arena) {
    text_list names = {0};
    for (size_t i = 0; i < ranking.timed; i++) {
        FOR_EACH(figure, ranking.entries[i]->work) {
            add_if_new(arena, &names, figure->name);
        }
    }
    for (size_t k = 0; k < names.count && table->column_count < TABLE_COLUMN_LIMIT; k++) {
        size_t column = table_add_column(table, word_from(names.items[k]));
        for (size_t i = 0; i < ranking.timed; i++) {
            table->rows[i].cells[column] =
                figure_or_dash(work_of(ranking.entries[i], names.items[k]));
        }
    }
}

void make_timing_table(struct table *table, const struct duel_result *duel) {
    struct arena arena = {0};
    struct ranking ranking = rank_entries(duel, &arena);
    table_start(table, "variant", duel->entries.count);
    table->title = duel_title(duel);
    say_agreement(&table->subtitle, duel);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct entry_result *entry = ranking.entries[i];
        struct table_row *row = &table->rows[i];
        row->label = entry->label;
        row->status = status_name(entry->status);
        row->reason = i < ranking.timed ? NULL : reason_to_print(entry);
        row->emphasis = entry == winner_of(duel)         ? ROW_WINS
                        : entry->status == STATUS_FAILED ? ROW_FAILED
                                                         : ROW_PLAIN;
    }
    add_time_columns(table, duel, ranking);
    add_counter_columns(table, duel, ranking);
    add_work_columns(table, ranking, &arena);
    arena_free(&arena);
}
