#include "results/reader.h"

#include "base/limits.h"
#include "base/os/files.h"
#include "base/storage.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/xz_stream.h"
#include "results/format.h"
#include "results/migration.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- A results file's JSON, as it may have been saved again or packed with xz. */

#define BLANKS " \t\r\n"

static bool refuse_size(const char *path, struct failure *failure) {
    return FAIL(failure, "cannot read %s: a results file can hold at most %s, unpacked", path,
                format_bytes(MOST_RESULTS_BYTES).text);
}

/* With a terminator. It stops early at text that is no JSON object. */
static bool read_whole_text(struct buffer *text, FILE *stream, const char *path,
                            struct failure *failure) {
    struct text_stream *source = must_allocate(1, sizeof *source);
    source->stream = stream;
    if (looks_like_xz(stream)) {
        source->unpack = xz_read;
        source->unpacker = xz_open(stream);
    }
    size_t count = 0;
    size_t start = 0;
    do {
        char *room = buffer_append(text, RAW_BYTES + 1);
        count = text_stream_read(source, room, RAW_BYTES, failure);
        text->used -= RAW_BYTES + 1 - (count == SIZE_MAX ? 0 : count);
        ((char *)text->data)[text->used] = '\0';
        start += strspn((char *)text->data + start, BLANKS);
    } while (count > 0 && count != SIZE_MAX && text->used <= MOST_RESULTS_BYTES &&
             (start == text->used || ((char *)text->data)[start] == '{'));
    int error = source->error;
    xz_close(source->unpacker);
    free(source);
    char first = ((char *)text->data)[start];
    if (count == SIZE_MAX) {
        return FAIL(failure, "cannot read %s: %s", path,
                    error == EBADMSG ? "its xz data is damaged or cut short" : failure->text);
    }
    if (text->used > MOST_RESULTS_BYTES) {
        return refuse_size(path, failure);
    }
    return first == '{' || FAIL(failure, "%s is not a cacheduel results file: it is %s", path,
                                !first         ? "empty"
                                : first == '<' ? "a web page or XML"
                                               : "not the JSON that `run -o` writes");
}

static const char *closing_quote(const char *at) {
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1]) {
        at += 2;
    }
    return at;
}

static size_t count_duels(const char *json) {
    size_t duels = 0;
    size_t depth = 0;
    bool is_in_duels = false;
    for (const char *at = json; *at; at += *at != '\0') {
        if (*at == '"') {
            is_in_duels = depth == 1 ? text_starts_with(at, "\"duels\"") : is_in_duels;
            at = closing_quote(at + 1);
        } else {
            duels += is_in_duels && depth == 2 && *at == '{';
            depth += (size_t)((*at == '{' || *at == '[') - (*at == '}' || *at == ']'));
        }
    }
    return duels;
}

static json_t *parse_text(const struct buffer *text, const char *path, struct failure *failure) {
    size_t duels = count_duels(text->data);
    if (duels > MOST_SAVED_DUELS) {
        describe_failure(
            failure, "cannot read %s: it has %s duels, and a results file can hold at most %s",
            path, format_count((double)duels).text, format_count(MOST_SAVED_DUELS).text);
        return NULL;
    }
    json_error_t error;
    json_t *json = json_loadb(text->data, text->used, 0, &error);
    if (!json && json_error_code(&error) == json_error_invalid_utf8) {
        describe_failure(
            failure,
            "%s was saved in an encoding other than UTF-8, as line %d shows; save it as UTF-8",
            path, error.line);
    } else if (!json) {
        describe_failure(failure,
                         "%s is not a cacheduel results file, or is cut short: line %d: %s", path,
                         error.line, error.text);
    }
    return json;
}

/* The path "-" is standard input. NULL on failure. A file with too many bytes or duels is refused
 * before it is parsed, since parsing takes far longer than reading. */
static json_t *json_file_parse(const char *path, struct failure *failure) {
    bool is_piped = text_equal(path, "-");
    if (!is_piped && file_size(path) > MOST_RESULTS_BYTES) {
        refuse_size(path, failure);
        return NULL;
    }
    FILE *file = is_piped ? stdin : fopen(path, "rb");
    if (!file) {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    const char *name = is_piped ? "standard input" : path;
    struct buffer text = {0};
    json_t *json =
        read_whole_text(&text, file, name, failure) ? parse_text(&text, name, failure) : NULL;
    buffer_free(&text);
    if (!is_piped) {
        fclose(file);
    }
    return json;
}

/* --- Reads a whole file. */

static void read_value(struct arena *arena, const struct type *type, json_t *json, void *value);

static char *copy_text(struct arena *arena, const char *text) {
    return text && *text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

/* Files from 1.1.0 and earlier can name folders, which must not reach an export or a report. */
static const char *read_text(struct arena *arena, const struct type *type, const json_t *json) {
    char *text = copy_text(arena, json_string_value(json));
    if (text && !type->is_source) {
        text_remove_folders(text);
    }
    return text_or(text, NULL);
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
        void *item = list.items + list.count * element->size;
        read_value(arena, element, json_array_get(json, i), item);
        /* So that no list of texts holds a NULL. */
        list.count += element->kind != TYPE_TEXT || *(const char **)item;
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
        *(const char **)value = read_text(arena, type, json);
        break;
    case TYPE_FIGURE:
        *(double *)value = number_or_nan(json);
        break;
    case TYPE_COUNT:
    case TYPE_INTEGER:
        *(size_t *)value = whole_number_or(json, 1e18, 0);
        break;
    case TYPE_INT:
        *(int *)value = (int)whole_number_or(json, 1e9, (size_t)-1);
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
    bool was_cut_short = duel->commands && duel->clock == NOT_TIMED;
    FOR_EACH(entry, duel->entries) {
        valid &= entry->variant && entry->status != STATUS_UNKNOWN &&
                 (!entry_is_ok(entry) || entry_was_timed(entry) || entry_was_analyzed(entry) ||
                  was_cut_short);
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
        if (results->duels.items[i].entries.count > ENTRY_LIMIT) {
            return FAIL(failure, "cannot read %s: duel %zu has over the limit of %d entries", path,
                        i + 1, ENTRY_LIMIT);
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
