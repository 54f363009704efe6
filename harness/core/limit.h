/* How near an entry comes to the most that its cache level can stream. */
#ifndef HARNESS_LIMIT_H
#define HARNESS_LIMIT_H

#include <jansson.h>

/* Sets `limit` in every entry that has a time and a cache analysis, if there is a probe. */
void add_limits(json_t *results);
/* The same for one of its duels. */
void add_limits_to_duel(json_t *duel, const json_t *results);

#endif
