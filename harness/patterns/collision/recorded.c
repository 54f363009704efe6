#include "patterns/collision/recorded.h"

#include "base/random.h"
#include "patterns/sort.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLED_ROWS = 4096 };

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

static float coordinate_of(const struct recording *recording, const struct recording_row *row,
                           bool along_y) {
    return along_y ? on_the_ground(recording, row).y : on_the_ground(recording, row).x;
}

/* The whole range on one axis, but no further out than the middle 90% is wide. */
static void find_extent(const struct recording *recording, bool along_y, float *low, float *high) {
    struct random random = random_stream(0, "extent");
    float sample[SAMPLED_ROWS];
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        const struct recording_row *row =
            &recording->rows[random_below(&random, recording->row_count)];
        sample[i] = coordinate_of(recording, row, along_y);
    }
    qsort(sample, SAMPLED_ROWS, sizeof *sample, compare_floats);
    double inner_low = sample[SAMPLED_ROWS / 20];
    double inner_high = sample[SAMPLED_ROWS - 1 - SAMPLED_ROWS / 20];
    double width = inner_high - inner_low;
    *low = (float)inner_low;
    *high = (float)inner_high;
    for (size_t i = 0; i < recording->row_count; i++) {
        float value = coordinate_of(recording, &recording->rows[i], along_y);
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
            struct ground_point point =
                on_the_ground(recording, &recording->rows[latest_row[present[i]] - 1]);
            recorded_points.points[first + i] = (struct cd_point){point.x, point.y};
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
            struct ground_point point =
                on_the_ground(recording, &recording->rows[frame->first_row + i]);
            double cell[] = {floor(point.x / side), floor(point.y / side)};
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

enum { ROWS_TO_JUDGE_BY = 10, MOST_NEIGHBOURS = 64 };

/* A strip is as high as the radius. */
struct point_in_strip {
    double strip;
    float x, y, z;
};

static int compare_points(const void *left, const void *right) {
    const struct point_in_strip *a = left;
    const struct point_in_strip *b = right;
    return a->strip != b->strip ? (a->strip > b->strip) - (a->strip < b->strip)
                                : (a->x > b->x) - (a->x < b->x);
}

/* Looks from `other` on, as far as that strip is within the radius along x. */
static bool has_pair(const struct point_in_strip *point, const struct point_in_strip *other,
                     const struct point_in_strip *end, double strip, double radius,
                     double least_apart_in_z) {
    for (size_t seen = 0; other < end && other->strip == strip && other->x < point->x + radius &&
                          seen < MOST_NEIGHBOURS;
         other++, seen++) {
        if (fabs((double)point->z - other->z) >= least_apart_in_z &&
            hypot((double)point->x - other->x, (double)point->y - other->y) < radius) {
            return true;
        }
    }
    return false;
}

static bool any_pair(const struct recording *recording, double radius, double least_apart_in_z) {
    struct point_in_strip *points = must_allocate(recording->most_units, sizeof *points);
    bool found = false;
    for (size_t f = 0; !found && f < recording->frame_count; f++) {
        const struct recording_frame *frame = &recording->frames[f];
        for (size_t i = 0; i < frame->row_count; i++) {
            const struct recording_row *row = &recording->rows[frame->first_row + i];
            struct ground_point at = on_the_ground(recording, row);
            points[i] = (struct point_in_strip){floor(at.y / radius), at.x, at.y, row->z};
        }
        qsort(points, frame->row_count, sizeof *points, compare_points);
        const struct point_in_strip *end = points + frame->row_count;
        const struct point_in_strip *above = points;
        for (const struct point_in_strip *point = points; !found && point < end; point++) {
            struct point_in_strip corner = {point->strip + 1,
                                            (float)fmax(point->x - radius, -FLT_MAX)};
            while (above < end && compare_points(above, &corner) < 0) {
                above++;
            }
            found = has_pair(point, point + 1, end, point->strip, radius, least_apart_in_z) ||
                    has_pair(point, above, end, corner.strip, radius, least_apart_in_z);
        }
    }
    free(points);
    return found;
}

static struct sentence option_to_read_as_y(const struct recording *recording, const char *axis) {
    struct column_wishes wishes = wishes_of(recording);
    wishes.of[ROLE_Y] = (struct cell){axis, strlen(axis)};
    return columns_option(&wishes, NULL);
}

/* On hilly ground z varies too, but units that are near each other are at about one height. */
bool check_ground_plane(const struct recording *recording, float radius, struct failure *failure) {
    struct column_wishes wishes = wishes_of(recording);
    double z_range = recording_range(recording, AXIS_Z);
    if (recording->up != AXIS_Z || wishes.of[ROLE_Y].text || wishes.of[ROLE_Z].text ||
        z_range < radius ||
        (z_range <= recording_range(recording, AXIS_Y) && !any_pair(recording, radius, radius))) {
        return true;
    }
    return FAIL(failure,
                "collision pairs units on the ground, and the trace does not show which axis is "
                "the height: y goes from %g to %g, and z from %g to %g. If y is the height, as in "
                "Unity and Godot, say %s and if z is, as in Unreal, say %s",
                (double)recording->low[AXIS_Y], (double)recording->high[AXIS_Y],
                (double)recording->low[AXIS_Z], (double)recording->high[AXIS_Z],
                option_to_read_as_y(recording, "z").text, option_to_read_as_y(recording, "y").text);
}

struct sentence doubt_axes(const struct recording *recording) {
    struct sentence doubt = {{0}};
    enum axis level = recording_range(recording, AXIS_Y) == 0 ? AXIS_Y : AXIS_X;
    if (recording_range(recording, level) == 0 && level != recording->up &&
        recording->row_count >= ROWS_TO_JUDGE_BY) {
        SAY(&doubt,
            "%s never varies in the trace, so the units are on one line. If another column "
            "holds %s, give its number to --columns",
            role_names[ROLE_X + level], role_names[ROLE_X + level]);
    }
    return doubt;
}

struct sentence doubt_radius(const struct recording *recording, float radius) {
    /* From 2^k on, a float is rounded by up to 2^(k - 24). */
    float limit = ldexpf(1, ilogbf(radius / 100) + 25);
    size_t coarse = 0;
    for (size_t i = 0; i < recording->row_count; i++) {
        struct ground_point at = on_the_ground(recording, &recording->rows[i]);
        coarse += fabsf(at.x) >= limit || fabsf(at.y) >= limit;
    }
    struct sentence doubt = {{0}};
    if (coarse > 0) {
        SAY(&doubt,
            "rows so far from the origin that float32 is too coarse for the radius: %s. "
            "Rounding moves them by over 1%% of the radius; move the origin nearer",
            format_count((double)coarse).text);
    } else if (recording->row_count >= ROWS_TO_JUDGE_BY && !any_pair(recording, radius, 0)) {
        SAY(&doubt,
            "the trace has no pairs within the radius of %g. Check the columns, or give the radius "
            "in the trace's own unit of length, with --set radius",
            (double)radius);
    }
    return doubt;
}
