/* What is at each address of a running program: where that memory came from, and its type. */
#ifndef HARNESS_PROFILE_MEMORY_MAP_H
#define HARNESS_PROFILE_MEMORY_MAP_H

#include "profile/block_map.h"
#include "profile/code_map.h"
#include "profile/labels.h"
#include "results/profile_results.h"

/* An allocation site or a variable, for the blocks of one type. */
struct origin {
    enum memory_kind kind;
    const char *name;
    const struct code_place *place; /* of an allocation site */
    struct data_type *type;         /* or NULL */
    uint32_t number;                /* from 1 */
    size_t blocks, bytes, most_blocks, most_bytes;
    uint64_t latest_start, latest_bytes; /* of a block */
};

struct memory_map {
    struct code_map *code;
    struct block_map blocks, watches, stacks;
    struct labels labels;
    struct hash_map origins;
    LIST_OF(struct origin *) numbered_origins;
    struct origin *unknown, *stack, *static_data;
    const struct shape *locals; /* small variables, which take turns on the stack */
    /* The part of the first stack that is above main, where the kernel put things at a random
     * place. It is left out. */
    uint64_t left_out_start, left_out_bytes;
};

/* It starts as zeros. */
void memory_map_start(struct memory_map *map, struct code_map *code, unsigned line_shift);
void memory_map_free(struct memory_map *map);

/* Of return addresses, from the innermost. `needed` is how many of them settle it, or 0 if further
 * ones might have changed it. */
struct origin *origin_of_calls(struct memory_map *map, const uint64_t *calls, size_t count,
                               size_t *needed);

/* Threads are not simulated in just the order in which they ran, so the later time wins. */
void note_allocation(struct memory_map *map, uint64_t start, uint64_t time, uint64_t bytes,
                     struct origin *origin);
/* Of the first `bytes` of a block, or of all if that is 0. */
void note_free(struct memory_map *map, uint64_t start, uint64_t time, uint64_t bytes);

/* `variable` is the address of a global that points to such items. */
void note_watch(struct memory_map *map, uint64_t start, uint64_t count, uint64_t variable);

void note_stack(struct memory_map *map, uint64_t top, uint64_t bytes);
void note_module(struct memory_map *map, uint64_t start, uint64_t bytes);

/* The innermost array that holds an address, or else its block. */
struct location {
    const struct origin *origin;
    struct data_type *type; /* or NULL */
    uint64_t start;
    uint64_t from, to; /* around the address, of which the same is true but for inner arrays */
};

struct location locate(struct memory_map *map, uint64_t address);

/* Gives it one, if it has none. */
uint32_t label_at(struct memory_map *map, uint64_t address);

/* An access of that many bytes has shown that an object of the type starts at `start`. */
void paint_object(struct memory_map *map, struct data_type *type, uint64_t start, uint64_t address,
                  size_t bytes);
/* Or that those bytes are a function's own. */
void paint_local(struct memory_map *map, uint64_t address, size_t bytes);

#endif
