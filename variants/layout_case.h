/* The case of a duel that plays the systems of layout.h on one layout. It is for the code that
 * `cacheduel layout` generates, and may change in any release. */
#ifndef CACHEDUEL_LAYOUT_CASE_H
#define CACHEDUEL_LAYOUT_CASE_H

#include <stdlib.h>
#ifdef __cplusplus
#include <new>
#endif

enum { cd_most_systems = 16, cd_answer_batch = 64, cd_layout_features = CD_CPU_FEATURES };

struct cd_layout;

struct cd_system {
    const char *name;
    unsigned picks_per_visit; /* 0 if it visits every item */
    void (*run)(const struct cd_layout *layout, const uint32_t *picks, size_t visits);
};

enum cd_value_span_type {
    cd_value_span_bytes,
    cd_value_span_floats,
    cd_value_span_doubles,
    cd_value_span_pointers
};

/* Bytes of the struct that are compared in one way. Padding is in no span. */
struct cd_value_span {
    const char *name;
    enum cd_value_span_type type;
    size_t offset, bytes;
    unsigned char mask;
};

struct cd_layout_code {
    size_t layout_bytes, item_bytes; /* the second is of the struct as the user has it */
    int (*create)(struct cd_layout *layout, size_t count);
    void (*destroy)(struct cd_layout *layout);
    void (*use)(const struct cd_layout *layout); /* for CD_AT */
    void (*start)(struct cd_layout *layout, size_t index);
    void (*fill)(struct cd_layout *layout, size_t index);
    void (*load)(const struct cd_layout *layout, size_t index, void *item);
    void (*answer_globals)(struct cd_duel *duel);
    const struct cd_system *systems;
    size_t system_count;
    const struct cd_value_span *spans;
    size_t span_count, used_span_count; /* those of fields that no system names come last */
};

static const struct cd_layout_code *cd_generated_code(void);

/* --- Items that stay whole. */

struct cd_room {
    unsigned char bytes[sizeof(cd_struct)] __attribute__((aligned(__alignof__(cd_struct))));
};

struct cd_whole_items {
    size_t count;
    cd_struct *array, **blocks; /* one of them is null */
    char *cold_parts;
};

enum {
    cd_malloc_alignment = 16,
    cd_item_alignment = __alignof__(cd_struct),
    cd_array_alignment = cd_item_alignment > 64 ? (int)cd_item_alignment : 64
};

static inline void *cd_take_zeros(size_t bytes, size_t alignment) {
    size_t lead = alignment > cd_malloc_alignment ? alignment : 0;
    char *block = (char *)calloc(lead + bytes + !bytes, 1);
    if (!block || !lead) {
        return block;
    }
    char *aligned = block + lead - (uintptr_t)block % alignment;
    memcpy(aligned - sizeof block, &block, sizeof block);
    return aligned;
}

static inline void cd_give_back(void *zeros, size_t alignment) {
    if (zeros && alignment > cd_malloc_alignment) {
        memcpy(&zeros, (char *)zeros - sizeof zeros, sizeof zeros);
    }
    free(zeros);
}

static inline int cd_create_whole(struct cd_whole_items *all, size_t count, int on_heap,
                                  size_t cold_bytes) {
    memset(all, 0, sizeof *all);
    if (on_heap) {
        all->blocks = (cd_struct **)cd_take_zeros(count * sizeof(void *), 1);
        while (all->blocks && all->count < count &&
               (all->blocks[all->count] =
                    (cd_struct *)cd_take_zeros(sizeof(cd_struct), cd_item_alignment))) {
            all->count++;
        }
    } else {
        all->array = (cd_struct *)cd_take_zeros(count * sizeof(cd_struct), cd_array_alignment);
        all->count = all->array ? count : 0;
    }
    all->cold_parts = (char *)cd_take_zeros(count * cold_bytes, cd_array_alignment);
    return all->count == count && all->cold_parts;
}

static inline void cd_destroy_whole(struct cd_whole_items *all) {
    for (size_t i = 0; all->blocks && i < all->count; i++) {
        cd_give_back(all->blocks[i], cd_item_alignment);
    }
    free(all->blocks);
    cd_give_back(all->array, cd_array_alignment);
    cd_give_back(all->cold_parts, cd_array_alignment);
}

#ifdef __cplusplus
template <class T> static void cd_construct(T *item) {
    if constexpr (std::is_default_constructible_v<T>) {
        ::new (static_cast<void *>(item)) T();
    }
}

/* Of an item, or of its cold part. */
template <class T> static void cd_destruct(T *object) {
    if constexpr (std::is_default_constructible_v<cd_struct>) {
        object->~T();
    }
}
#else
static inline void cd_construct(cd_struct *item) {
    (void)item;
}
#endif

static inline void cd_put_bits(unsigned char *bytes, size_t first, size_t count, uint64_t value) {
    for (size_t bit = first; bit < first + count; bit++, value >>= 1) {
        bytes[bit / 8] =
            (unsigned char)((bytes[bit / 8] & ~(1U << bit % 8)) | (value & 1) << bit % 8);
    }
}

/* --- The case. */

struct cd_layout_state {
    struct cd_layout *layout;
    size_t visits[cd_most_systems];
    uint32_t *picks[cd_most_systems];
};

static inline void *cd_layout_case_create(struct cd_duel *duel) {
    const struct cd_layout_code *code = cd_generated_code();
    struct cd_layout_state *state = (struct cd_layout_state *)calloc(1, sizeof *state);
    cd_items = cd_size(duel);
    state->layout = (struct cd_layout *)malloc(code->layout_bytes);
    if (!code->create(state->layout, cd_items)) {
        cd_fail(duel, "there is not enough memory for its items");
    }
    code->use(state->layout);
    for (size_t i = 0; i < cd_items; i++) {
        code->start(state->layout, i);
    }
    for (size_t i = 0; i < cd_items; i++) {
        code->fill(state->layout, i);
    }
    for (size_t s = 0; s < code->system_count; s++) {
        size_t picks = code->systems[s].picks_per_visit;
        double share = picks ? cd_parameter(duel, code->systems[s].name) : 1;
        size_t visits = (size_t)(share * (double)cd_items + 0.5);
        state->visits[s] = cd_items < picks || share <= 0 ? 0 : visits ? visits : 1;
        state->picks[s] = (uint32_t *)malloc(state->visits[s] * picks * sizeof(uint32_t) + 1);
    }
    return state;
}

static inline void cd_layout_case_prepare(void *opaque, struct cd_duel *duel) {
    const struct cd_layout_code *code = cd_generated_code();
    struct cd_layout_state *state = (struct cd_layout_state *)opaque;
    for (size_t s = 0; s < code->system_count; s++) {
        size_t picks = code->systems[s].picks_per_visit;
        for (size_t i = 0; i < state->visits[s] * picks; i += picks) {
            uint64_t bits = cd_random(duel);
            uint32_t first = state->picks[s][i] = (uint32_t)((bits >> 32) * cd_items >> 32);
            if (picks == 2) {
                uint32_t other = (uint32_t)((bits & UINT32_MAX) * (cd_items - 1) >> 32);
                state->picks[s][i + 1] = other + (other >= first);
            }
        }
    }
}

static inline void cd_layout_case_frame(void *opaque, struct cd_duel *duel) {
    const struct cd_layout_code *code = cd_generated_code();
    const struct cd_layout_state *state = (const struct cd_layout_state *)opaque;
    code->use(state->layout);
    for (size_t s = 0; s < code->system_count; s++) {
        cd_phase(duel, code->systems[s].name);
        code->systems[s].run(state->layout, state->picks[s], state->visits[s]);
    }
}

/* Addresses differ between layouts, so only whether a pointer is null is compared. */
static inline size_t cd_gather_span(unsigned char *to, const unsigned char *from,
                                    const struct cd_value_span *span) {
    if (span->type != cd_value_span_pointers) {
        memcpy(to, from, span->bytes);
        for (size_t i = 0; span->mask != 0xff && i < span->bytes; i++) {
            to[i] &= span->mask;
        }
        return span->bytes;
    }
    for (size_t i = 0; i < span->bytes / sizeof(uintptr_t); i++) {
        uintptr_t address;
        memcpy(&address, from + i * sizeof address, sizeof address);
        to[i] = address != 0;
    }
    return span->bytes / sizeof(uintptr_t);
}

/* Of `count` values, `stride` bytes apart. */
static inline void cd_answer_spans(struct cd_duel *duel, const void *values, size_t count,
                                   size_t stride, const struct cd_value_span *spans,
                                   size_t span_count) {
    unsigned char *gathered = (unsigned char *)malloc(count * stride);
    for (const struct cd_value_span *span = spans; span < spans + span_count; span++) {
        size_t bytes = 0;
        for (size_t i = 0; i < count; i++) {
            bytes += cd_gather_span(
                gathered + bytes, (const unsigned char *)values + i * stride + span->offset, span);
        }
        if (span->type == cd_value_span_floats) {
            duel->answer(duel, span->name, CD_FLOATS, gathered, bytes / sizeof(float));
        } else if (span->type == cd_value_span_doubles) {
            duel->answer(duel, span->name, CD_DOUBLES, gathered, bytes / sizeof(double));
        } else {
            duel->answer(duel, span->name, CD_BYTES, gathered, bytes);
        }
    }
    free(gathered);
}

static inline void cd_layout_case_answer(const void *opaque, struct cd_duel *duel) {
    const struct cd_layout_code *code = cd_generated_code();
    const struct cd_layout_state *state = (const struct cd_layout_state *)opaque;
    size_t span_count = cd_frame_number(duel) == 0 ? code->span_count : code->used_span_count;
    unsigned char *items = (unsigned char *)calloc(cd_answer_batch, code->item_bytes);
    for (size_t first = 0; first < cd_items; first += cd_answer_batch) {
        size_t count = 0;
        for (; count < cd_answer_batch && first + count < cd_items; count++) {
            code->load(state->layout, first + count, items + count * code->item_bytes);
        }
        cd_answer_spans(duel, items, count, code->item_bytes, code->spans, span_count);
    }
    free(items);
    code->answer_globals(duel);
}

static inline void cd_layout_case_destroy(void *opaque) {
    struct cd_layout_state *state = (struct cd_layout_state *)opaque;
    for (size_t s = 0; s < cd_most_systems; s++) {
        free(state->picks[s]);
    }
    cd_generated_code()->destroy(state->layout);
    free(state->layout);
    free(state);
}

#endif
