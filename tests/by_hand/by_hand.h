/* For layouts that are written by hand, to race beside those that `layout` generates for an
 * example. Each has its own types and loops. This file fills them, and gives the answers that the
 * generated cases give. Include the example first, and define PICKS, SHARE and the three lists of
 * answers. */
#ifndef TESTS_BY_HAND_H
#define TESTS_BY_HAND_H

enum { MOST_ARRAYS = 12, LANES = 8 };

/* Where a field is. */
struct place {
    size_t offset_in_struct, bytes;
    size_t array, stride, offset, lanes;
};

#define OF_STRUCT(field) offsetof(cd_struct, field), sizeof(((cd_struct *)0)->field)
#define IN(array, type, field)                                                                     \
    { OF_STRUCT(field), array, sizeof(type), offsetof(type, field), 1 }
#define ALONE(array, field)                                                                        \
    { OF_STRUCT(field), array, sizeof(((cd_struct *)0)->field), 0, 1 }
#define IN_BLOCK(array, type, member, field)                                                       \
    { OF_STRUCT(field), array, sizeof(type), offsetof(type, member), LANES }
#define WHOLE                                                                                      \
    { 0, sizeof(cd_struct), 0, sizeof(cd_struct), 0, 1 }

struct state {
    void *arrays[MOST_ARRAYS];
    size_t count, visits;
    uint32_t *picks;
    const struct place *places; /* the last has no bytes */
};

static char *address_of(const struct state *state, const struct place *place, size_t i) {
    return (char *)state->arrays[place->array] + i / place->lanes * place->stride + place->offset +
           i % place->lanes * place->bytes;
}

/* Each array starts in another cache set. */
static void *create_for(struct cd_duel *duel, const struct place *places) {
    struct state *state = calloc(1, sizeof *state);
    state->count = cd_items = cd_size(duel);
    state->places = places;
    state->visits = cd_items < 2 ? 0 : (size_t)(SHARE * (double)cd_items + 0.5);
    state->picks = calloc(state->visits * PICKS + 1, sizeof *state->picks);
    for (const struct place *place = places; place->bytes; place++) {
        size_t bytes = (cd_items / place->lanes + 1) * place->stride / 4096 * 4096 + 8192;
        if (!state->arrays[place->array]) {
            state->arrays[place->array] =
                (char *)memset(aligned_alloc(4096, bytes), 0, bytes) + 320 * place->array;
        }
    }
    for (size_t i = 0; i < cd_items; i++) {
        cd_struct item = {0};
        cd_fill(&item, i);
        for (const struct place *place = places; place->bytes; place++) {
            memcpy(address_of(state, place, i), (char *)&item + place->offset_in_struct,
                   place->bytes);
        }
    }
    return state;
}

static void draw_picks(void *opaque, struct cd_duel *duel) {
    struct state *state = opaque;
    for (uint32_t *pick = state->picks; pick < state->picks + state->visits * PICKS;
         pick += PICKS) {
        uint64_t bits = cd_random(duel);
        uint32_t other = (uint32_t)((bits & UINT32_MAX) * (state->count - 1) >> 32);
        uint32_t first = (uint32_t)((bits >> 32) * state->count >> 32);
        pick[PICKS == 2] = other + (other >= first);
        pick[0] = first;
    }
}

#define FLOATS_IN(bytes) ((bytes) / 4)
#define FLOATS(field)                                                                              \
    cd_answer_floats(duel, #field, (const float *)&item.field, FLOATS_IN(sizeof item.field))
#define BYTES(field) cd_answer_bytes(duel, #field, &item.field, sizeof item.field)
#define NULL_POINTER(field) cd_answer_bytes(duel, #field, "", 1)

static void answer(const void *opaque, struct cd_duel *duel) {
    const struct state *state = opaque;
    for (size_t i = 0; i < state->count; i++) {
        cd_struct item = {0};
        for (const struct place *place = state->places; place->bytes; place++) {
            memcpy((char *)&item + place->offset_in_struct, address_of(state, place, i),
                   place->bytes);
        }
        USED_FIELDS;
        if (cd_frame_number(duel) == 0) {
            UNUSED_FIELDS;
        }
    }
    GLOBALS;
}

static void destroy(void *opaque) {
    struct state *state = opaque;
    for (size_t i = 0; i < MOST_ARRAYS; i++) {
        free(state->arrays[i] ? (char *)state->arrays[i] - 320 * i : NULL);
    }
    free(state->picks);
    free(state);
}

#define ARRAY(index) (state->arrays[index])
#define EACH(i) for (size_t i = 0, count_ = state->count; (i) < count_; (i)++)
#define EACH_PICK(pick)                                                                            \
    for (const uint32_t *(pick) = state->picks, *end_ = (pick) + state->visits * PICKS;            \
         (pick) < end_; (pick) += PICKS)
#define EACH_LANE(block, lane)                                                                     \
    for (size_t block = 0, count_ = state->count / LANES; (block) < count_; (block)++)             \
    _Pragma("GCC unroll 1") for (size_t lane = 0; (lane) < LANES; (lane)++)

/* Its frame is the function NAME, which takes the state and ARGUMENTS. n must be a multiple of
 * LANES. */
#define BY_HAND(PATTERN, NAME, ARGUMENTS, ...)                                                     \
    static void *create_##NAME(struct cd_duel *duel) {                                             \
        static const struct place places[] = {__VA_ARGS__, {0}};                                   \
        if (cd_size(duel) % LANES) {                                                               \
            cd_skip(duel, "it takes whole blocks");                                                \
        }                                                                                          \
        return create_for(duel, places);                                                           \
    }                                                                                              \
    static void play_##NAME(void *opaque, struct cd_duel *duel) {                                  \
        const struct state *state = opaque;                                                        \
        (void)duel;                                                                                \
        NAME ARGUMENTS;                                                                            \
    }                                                                                              \
    CD_CASE(PATTERN, NAME##_by_hand, .create = create_##NAME,                                      \
            .prepare = PICKS ? draw_picks : NULL, .frame = play_##NAME, .answer = answer,          \
            .destroy = destroy)

/* So that `restrict` holds for its parameters. */
#define FRAME __attribute__((noinline)) static void

#endif
