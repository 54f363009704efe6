#include "race/verify/comparison.h"

#include "base/statistics.h"
#include "base/storage.h"

#include <inttypes.h>
#include <math.h>

static size_t sampling_step(size_t count) {
    return divide_up(size_max(count, 1), SCALE_SAMPLES) | 1;
}

static void add_to_sample(struct float_sample *sample, double value) {
    if (isfinite(value)) {
        sample->sizes[sample->count++] = fabs(value);
    }
}

/* Returns the typical size of that quantity. The median of the distinct sizes, so that a marker
 * such as FLT_MAX counts once. */
static double update_scale(struct float_scales *scales, const char *kind, const char *field,
                           struct float_sample *sample) {
    qsort(sample->sizes, sample->count, sizeof *sample->sizes, compare_doubles);
    size_t distinct = 0;
    for (size_t i = 0; i < sample->count; i++) {
        if (distinct == 0 || sample->sizes[i] != sample->sizes[distinct - 1]) {
            sample->sizes[distinct++] = sample->sizes[i];
        }
    }
    double typical = distinct > 0 ? sample->sizes[(distinct - 1) / 2] : 0;
    FOR_EACH(scale, scales->known) {
        if (text_equal(scale->kind.text, kind) && text_equal(scale->field.text, field)) {
            return scale->typical = fmax(scale->typical, typical);
        }
    }
    *LIST_APPEND(&scales->arena, scales->known) =
        (struct float_scale){word_from(kind), word_from(field), typical};
    return typical;
}

/* Of two whose bits differ. Those of equal floats are the least error that there can be. */
static double float_error(double right, double wrong, double typical) {
    const double least = 1e-300;
    if (right == wrong || (isnan(right) && isnan(wrong))) {
        return least;
    }
    double error = fabs(right - wrong) / fmax(fmax(fabs(right), fabs(wrong)), typical);
    return isfinite(error) ? fmax(error, least) : INFINITY;
}

static const struct answer *answer_called(const struct observer *observer, const char *name) {
    for (size_t i = 0; i < observer->answer_count; i++) {
        if (text_equal(observer->answers[i].name.text, name)) {
            return &observer->answers[i];
        }
    }
    return NULL;
}

static double real_at(const struct answer *answer, size_t index) {
    return answer->type == CD_FLOATS ? ((const float *)answer->values.data)[index]
                                     : ((const double *)answer->values.data)[index];
}

static struct word format_value(const struct answer *answer, size_t index) {
    if (answer->type == CD_BYTES) {
        return format_word("0x%02x", ((const unsigned char *)answer->values.data)[index]);
    }
    if (answer->type == CD_INTEGERS) {
        return format_word("%" PRId64, ((const int64_t *)answer->values.data)[index]);
    }
    return format_word(answer->type == CD_FLOATS ? "%.9g" : "%.17g", real_at(answer, index));
}

static void compare_values(struct frame_comparison *comparison, const struct answer *right,
                           const struct answer *wrong) {
    size_t length = answer_length(right);
    size_t bytes = answer_value_bytes(right->type);
    bool is_real = right->type == CD_FLOATS || right->type == CD_DOUBLES;
    struct float_sample sample = {.count = 0};
    for (size_t i = 0; is_real && i < length; i += sampling_step(length)) {
        add_to_sample(&sample, real_at(right, i));
    }
    double typical = update_scale(&comparison->comparer->scales, right->name.text, "[]", &sample);
    for (size_t i = 0; i < size_min(length, answer_length(wrong)); i++) {
        if (memcmp((const char *)right->values.data + i * bytes,
                   (const char *)wrong->values.data + i * bytes, bytes) != 0) {
            NOTE(comparison,
                 is_real ? float_error(real_at(right, i), real_at(wrong, i), typical) : INFINITY,
                 "%s%s%s is %s, but %s in %s",
                 right->type == CD_BYTES ? format_word("byte %zu of ", i).text : "",
                 right->name.text,
                 right->type != CD_BYTES && length > 1 ? format_word("[%zu]", i).text : "",
                 format_value(wrong, i).text, format_value(right, i).text,
                 comparison->comparer->trusted_name);
        }
    }
}

static void compare_answer(struct frame_comparison *comparison, const struct answer *right) {
    const char *trusted = comparison->comparer->trusted_name;
    const char *name = right->name.text;
    const struct answer *wrong = answer_called(&comparison->observers[SUSPECT], name);
    if (!wrong) {
        NOTE(comparison, INFINITY, "it gives no answer called '%s', but %s does", name, trusted);
    } else if (wrong->type != right->type) {
        NOTE(comparison, INFINITY, "it gives %s as %s, but %s gives %s", name,
             answer_type_name(wrong->type), trusted, answer_type_name(right->type));
    } else {
        if (answer_length(wrong) != answer_length(right)) {
            NOTE(comparison, INFINITY, "%s has %s %s, but %s in %s", name,
                 format_count((double)answer_length(wrong)).text, answer_type_name(wrong->type),
                 format_count((double)answer_length(right)).text, trusted);
        }
        compare_values(comparison, right, wrong);
    }
}

static void compare_all_answers(struct frame_comparison *comparison) {
    const struct observer *observers = comparison->observers;
    for (size_t i = 0; i < observers[TRUSTED].answer_count; i++) {
        compare_answer(comparison, &observers[TRUSTED].answers[i]);
    }
    for (size_t i = 0; i < observers[SUSPECT].answer_count; i++) {
        const char *name = observers[SUSPECT].answers[i].name.text;
        if (!answer_called(&observers[TRUSTED], name)) {
            NOTE(comparison, INFINITY, "it gives an answer called '%s', but %s does not", name,
                 comparison->comparer->trusted_name);
        }
    }
}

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

static void compare_all_records(struct frame_comparison *comparison) {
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

bool note_error(struct frame_comparison *comparison, double error) {
    struct frame_difference *difference = &comparison->difference;
    bool is_notable = error > comparison->comparer->notable_error;
    bool is_first = !*difference->first.text || (is_notable && !difference->is_notable);
    difference->error = fmax(difference->error, error);
    difference->is_notable |= is_notable;
    return is_first;
}

struct frame_difference compare_frames(struct comparer *comparer,
                                       struct observer observers[SIDES]) {
    struct frame_comparison comparison = {comparer, observers};
    compare_all_records(&comparison);
    compare_all_answers(&comparison);
    return comparison.difference;
}
