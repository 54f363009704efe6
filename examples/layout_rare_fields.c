/* Villagers whose timers run in every frame, while most of their bytes are needed only now and
 * then.
 *
 *     cacheduel layout layout_rare_fields.c --n 100k */
#include <stdint.h>
#include <stdlib.h>

struct villager {
    char name[40];
    uint16_t wait;
    uint64_t id;
    int32_t goods[16];
    uint16_t patience;
    int32_t gold, prices[16];
    uint16_t hunger;
    uint32_t home, job;
    uint16_t appetite;
    char greeting[64];
};

#define CD_STRUCT struct villager
#include <cacheduel/layout.h>

CD_FILL(v, i) {
    v->patience = (uint16_t)(100 + rand() % 200);
    v->wait = (uint16_t)(rand() % v->patience);
    v->appetite = (uint16_t)(1 + i % 3);
    v->job = (uint32_t)i % 16;
    v->prices[v->job] = 3;
}

CD_EACH(live, v) {
    v->hunger = (uint16_t)(v->hunger + v->appetite);
    if (v->wait-- == 0) { /* for one in 200 */
        v->wait = v->patience;
        v->goods[v->job]++;
        v->hunger = 0;
    }
}

CD_SOME(sell, v, 0.005) {
    v->gold += v->goods[v->job] * v->prices[v->job];
    v->goods[v->job] = 0;
}
