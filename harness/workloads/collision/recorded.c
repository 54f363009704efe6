#include "workloads/collision/recorded.h"

#include "common/random.h"
#include "common/sort.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLED_ROWS = 4096 };

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* The whole range on one axis, but no further out than the middle 90% is wide. */
static void find_extent(const struct recording *recording, bool along_y, float *low, float *high) {
    struct random random = random_stream(0, "extent");
    float sample[SAMPLED_ROWS];
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        const struct recording_row *row =
            &recording->rows[random_below(&random, recording->row_count)];
        sample[i] = along_y ? row->y : row->x;
    }
    qsort(sample, SAMPLED_ROWS, sizeof *sample, compare_floats);
    double inner_low = sample[SAMPLED_ROWS / 20];
    double inner_high = sample[SAMPLED_ROWS - 1 - SAMPLED_ROWS / 20];
    double width = inner_high - inner_low;
    *low = (float)inner_low;
    *high = (float)inner_high;
    for (size_t i = 0; i < recording->row_count; i++) {
        float value = along_y ? recording->rows[i].y : recording->rows[i].x;
        if (value >= inner_low - width && value <= inner_high + width) {
            *low = fminf(*low, value);
            *high = fmaxf(*high, value);
        }
    }
}

struct recorded_points recorded_points_make(const struct recording *recording) {
    struct recorded_points recorded_points = {
        .points = must_allocate(recording->row_count, sizeof *recorded_points.points),
        .units = must_allocate(recording->row_count, sizeof *recorded_points.units)};
    find_extent(recording, false, &recorded_points.low.x, &recorded_points.high.x);
    find_extent(recording, true, &recorded_points.low.y, &recorded_points.high.y);

    size_t *latest_row = must_allocate(recording->ids.count, sizeof *latest_row); /* plus one */
    bool *listed = must_allocate(recording->ids.count, sizeof *listed);
    uint32_t *present = must_allocate(recording->most_units, sizeof *present);
    size_t count = 0;
    for (size_t f = 0; f < recording->frame_count; f++) {
        const struct recording_frame *frame = &recording->frames[f];
        size_t first = frame->first_row;
        for (size_t row = first; row < first + frame->row_count; row++) {
            latest_row[recording->rows[row].unit] = row + 1;
        }
        for (size_t i = count; i-- > 0;) {
            if (latest_row[present[i]] <= first) {
                listed[present[i]] = false;
                present[i] = present[--count];
            }
        }
        for (size_t row = first; row < first + frame->row_count; row++) {
            uint32_t unit = recording->rows[row].unit;
            if (!listed[unit]) {
                listed[unit] = true;
                present[count++] = unit;
            }
        }
        for (size_t i = 0; i < count; i++) {
            const struct recording_row *row = &recording->rows[latest_row[present[i]] - 1];
            recorded_points.points[first + i] = (struct cd_point){row->x, row->y};
            recorded_points.units[first + i] = present[i];
        }
    }
    free(latest_row);
    free(listed);
    free(present);
    return recorded_points;
}

void recorded_points_free(struct recorded_points *recorded_points) {
    free(recorded_points->points);
    free(recorded_points->units);
}

/* All that share a cell of this side are pairs. */
const struct recording_frame *find_overcrowded(const struct recording *recording, float radius,
                                               double most_pairs) {
    double side = 0.7 * radius;
    uint64_t *cells = must_allocate(recording->most_units, sizeof *cells);
    const struct recording_frame *found = NULL;
    for (size_t f = 0; !found && f < recording->frame_count; f++) {
        const struct recording_frame *frame = &recording->frames[f];
        size_t count = (double)frame->row_count > sqrt(2 * most_pairs) ? frame->row_count : 0;
        for (size_t i = 0; i < count; i++) {
            const struct recording_row *row = &recording->rows[frame->first_row + i];
            double cell[] = {floor(row->x / side), floor(row->y / side)};
            cells[i] = digest_bytes(0, cell, sizeof cell);
        }
        sort_keys(cells, count);
        double pairs = 0;
        for (size_t i = 1, first = 0; i < count; i++) {
            first = cells[i] == cells[first] ? first : i;
            pairs += (double)(i - first);
        }
        found = pairs > most_pairs ? frame : NULL;
    }
    free(cells);
    return found;
}
