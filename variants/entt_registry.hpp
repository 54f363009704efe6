/* EnTT's registry, on the given allocator. */
#ifndef CACHEDUEL_ENTT_REGISTRY_HPP
#define CACHEDUEL_ENTT_REGISTRY_HPP

#include "allocator.hpp"

#include <entt/entity/registry.hpp>

#define ENTT_LIBRARY "EnTT " ENTT_VERSION

namespace {

/* As small as EnTT's own, which stops at a million entities. */
enum class Entity : uint32_t {};

struct EntityBits {
    using value_type = Entity;
    using entity_type = uint32_t;
    using version_type = uint16_t;
    static constexpr entity_type entity_mask = 0x3fffffff;
    static constexpr entity_type version_mask = 0x3;
};

template <typename Id> using Registry = entt::basic_registry<Id, Allocator<Id>>;

template <typename Id, typename Component>
using Storage = typename Registry<Id>::template storage_for_type<Component>;

} // namespace

template <> struct entt::entt_traits<Entity> : entt::basic_entt_traits<EntityBits> {
    static constexpr size_t page_size = ENTT_SPARSE_PAGE;
};

#endif
