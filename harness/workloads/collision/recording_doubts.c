#include "workloads/collision/recording_doubts.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { X, Y, Z };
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
            points[i] = (struct point_in_strip){floor(row->y / radius), row->x, row->y, row->z};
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

static double range_of(const struct recording *recording, size_t axis) {
    return (double)recording->high[axis] - recording->low[axis];
}

/* On hilly ground z varies too, but units that are near each other are at about one height. */
struct message doubt_axes(const struct recording *recording, float radius) {
    struct message doubt = {{0}};
    size_t flat = range_of(recording, Y) == 0 ? Y : X;
    enum role role = flat == Y ? ROLE_Y : ROLE_X;
    bool has_many_rows = recording->row_count >= ROWS_TO_JUDGE_BY;
    double z_range = range_of(recording, Z);
    if (range_of(recording, flat) == 0 && z_range > 0 && (has_many_rows || z_range >= radius)) {
        text_append(doubt.text, MESSAGE_SIZE,
                    "%s never varies in the trace, and z, which does, is ignored by collision. If "
                    "the units move in the plane of %s and z, use %s",
                    role_names[role], flat == Y ? "x" : "y",
                    option_to_read_z_as(recording, role).text);
    } else if (range_of(recording, flat) == 0 && has_many_rows) {
        text_append(doubt.text, MESSAGE_SIZE,
                    "%s never varies in the trace, so the units are on one line. If another column "
                    "holds %s, give its number to --columns",
                    role_names[role], role_names[role]);
    } else if (z_range >= radius &&
               (z_range > range_of(recording, Y) || any_pair(recording, radius, radius))) {
        text_append(doubt.text, MESSAGE_SIZE,
                    "collision ignores z, which varies from %g to %g in the trace, so units that "
                    "are far apart in z can be a pair. "
                    "If y is the height, as in Unity and Godot, use %s",
                    (double)recording->low[Z], (double)recording->high[Z],
                    option_to_read_z_as(recording, ROLE_Y).text);
    }
    return doubt;
}

struct message doubt_radius(const struct recording *recording, float radius) {
    /* From 2^k on, a float is rounded by up to 2^(k - 24). */
    float limit = ldexpf(1, ilogbf(radius / 100) + 25);
    size_t coarse = 0;
    for (size_t i = 0; i < recording->row_count; i++) {
        coarse += fabsf(recording->rows[i].x) >= limit || fabsf(recording->rows[i].y) >= limit;
    }
    struct message doubt = {{0}};
    if (coarse > 0) {
        text_append(doubt.text, MESSAGE_SIZE,
                    "rows so far from the origin that float32 is too coarse for the radius: %s. "
                    "Rounding moves them by over 1%% of the radius; move the origin nearer",
                    format_count((double)coarse).text);
    } else if (recording->row_count >= ROWS_TO_JUDGE_BY && !any_pair(recording, radius, 0)) {
        text_append(
            doubt.text, MESSAGE_SIZE,
            "the trace has no pairs within the radius of %g. Check the columns, or give the radius "
            "in the trace's own unit of length, with --set radius",
            (double)radius);
    }
    return doubt;
}
