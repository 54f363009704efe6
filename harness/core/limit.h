/* How near an entry comes to the most that its cache level can stream. */
#ifndef HARNESS_LIMIT_H
#define HARNESS_LIMIT_H

#include <jansson.h>

/* Sets `limit` in every entry that has a time and a cache analysis, if there is a probe. */
void add_limits(json_t *results);

#endif
