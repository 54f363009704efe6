#include "race/words/tables.h"

#include "base/limits.h"
#include "base/storage.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

#include <assert.h>
#include <math.h>

enum { MOST_BLAMED = 3 };

struct culprit {
    const struct phase_misses *phase;
    const struct line_misses *line;
    double misses;
    size_t order;
};

typedef LIST_OF(struct culprit) culprit_list;

/* One without figures if there is none. */
static struct level_misses innermost_level(const struct cache_result *cache) {
    return cache->levels.count > 0
               ? cache->levels.items[0]
               : (struct level_misses){
                     .misses_per_frame = NAN, .scattered = NAN, .chained = NAN, .conflict = NAN};
}

static void add_culprit(culprit_list *culprits, struct culprit culprit, const number_list *by_level,
                        struct arena *arena) {
    culprit.misses = by_level->count > 0 ? by_level->items[0] : 0;
    culprit.order = culprits->count;
    if (culprit.misses > 0) {
        *LIST_APPEND(arena, *culprits) = culprit;
    }
}

static int worst_first(const void *left, const void *right) {
    const struct culprit *a = left;
    const struct culprit *b = right;
    if (a->misses != b->misses) {
        return a->misses < b->misses ? 1 : -1;
    }
    return compare_u64(&a->order, &b->order);
}

static culprit_list worst_phases(const struct cache_result *cache, struct arena *arena) {
    culprit_list culprits = {0};
    FOR_EACH(phase, cache->phases) {
        add_culprit(&culprits, (struct culprit){.phase = phase}, &phase->misses_per_frame, arena);
    }
    LIST_SORT(culprits, worst_first);
    return culprits;
}

static culprit_list worst_lines(const struct cache_result *cache, struct arena *arena) {
    culprit_list culprits = {0};
    FOR_EACH(line, cache->lines) {
        add_culprit(&culprits, (struct culprit){.line = line}, &line->misses_per_frame, arena);
    }
    LIST_SORT(culprits, worst_first);
    return culprits;
}

static struct word share_of(const struct culprit *culprit, const struct cache_result *cache) {
    return percent_or_dash(culprit->misses / innermost_level(cache).misses_per_frame);
}

static void say_unseen(struct sentence *sentence, const struct cache_result *cache) {
    FOR_EACH(unseen, cache->unseen) {
        SAY(sentence, "%s%s", unseen == cache->unseen.items ? "it leaves out " : "; ", *unseen);
    }
}

/* The worst phase and line, without a full stop. It may be empty. */
static struct sentence blame_in_brief(const struct cache_result *cache) {
    struct sentence blame = {{0}};
    struct arena arena = {0};
    const struct culprit *phase = worst_phases(cache, &arena).items;
    const struct culprit *line = worst_lines(cache, &arena).items;
    if (phase) {
        SAY(&blame, "%s of %s misses are in %s", share_of(phase, cache).text,
            text_or(innermost_level(cache).name, ""), text_or(phase->phase->name, ""));
    }
    if (phase && line) {
        SAY(&blame, ", %s at %s:%zu", share_of(line, cache).text, text_or(line->line->file, ""),
            line->line->line);
    }
    if (cache->unseen.count > 0) {
        SAY(&blame, "%spartial, ", phase ? "; " : "");
        say_unseen(&blame, cache);
    }
    arena_free(&arena);
    return blame;
}

static const char *location_of(const struct line_misses *line, struct arena *arena) {
    struct sentence location = {{0}};
    SAY(&location, "%s:%zu", text_or(line->file, ""), line->line);
    if (line->inlined_at.file) {
        SAY(&location, " from %s:%zu", line->inlined_at.file, line->inlined_at.line);
    }
    return arena_text(arena, location.text);
}

text_list blame_in_full(const struct cache_result *cache, struct arena *arena) {
    text_list parts = {0};
    struct level_misses inner = innermost_level(cache);
    bool misses = inner.misses_per_frame > 0;
    if (!misses && cache->unseen.count == 0) {
        return parts;
    }
    struct sentence words = {{0}};
    SAY(&words, "%s %s", misses ? "misses" : "never misses", text_or(inner.name, ""));
    culprit_list phases = worst_phases(cache, arena);
    for (size_t i = 0; i < phases.count && i < MOST_BLAMED; i++) {
        SAY(&words, "%s %s (%s)", i ? "," : " in", text_or(phases.items[i].phase->name, ""),
            share_of(&phases.items[i], cache).text);
    }
    culprit_list lines = worst_lines(cache, arena);
    for (size_t i = 0; i < lines.count && i < MOST_BLAMED; i++) {
        SAY(&words, "%s ", i ? "," : "; at");
        *LIST_APPEND(arena, parts) = arena_text(arena, words.text);
        *LIST_APPEND(arena, parts) = location_of(lines.items[i].line, arena);
        *words.text = '\0';
        SAY(&words, " (%s)", share_of(&lines.items[i], cache).text);
    }
    SAY(&words, ".");
    if (cache->unseen.count > 0) {
        SAY(&words, " Partial: ");
        say_unseen(&words, cache);
        SAY(&words, ".");
    }
    *LIST_APPEND(arena, parts) = arena_text(arena, words.text);
    return parts;
}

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

static void add_phase_table(struct page *page, struct ranking ranking) {
    text_list names = {0};
    for (size_t i = 0; i < ranking.timed; i++) {
        FOR_EACH(phase, ranking.entries[i]->phase_ns) {
            add_if_new(&page->arena, &names, phase->name);
        }
    }
    struct table *table = names.count > 0 ? page_add_table(page, "by phase", ranking.timed) : NULL;
    for (size_t k = 0; k < size_min(names.count, TABLE_COLUMN_LIMIT); k++) {
        size_t column = table_add_column(table, word_from(names.items[k]));
        for (size_t i = 0; i < ranking.timed; i++) {
            double ns = phase_ns_of(ranking.entries[i], names.items[k]);
            table->rows[i].label = ranking.entries[i]->label;
            table->rows[i].cells[column] = isnan(ns) ? figure_or_dash(ns) : format_time(ns);
        }
    }
}

void add_timing_tables(struct page *page, const struct duel_result *duel) {
    struct ranking ranking = rank_entries(duel, &page->arena);
    page_add(page, (struct block){BLOCK_TABLES});
    struct table *table = page_add_table(page, "variant", duel->entries.count);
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
    add_work_columns(table, ranking, &page->arena);
    add_phase_table(page, ranking);
}

static struct word misses_in_phase(const struct duel_result *duel, const struct entry_result *entry,
                                   const char *name) {
    struct word cell = {{0}};
    FOR_EACH(phase, entry->cache->phases) {
        for (size_t i = 0; text_equal(phase->name, name) && i < phase->misses_per_frame.count;
             i++) {
            SAY(&cell, "%s%s", i ? " / " : "",
                figure_or_dash(phase->misses_per_frame.items[i] / duel->items_per_frame).text);
        }
    }
    return *cell.text ? cell : figure_or_dash(NAN);
}

static void add_phase_miss_table(struct page *page, const struct duel_result *analyzed) {
    text_list names = {0};
    LIST_OF(const struct entry_result *) entries = {0};
    FOR_EACH(entry, analyzed->entries) {
        if (analyzed->about.file && entry_was_analyzed(entry) && entry->cache->phases.count > 1) {
            *LIST_APPEND(&page->arena, entries) = entry;
            FOR_EACH(phase, entry->cache->phases) {
                /* Before the first named phase there may be only a look at the state. */
                if (!text_equal(phase->name, FIRST_PHASE) ||
                    phase->accesses_per_frame > 0.01 * entry->cache->accesses_per_frame) {
                    add_if_new(&page->arena, &names, phase->name);
                }
            }
        }
    }
    struct table *table =
        names.count > 0 ? page_add_table(page, "by phase (L1 / L2 / ...)", entries.count) : NULL;
    for (size_t k = 0; k < size_min(names.count, TABLE_COLUMN_LIMIT); k++) {
        size_t column = table_add_column(table, word_from(names.items[k]));
        for (size_t i = 0; i < entries.count; i++) {
            table->rows[i].label = entries.items[i]->label;
            table->rows[i].cells[column] =
                misses_in_phase(analyzed, entries.items[i], names.items[k]);
        }
    }
}

static void say_model(struct sentence *sentence, const struct duel_result *duel) {
    SAY(sentence, "Simulated misses per %s, for", item_word(duel));
    FOR_EACH(level, duel->cache_model->levels) {
        SAY(sentence, " %s %s/%zu%s,", text_or(level->name, ""),
            format_bytes((double)level->bytes).text, level->ways,
            level->assumed ? " (shape assumed)" : "");
    }
    SAY(sentence, " TLB %zu/%zu", duel->cache_model->tlb.entries, duel->cache_model->tlb.ways);
}

struct cursor {
    struct table *table;
    struct table_row *row;
    size_t column;
};

static void add_cell(struct cursor *at, const char *heading, struct word cell) {
    if (at->column < TABLE_COLUMN_LIMIT) {
        at->table->headings[at->column] = word_from(heading);
        at->row->cells[at->column++] = cell;
        at->table->column_count = size_max(at->table->column_count, at->column);
    }
}

static void fill_row(struct cursor *at, const struct entry_result *entry, double items) {
    const struct cache_result *cache = entry->cache;
    struct level_misses inner = innermost_level(cache);
    FOR_EACH(level, cache->levels) {
        add_cell(at, level->name, figure_or_dash(level->misses_per_item));
    }
    add_cell(at, "TLB", figure_or_dash(cache->tlb.misses_per_item));
    add_cell(at, "scattered", percent_or_dash(inner.scattered / inner.misses_per_frame));
    add_cell(at, "chained", percent_or_dash(inner.chained / inner.misses_per_frame));
    add_cell(at, "conflict", percent_or_dash(inner.conflict / inner.misses_per_frame));
    add_cell(at, "line use", percent_or_dash(cache->line_utilization));
    add_cell(at, "cache needed", format_bytes((double)cache->working_set_bytes));
    add_cell(at, "instructions", figure_or_dash(cache->instructions_per_frame / items));
    add_cell(at, "mispredicts", figure_or_dash(cache->mispredictions_per_frame / items));
    if (entry->limit) {
        add_cell(at, "bandwidth",
                 format_word("%s of %s", percent_or_dash(entry->limit->share).text,
                             text_or(entry->limit->level, "")));
    }
    at->row->note = blame_in_brief(cache);
}

void add_miss_tables(struct page *page, const struct duel_result *analyzed) {
    assert(analyzed->cache_model);
    page_add(page, (struct block){BLOCK_TABLES});
    struct table *table = page_add_table(page, "variant", analyzed->entries.count);
    table->title = duel_title(analyzed);
    say_model(&table->subtitle, analyzed);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct entry_result *entry = &analyzed->entries.items[i];
        struct table_row *row = &table->rows[i];
        row->label = entry->label;
        if (entry_was_analyzed(entry)) {
            fill_row(&(struct cursor){table, row}, entry, analyzed->items_per_frame);
        } else {
            row->status = entry_is_ok(entry) ? "not simulated" : status_name(entry->status);
            row->reason =
                entry_is_ok(entry) ? text_or(entry->unmeasured.cache, "") : reason_to_print(entry);
            row->emphasis = entry->status == STATUS_FAILED ? ROW_FAILED : ROW_PLAIN;
        }
    }
    add_phase_miss_table(page, analyzed);
}

void add_probe_table(struct page *page, const struct probe_result *probe) {
    page_add(page, (struct block){BLOCK_TABLES, .level = 2});
    struct table *table = page_add_table(page, "level", probe->points.count);
    SAY(&table->title, "Measured latency and bandwidth of one core");
    table->heading = table->title.text;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct probe_point *point = &probe->points.items[i];
        struct cursor at = {table, &table->rows[i]};
        at.row->label = text_or(point->level, "");
        add_cell(&at, "data", format_bytes((double)point->bytes));
        add_cell(&at, "ns/load", figure_or_dash(point->latency_ns));
        add_cell(&at, "read GB/s", figure_or_dash(point->read_gb_per_s));
        add_cell(&at, "read-write GB/s", figure_or_dash(point->read_write_gb_per_s));
    }
}
