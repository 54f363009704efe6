/* Google Benchmark's JSON, for its compare.py. A repetition is one process, since the rounds within
 * a process are not independent; an iteration is one frame. */
#include "export.h"

#include "statistics.h"
#include "storage.h"
#include "verdict_text.h"

#include <math.h>
#include <stdlib.h>

/* 0 if there are none. */
static double median_of(const json_t *array) {
    size_t count = json_array_size(array);
    double *values = must_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = json_number_value(json_array_get(array, i));
    }
    double middle = count ? median(values, count) : 0;
    free(values);
    return middle;
}

/* collision/uniform/grid_simd/n:1000/radius:1/... */
static json_t *name_of(const json_t *duel, const json_t *entry) {
    char name[SENTENCE_SIZE] = "";
    text_append(name, sizeof name, "%s/%s/%s", text_at(duel, "pattern"), text_at(duel, "scenario"),
                entry_label(entry));
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(json_object_get(duel, "params"), key, value) {
        text_append(name, sizeof name, "/%s:%s", key, format_setting(value).text);
    }
    return text_or_null(name);
}

static void add_repetitions(json_t *rows, const json_t *duel, const json_t *entry, size_t family) {
    const json_t *processes = json_object_get(entry, "samples");
    double frames = fmax(1, fmin(number_at(entry, "frames_per_sample"), 1e12));
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *cpu_ns = json_object_get(json_array_get(processes, i), "cpu_ns");
        const json_t *wall_ns = json_object_get(json_array_get(processes, i), "wall_ns");
        if (median_of(cpu_ns) <= 0 || median_of(wall_ns) <= 0) {
            continue;
        }
        json_t *row = json_object();
        put(row, "name", name_of(duel, entry));
        put(row, "family_index", json_integer((json_int_t)family));
        put(row, "per_family_instance_index", json_integer(0));
        put(row, "run_name", name_of(duel, entry));
        put(row, "run_type", json_string("iteration"));
        put(row, "repetitions", json_integer((json_int_t)json_array_size(processes)));
        put(row, "repetition_index", json_integer((json_int_t)i));
        put(row, "iterations",
            json_integer((json_int_t)(frames * (double)json_array_size(cpu_ns))));
        put(row, "real_time", figure_or_null(median_of(wall_ns)));
        put(row, "cpu_time", figure_or_null(median_of(cpu_ns)));
        put(row, "time_unit", json_string("ns"));
        json_array_append_new(rows, row);
    }
}

void export_gbench(const json_t *results) {
    json_t *rows = json_array();
    const json_t *duels = json_object_get(results, "duels");
    size_t family = 0;
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        for (size_t e = 0; e < json_array_size(entries); e++) {
            if (entry_was_timed(json_array_get(entries, e))) {
                add_repetitions(rows, json_array_get(duels, d), json_array_get(entries, e),
                                family++);
            }
        }
    }
    json_t *document = json_pack(
        "{s{ssssss}so}", "context", "date", text_at(results, "started"), "executable", "cacheduel",
        "cpu", text_at(json_object_get(results, "machine"), "cpu"), "benchmarks", rows);
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(document);
}
