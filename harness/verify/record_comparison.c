#include "verify/comparer.h"

#include "stats/statistics.h"

#include <inttypes.h>
#include <math.h>

enum { FIELD_LIMIT = 32 };

static size_t record_count(const struct observer *observer) {
    return observer->records.used / sizeof(struct record);
}

static const struct record *record_at(const struct observer *observer, size_t index) {
    return index < record_count(observer) ? (const struct record *)observer->records.data + index
                                          : NULL;
}

static const char *value_at(const struct observer *observer, size_t index) {
    return (const char *)observer->values.data + record_at(observer, index)->value_at;
}

static int compare_records(const void *left, const void *right) {
    const struct record *a = left;
    const struct record *b = right;
    int by_kind = a->kind == b->kind ? 0 : strcmp(a->kind->name, b->kind->name);
    return by_kind ? by_kind : compare_u64(&a->key, &b->key);
}

static struct word name_item(const struct frame_comparison *comparison, size_t side, size_t index) {
    const struct record *record = record_at(&comparison->observers[side], index);
    if (record->kind->name_key) {
        return record->kind->name_key(comparison->comparer->runs[side], record->key);
    }
    return format_word("%" PRIu64, record->key);
}

static size_t field_bytes(const struct record_field *field) {
    return field->type == FIELD_U64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

static double float_in(const char *value, const struct record_field *field) {
    float real = 0;
    memcpy(&real, value + field->offset, sizeof real);
    return real;
}

static struct word format_field(const struct record_field *field, const char *value) {
    union {
        uint32_t u32;
        uint64_t u64;
    } read = {0};
    memcpy(&read, value + field->offset, field_bytes(field));
    if (field->type == FIELD_FLOAT) {
        return format_word("%.9g", float_in(value, field));
    }
    return format_word("%" PRIu64, field->type == FIELD_U64 ? read.u64 : read.u32);
}

/* Whether both sides have the same item at `index`. */
static bool compare_keys(struct frame_comparison *comparison, size_t index) {
    const char *trusted = comparison->comparer->trusted_name;
    const struct record *right = record_at(&comparison->observers[TRUSTED], index);
    const struct record *wrong = record_at(&comparison->observers[SUSPECT], index);
    int order = right && wrong ? compare_records(right, wrong) : 0;
    if (right && (!wrong || order < 0)) {
        NOTE(comparison, INFINITY, "%s %s is missing, but %s has it", right->kind->name,
             name_item(comparison, TRUSTED, index).text, trusted);
    } else if (wrong && (!right || order > 0)) {
        bool repeated = index > 0 && compare_records(wrong - 1, wrong) == 0;
        NOTE(comparison, INFINITY,
             repeated ? "%s %s comes twice, but once in %s" : "%s %s is there, but not in %s",
             wrong->kind->name, name_item(comparison, SUSPECT, index).text, trusted);
    }
    return right && wrong && order == 0;
}

/* For the kind whose records start at `first`. */
static void find_field_scales(struct frame_comparison *comparison, size_t first, double *scales) {
    const struct observer *trusted = &comparison->observers[TRUSTED];
    const struct record_kind *kind = record_at(trusted, first)->kind;
    size_t end = first;
    while (end < record_count(trusted) && record_at(trusted, end)->kind == kind) {
        end++;
    }
    assert(kind->field_count <= FIELD_LIMIT);
    for (size_t f = 0; f < kind->field_count; f++) {
        const struct record_field *field = &kind->fields[f];
        struct float_sample sample = {.count = 0};
        for (size_t i = first; field->type == FIELD_FLOAT && i < end;
             i += sampling_step(end - first)) {
            add_to_sample(&sample, float_in(value_at(trusted, i), field));
        }
        scales[f] = update_scale(&comparison->comparer->scales, kind->name, field->name, &sample);
    }
}

static void compare_fields(struct frame_comparison *comparison, size_t index,
                           const double *scales) {
    const char *trusted = comparison->comparer->trusted_name;
    const struct record_kind *kind = record_at(&comparison->observers[TRUSTED], index)->kind;
    const char *right = value_at(&comparison->observers[TRUSTED], index);
    const char *wrong = value_at(&comparison->observers[SUSPECT], index);
    bool is_explained = kind->size == 0 || memcmp(right, wrong, kind->size) == 0;
    for (size_t f = 0; f < kind->field_count; f++) {
        const struct record_field *field = &kind->fields[f];
        if (memcmp(right + field->offset, wrong + field->offset, field_bytes(field)) != 0) {
            double error =
                field->type == FIELD_FLOAT
                    ? float_error(float_in(right, field), float_in(wrong, field), scales[f])
                    : INFINITY;
            NOTE(comparison, error, "%s %s has %s = %s, but %s in %s", kind->name,
                 name_item(comparison, TRUSTED, index).text, field->name,
                 format_field(field, wrong).text, format_field(field, right).text, trusted);
            is_explained = true;
        }
    }
    if (!is_explained) {
        NOTE(comparison, INFINITY, "%s %s is not as in %s", kind->name,
             name_item(comparison, TRUSTED, index).text, trusted);
    }
}

static void sort_records(struct observer observers[SIDES]) {
    for (size_t side = 0; side < SIDES; side++) {
        if (record_count(&observers[side]) > 0) {
            qsort(observers[side].records.data, record_count(&observers[side]),
                  sizeof(struct record), compare_records);
        }
    }
}

void compare_all_records(struct frame_comparison *comparison) {
    sort_records(comparison->observers);
    const struct observer *trusted = &comparison->observers[TRUSTED];
    double scales[FIELD_LIMIT] = {0};
    for (size_t i = 0; compare_keys(comparison, i); i++) {
        if (i == 0 || record_at(trusted, i)->kind != record_at(trusted, i - 1)->kind) {
            find_field_scales(comparison, i, scales);
        }
        compare_fields(comparison, i, scales);
    }
}
