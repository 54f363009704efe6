/* Jansson values that are always valid JSON, and reads that tolerate whatever a file holds. */
#ifndef HARNESS_JSON_VALUES_H
#define HARNESS_JSON_VALUES_H

#include <jansson.h>
#include <stdbool.h>

/* Null for NULL or empty text. Anything that is not printable UTF-8 becomes '?'. */
json_t *text_or_null(const char *text);
/* Seven significant digits; null if it is not finite. */
json_t *figure_or_null(double value);
/* Null for 0, which stands for unknown. */
json_t *count_or_null(size_t count);

/* Takes over `value`. */
void put(json_t *object, const char *key, json_t *value);

/* Empty if it is absent or not text. */
const char *text_at(const json_t *object, const char *key);
/* NAN if it is absent or not a number. */
double number_at(const json_t *object, const char *key);

bool is_among(const json_t *item, const json_t *list);

#endif
