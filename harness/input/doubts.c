#include "input/doubts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Several threads may write their rows a little out of order. */
enum { ROWS_TO_SHOW_AN_ORDER = 20, MOST_FRAMES_LATE = 2 };

/* Of square roots, so that neither a teleport nor a unit at rest weighs much. */
struct typical_distance {
    double sum, count;
};

static void add_distance(struct typical_distance *typical, const struct recording_row *a,
                         const struct recording_row *b) {
    double apart[] = {(double)a->x - b->x, (double)a->y - b->y, (double)a->z - b->z};
    typical->sum += sqrt(sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]));
    typical->count++;
}

static double typical_value(struct typical_distance typical) {
    return typical.count > 0 ? pow(typical.sum / typical.count, 2) : NAN;
}

/* A unit is nearer to its own last position than to the unit with the next id. Swapped, it is not.
 */
static bool paths_are_shorter_swapped(const struct recording *recording) {
    size_t *last_row = must_allocate(recording->ids.count, sizeof *last_row); /* plus one */
    struct typical_distance to_last = {0};
    struct typical_distance to_next_id = {0};
    const struct recording_row *rows = recording->rows;
    for (const struct recording_frame *frame = recording->frames;
         frame < recording->frames + recording->frame_count; frame++) {
        for (size_t i = frame->first_row; i < frame->first_row + frame->row_count; i++) {
            if (last_row[rows[i].unit]) {
                add_distance(&to_last, &rows[i], &rows[last_row[rows[i].unit] - 1]);
            }
            if (i > frame->first_row) {
                add_distance(&to_next_id, &rows[i], &rows[i - 1]);
            }
            last_row[rows[i].unit] = i + 1;
        }
    }
    free(last_row);
    return typical_value(to_last) > 2 * typical_value(to_next_id);
}

static bool may_have_id_first(const struct recording *recording) {
    bool ids_are_numbers = !intern_table_at(&recording->ids, recording->ids.count - 1)->name;
    return recording->choice.assumes_frame_then_id && ids_are_numbers && !recording->has_times &&
           (recording->choice.comment_says_otherwise || paths_are_shorter_swapped(recording));
}

/* Whether most of the steps from one row of a unit to its next pass over a frame. One that is dead
 * for a while takes few such steps. */
static bool units_skip_frames(const struct recording *recording) {
    size_t *last_frame = must_allocate(recording->ids.count, sizeof *last_frame); /* plus one */
    size_t steps = 0;
    size_t long_steps = 0;
    for (size_t f = 0; f < recording->frame_count; f++) {
        const struct recording_frame *frame = &recording->frames[f];
        for (size_t i = frame->first_row; i < frame->first_row + frame->row_count; i++) {
            size_t *last = &last_frame[recording->rows[i].unit];
            steps += *last > 0;
            long_steps += *last > 0 && *last < f;
            *last = f + 1;
        }
    }
    free(last_frame);
    return 2 * long_steps > steps;
}

/* The line on which a file that began frame by frame goes back. One that is ordered by id does so
 * too, but has one row for each frame until then. */
static size_t find_restart(const struct parsed_row *rows, size_t count) {
    size_t frames = 1;
    size_t i = 1;
    for (; i < count && rows[i].frame >= rows[i - 1].frame; i++) {
        frames += rows[i].frame > rows[i - 1].frame;
    }
    bool restarts = i < count && rows[i - 1].frame - rows[i].frame > MOST_FRAMES_LATE &&
                    i >= ROWS_TO_SHOW_AN_ORDER && i >= 2 * frames;
    return restarts ? rows[i].line : 0;
}

struct recording_doubts find_doubts(const struct recording *recording,
                                    const struct recording_table *table) {
    const char *heading = recording->choice.headings[ROLE_FRAME].text;
    enum fit fit = heading_fit((struct cell){heading, strlen(heading)}, ROLE_FRAME);
    bool is_clock = recording->has_times || (fit != FIT_NONE && fit != FIT_USUAL);
    size_t restart_line = find_restart(table->rows.data, recording->row_count);
    return (struct recording_doubts){.rows_without_position = table->rows_without_position,
                                     .cut_off_line = table->cut_off_line,
                                     .restart_line = restart_line,
                                     .thousands_line = table->thousands_line,
                                     .may_have_id_first = may_have_id_first(recording),
                                     .times_split_frames =
                                         is_clock && !restart_line && units_skip_frames(recording)};
}
