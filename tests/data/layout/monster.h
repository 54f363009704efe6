/* A struct with all that a C header may hold. */
#ifndef MONSTER_H
#define MONSTER_H

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    float x, y, z;
} vec3;

struct transform {
    vec3 position, scale;
    double angle;
};

enum mood { CALM, ANGRY, AFRAID };

typedef struct monster {
    char kind;
    struct transform transform;
    vec3 velocity;
    enum mood mood;
    unsigned is_alive : 1, team : 3;
    int : 2;
    int bonus : 9;
    union {
        uint32_t gold;
        uint8_t coins[4];
    };
    struct {
        int16_t least, most;
    } loot;
    alignas(32) float weights[3];
    float history[4][6];
    const char *name;
    void (*on_death)(struct monster *);
    struct __attribute__((packed)) {
        char tag;
        uint32_t id;
    } link;
    union payload {
        double time;
        void *owner;
    } payload;
    bool is_boss;
    int count;
} Monster;

#endif
