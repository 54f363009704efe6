/* The duels of a results file that differ in one parameter and in nothing else. */
#ifndef HARNESS_SERIES_H
#define HARNESS_SERIES_H

#include "json_values.h"

struct point {
    const json_t *duel;
    size_t index;    /* among the file's duels */
    json_t *value;   /* of the parameter */
    double position; /* the value, or the place of a choice among its choices */
};

/* All its duels have the same entries in the same order, and at most ENTRY_LIMIT of them. */
struct series {
    const char *parameter;
    const struct point *points; /* ascending; merged files can hold a value twice */
    size_t count;
};

/* Of duels in which something was timed, in the order of each series' first. A series may have a
 * single value. */
void for_each_series(const json_t *duels, void (*visit)(void *context, const struct series *series),
                     void *context);

/* A copy of the duel's other parameters. */
json_t *params_without(const json_t *duel, const char *parameter);

/* Says what the series is: its pattern, scenario, parameter, fixed parameters and duels. */
json_t *series_to_json(const struct series *series);

static inline bool series_varies(const struct series *series) {
    return series->points[0].position != series->points[series->count - 1].position;
}

static inline json_t *entries_at(const struct point *point) {
    return json_object_get(point->duel, "entries");
}

#endif
