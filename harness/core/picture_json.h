/* The picture of memory, as rows of digits. */
#ifndef HARNESS_PICTURE_JSON_H
#define HARNESS_PICTURE_JSON_H

#include "json_values.h"
#include "profile.h"

/* Null if the variant holds no memory. */
json_t *picture_to_json(const struct profile *profile, size_t line_bytes);

#endif
