#include "race/words/exports.h"

#include "base/statistics.h"
#include "base/storage.h"
#include "present/terminal.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"
#include "results/encoder.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

/* --- A row for each entry. What was not measured is an empty cell. */

/* The columns that depend on what the file holds. */
struct columns {
    text_list parameters, work, cache_levels, phases;
    bool has_spoiled, has_unverified, has_own_builds, has_commands;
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
    if (columns->has_commands) {
        print_figure(&row, "wall_ns", time_by_clock(duel, entry, TIMED_BY_WALL));
        print_figure(&row, "cpu_ns", time_by_clock(duel, entry, TIMED_BY_CPU));
        print_text(&row, "variables", entry->variables);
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
    assert(results->has_conclusions);
    struct arena arena = {0};
    struct columns columns = {0};
    FOR_EACH(duel, results->duels) {
        columns.has_spoiled |= duel->spoiled;
        columns.has_commands |= duel->commands != NULL;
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

/* --- Google Benchmark's JSON, for its compare.py. A repetition is one or more whole processes,
 * since the rounds within a process are not independent; an iteration is one frame. Every entry has
 * as many repetitions, because compare.py's overall mean weighs an entry by its rows. */

static double median_or_nan(const number_list *times) {
    return times->count ? round_figure(median(times->items, times->count)) : NAN;
}

/* collision/uniform/grid_simd/n:1000/radius:1/... */
static struct sentence name_of(const struct duel_result *duel, const struct entry_result *entry) {
    struct sentence name = {{0}};
    SAY(&name, "%s/%s/%s", duel->pattern, duel->scenario, entry->label);
    FOR_EACH(setting, duel->params) {
        SAY(&name, "/%s:%s", setting->name, format_setting(setting->value).text);
    }
    return name;
}

struct times {
    double *wall_ns, *cpu_ns, *frames;
    size_t count;
};

/* One for each process. */
static struct times times_of(const struct entry_result *entry, struct arena *arena) {
    size_t most = entry->samples.count;
    struct times times = {arena_allocate(arena, most, sizeof(double)),
                          arena_allocate(arena, most, sizeof(double)),
                          arena_allocate(arena, most, sizeof(double))};
    FOR_EACH(samples, entry->samples) {
        size_t i = times.count;
        bool by_figure = samples->figure_ns.count > 0;
        times.wall_ns[i] = median_or_nan(by_figure ? &samples->figure_ns : &samples->wall_ns);
        /* The format has no way to leave it out. */
        times.cpu_ns[i] = by_figure || samples->cpu_ns.count == 0 ? times.wall_ns[i]
                                                                  : median_or_nan(&samples->cpu_ns);
        times.frames[i] =
            fmax(1, fmin((double)entry->frames_per_sample, 1e9)) * (double)samples->wall_ns.count;
        times.count += times.wall_ns[i] > 0 && times.cpu_ns[i] > 0;
    }
    return times;
}

/* Replaces runs of successive processes with their geometric means. */
static void reduce_to(struct times *times, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t first = i * times->count / count;
        size_t end = (i + 1) * times->count / count;
        double wall_logs = 0;
        double cpu_logs = 0;
        double frames = 0;
        for (size_t k = first; k < end; k++) {
            wall_logs += log(times->wall_ns[k]);
            cpu_logs += log(times->cpu_ns[k]);
            frames += times->frames[k];
        }
        times->wall_ns[i] = exp(wall_logs / (double)(end - first));
        times->cpu_ns[i] = exp(cpu_logs / (double)(end - first));
        times->frames[i] = frames;
    }
    times->count = count;
}

static size_t count_repetitions(const struct results *results, struct arena *arena) {
    size_t fewest = SIZE_MAX;
    FOR_EACH(duel, results->duels) {
        FOR_EACH(entry, duel->entries) {
            size_t count = has_sound_time(duel, entry) ? times_of(entry, arena).count : 0;
            fewest = count > 0 ? size_min(fewest, count) : fewest;
        }
    }
    return fewest;
}

struct family {
    struct sentence name;
    size_t index, repetitions;
    bool unverified;
};

static json_t *add_row(json_t *rows, const struct family *family, const char *aggregate,
                       double iterations, double wall, double cpu) {
    struct sentence name = family->name;
    SAY(&name, "%s%s", aggregate ? "_" : "", text_or(aggregate, ""));
    json_t *row = json_object();
    set_member(row, "name", encode_text(name.text));
    set_member(row, "family_index", json_integer((json_int_t)family->index));
    set_member(row, "per_family_instance_index", json_integer(0));
    set_member(row, "run_name", encode_text(family->name.text));
    set_member(row, "run_type", json_string(aggregate ? "aggregate" : "iteration"));
    set_member(row, "repetitions", json_integer((json_int_t)family->repetitions));
    set_member(row, "iterations", json_integer((json_int_t)iterations));
    set_member(row, "real_time", json_real(round_figure(wall)));
    set_member(row, "cpu_time", json_real(round_figure(cpu)));
    set_member(row, "time_unit", json_string("ns"));
    if (family->unverified) {
        set_member(row, "label", json_string("unverified"));
    }
    json_array_append_new(rows, row);
    return row;
}

static double deviation_of(const double *values, size_t count) {
    return sqrt(variance_of(values, count));
}

static void add_family(json_t *rows, const struct family *family, struct times times) {
    static const struct {
        const char *name;
        double (*of)(const double *values, size_t count);
        size_t fewest;
    } aggregates[] = {{"mean", mean_of, 1}, {"median", median, 1}, {"stddev", deviation_of, 2}};
    size_t count = family->repetitions;
    reduce_to(&times, count);
    for (size_t i = 0; i < count; i++) {
        json_t *row =
            add_row(rows, family, NULL, times.frames[i], times.wall_ns[i], times.cpu_ns[i]);
        set_member(row, "repetition_index", json_integer((json_int_t)i));
    }
    for (size_t i = 0; i < COUNT_OF(aggregates) && count >= aggregates[i].fewest; i++) {
        json_t *row =
            add_row(rows, family, aggregates[i].name, (double)count,
                    aggregates[i].of(times.wall_ns, count), aggregates[i].of(times.cpu_ns, count));
        set_member(row, "aggregate_name", json_string(aggregates[i].name));
        set_member(row, "aggregate_unit", json_string("time"));
    }
}

void export_gbench(const struct results *results) {
    assert(results->has_conclusions);
    json_t *rows = json_array();
    struct arena arena = {0};
    struct family family = {.repetitions = count_repetitions(results, &arena)};
    FOR_EACH(duel, results->duels) {
        if (duel->spoiled) {
            /* The format cannot say so, and compare.py would take the times at their word. */
            print_warning("left out a duel that other work on the machine spoiled: %s",
                          duel_title(duel).text);
        }
        FOR_EACH(entry, duel->entries) {
            struct times times = times_of(entry, &arena);
            if (has_sound_time(duel, entry) && times.count > 0) {
                family.name = name_of(duel, entry);
                family.unverified = entry->unverified;
                add_family(rows, &family, times);
                family.index++;
            }
        }
    }
    print_json(json_pack("{s{ssssss}so}", "context", "date", text_or(results->started, ""),
                         "executable", "cacheduel", "cpu", text_or(results->machine.cpu, ""),
                         "benchmarks", rows));
    arena_free(&arena);
}
