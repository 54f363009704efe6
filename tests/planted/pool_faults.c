/* A variant of `pool` in which an object with a lifetime of 0 leaks its slot. */
#define cd_variant_pool_free_list original_of_pool_faults
#include "pool/free_list.c" // NOLINT(bugprone-suspicious-include)

static bool spawn_leakily(void *state, const struct cd_spark *sparks, size_t count,
                          uint64_t *handles, size_t *refused) {
    struct pool *pool = state;
    bool spawned = spawn(state, sparks, count, handles, refused);
    for (size_t i = 0; i < count; i++) {
        if (sparks[i].frames_left == 0 && pool->first_free) {
            pool->first_free = pool->first_free->next_free;
        }
    }
    return spawned;
}

/* Its pool is the smaller for it, so it may be handed objects that it refused. */
static void kill_if_held(void *state, const uint64_t *handles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kill_sparks(state, &handles[i], handles[i] != CD_NO_SPARK);
    }
}

static const struct cd_pool_operations leaks_slots = {create,  spawn_leakily, kill_if_held,
                                                      animate, export_all,    destroy};
CD_VARIANT(pool, leaks_slots, leaks_slots, .kind = CD_USER);
