/* An EnTT registry, with one group that owns all three components.
 *
 *   a storage for each component, in pages of 1,024, all in the same order
 *
 * The group makes a pass a walk through parallel arrays, where a view would look each entity up in
 * the second storage. Lookups by id still go through a sparse array for each component. */
#include "entities/entities.h"
#include "entt_registry.hpp"

namespace {

struct World {
    using Group = decltype(std::declval<Registry<Entity>>().group<cd_ai, cd_physics, cd_render>());

    /* A new registry numbers its entities from 0, so an entity is its id. */
    World(const cd_allocator *allocator, const cd_entity *entities, size_t count)
        : allocator(allocator), registry(allocator),
          group(registry.group<cd_ai, cd_physics, cd_render>()) {
        registry.storage<Entity>().reserve(count);
        group.storage<cd_ai>()->reserve(count);
        group.storage<cd_physics>()->reserve(count);
        group.storage<cd_render>()->reserve(count);
        for (size_t id = 0; id < count; id++) {
            Entity entity = registry.create();
            registry.emplace<cd_ai>(entity, entities[id].ai);
            registry.emplace<cd_physics>(entity, entities[id].physics);
            registry.emplace<cd_render>(entity, entities[id].render);
        }
    }

    void think(float dt) {
        for (cd_ai &ai : *group.storage<cd_ai>()) {
            cd_entity_think(&ai, dt);
        }
    }

    void move(float dt) {
        group.each([dt](const cd_ai &ai, cd_physics &body, const cd_render &) {
            cd_entity_move(&body, &ai, dt);
        });
    }

    void draw(float dt, cd_camera camera) {
        group.each([=](const cd_ai &, const cd_physics &body, cd_render &sprite) {
            cd_entity_draw(&sprite, &body, dt, camera);
        });
    }

    void look_up(const uint32_t *ids, size_t count, cd_entity *found) const {
        for (size_t i = 0; i < count; i++) {
            auto [ai, body, sprite] = group.get(Entity{ids[i]});
            found[i] = {ai, body, sprite};
        }
    }

    const cd_allocator *allocator;
    Registry<Entity> registry;
    Group group;
};

constexpr cd_entities_operations operations = {
    .create = create<World>,
    .think = operation<&World::think>,
    .move = operation<&World::move>,
    .draw = operation<&World::draw>,
    .look_up = operation<&World::look_up>,
    .destroy = destroy<World>,
};

} // namespace

CD_VARIANT(entities, entt, operations, .kind = CD_PEER,
           .summary = "an EnTT group that owns the three components", .library = ENTT_LIBRARY);
