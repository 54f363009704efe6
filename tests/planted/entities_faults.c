/* Variants of `entities` that are wrong, or slow, on purpose. */
#define cd_variant_entities_contiguous original_of_entities_faults
#include "entities/contiguous.c" // NOLINT(bugprone-suspicious-include)

static void move_all_but_last(void *state, float dt) {
    struct world *world = state;
    for (size_t i = 0; i + 1 < world->count; i++) {
        cd_entity_move(&world->physics[i], &world->ai[i], dt);
    }
}

static const struct cd_entities_operations skips_last = {create, think,   move_all_but_last,
                                                         draw,   look_up, destroy};
CD_VARIANT(entities, skips_last, skips_last, .kind = CD_USER);

/* Two whole worlds, so the answers are right and the work is exactly double. */
struct twins {
    const struct cd_allocator *allocator;
    void *first, *second;
};

static void *create_twice(const struct cd_allocator *allocator, const struct cd_entity *entities,
                          size_t count) {
    struct twins *twins = cd_allocate(allocator, 1, sizeof *twins);
    if (twins) {
        *twins = (struct twins){allocator, create(allocator, entities, count),
                                create(allocator, entities, count)};
    }
    return twins && twins->first && twins->second ? twins : NULL;
}

/* Through a pointer that the compiler cannot see through, so both runs use one copy of the code. */
static const struct cd_entities_operations *volatile const single = &operations;

static void think_twice(void *state, float dt) {
    const struct twins *twins = state;
    single->think(twins->first, dt);
    single->think(twins->second, dt);
}

static void move_twice(void *state, float dt) {
    const struct twins *twins = state;
    single->move(twins->first, dt);
    single->move(twins->second, dt);
}

static void draw_twice(void *state, float dt, struct cd_camera camera) {
    const struct twins *twins = state;
    single->draw(twins->first, dt, camera);
    single->draw(twins->second, dt, camera);
}

static void look_up_twice(const void *state, const uint32_t *ids, size_t count,
                          struct cd_entity *found) {
    const struct twins *twins = state;
    single->look_up(twins->first, ids, count, found);
    single->look_up(twins->second, ids, count, found);
}

static void destroy_twice(void *state) {
    struct twins *twins = state;
    destroy(twins->first);
    destroy(twins->second);
    cd_release(twins->allocator, twins, 1, sizeof *twins);
}

static const struct cd_entities_operations twice = {create_twice, think_twice,   move_twice,
                                                    draw_twice,   look_up_twice, destroy_twice};
CD_VARIANT(entities, contiguous_twice, twice, .kind = CD_USER);
