#include "monster.h"

#include <math.h>
#include <stdlib.h>

#define CD_STRUCT Monster
#include <cacheduel/layout.h>

#define TEAM_OF(m) ((m)->team)

/* It shares the names of fields with the struct. */
struct tally {
    int count;
    vec3 velocity;
};

static struct tally tally;

static void spawn(Monster *monster, int team) {
    *monster = (Monster){.is_alive = 1, .team = team & 7, .bonus = -3, .name = "orc"};
}

CD_FILL(m, i) {
    spawn(m, (int)i);
    m->velocity = (vec3){(float)(rand() % 9), 1, (float)cd_item_count()};
    m->is_boss = i % 4 == 0;
    m->loot.least = 2;
}

static float length(vec3 v) {
    return (float)sqrt((double)(v.x * v.x + v.y * v.y + v.z * v.z));
}

CD_EACH(move, m) {
    m->transform.position.x += length(m->velocity);
    if (m->is_boss) {
        (*m).history[TEAM_OF(m) % 4][2] += (m->weights[1] += 1);
    }
}

static CD_ITEM *stronger(CD_ITEM *a, CD_ITEM *b) {
    return a->team > b->team ? a : b;
}

CD_PAIRS(fight, a, b, 0.5) {
    stronger(a, b)->gold += b->coins[0] + (uint32_t)a->loot.least;
    a->mood = (a->mood + 1) % 3;
    a->bonus = (a->bonus - 1) % 200;
}

CD_SOME(census, m, 0.1) {
    struct tally *all = &tally;
    all->count += m->name != NULL;
    all->velocity.x += (float)m->link.id;
    m->count = all->count;
}

CD_GROUPING(mine, (transform.position, velocity), (team, gold));
