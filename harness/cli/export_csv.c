/* A row for each entry. What was not measured is an empty cell. */
#include "export.h"

#include "counter_events.h"
#include "storage.h"
#include "verdict_text.h"

struct column {
    const char *heading;
    const char *key, *inner_key;
};

static const struct column duel_columns[] = {
    {"pattern", "pattern", NULL}, {"scenario", "scenario", NULL}, {"trace", "trace", "name"},
    {"seed", "seed", NULL},       {"baseline", "baseline", NULL}, {"winner", "winner", NULL},
};

static const struct column entry_columns[] = {
    {"variant", "variant", NULL},
    {"label", "label", NULL},
    {"kind", "kind", NULL},
    {"isa", "isa", NULL},
    {"status", "status", NULL},
    {"reason", "reason", NULL},
    {"contender", "contender", NULL},
    {"ns_per_frame", "ns_per_frame", NULL},
    {"ns_per_item", "ns_per_item", NULL},
    {"speedup", "speedup", "estimate"},
    {"speedup_low", "speedup", "low"},
    {"speedup_high", "speedup", "high"},
    {"bytes", "bytes", NULL},
    {"peak_bytes", "peak_bytes", NULL},
    {"digest", "digest", NULL},
    {"frame_ns_p50", "frame_ns", "p50"},
    {"frame_ns_p99", "frame_ns", "p99"},
    {"frame_ns_max", "frame_ns", "max"},
};

static const struct column cause_columns[] = {
    {"simulated_line_utilization", "cache", "line_utilization"},
    {"simulated_working_set_bytes", "cache", "working_set_bytes"},
    {"simulated_partial", "cache", "partial"},
    {"limit_level", "limit", "level"},
    {"limit_share", "limit", "share"},
};

/* With a heading, prints that in place of the value. */
static void print_cell(size_t *printed, const char *heading, const json_t *value) {
    printf("%s", (*printed)++ ? "," : "");
    if (heading || json_is_string(value)) {
        print_csv_text(heading ? heading : json_string_value(value), stdout);
    } else if (json_is_integer(value)) {
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_boolean(value)) {
        printf("%s", json_is_true(value) ? "true" : "false");
    } else {
        printf("%s", format_setting(value).text);
    }
}

static void print_columns(size_t *printed, const struct column *columns, size_t count,
                          const json_t *object) {
    for (const struct column *column = columns; column < columns + count; column++) {
        const json_t *value = json_object_get(object, column->key);
        print_cell(printed, object ? NULL : column->heading,
                   column->inner_key ? json_object_get(value, column->inner_key) : value);
    }
}

/* A column for each key of `names`.  */
static void print_members(size_t *printed, json_t *names, bool header, const json_t *members) {
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        const char *key = json_object_iter_key(at);
        print_cell(printed, header ? key : NULL, json_object_get(members, key));
    }
}

/* The entry's simulated misses for each frame, by their headings. */
static json_t *misses_of(const json_t *entry) {
    const json_t *cache = json_object_get(entry, "cache");
    const json_t *levels = json_object_get(cache, "levels");
    json_t *misses = json_object();
    for (size_t i = 0; i <= json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        struct word heading = {{0}};
        text_append(heading.text, sizeof heading.text, "simulated_%s_misses",
                    level ? text_at(level, "name") : "TLB");
        json_object_set(
            misses, heading.text,
            json_object_get(level ? level : json_object_get(cache, "tlb"), "misses_per_frame"));
    }
    return misses;
}

/* Without a duel and an entry, prints the header. */
static void print_row(json_t *parameters, json_t *work, json_t *misses, const json_t *duel,
                      const json_t *entry) {
    size_t printed = 0;
    print_columns(&printed, duel_columns, COUNT_OF(duel_columns), duel);
    print_columns(&printed, entry_columns, COUNT_OF(entry_columns), entry);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        print_cell(&printed, entry ? NULL : counter_names[i],
                   json_object_get(json_object_get(entry, "counters"), counter_names[i]));
    }
    print_members(&printed, parameters, !duel, json_object_get(duel, "params"));
    print_members(&printed, work, !entry, json_object_get(entry, "work"));
    json_t *own_misses = misses_of(entry);
    print_members(&printed, misses, !entry, own_misses);
    json_decref(own_misses);
    print_columns(&printed, cause_columns, COUNT_OF(cause_columns), entry);
    putchar('\n');
}

void export_csv(const json_t *results) {
    const json_t *duels = json_object_get(results, "duels");
    json_t *parameters = json_object();
    json_t *work = json_object();
    json_t *misses = json_object();
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        json_object_update_missing(parameters, json_object_get(json_array_get(duels, d), "params"));
        for (size_t e = 0; e < json_array_size(entries); e++) {
            json_object_update_missing(work, json_object_get(json_array_get(entries, e), "work"));
            json_t *own_misses = misses_of(json_array_get(entries, e));
            json_object_update_missing(misses, own_misses);
            json_decref(own_misses);
        }
    }
    print_row(parameters, work, misses, NULL, NULL);
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        for (size_t e = 0; e < json_array_size(entries); e++) {
            print_row(parameters, work, misses, json_array_get(duels, d),
                      json_array_get(entries, e));
        }
    }
    json_decref(parameters);
    json_decref(work);
    json_decref(misses);
}
