/* Positions recorded from a game: a row for each unit and frame. Users know it as the file of
 * --trace; inside the harness, a trace is a stream of memory accesses. */
#ifndef HARNESS_INPUT_RECORDING_H
#define HARNESS_INPUT_RECORDING_H

#include "common/failure.h"
#include "common/text.h"
#include "input/intern_table.h"
#include "input/layout.h"

#include <stdio.h>

struct recording_row {
    uint32_t unit; /* a place among the ids */
    float x, y, z;
};

struct recording_frame {
    int64_t number;
    size_t first_row, row_count;
};

/* Signs that the file was not read as it was meant. */
struct recording_doubts {
    size_t rows_without_position;
    size_t cut_off_line;   /* or 0 */
    size_t restart_line;   /* on which the frames start again, or 0 */
    size_t thousands_line; /* the first on which a point may mark thousands, or 0 */
    bool may_have_id_first;
    bool times_split_frames; /* the units of one frame seem to have different times */
};

struct recording {
    char name[256];                 /* of the file, without its folder */
    const char *path;               /* as the user gave it */
    const char *columns;            /* as the user gave them, or NULL */
    struct recording_frame *frames; /* ascending; at least one, and none empty */
    struct recording_row *rows;     /* by frame, then by unit */
    struct intern_table ids;        /* sorted */
    size_t frame_count, row_count;
    size_t most_units;     /* in one frame */
    float low[3], high[3]; /* of x, y and z */
    struct column_choice choice;
    bool has_times; /* in place of frames, which are then numbered from 0 */
    struct recording_doubts doubts;
    uint64_t digest; /* of the content, however it was written */
};

void recording_free(struct recording *recording);

/* The one that was loaded last, which must have this digest. A child process finds it so. */
const struct recording *loaded_recording(uint64_t digest);
void set_loaded_recording(const struct recording *recording);

/* For the user: how many frames and units there are, and from which columns. */
struct message recording_describe(const struct recording *recording);

/* The user's --columns, changed to swap the frame and the id, or to read z for another axis. */
struct message option_to_swap_frame_and_id(const struct recording *recording);
struct message option_to_read_z_as(const struct recording *recording, enum role axis);

/* For a message, and so perhaps cut short. */
struct word recording_describe_id(const struct recording *recording, uint32_t unit);
/* As a cell of CSV, after a comma. */
void recording_print_id(const struct recording *recording, uint32_t unit, FILE *stream);

#endif
