/* A private heap for one variant. It counts bytes, and places small blocks as `heap` says.
 * Any thread may call its allocator. */
#ifndef HARNESS_RACE_WORKER_HEAP_H
#define HARNESS_RACE_WORKER_HEAP_H

#include "base/os/pages.h"
#include "patterns/trial.h"

enum {
    HEAP_GRANULE = 16,
    HEAP_LARGEST_SMALL = 256,
    HEAP_SMALL_CLASSES = HEAP_LARGEST_SMALL / HEAP_GRANULE
};

/* What a run took. A later heap that is told this maps it all at once: its blocks are scattered
 * over the whole, and no page fault is left for a timed frame. */
struct heap_demand {
    size_t small_blocks[HEAP_SMALL_CLASSES];
    size_t small_bytes[HEAP_SMALL_CLASSES]; /* that one of each class was asked to hold */
    size_t linear_bytes;
};

/* Leaves malloc's heap as HEAP_AGED lays one out, with holes for that demand. */
void age_system_heap(const struct heap_demand *demand, uint64_t seed);

struct heap_usage {
    size_t bytes, peak_bytes; /* as asked for, without padding */
    size_t blocks;
    size_t footprint;           /* the memory behind them */
    bool exhausted;             /* an allocation has failed */
    size_t overrun_block_bytes; /* of the first block whose guard was found changed, or 0 */
    struct heap_demand demand;
};

/* What is not timed may take short cuts. */
enum heap_purpose {
    HEAP_TIMED,
    HEAP_VERIFIED,  /* has huge pages, and a guard behind each block that its usage leaves out */
    HEAP_SIMULATED, /* only addresses matter, so it has huge pages */
    HEAP_DRY_RUN,   /* addresses do not matter, so its pools are in address order too */
};

struct heap_settings {
    enum heap_mode mode; /* HEAP_AGED stands in for HEAP_SYSTEM */
    uint64_t seed;
    size_t limit;                /* on the footprint */
    struct heap_demand expected; /* zero if unknown */
    enum heap_purpose purpose;

    /* For a heap that serves malloc. Each block starts with a header of so many bytes, which are
     * not counted, and it is the address after them that is aligned. */
    size_t header_bytes;
    memory_visitor on_mapping; /* told of all pages that it maps; may be NULL */
    void *mapping_context;
};

struct heap *heap_create(const struct heap_settings *settings);
void heap_destroy(struct heap *heap);

const struct cd_allocator *heap_allocator(const struct heap *heap);
const struct heap_usage *heap_usage(const struct heap *heap);

/* Maps now what it would map for the first block of each kind that it expects. */
void heap_map_expected(struct heap *heap);

/* Blocks that are not from a pool will share no page with those so far. */
void heap_start_new_page(struct heap *heap);

/* Returns the peak so far. */
size_t heap_restart_peak(struct heap *heap);

/* Gives a block another size, if it has the room where it is. */
bool heap_resize(struct heap *heap, void *block, size_t bytes, size_t new_bytes);

/* Visits ranges that between them hold every block. */
void heap_visit(const struct heap *heap, memory_visitor visit, void *context);

#endif
