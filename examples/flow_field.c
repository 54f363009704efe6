/* A flow field, which steers any number of units to one goal, with its map stored in two ways.
 *
 *     cacheduel run --add flow_field.c
 *
 * A flood spreads from the goal as a ring. By rows, the tiles above and below are a whole row away,
 * so most of the ring is in cache lines of its own. By blocks of 8 x 8, neighbours share lines, but
 * finding one takes more arithmetic. */
#include <cacheduel/duel.h>
#include <stdlib.h>

enum { BLOCK = 8, UNREACHED = UINT16_MAX };
enum layout { ROWS, BLOCKS };
enum direction { EAST, WEST, SOUTH, NORTH, NOWHERE };

struct tile {
    uint16_t distance; /* from the goal, in steps */
    uint8_t flow;      /* the direction of the next step */
    bool is_wall;
};

struct place {
    uint16_t x, y;
};

/* The outermost tiles are walls, so every open tile has four neighbours. */
struct map {
    size_t side;
    struct tile *tiles;
    struct place *queue;
    struct place goal;
};

static const struct { int x, y; } steps[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};

/* Inlined with a constant layout, so that each case gets code of its own. */
#define FOR_EACH_LAYOUT static inline __attribute__((always_inline))

FOR_EACH_LAYOUT struct tile *tile_at(const struct map *map, enum layout layout, size_t x,
                                     size_t y) {
    if (layout == ROWS) {
        return &map->tiles[y * map->side + x];
    }
    size_t block = y / BLOCK * (map->side / BLOCK) + x / BLOCK;
    return &map->tiles[(block * BLOCK + y % BLOCK) * BLOCK + x % BLOCK];
}

FOR_EACH_LAYOUT void *create(struct cd_duel *duel, enum layout layout) {
    size_t side = cd_size(duel);
    double walls = cd_parameter(duel, "walls");
    struct map *map = malloc(sizeof *map);
    *map = (struct map){side, calloc(side * side, sizeof(struct tile)),
                        calloc(side * side, sizeof(struct place))};
    for (size_t y = 0; y < side; y++) {
        for (size_t x = 0; x < side; x++) {
            bool is_edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
            tile_at(map, layout, x, y)->is_wall = is_edge || cd_random_float(duel) < walls;
        }
    }
    return map;
}

static void move_goal(void *state, struct cd_duel *duel) {
    struct map *map = state;
    map->goal.x = (uint16_t)(1 + cd_random(duel) % (map->side - 2));
    map->goal.y = (uint16_t)(1 + cd_random(duel) % (map->side - 2));
}

FOR_EACH_LAYOUT void find_flow(struct map *map, struct cd_duel *duel, enum layout layout) {
    cd_phase(duel, "clear");
    for (struct tile *tile = map->tiles; tile < map->tiles + map->side * map->side; tile++) {
        *tile = (struct tile){UNREACHED, NOWHERE, tile->is_wall};
    }

    cd_phase(duel, "flood");
    const struct map kept = *map; /* which no store to a tile can change */
    size_t queued = 0;
    kept.queue[queued++] = kept.goal;
    tile_at(&kept, layout, kept.goal.x, kept.goal.y)->distance = 0;
    for (size_t next = 0; next < queued; next++) {
        struct place from = kept.queue[next];
        uint16_t distance = tile_at(&kept, layout, from.x, from.y)->distance + 1;
        for (enum direction step = EAST; step < NOWHERE; step++) {
            struct place to = {from.x + steps[step].x, from.y + steps[step].y};
            struct tile *tile = tile_at(&kept, layout, to.x, to.y);
            if (!tile->is_wall && tile->distance == UNREACHED) {
                tile->distance = distance;
                tile->flow = step ^ 1; /* the opposite direction */
                kept.queue[queued++] = to;
            }
        }
    }
}

/* Row by row, whatever the layout. */
FOR_EACH_LAYOUT void answer(const struct map *map, struct cd_duel *duel, enum layout layout) {
    for (size_t y = 0; y < map->side; y++) {
        for (size_t x = 0; x < map->side; x += BLOCK) {
            cd_answer_bytes(duel, "tiles", tile_at(map, layout, x, y), BLOCK * sizeof(struct tile));
        }
    }
}

static void destroy(void *state) {
    struct map *map = state;
    free(map->tiles);
    free(map->queue);
    free(map);
}

static void *create_rows(struct cd_duel *duel) {
    return create(duel, ROWS);
}

static void find_flow_by_rows(void *map, struct cd_duel *duel) {
    find_flow(map, duel, ROWS);
}

static void answer_rows(const void *map, struct cd_duel *duel) {
    answer(map, duel, ROWS);
}

static void *create_blocks(struct cd_duel *duel) {
    return create(duel, BLOCKS);
}

static void find_flow_by_blocks(void *map, struct cd_duel *duel) {
    find_flow(map, duel, BLOCKS);
}

static void answer_blocks(const void *map, struct cd_duel *duel) {
    answer(map, duel, BLOCKS);
}

CD_DUEL(flow, .item = "row",
        .question = "Does a flow field gain from a map that is stored in blocks?",
        .most_size = 1024, .size_multiple = BLOCK);
CD_PARAMETER(flow, walls, 0.2, 0, 0.35, "the share of tiles that are walls");

CD_CASE(flow, rows, .create = create_rows, .prepare = move_goal, .frame = find_flow_by_rows,
        .answer = answer_rows, .destroy = destroy, .summary = "row after row");
CD_CASE(flow, blocks, .create = create_blocks, .prepare = move_goal, .frame = find_flow_by_blocks,
        .answer = answer_blocks, .destroy = destroy, .summary = "in blocks of 8 x 8 tiles");
