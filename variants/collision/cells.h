/* From positions to grid cells, so that near units always land in the same or adjacent cells. */
#ifndef CACHEDUEL_COLLISION_CELLS_H
#define CACHEDUEL_COLLISION_CELLS_H

#include "collision.h"

/* Cells are found in double precision and are this much wider than the radius, which outweighs
 * the rounding. In float, units a hair under the radius apart could land two cells apart. */
#define CELL_MARGIN 1.00001

/* An unbounded axis has its origin at this cell and as many on each side. Beyond them, neighbouring
 * floats are dozens of radii apart. */
#define CELL_OF_ORIGIN 536870912.0

/* Clamping keeps neighbours adjacent, and with no negative values truncation rounds down. */
static inline uint32_t clamped_cell(double cell, double last) {
    cell = cell > 0.0 ? cell : 0.0;
    return (uint32_t)(int32_t)(cell < last ? cell : last);
}

static inline double cells_per_unit(float radius) {
    return 1.0 / (radius * CELL_MARGIN);
}

static inline uint32_t unbounded_cell(float coordinate, double scale) {
    return clamped_cell(coordinate * scale + CELL_OF_ORIGIN, 2 * CELL_OF_ORIGIN);
}

/* Fixed cells over the hinted box, row by row; units outside it count as on its edge. An empty
 * column ends each row and an empty row ends the grid, so neighbours need no bounds check. */
struct fixed_grid {
    struct cd_point origin;
    double scale;
    double last_column, last_row;
    size_t stride; /* cells from one row to the next */
    size_t cell_count;
};

/* Cells are as small as the radius allows, but grow until there are at most four for each unit. */
static inline struct fixed_grid fixed_grid_for(const struct cd_collision_setup *setup) {
    double width = (double)setup->high.x - setup->low.x;
    double height = (double)setup->high.y - setup->low.y;
    double most_cells = 4.0 * (double)setup->capacity + 16.0;
    double scale = cells_per_unit(setup->radius);
    while ((width * scale + 2) * (height * scale + 2) > most_cells) {
        scale *= 0.875;
    }
    size_t columns = (size_t)(width * scale) + 1;
    size_t rows = (size_t)(height * scale) + 1;
    return (struct fixed_grid){.origin = setup->low,
                               .scale = scale,
                               .last_column = (double)(columns - 1),
                               .last_row = (double)(rows - 1),
                               .stride = columns + 1,
                               .cell_count = (columns + 1) * (rows + 1)};
}

static inline uint32_t fixed_cell(const struct fixed_grid *grid, struct cd_point point) {
    double column = ((double)point.x - grid->origin.x) * grid->scale;
    double row = ((double)point.y - grid->origin.y) * grid->scale;
    return (uint32_t)(clamped_cell(row, grid->last_row) * grid->stride +
                      clamped_cell(column, grid->last_column));
}

/* The middle step of a counting sort: turns the size of each cell into its end. Placing each unit
 * at --ends[cell] then leaves the start of each cell there. */
static inline void accumulate_sizes(uint32_t *sizes, size_t cell_count) {
    uint32_t total = 0;
    for (size_t cell = 0; cell < cell_count; cell++) {
        total += sizes[cell];
        sizes[cell] = total;
    }
}

static inline size_t power_of_two_above(size_t count) {
    size_t power = 16;
    while (power < count) {
        power *= 2;
    }
    return power;
}

#endif
