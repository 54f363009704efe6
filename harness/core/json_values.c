#include "json_values.h"

#include "storage.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *text_or_null(const char *text) {
    if (!text || !*text) {
        return json_null();
    }
    char *printable = must_copy(text, strlen(text) + 1, 1);
    text_make_printable(printable);
    json_t *value = json_string(printable);
    free(printable);
    return value;
}

json_t *figure_or_null(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", value);
    return json_real(strtod(digits, NULL));
}

json_t *count_or_null(size_t count) {
    return count ? json_integer((json_int_t)count) : json_null();
}

void put(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        out_of_memory();
    }
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool is_among(const json_t *item, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(item, json_array_get(list, i))) {
            return true;
        }
    }
    return false;
}
