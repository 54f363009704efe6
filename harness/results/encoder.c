#include "results/encoder.h"

#include "base/storage.h"
#include "results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *encode_text(const char *text) {
    json_t *json = text && *text ? json_string(text) : json_null();
    if (text && !json) {
        char *printable = must_copy(text, strlen(text) + 1, 1);
        text_make_printable(printable);
        json = json_string(printable);
        free(printable);
    }
    return json;
}

void set_member(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        out_of_memory();
    }
}

void print_json(json_t *json) {
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(json);
}

static json_t *encode_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *encode_setting(const struct setting_value *value) {
    if (value->choice) {
        return encode_text(value->choice);
    }
    return value->whole && fabs(value->number) < 1e18 ? json_integer((json_int_t)value->number)
                                                      : encode_figure(value->number);
}

/* A name that an enum lacks is among them too, and takes the place of its null. */
static void add_unknown_fields(json_t *object, const char *unknown) {
    json_t *fields = json_loads(unknown, 0, NULL);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(fields, key, value) {
        if (!json_object_get(object, key) || json_is_null(json_object_get(object, key))) {
            set_member(object, key, json_incref(value));
        }
    }
    json_decref(fields);
}

static json_t *encode_record(const struct type *type, const char *record) {
    json_t *object = json_object();
    bool has_values = false;
    for (const struct field *field = type->fields; field < type->fields + type->count; field++) {
        json_t *value = encode(field->type, record + field->offset);
        has_values |= !json_is_null(value);
        if (!json_is_null(value) || !type->omits_nulls) {
            set_member(object, field->key, value);
        }
    }
    const char *unknown = *(const char *const *)(record + type->unknown_offset);
    if (unknown) {
        add_unknown_fields(object, unknown);
    } else if (type->nullable && !has_values) {
        json_decref(object);
        return json_null();
    }
    return object;
}

static json_t *encode_list(const struct type *type, untyped_list list) {
    json_t *array = type->nullable && !list.items ? json_null() : json_array();
    for (size_t i = 0; i < list.count; i++) {
        if (json_array_append_new(
                array, encode(type->element, list.items + i * type->element->size)) != 0) {
            out_of_memory();
        }
    }
    return array;
}

static json_t *encode_map(const struct type *element, untyped_list list) {
    json_t *object = json_object();
    for (size_t i = 0; i < list.count; i++) {
        const char *item = list.items + i * map_item_size(element);
        set_member(object, *(const char *const *)item, encode(element, item + MAP_ELEMENT_OFFSET));
    }
    return object;
}

static untyped_list list_at(const void *value) {
    untyped_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

/* Users' code words some texts, such as an exception's, and compilers put paths into names. */
static json_t *encode_without_folders(const char *text) {
    if (!text || !strpbrk(text, "/\\")) {
        return encode_text(text);
    }
    char *copy = must_copy(text, strlen(text) + 1, 1);
    text_remove_folders(copy);
    json_t *json = encode_text(copy);
    free(copy);
    return json;
}

json_t *encode(const struct type *type, const void *value) {
    if (type->is_source) {
        return type->kind == TYPE_LIST ? json_array() : json_null();
    }
    switch (type->kind) {
    case TYPE_TEXT:
        return encode_without_folders(*(const char *const *)value);
    case TYPE_FIGURE:
        return encode_figure(*(const double *)value);
    case TYPE_COUNT:
        return *(const size_t *)value ? json_integer((json_int_t) * (const size_t *)value)
                                      : json_null();
    case TYPE_INTEGER:
        return json_integer((json_int_t) * (const size_t *)value);
    case TYPE_INT:
        return *(const int *)value == -1 ? json_null() : json_integer(*(const int *)value);
    case TYPE_FLAG:
        return json_boolean(*(const bool *)value);
    case TYPE_SWITCH:
        return *(const enum switch_state *)value == SWITCH_UNKNOWN
                   ? json_null()
                   : json_boolean(*(const enum switch_state *)value == SWITCH_ON);
    case TYPE_ENUM:
        return encode_text(type->names[*(const int *)value]);
    case TYPE_SETTING:
        return encode_setting(value);
    case TYPE_RECORD:
        return encode_record(type, value);
    case TYPE_POINTER:
        return *(void *const *)value ? encode(type->element, *(void *const *)value) : json_null();
    case TYPE_LIST:
        return encode_list(type, list_at(value));
    case TYPE_MAP:
        return encode_map(type->element, list_at(value));
    }
    return NULL;
}

json_t *encode_texts(text_list texts) {
    json_t *array = json_array();
    FOR_EACH(text, texts) {
        json_array_append_new(array, encode_text(*text));
    }
    return array;
}

json_t *encode_words(const struct word *words, size_t count) {
    json_t *texts = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(texts, encode_text(words[i].text));
    }
    return texts;
}
