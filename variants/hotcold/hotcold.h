/* The contract of `hotcold`: an AI component with a few fields that every frame uses, and others
 * that only its death needs. A component's id is its index in the arrays that it was created from.
 */
#ifndef CACHEDUEL_HOTCOLD_H
#define CACHEDUEL_HOTCOLD_H

#include "variant.h"

struct cd_hot {
    float animation; /* 0 to 1 */
    float energy;    /* at 0 it dies, drops its loot and comes back with 1 more */
    float goal_x, goal_y;
};

/* The start of a cold part. The rest stands for all else that is seldom needed. */
struct cd_loot {
    uint32_t type;
    uint32_t least_drops, most_drops;
    float chance;
};

struct cd_hotcold_setup {
    const struct cd_hot *hot;
    const unsigned char *cold; /* `cold_bytes` for each component */
    size_t cold_bytes;         /* at least a cd_loot */
    size_t count;
};

struct cd_hotcold_frame {
    float dt;
    float drain;
    float rally_x, rally_y;
    uint32_t luck;
};

struct cd_drop {
    uint32_t id, type, count;
};

struct cd_hotcold_operations {
    /* NULL if out of memory. */
    void *(*create)(const struct cd_allocator *allocator, const struct cd_hotcold_setup *setup);
    /* Applies cd_hot_update to every component, and writes the cd_drop_for each that died, in any
     * order. Returns their number; `drops` has room for one for each component. */
    size_t (*update)(void *state, struct cd_hotcold_frame frame, struct cd_drop *drops);
    void (*export_one)(const void *state, size_t id, struct cd_hot *hot, unsigned char *cold);
    void (*destroy)(void *state);
};

#define CD_RALLY_PULL 0.015625f

/* Returns whether it died. */
static inline bool cd_hot_update(struct cd_hot *hot, struct cd_hotcold_frame frame) {
    float animation = hot->animation + frame.dt;
    hot->animation = animation - (float)(int32_t)animation;
    hot->goal_x += (frame.rally_x - hot->goal_x) * CD_RALLY_PULL;
    hot->goal_y += (frame.rally_y - hot->goal_y) * CD_RALLY_PULL;
    hot->energy -= frame.drain;
    if (hot->energy > 0.0f) {
        return false;
    }
    hot->energy += 1.0f;
    return true;
}

/* `cold` need not be aligned. */
static inline struct cd_drop cd_drop_for(size_t id, const unsigned char *cold, uint32_t luck) {
    struct cd_loot loot;
    memcpy(&loot, cold, sizeof loot);
    uint32_t roll = ((uint32_t)id ^ luck) * UINT32_C(0x9e3779b1);
    uint32_t lucky = (float)(roll >> 16) < loot.chance * 65536.0f;
    uint32_t extra = (roll & 0xffff) * (loot.most_drops - loot.least_drops + 1) >> 16;
    return (struct cd_drop){(uint32_t)id, loot.type, lucky * (loot.least_drops + extra)};
}

#endif
