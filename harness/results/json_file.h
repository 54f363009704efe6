/* A file's JSON, as it may have been saved again or packed with xz. */
#ifndef HARNESS_RESULTS_JSON_FILE_H
#define HARNESS_RESULTS_JSON_FILE_H

#include "common/failure.h"

#include <jansson.h>

/* The path "-" is standard input. NULL on failure. */
json_t *json_file_parse(const char *path, struct failure *failure);

bool json_file_is_packed(const char *path);

#endif
