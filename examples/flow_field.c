/* A flow field, which steers any number of units to one goal, with its map stored in two ways.
 *
 *     cacheduel run --add flow_field.c
 *
 * A flood spreads from the goal as a ring. By rows, the tiles above and below are a whole row away,
 * so most of the ring is in cache lines of its own. By blocks of 8 x 8, neighbours share lines, but
 * finding one takes more instructions. Which of the two weighs more is for the duel to say. */
#include <cacheduel/duel.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCK = 8, BLOCK_TILES = BLOCK * BLOCK, UNREACHED = UINT16_MAX };
enum layout { ROWS, BLOCKS };
enum direction { EAST, WEST, SOUTH, NORTH, NOWHERE };

struct tile {
    uint16_t distance; /* from the goal, in steps */
    uint8_t flow;      /* the direction of the next step */
    bool is_wall;
};

/* The outermost tiles are walls, so every open tile has four neighbours. */
struct map {
    enum layout layout;
    uint32_t side, goal;
    struct tile *tiles;
    uint32_t *queue;
};

static uint32_t index_of(const struct map *map, uint32_t x, uint32_t y) {
    if (map->layout == ROWS) {
        return y * map->side + x;
    }
    uint32_t block = y / BLOCK * (map->side / BLOCK) + x / BLOCK;
    return block * BLOCK_TILES + y % BLOCK * BLOCK + x % BLOCK;
}

/* The square of whole blocks that is nearest to cd_size tiles. */
static void *create(struct cd_duel *duel, enum layout layout) {
    uint32_t side = BLOCK * (uint32_t)lround(sqrt((double)cd_size(duel)) / BLOCK);
    double walls = cd_parameter(duel, "walls");
    struct map *map = malloc(sizeof *map);
    *map = (struct map){layout, side, .tiles = calloc((size_t)side * side, sizeof(struct tile)),
                        .queue = calloc((size_t)side * side, sizeof(uint32_t))};
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            bool is_edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
            map->tiles[index_of(map, x, y)].is_wall = is_edge || cd_random_float(duel) < walls;
        }
    }
    return map;
}

static void *create_rows(struct cd_duel *duel) {
    return create(duel, ROWS);
}

static void *create_blocks(struct cd_duel *duel) {
    return create(duel, BLOCKS);
}

static void move_goal(void *state, struct cd_duel *duel) {
    struct map *map = state;
    uint32_t x = 1 + (uint32_t)(cd_random(duel) % (map->side - 2));
    uint32_t y = 1 + (uint32_t)(cd_random(duel) % (map->side - 2));
    map->goal = index_of(map, x, y);
}

/* In the order of the directions. */
struct neighbours {
    uint32_t at[NOWHERE];
};

static inline struct neighbours neighbours_in_rows(uint32_t tile, uint32_t side) {
    return (struct neighbours){{tile + 1, tile - 1, tile + side, tile - side}};
}

/* A step over the edge of a block jumps further. It is computed, since a branch would be missed. */
static inline struct neighbours neighbours_in_blocks(uint32_t tile, uint32_t side) {
    uint32_t x = tile % BLOCK;
    uint32_t y = tile / BLOCK % BLOCK;
    uint32_t across = BLOCK_TILES - BLOCK;
    uint32_t down = side * BLOCK - BLOCK_TILES;
    return (struct neighbours){{tile + 1 + (x == BLOCK - 1) * across, tile - 1 - (x == 0) * across,
                                tile + BLOCK + (y == BLOCK - 1) * down,
                                tile - BLOCK - (y == 0) * down}};
}

/* Inlined, so that each case gets code of its own. */
__attribute__((always_inline)) static inline void find_flow(struct map map, enum layout layout,
                                                            struct cd_duel *duel) {
    cd_phase(duel, "clear");
    for (size_t i = 0; i < (size_t)map.side * map.side; i++) {
        map.tiles[i] = (struct tile){UNREACHED, NOWHERE, map.tiles[i].is_wall};
    }

    cd_phase(duel, "flood");
    size_t queued = 0;
    map.queue[queued++] = map.goal;
    map.tiles[map.goal].distance = 0;
    for (size_t next = 0; next < queued; next++) {
        uint32_t from = map.queue[next];
        uint16_t distance = map.tiles[from].distance + 1;
        struct neighbours near = layout == ROWS ? neighbours_in_rows(from, map.side)
                                                : neighbours_in_blocks(from, map.side);
        for (enum direction step = EAST; step < NOWHERE; step++) {
            struct tile *tile = &map.tiles[near.at[step]];
            if (tile->distance == UNREACHED && !tile->is_wall) {
                tile->distance = distance;
                tile->flow = step ^ 1; /* the opposite direction */
                map.queue[queued++] = near.at[step];
            }
        }
    }
}

static void find_flow_in_rows(void *map, struct cd_duel *duel) {
    find_flow(*(struct map *)map, ROWS, duel);
}

static void find_flow_in_blocks(void *map, struct cd_duel *duel) {
    find_flow(*(struct map *)map, BLOCKS, duel);
}

/* Row by row, whatever the layout. */
static void answer(const void *state, struct cd_duel *duel) {
    const struct map *map = state;
    for (uint32_t y = 0; y < map->side; y++) {
        for (uint32_t x = 0; x < map->side; x += BLOCK) {
            cd_answer_bytes(duel, "tiles", &map->tiles[index_of(map, x, y)],
                            BLOCK * sizeof(struct tile));
        }
    }
}

static void destroy(void *state) {
    struct map *map = state;
    free(map->tiles);
    free(map->queue);
    free(map);
}

CD_DUEL(flow, .item = "tile",
        .question = "Does a flow field gain from a map that is stored in blocks?",
        .least_size = BLOCK_TILES, .most_size = 100000000);
CD_PARAMETER(flow, walls, 0.2, 0, 0.35, "the share of tiles that are walls");

CD_CASE(flow, rows, .create = create_rows, .prepare = move_goal, .frame = find_flow_in_rows,
        .answer = answer, .destroy = destroy, .summary = "row after row");
CD_CASE(flow, blocks, .create = create_blocks, .prepare = move_goal, .frame = find_flow_in_blocks,
        .answer = answer, .destroy = destroy, .summary = "in blocks of 8 x 8 tiles");
