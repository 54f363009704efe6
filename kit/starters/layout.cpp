// Put in your own struct and systems, and find their layout: cacheduel layout starter.cpp --n 30k
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

// Or include your game's header.
struct Vec3 {
    float x = 0, y = 0, z = 0;
};

struct Entity {
    uint64_t id = 0;
    std::array<char, 32> name{};
    Vec3 position;
    float yaw = 0, scale = 1;
};

struct Unit : Entity {
    Vec3 velocity;
    bool is_visible = true;
    float health = 100, most_health = 100, damage = 8, armor = 0;
    uint8_t team = 0, level = 1;
    uint32_t gold = 0, experience = 0;
    Vec3 home;
    float sight = 20, cooldown = 0;
    std::array<int32_t, 12> inventory{};
    const void *model = nullptr;
};

#define CD_STRUCT Unit
#include <cacheduel/layout.h>

CD_FILL(u, i) { // not timed; u starts with its default values
    u->position.x = static_cast<float>(i % 500);
    u->velocity = {static_cast<float>(rand() % 5 - 2), 0, 1};
    u->team = static_cast<uint8_t>(i % 2);
}

static void heal(CD_ITEM *u, float amount) { // a helper takes a CD_ITEM *
    u->health = std::min(u->health + amount, u->most_health);
}

CD_EACH(move, u) { // every item, in order
    u->position.x += u->velocity.x * 0.016f;
    u->position.y += u->velocity.y * 0.016f;
    u->position.z += u->velocity.z * 0.016f;
}

CD_EACH(regenerate, u) {
    heal(u, 1);
}

CD_PAIRS(attack, a, b, 0.1) { // 0.1 × n random pairs
    if (a->team != b->team) {
        b->health -= a->damage - b->armor;
    }
}

CD_SOME(loot, u, 0.01) { // 0.01 × n random items
    u->gold += 5;
    u->inventory[u->gold % 12]++;
}
