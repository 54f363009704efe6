/* Google Benchmark's JSON, for its compare.py. A repetition is one or more whole processes, since
 * the rounds within a process are not independent; an iteration is one frame. Every entry has as
 * many repetitions, because compare.py's overall mean weighs an entry by its rows. */
#include "output/export.h"

#include "common/storage.h"
#include "output/verdict_text.h"
#include "results/encoder.h"
#include "stats/statistics.h"

#include <math.h>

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
        times.wall_ns[i] = median_or_nan(&samples->wall_ns);
        times.cpu_ns[i] = median_or_nan(&samples->cpu_ns);
        times.frames[i] =
            fmax(1, fmin((double)entry->frames_per_sample, 1e9)) * (double)samples->cpu_ns.count;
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
    json_t *rows = json_array();
    struct arena arena = {0};
    struct family family = {.repetitions = count_repetitions(results, &arena)};
    FOR_EACH(duel, results->duels) {
        if (duel->spoiled) {
            /* The format cannot say so, and compare.py would take the times at their word. */
            struct sentence title = duel_title(duel);
            text_make_printable(title.text);
            fprintf(stderr,
                    "Warning: left out a duel that other work on the machine spoiled: %s.\n",
                    title.text);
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
