/* Positions recorded from a game: a row for each unit and frame. Users know it as the file of
 * --trace; inside the harness, a trace is a stream of memory accesses. */
#ifndef HARNESS_PATTERNS_TRACE_RECORDING_H
#define HARNESS_PATTERNS_TRACE_RECORDING_H

#include "base/failure.h"
#include "base/os/files.h"
#include "base/text.h"
#include "patterns/trace/intern_table.h"
#include "patterns/trace/table_shape.h"

#include <stdio.h>

enum axis { AXIS_X, AXIS_Y, AXIS_Z, AXIS_COUNT };

struct recording_row {
    uint32_t unit; /* a place among the ids */
    float x, y, z;
};

struct recording_frame {
    int64_t number;
    size_t first_row, row_count;
};

/* What the user says of the file, where the file itself does not tell. Zero says nothing. */
struct recording_format {
    const char *columns, *decimal; /* the values of those options */
    bool is_one_recording;
};

struct recording {
    char name[256];   /* of the file, without its folder */
    const char *path; /* as the user gave it */
    struct recording_format format;
    struct recording_frame *frames; /* ascending; at least one, and none empty */
    struct recording_row *rows;     /* by frame, then by unit */
    struct intern_table ids;        /* sorted */
    size_t frame_count, row_count;
    size_t most_units; /* in one frame */
    float low[AXIS_COUNT], high[AXIS_COUNT];
    enum axis up; /* z, unless the file shows that the ground is another plane */
    struct column_choice choice;
    bool has_times;               /* in place of frames, which are then numbered from 0 */
    size_t rows_without_position; /* these were left out, */
    size_t cut_off_line;          /* and so was this, unless it is 0 */
    uint64_t digest;              /* of the content, however it was written */
    struct path image;            /* the file from which workers map it, once there is one */
};

void recording_free(struct recording *recording);

/* For the user: how many frames and units there are, and from which columns. */
struct sentence recording_describe(const struct recording *recording);

/* Its format, as on a command line. */
struct format_arguments {
    const char *words[5];
    size_t count;
};

struct format_arguments format_arguments_of(const struct recording *recording);

struct column_wishes wishes_of(const struct recording *recording);

/* On the ground, where z takes the place of the axis that points up. */
struct ground_point {
    float x, y;
};

static inline struct ground_point on_the_ground(const struct recording *recording,
                                                const struct recording_row *row) {
    return (struct ground_point){recording->up == AXIS_X ? row->z : row->x,
                                 recording->up == AXIS_Y ? row->z : row->y};
}

static inline double recording_range(const struct recording *recording, enum axis axis) {
    return (double)recording->high[axis] - recording->low[axis];
}

/* For a message, and so perhaps cut short. */
struct word recording_describe_id(const struct recording *recording, uint32_t unit);
/* As a cell of CSV, after a comma. */
void recording_print_id(const struct recording *recording, uint32_t unit, FILE *stream);

/* --- A lifetime is a unit's rows in frames that follow each other. All end with the recording, so
 * that it can be played in a loop. */

struct lifetime_row {
    uint32_t frames_left; /* this one included */
    uint32_t next;        /* the unit's row in the next frame, or this one if it leaves */
    bool arrives;
};

/* One for each row of the recording. Release it with free. */
struct lifetime_row *find_lifetimes(const struct recording *recording);
size_t count_lifetimes(const struct recording *recording, const struct lifetime_row *lifetimes);

/* Where a run is in the loop. Zero is before the first frame. */
struct playhead {
    size_t frame; /* the latest */
    size_t played;
};

static inline const struct recording_frame *playhead_advance(struct playhead *head,
                                                             const struct recording *recording) {
    head->frame =
        head->played++ > 0 && head->frame + 1 < recording->frame_count ? head->frame + 1 : 0;
    return &recording->frames[head->frame];
}

#endif
