/* A user's duel whose right verdicts are known, for scripts/calibrate. Every case hashes the same
 * values, from an array or from a list of malloc's blocks, and some do a part of that twice. */
#include <cacheduel/duel.h>
#include <stdlib.h>

struct node {
    struct node *next;
    uint64_t value;
};

struct values {
    struct node *first, *first_extra;
    uint64_t *array;
    size_t count, extra; /* how many are hashed, and how many again */
    uint64_t hash;
};

static struct node *make_list(struct cd_duel *duel, size_t count) {
    struct node *first = NULL, **end = &first;
    for (size_t i = 0; i < count; i++, end = &(*end)->next) {
        *end = calloc(1, sizeof **end);
        (*end)->value = cd_random(duel);
    }
    return first;
}

static struct values *create(struct cd_duel *duel, bool is_list, size_t extra_percent) {
    size_t count = cd_size(duel);
    struct values *values = malloc(sizeof *values);
    *values = (struct values){.array = is_list ? NULL : calloc(count, sizeof(uint64_t)),
                              .count = count,
                              .extra = count * extra_percent / 100};
    for (size_t i = 0; !is_list && i < count; i++) {
        values->array[i] = cd_random(duel);
    }
    /* Nodes of their own, since a second pass over the first ones would prefetch the next frame's.
     */
    values->first = make_list(duel, is_list ? count : 0);
    values->first_extra = make_list(duel, is_list ? values->extra : 0);
    return values;
}

static uint64_t hash_of(const struct values *values, const struct node *node, size_t count,
                        uint64_t hash) {
    for (size_t i = 0; values->array && i < count; i++) {
        hash = (hash ^ values->array[i]) * 0x9e3779b97f4a7c15;
    }
    for (size_t i = 0; node && i < count; i++, node = node->next) {
        hash = (hash ^ node->value) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

/* Each pass starts from the one before, so that the processor cannot overlap them. */
static void frame(void *state, struct cd_duel *duel) {
    struct values *values = state;
    cd_phase(duel, "hash");
    values->hash = hash_of(values, values->first, values->count, values->hash);
    cd_phase(duel, "again");
    uint64_t again = hash_of(values, values->first_extra, values->extra, values->hash);
    volatile uint64_t none = 0; /* so that the next frame waits for the extra work */
    values->hash += again & none;
}

static void answer(const void *state, struct cd_duel *duel) {
    cd_answer_integer(duel, "hash", (int64_t)((const struct values *)state)->hash);
}

static size_t planted_slowdown(void) {
    const char *percent = getenv("PLANTED_SLOWDOWN");
    return percent ? strtoul(percent, NULL, 10) : 0;
}

#define CASE(NAME, IS_LIST, EXTRA_PERCENT)                                                         \
    static void *create_##NAME(struct cd_duel *duel) {                                             \
        return create(duel, IS_LIST, EXTRA_PERCENT);                                               \
    }                                                                                              \
    CD_CASE(hashing, NAME, .create = create_##NAME, .frame = frame, .answer = answer)

CASE(array_twice, false, 100);
CASE(array_plus_5, false, 5);
CASE(list_plus_5, true, 5);
CASE(tunable, false, planted_slowdown());
CASE(list, true, 0);
CASE(array, false, 0);
