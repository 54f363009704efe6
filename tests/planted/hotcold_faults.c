/* A variant of `hotcold` whose second array is out of step with the first. */
#define cd_variant_hotcold_split_parallel original_of_hotcold_faults
#include "hotcold/split_parallel.c" // NOLINT(bugprone-suspicious-include)

static size_t update_off_by_one(void *state, struct cd_hotcold_frame frame, struct cd_drop *drops) {
    const struct world *world = state;
    size_t deaths = update(state, frame, drops);
    for (size_t i = 0; i < deaths; i++) {
        size_t next = (drops[i].id + 1) % world->count;
        drops[i] = cd_drop_for(drops[i].id, world->cold + next * world->cold_bytes, frame.luck);
    }
    return deaths;
}

static const struct cd_hotcold_operations wrong_loot = {create, update_off_by_one, export_one,
                                                        destroy};
CD_VARIANT(hotcold, wrong_loot, wrong_loot, .kind = CD_USER);
