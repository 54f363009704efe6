/* A user's duel whose times depend on the caches alone, for scripts/calibrate. */
#include <cacheduel/duel.h>
#include <stdlib.h>

struct unit {
    float health, regeneration, other[30];
};

struct army {
    struct unit *units;
    uint32_t *order;
    size_t count;
};

static void *create(struct cd_duel *duel) {
    size_t count = cd_size(duel);
    struct army *army = malloc(sizeof *army);
    *army =
        (struct army){calloc(count, sizeof(struct unit)), calloc(count, sizeof(uint32_t)), count};
    for (size_t i = 0; i < count; i++) {
        size_t place = cd_random(duel) % (i + 1);
        army->units[i].regeneration = cd_random_float(duel);
        army->order[i] = army->order[place];
        army->order[place] = (uint32_t)i;
    }
    return army;
}

static void heal_in_order(void *state, struct cd_duel *duel) {
    (void)duel;
    const struct army *army = state;
    for (size_t i = 0; i < army->count; i++) {
        army->units[i].health += army->units[i].regeneration;
    }
}

static void heal_shuffled(void *state, struct cd_duel *duel) {
    (void)duel;
    const struct army *army = state;
    for (size_t i = 0; i < army->count; i++) {
        struct unit *unit = &army->units[army->order[i]];
        unit->health += unit->regeneration;
    }
}

static void answer(const void *state, struct cd_duel *duel) {
    const struct army *army = state;
    for (size_t i = 0; i < army->count; i++) {
        cd_answer_floats(duel, "health", &army->units[i].health, 1);
    }
}

CD_CASE(healing, in_order, .create = create, .frame = heal_in_order, .answer = answer);
CD_CASE(healing, shuffled, .create = create, .frame = heal_shuffled, .answer = answer);
