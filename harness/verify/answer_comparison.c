#include "verify/comparer.h"

#include <inttypes.h>
#include <math.h>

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

void compare_all_answers(struct frame_comparison *comparison) {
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
