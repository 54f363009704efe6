/* Put in your own struct and systems, and find their layout: cacheduel layout starter.c --n 30k */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Or include your game's header. */
typedef struct {
    float x, y, z;
} vec3;

struct unit {
    uint64_t id;
    char name[32];
    vec3 position;
    float yaw, scale;
    vec3 velocity;
    bool is_visible;
    float health, most_health, damage, armor;
    uint8_t team, level;
    uint32_t gold, experience;
    vec3 home;
    float sight, cooldown;
    int32_t inventory[12];
    const void *model;
};

#define CD_STRUCT struct unit
#include <cacheduel/layout.h>

CD_FILL(u, i) { /* not timed; u starts as zeros */
    u->position.x = (float)(i % 500);
    u->velocity = (vec3){(float)(rand() % 5 - 2), 0, 1};
    u->health = u->most_health = 100;
    u->damage = 8;
    u->team = (uint8_t)(i % 2);
}

static void heal(CD_ITEM *u, float amount) { /* a helper takes a CD_ITEM * */
    float health = u->health + amount;
    u->health = health < u->most_health ? health : u->most_health;
}

CD_EACH(move, u) { /* every item, in order */
    u->position.x += u->velocity.x * 0.016f;
    u->position.y += u->velocity.y * 0.016f;
    u->position.z += u->velocity.z * 0.016f;
}

CD_EACH(regenerate, u) {
    heal(u, 1);
}

CD_PAIRS(attack, a, b, 0.1) { /* 0.1 × n random pairs */
    if (a->team != b->team) {
        b->health -= a->damage - b->armor;
    }
}

CD_SOME(loot, u, 0.01) { /* 0.01 × n random items */
    u->gold += 5;
    u->inventory[u->gold % 12]++;
}
