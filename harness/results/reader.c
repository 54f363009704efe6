#include "results/reader.h"

#include "common/storage.h"
#include "results/format.h"
#include "results/json_file.h"
#include "results/migration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void read_value(struct arena *arena, const struct type *type, json_t *json, void *value);

static const char *copy_text(struct arena *arena, const char *text) {
    return text && *text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

static double number_or_nan(const json_t *json) {
    return json_is_number(json) ? json_number_value(json) : NAN;
}

static size_t whole_number_or(const json_t *json, double most, size_t otherwise) {
    double number = number_or_nan(json);
    return number >= 0 && number <= most ? (size_t)number : otherwise;
}

/* The value of that name, or else the one that stands for null. */
static int enum_value(const struct type *type, const json_t *json) {
    int null_value = 0;
    for (int value = 0; value < (int)type->count; value++) {
        if (text_equal(type->names[value], json_string_value(json))) {
            return value;
        }
        null_value = type->names[value] ? null_value : value;
    }
    return null_value;
}

static bool is_unknown_name(const struct type *type, const json_t *json) {
    return type->kind == TYPE_ENUM && json_is_string(json) && !type->names[enum_value(type, json)];
}

/* Takes the known fields out of `json`, and keeps what is left. */
static void read_record(struct arena *arena, const struct type *type, json_t *json, char *record) {
    for (const struct field *field = type->fields; field < type->fields + type->count; field++) {
        json_t *member = json_object_get(json, field->key);
        read_value(arena, field->type, member, record + field->offset);
        if (!is_unknown_name(field->type, member)) {
            json_object_del(json, field->key);
        }
    }
    if (json_object_size(json) > 0) {
        char *rest = json_dumps(json, JSON_COMPACT);
        if (!rest) {
            out_of_memory();
        }
        *(const char **)(record + type->unknown_offset) = copy_text(arena, rest);
        free(rest);
    }
}

static void read_list(struct arena *arena, const struct type *element, json_t *json, void *value) {
    untyped_list list = {.capacity = json_array_size(json)};
    list.items = json_is_array(json) ? arena_allocate(arena, list.capacity, element->size) : NULL;
    for (size_t i = 0; i < list.capacity; i++) {
        json_t *item = json_array_get(json, i);
        /* So that no list of texts holds a NULL. */
        if (element->kind != TYPE_TEXT || json_string_length(item) > 0) {
            read_value(arena, element, item, list.items + list.count++ * element->size);
        }
    }
    memcpy(value, &list, sizeof list);
}

static void read_map(struct arena *arena, const struct type *element, json_t *json, void *list) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(json, key, member) {
        char *item = arena_append(arena, list, map_item_size(element));
        *(const char **)item = arena_copy(arena, key, strlen(key) + 1);
        read_value(arena, element, member, item + MAP_ELEMENT_OFFSET);
    }
}

/* Into zeroed memory. `json` is NULL for what is absent. */
static void read_value(struct arena *arena, const struct type *type, json_t *json, void *value) {
    switch (type->kind) {
    case TYPE_TEXT:
        *(const char **)value = copy_text(arena, json_string_value(json));
        break;
    case TYPE_FIGURE:
        *(double *)value = number_or_nan(json);
        break;
    case TYPE_COUNT:
    case TYPE_INTEGER:
        *(size_t *)value = whole_number_or(json, 1e18, 0);
        break;
    case TYPE_CPU:
        *(int *)value = (int)whole_number_or(json, 1e9, (size_t)NOT_PINNED);
        break;
    case TYPE_FLAG:
        *(bool *)value = json_is_true(json);
        break;
    case TYPE_SWITCH:
        *(enum switch_state *)value =
            json_is_boolean(json) ? switch_from(json_is_true(json)) : SWITCH_UNKNOWN;
        break;
    case TYPE_ENUM:
        *(int *)value = enum_value(type, json);
        break;
    case TYPE_SETTING:
        *(struct setting_value *)value = (struct setting_value){
            copy_text(arena, json_string_value(json)), number_or_nan(json), json_is_integer(json)};
        break;
    case TYPE_RECORD:
        read_record(arena, type, json, value);
        break;
    case TYPE_POINTER:
        if (json_is_object(json)) {
            *(void **)value = arena_allocate(arena, 1, type->element->size);
            read_value(arena, type->element, json, *(void **)value);
        }
        break;
    case TYPE_LIST:
        read_list(arena, type->element, json, value);
        break;
    case TYPE_MAP:
        read_map(arena, type->element, json, value);
        break;
    }
}

static bool is_valid_duel(const struct duel_result *duel) {
    bool valid = duel->pattern && duel->scenario && duel_size(duel) >= 0 && duel->entries.items;
    FOR_EACH(entry, duel->entries) {
        valid &= entry->variant && entry->status != STATUS_UNKNOWN &&
                 (!entry_is_ok(entry) || entry_was_timed(entry) || entry_was_analyzed(entry));
    }
    return valid;
}

static bool check_results(const struct results *results, const char *path,
                          struct failure *failure) {
    if (!text_equal(results->format, RESULTS_FORMAT)) {
        return FAIL(failure, "%s is not a cacheduel results file", path);
    }
    if (results->version > RESULTS_VERSION) {
        return FAIL(failure,
                    "%s has format version %zu, and this cacheduel reads up to %d; use a newer one",
                    path, results->version, RESULTS_VERSION);
    }
    if (results->version == 0 || !results->duels.items) {
        return FAIL(failure, "%s is damaged: it has no valid version or list of duels", path);
    }
    for (size_t i = 0; i < results->duels.count; i++) {
        if (!is_valid_duel(&results->duels.items[i])) {
            return FAIL(failure, "%s is damaged: duel %zu lacks a name, size, status or time", path,
                        i + 1);
        }
    }
    return true;
}

bool results_load(struct results *results, const char *path, struct failure *failure) {
    *results = (struct results){0};
    json_t *json = json_file_parse(path, failure);
    if (!json) {
        return false;
    }
    migrate_results(json);
    read_value(&results->arena, &results_type, json, results);
    json_decref(json);
    bool valid = check_results(results, path, failure);
    if (!valid) {
        results_free(results);
    }
    return valid;
}
