/* A row for each entry. What was not measured is an empty cell. */
#include "output/export.h"
#include "output/sentence.h"

#include <inttypes.h>
#include <math.h>

/* The columns that depend on what the file holds. */
struct columns {
    text_list parameters, work, cache_levels, phases;
    bool has_spoiled, has_unverified, has_own_builds;
};

struct row {
    bool is_header;
    size_t cells;
};

static void print_text(struct row *row, const char *heading, const char *text) {
    printf("%s", row->cells++ ? "," : "");
    print_csv_text(row->is_header ? heading : text_or(text, ""), stdout);
}

static void print_number(struct row *row, const char *heading, struct word number) {
    if (row->is_header) {
        print_text(row, heading, NULL);
    } else {
        printf("%s%s", row->cells++ ? "," : "", number.text);
    }
}

static void print_figure(struct row *row, const char *heading, double value) {
    print_number(row, heading, format_setting((struct setting_value){.number = value}));
}

static void print_count(struct row *row, const char *heading, size_t count) {
    print_figure(row, heading, count ? (double)count : NAN);
}

static const char *flag_text(bool flag) {
    return flag ? "true" : "false";
}

static void print_duel_cells(struct row *row, const struct duel_result *duel) {
    print_text(row, "pattern", duel->pattern);
    print_text(row, "scenario", duel->scenario);
    print_text(row, "trace", duel->recording.name);
    print_number(row, "seed", format_word("%" PRIu64, duel->seed));
    print_text(row, "baseline", duel->baseline);
    print_text(row, "winner", duel->spoiled ? NULL : duel->winner);
}

static void print_entry_cells(struct row *row, const struct entry_result *entry) {
    print_text(row, "variant", entry->variant);
    print_text(row, "label", entry->label);
    print_text(row, "kind", entry->kind);
    print_text(row, "isa", entry->isa);
    print_text(row, "status", status_name(entry->status));
    print_text(row, "reason", entry->reason);
    print_text(row, "contender", flag_text(entry->contender));
    print_figure(row, "ns_per_frame", entry->ns_per_frame);
    print_figure(row, "ns_per_item", entry->ns_per_item);
    print_figure(row, "speedup", entry->speedup.estimate);
    print_figure(row, "speedup_low", entry->speedup.low);
    print_figure(row, "speedup_high", entry->speedup.high);
    print_count(row, "bytes", entry->bytes);
    print_count(row, "peak_bytes", entry->peak_bytes);
    print_text(row, "digest", entry->digest);
    print_figure(row, "frame_ns_p50", entry->frame_ns.p50);
    print_figure(row, "frame_ns_p99", entry->frame_ns.p99);
    print_figure(row, "frame_ns_max", entry->frame_ns.max);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        print_figure(row, counter_names[i], entry->counters.per_frame[i]);
    }
}

#define TLB_LEVEL "TLB"

static double misses_in(const struct cache_result *cache, const char *name) {
    FOR_EACH(level, cache->levels) {
        if (text_equal(level->name, name)) {
            return level->misses_per_frame;
        }
    }
    return text_equal(name, TLB_LEVEL) ? cache->tlb.misses_per_frame : NAN;
}

static void print_cache_cells(struct row *row, const struct columns *columns,
                              const struct entry_result *entry) {
    const struct cache_result *cache = entry->cache;
    FOR_EACH(name, columns->cache_levels) {
        print_figure(row, format_word("simulated_%s_misses", *name).text,
                     cache ? misses_in(cache, *name) : NAN);
    }
    print_figure(row, "simulated_line_utilization", cache ? cache->line_utilization : NAN);
    print_count(row, "simulated_working_set_bytes", cache ? cache->working_set_bytes : 0);
    print_text(row, "simulated_partial", cache ? flag_text(cache->partial) : NULL);
    print_text(row, "limit_level", entry->limit ? entry->limit->level : NULL);
    print_figure(row, "limit_share", entry->limit ? entry->limit->share : NAN);
}

static void print_row(struct row row, const struct columns *columns, const struct duel_result *duel,
                      const struct entry_result *entry) {
    print_duel_cells(&row, duel);
    print_entry_cells(&row, entry);
    FOR_EACH(name, columns->parameters) {
        struct setting_value value = setting_of(&duel->params, *name);
        if (value.choice) {
            print_text(&row, *name, value.choice);
        } else {
            print_figure(&row, *name, value.number);
        }
    }
    FOR_EACH(name, columns->work) {
        print_figure(&row, *name, work_of(entry, *name));
    }
    print_cache_cells(&row, columns, entry);
    if (columns->has_spoiled) {
        print_text(&row, "spoiled", flag_text(duel->spoiled));
    }
    if (columns->has_unverified) {
        print_text(&row, "unverified", flag_text(entry->unverified));
    }
    if (columns->has_own_builds) {
        print_text(&row, "compiler", entry->compiler);
        print_text(&row, "flags", entry->flags);
        print_text(&row, "toolchain", entry->toolchain);
    }
    FOR_EACH(name, columns->phases) {
        struct sentence heading = {{0}};
        SAY(&heading, "phase_ns_%s", *name);
        print_figure(&row, heading.text, phase_ns_of(entry, *name));
    }
    putchar('\n');
}

static void add_columns_for(struct columns *columns, const struct entry_result *entry,
                            struct arena *arena) {
    columns->has_unverified |= entry->unverified;
    columns->has_own_builds |= entry->compiler != NULL;
    FOR_EACH(phase, entry->phase_ns) {
        add_if_new(arena, &columns->phases, phase->name);
    }
    FOR_EACH(figure, entry->work) {
        add_if_new(arena, &columns->work, figure->name);
    }
    if (entry->cache) {
        FOR_EACH(level, entry->cache->levels) {
            add_if_new(arena, &columns->cache_levels, text_or(level->name, ""));
        }
        add_if_new(arena, &columns->cache_levels, TLB_LEVEL);
    }
}

void export_csv(const struct results *results) {
    struct arena arena = {0};
    struct columns columns = {0};
    FOR_EACH(duel, results->duels) {
        columns.has_spoiled |= duel->spoiled;
        FOR_EACH(setting, duel->params) {
            add_if_new(&arena, &columns.parameters, setting->name);
        }
        FOR_EACH(entry, duel->entries) {
            add_columns_for(&columns, entry, &arena);
        }
    }
    print_row((struct row){.is_header = true}, &columns, &(struct duel_result){0},
              &(struct entry_result){0});
    FOR_EACH(duel, results->duels) {
        FOR_EACH(entry, duel->entries) {
            print_row((struct row){0}, &columns, duel, entry);
        }
    }
    arena_free(&arena);
}
