/* Soldiers as three columns, in which each squad owns a run, in the order of its formation.
 *
 *   positions:    [squad 7 ....|spare][squad 2 ......|spare][a run that is not in use] ...
 *   destinations, ids: likewise
 *
 * Runs are whole cache lines. Spare places hold harmless numbers, so loops need not avoid them. */
#ifndef CACHEDUEL_SQUADS_COLUMNS_H
#define CACHEDUEL_SQUADS_COLUMNS_H

#include "squads.h"
#include "vectors.h"

enum {
    PER_LINE = CD_CACHE_LINE / sizeof(struct cd_vector),
    PER_VECTOR = sizeof(floats) / sizeof(struct cd_vector),
};

/* Zero is valid and empty. */
struct columns {
    struct cd_vector *positions, *destinations;
    uint32_t *ids;
    size_t used, capacity;
};

struct squad {
    struct cd_squad state;
    uint32_t first;  /* of its run */
    uint32_t formed; /* the first so many soldiers have their destinations */
};

static inline uint32_t run_length(const struct cd_squad *squad) {
    return (squad->files * squad->ranks + PER_LINE - 1) / PER_LINE * PER_LINE;
}

static inline size_t columns_stride(size_t capacity) {
    return cd_staggered_stride(capacity * sizeof(struct cd_vector));
}

/* A search for an id may read a vector past the last. */
static inline size_t columns_bytes(size_t capacity) {
    return 2 * columns_stride(capacity) + capacity * sizeof(uint32_t) + sizeof(words);
}

/* False if out of memory. */
static inline bool columns_start(struct columns *columns, const struct cd_allocator *allocator,
                                 size_t capacity) {
    char *block = cd_allocate_aligned(allocator, columns_bytes(capacity), 1, CD_CACHE_LINE);
    if (!block) {
        return false;
    }
    memset(block, 0, columns_bytes(capacity));
    size_t stride = columns_stride(capacity);
    *columns = (struct columns){(struct cd_vector *)block, (struct cd_vector *)(block + stride),
                                (uint32_t *)(block + 2 * stride), 0, capacity};
    return true;
}

static inline void columns_release(const struct columns *columns,
                                   const struct cd_allocator *allocator) {
    cd_release(allocator, columns->positions, columns_bytes(columns->capacity), 1);
}

/* The two ranges may overlap. */
static inline void columns_copy(const struct columns *to, size_t place, const struct columns *from,
                                size_t first, size_t count) {
    memmove(&to->ids[place], &from->ids[first], count * sizeof *to->ids);
    memmove(&to->positions[place], &from->positions[first], count * sizeof *to->positions);
    memmove(&to->destinations[place], &from->destinations[first], count * sizeof *to->positions);
}

static inline void columns_walk(const struct columns *columns, size_t first_line, size_t end_line,
                                float stride) {
    floats *positions = (floats *)(columns->positions + first_line * PER_LINE);
    const floats *destinations = (const floats *)(columns->destinations + first_line * PER_LINE);
    const floats forward = stride - (floats){0};
#pragma GCC unroll 2
    for (size_t i = 0; i < (end_line - first_line) * (PER_LINE / PER_VECTOR); i++) {
        positions[i] += greater_of(lesser_of(destinations[i] - positions[i], forward), -forward);
    }
}

/* Forced inline: GCC drops calls to a function that does nothing but prefetch. */
__attribute__((always_inline)) static inline void squad_prefetch(const struct columns *columns,
                                                                 const struct squad *squad) {
    for (size_t i = squad->first; i < squad->first + squad->state.soldier_count; i += PER_LINE) {
        __builtin_prefetch(&columns->ids[i], 1);
        __builtin_prefetch(&columns->positions[i], 1);
        __builtin_prefetch(&columns->destinations[i], 1);
    }
}

static inline struct cd_soldier squad_member(const struct columns *columns,
                                             const struct squad *squad, size_t place) {
    size_t i = squad->first + place;
    return (struct cd_soldier){columns->ids[i], squad->state.id, columns->positions[i],
                               columns->destinations[i]};
}

static inline void squad_join(const struct columns *columns, struct squad *squad,
                              const struct cd_soldier *soldier) {
    size_t i = squad->first + squad->state.soldier_count++;
    columns->ids[i] = soldier->id;
    columns->positions[i] = soldier->position;
    columns->destinations[i] = soldier->destination;
}

/* The others close ranks. */
static inline void squad_leave(const struct columns *columns, struct squad *squad, uint32_t id) {
    typedef words unaligned_words __attribute__((aligned(4)));
    const uint32_t *ids = &columns->ids[squad->first];
    uint32_t place = 0;
    uint32_t found = 0;
    while (!(found = bits_of_mask(*(const unaligned_words *)&ids[place] == id))) {
        place += LANES;
    }
    place += (uint32_t)__builtin_ctz(found);
    size_t hole = squad->first + place;
    columns_copy(columns, hole, columns, hole + 1, --squad->state.soldier_count - place);
    squad->formed = place < squad->formed ? place : squad->formed;
}

/* cd_formation_spot for those that are not formed yet, with x and y in alternate lanes. Taking the
 * rank from the middle of a place is exact for squads of up to two million. It also prefetches a
 * squad that is formed later. */
static inline void squad_form(const struct columns *columns, struct squad *squad,
                              const struct squad *later, float spacing) {
    ints lanes;
    for (int lane = 0; lane < LANES; lane++) {
        lanes[lane] = lane;
    }
    const ints is_y = (lanes & 1) != 0;
    const floats origin =
        blend(is_y, squad->state.position.y - (floats){0}, squad->state.position.x - (floats){0});
    const float files = (float)squad->state.files;
    const float ranks_per_place = 1 / files;
    size_t first = squad->formed / PER_VECTOR;
    floats middle = __builtin_convertvector(lanes / 2, floats) + (float)(first * PER_VECTOR) + 0.5f;
    floats *destinations = (floats *)&columns->destinations[squad->first];
    const struct cd_vector *upcoming = &columns->destinations[later->first + later->formed];
    for (size_t i = first, count = squad->state.soldier_count; i * PER_VECTOR < count; i++) {
        ints whole_ranks = __builtin_convertvector(middle * ranks_per_place, ints);
        floats rank = __builtin_convertvector(whole_ranks, floats);
        destinations[i] = origin + spacing * blend(is_y, rank, middle - rank * files);
        middle += (float)PER_VECTOR;
        __builtin_prefetch(upcoming + (i - first) * PER_VECTOR, 1);
    }
    squad->formed = squad->state.soldier_count;
}

#endif
