/* What is at each address of a running program: where that memory came from, and its type. */
#ifndef HARNESS_PROFILE_MEMORY_MAP_H
#define HARNESS_PROFILE_MEMORY_MAP_H

#include "profile/block_map.h"
#include "profile/code_map.h"
#include "results/profile_results.h"

/* An allocation site or a variable, for the blocks of one type. */
struct origin {
    enum memory_kind kind;
    const char *name;
    const struct code_place *place; /* of an allocation site */
    struct data_type *type;         /* or NULL */
    size_t blocks, bytes, most_blocks, most_bytes;
};

struct thread_stack {
    struct memory_block block;
    /* Above this, and before main, lies what the kernel put at a random place. It is left out. */
    uint64_t end_of_counted;
};

struct memory_map {
    struct code_map *code;
    struct block_map blocks, watches;
    struct hash_map origins, watched_types;
    struct memory_block unknown;
    struct origin *stack, *static_data;
    struct thread_stack *main_stack;
};

/* It starts as zeros. */
void memory_map_start(struct memory_map *map, struct code_map *code);
void memory_map_free(struct memory_map *map);

/* Threads are not simulated in just the order in which they ran, so the later time wins. */
void note_allocation(struct memory_map *map, uint64_t start, uint64_t bytes, uint64_t time,
                     const uint64_t *calls, size_t call_count);
void note_free(struct memory_map *map, uint64_t start, uint64_t time);

/* `variable` is the address of a global that points to such items. */
void note_watch(struct memory_map *map, struct thread_stack *stack, uint64_t start, uint64_t count,
                uint64_t variable);

/* The first is that of the thread which runs main. */
void note_stack(struct memory_map *map, struct thread_stack *stack, uint64_t top, uint64_t bytes);

/* The innermost array that holds an address, or else its block. */
struct location {
    const struct memory_block *block; /* NULL if the access is left out */
    const struct data_type *type;     /* or NULL */
    uint64_t start, bytes;
    bool is_lasting; /* true of the whole range for as long as the block keeps its serial */
};

struct location locate(struct memory_map *map, struct thread_stack *stack, uint64_t address);

#endif
