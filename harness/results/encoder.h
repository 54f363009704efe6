/* Results as JSON values, for the writer and for commands that print JSON. */
#ifndef HARNESS_RESULTS_ENCODER_H
#define HARNESS_RESULTS_ENCODER_H

#include "base/arena.h"
#include "base/text.h"
#include "results/format.h"

#include <jansson.h>

/* `value` is the struct or member that `type` describes. The JSON holds no source code
 * and no absolute path. */
json_t *encode(const struct type *type, const void *value);

/* Null for NULL or empty text. In text that is not UTF-8, what is not printable becomes '?'. */
json_t *encode_text(const char *text);
json_t *encode_texts(text_list texts);
json_t *encode_words(const struct word *words, size_t count);

/* Takes over `value`. */
void set_member(json_t *object, const char *key, json_t *value);

/* Indented, on standard output. Takes over `json`. */
void print_json(json_t *json);

#endif
