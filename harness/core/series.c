#include "series.h"

#include "results.h"

#include <stdlib.h>

json_t *params_without(const json_t *duel, const char *parameter) {
    json_t *params = json_copy(json_object_get(duel, "params"));
    json_object_del(params, parameter);
    return params;
}

/* Equal for the duels of one series. Release it with free. */
static char *signature_of(const json_t *duel, const char *parameter) {
    json_t *parts = json_pack("[ssO?O?so]", text_at(duel, "pattern"), text_at(duel, "scenario"),
                              json_object_get(duel, "seed"), json_object_get(duel, "trace"),
                              parameter, params_without(duel, parameter));
    const json_t *entries = json_object_get(duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        json_array_append_new(parts, json_pack("[sss]", entry_label(entry), text_at(entry, "isa"),
                                               code_digest_of(entry)));
    }
    char *signature = json_dumps(parts, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(parts);
    if (!signature) {
        out_of_memory();
    }
    return signature;
}

static bool can_join_a_series(const json_t *duel) {
    const json_t *entries = json_object_get(duel, "entries");
    bool any_timed = false;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        any_timed |= entry_was_timed(json_array_get(entries, i));
    }
    return any_timed && json_array_size(entries) <= ENTRY_LIMIT;
}

/* By signature: the parameter, followed by the index of each duel. */
static json_t *group_duels(const json_t *duels) {
    json_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(duels); i++) {
        const json_t *duel = json_array_get(duels, i);
        json_t *params = can_join_a_series(duel) ? json_object_get(duel, "params") : NULL;
        const char *parameter = NULL;
        const json_t *value = NULL;
        json_object_foreach(params, parameter, value) {
            char *signature = signature_of(duel, parameter);
            if (!json_object_get(groups, signature)) {
                put(groups, signature, json_pack("[s]", parameter));
            }
            json_array_append_new(json_object_get(groups, signature), json_integer((json_int_t)i));
            free(signature);
        }
    }
    return groups;
}

static struct point point_of(const json_t *duels, size_t index, const char *parameter) {
    const json_t *duel = json_array_get(duels, index);
    json_t *value = json_object_get(json_object_get(duel, "params"), parameter);
    if (json_is_number(value)) {
        return (struct point){duel, index, value, json_number_value(value)};
    }
    const json_t *choices =
        json_object_get(json_object_get(json_object_get(duel, "about"), "choices"), parameter);
    size_t place = 0;
    while (place < json_array_size(choices) && !json_equal(json_array_get(choices, place), value)) {
        place++;
    }
    return (struct point){duel, index, value,
                          (double)(place < json_array_size(choices) ? place : place + index)};
}

static int compare_points(const void *left, const void *right) {
    const struct point *a = left;
    const struct point *b = right;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

void for_each_series(const json_t *duels, void (*visit)(void *context, const struct series *series),
                     void *context) {
    json_t *groups = group_duels(duels);
    const char *signature = NULL;
    const json_t *group = NULL;
    json_object_foreach(groups, signature, group) {
        const char *parameter = json_string_value(json_array_get(group, 0));
        size_t count = json_array_size(group) - 1;
        struct point *points = must_allocate(count, sizeof *points);
        for (size_t i = 0; i < count; i++) {
            points[i] = point_of(duels, (size_t)json_integer_value(json_array_get(group, i + 1)),
                                 parameter);
        }
        qsort(points, count, sizeof *points, compare_points);
        visit(context, &(struct series){parameter, points, count});
        free(points);
    }
    json_decref(groups);
}

json_t *series_to_json(const struct series *series) {
    const json_t *first = series->points[0].duel;
    json_t *indices = json_array();
    for (size_t i = 0; i < series->count; i++) {
        json_array_append_new(indices, json_integer((json_int_t)series->points[i].index));
    }
    return json_pack("{sssssssoso}", "pattern", text_at(first, "pattern"), "scenario",
                     text_at(first, "scenario"), "parameter", series->parameter, "fixed",
                     params_without(first, series->parameter), "duels", indices);
}
