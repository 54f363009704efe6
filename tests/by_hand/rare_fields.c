#include "../../examples/layout_rare_fields.c" // NOLINT(bugprone-suspicious-include)

#define PICKS 1
#define SHARE 0.005
#define USED_FIELDS                                                                                \
    BYTES(wait), BYTES(goods), BYTES(patience), BYTES(gold), BYTES(prices), BYTES(hunger),         \
        BYTES(job), BYTES(appetite)
#define UNUSED_FIELDS BYTES(name), BYTES(id), BYTES(home), BYTES(greeting)
#define GLOBALS (void)0
#include "by_hand.h"

#define LIVE(WAIT, HUNGER, APPETITE, PATIENCE, GOODS, JOB)                                         \
    (HUNGER) = (uint16_t)((HUNGER) + (APPETITE));                                                  \
    if ((WAIT)-- == 0) {                                                                           \
        (WAIT) = (PATIENCE);                                                                       \
        (GOODS)[JOB]++;                                                                            \
        (HUNGER) = 0;                                                                              \
    }
#define SELL(GOLD, GOODS, PRICES, JOB)                                                             \
    (GOLD) += (GOODS)[JOB] * (PRICES)[JOB];                                                        \
    (GOODS)[JOB] = 0;
#define LIVE_WITH(WAIT, HUNGER, APPETITE, COLD)                                                    \
    LIVE(WAIT, HUNGER, APPETITE, (COLD).patience, (COLD).goods, (COLD).job)
#define SELL_FROM(cold)                                                                            \
    EACH_PICK(p) {                                                                                 \
        SELL((cold)[*p].gold, (cold)[*p].goods, (cold)[*p].prices, (cold)[*p].job)                 \
    }
#define HOT_PLACES(N, TYPE) IN(N, TYPE, wait), IN(N, TYPE, hunger), IN(N, TYPE, appetite)
#define COLD_PLACES(N, TYPE)                                                                       \
    IN(N, TYPE, patience), IN(N, TYPE, goods), IN(N, TYPE, gold), IN(N, TYPE, prices),             \
        IN(N, TYPE, job)

FRAME declared(const struct state *state, struct villager *restrict v){EACH(i){
    LIVE_WITH(v[i].wait, v[i].hunger, v[i].appetite,
              v[i])} SELL_FROM(v)} BY_HAND(layout_rare_fields, declared, (state, ARRAY(0)), WHOLE);

struct ordered {
    uint16_t wait, hunger, appetite, patience;
    uint32_t job;
    int32_t gold, goods[16], prices[16];
    char rest[120];
};
FRAME reordered(const struct state *state, struct ordered *restrict v){
    EACH(i){LIVE_WITH(v[i].wait, v[i].hunger, v[i].appetite,
                      v[i])} SELL_FROM(v)} BY_HAND(layout_rare_fields, reordered, (state, ARRAY(0)),
                                                   HOT_PLACES(0, struct ordered),
                                                   COLD_PLACES(0, struct ordered));

struct hot {
    uint16_t wait, hunger, appetite;
};
struct trade {
    uint16_t patience;
    uint32_t job;
    int32_t gold, goods[16], prices[16];
};
struct unused {
    char name[40], greeting[64];
    uint64_t id;
    uint32_t home;
};
struct cold {
    uint16_t patience;
    uint32_t job;
    int32_t gold, goods[16], prices[16];
    char rest[116];
};
FRAME hot_cold(const struct state *state, struct hot *restrict hot, struct cold *restrict cold){
    EACH(i){LIVE_WITH(hot[i].wait, hot[i].hunger, hot[i].appetite, cold[i])} SELL_FROM(
        cold)} BY_HAND(layout_rare_fields, hot_cold, (state, ARRAY(0), ARRAY(1)),
                       HOT_PLACES(0, struct hot), COLD_PLACES(1, struct cold));

FRAME grouped(const struct state *state, struct hot *restrict hot, struct trade *restrict trade){
    EACH(i){LIVE_WITH(hot[i].wait, hot[i].hunger, hot[i].appetite, trade[i])} SELL_FROM(
        trade)} BY_HAND(layout_rare_fields, grouped, (state, ARRAY(0), ARRAY(1)),
                        HOT_PLACES(0, struct hot), COLD_PLACES(1, struct trade),
                        IN(2, struct unused, id));

FRAME soa(const struct state *state, uint16_t *restrict wait, uint16_t *restrict hunger,
          const uint16_t *restrict appetite, const uint16_t *restrict patience,
          int32_t (*restrict goods)[16], const uint32_t *restrict job, int32_t *restrict gold,
          int32_t (*restrict prices)[16]) {
    EACH(i){LIVE(wait[i], hunger[i], appetite[i], patience[i], goods[i], job[i])} EACH_PICK(p) {
        SELL(gold[*p], goods[*p], prices[*p], job[*p])
    }
}
BY_HAND(layout_rare_fields, soa,
        (state, ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3), ARRAY(4), ARRAY(5), ARRAY(6), ARRAY(7)),
        ALONE(0, wait), ALONE(1, hunger), ALONE(2, appetite), ALONE(3, patience), ALONE(4, goods),
        ALONE(5, job), ALONE(6, gold), ALONE(7, prices), IN(8, struct unused, id));

struct block {
    uint16_t wait[LANES], hunger[LANES], appetite[LANES];
};
FRAME aosoa(const struct state *state, struct block *restrict v,
            struct cold *restrict cold){EACH_LANE(b, i){
    LIVE_WITH(v[b].wait[i], v[b].hunger[i], v[b].appetite[i], cold[b * LANES + i])} SELL_FROM(cold)}
#define LANE(field) IN_BLOCK(0, struct block, field, field)
BY_HAND(layout_rare_fields, aosoa, (state, ARRAY(0), ARRAY(1)), LANE(wait), LANE(hunger),
        LANE(appetite), COLD_PLACES(1, struct cold));
