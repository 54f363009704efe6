/* Two ways to do one job. Put in your own, and race them: cacheduel run --add starter.c */
#include <cacheduel/duel.h>
#include <stdlib.h>

struct unit {
    float health, other_fields[31];
};

static void *create_units(struct cd_duel *duel) { /* not timed; returns the state */
    return calloc(cd_size(duel), sizeof(struct unit));
}
static void heal_units(void *units, struct cd_duel *duel) { /* timed, over and over */
    for (size_t i = 0; i < cd_size(duel); i++) {
        ((struct unit *)units)[i].health += 0.5f;
    }
}
static void answer_units(const void *units, struct cd_duel *duel) { /* all cases must agree */
    for (size_t i = 0; i < cd_size(duel); i++) {
        cd_answer_floats(duel, "health", &((const struct unit *)units)[i].health, 1);
    }
}
CD_CASE(starter, structs, .create = create_units, .frame = heal_units, .answer = answer_units,
        .destroy = free, .summary = "health inside each unit");

static void *create_array(struct cd_duel *duel) {
    return calloc(cd_size(duel), sizeof(float));
}
static void heal_array(void *health, struct cd_duel *duel) {
    for (size_t i = 0; i < cd_size(duel); i++) {
        ((float *)health)[i] += 0.5f;
    }
}
static void answer_array(const void *health, struct cd_duel *duel) {
    cd_answer_floats(duel, "health", health, cd_size(duel));
}
CD_CASE(starter, array, .create = create_array, .frame = heal_array, .answer = answer_array,
        .destroy = free, .summary = "health in an array of its own");

CD_DUEL(starter, .item = "unit"); /* what cd_size counts */
