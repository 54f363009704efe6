/* A trace as the frames of `pool`: each stay is an object that lives as long. */
#ifndef HARNESS_POOL_RECORDING_H
#define HARNESS_POOL_RECORDING_H

#include "pool/pool.h"
#include "stays.h"

struct spawn_list {
    struct cd_spark *sparks; /* each with its unit as the serial */
    size_t *starts;          /* for each frame, and the end */
};

struct spawn_list spawn_list_make(const struct trace *trace);
void spawn_list_free(struct spawn_list *list);

/* Sorts them, and prints a row for each. */
void print_sparks(const struct trace *trace, size_t frame, struct cd_spark *sparks, size_t count,
                  FILE *stream);

#endif
