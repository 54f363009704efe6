#include "patterns/trace/recording_reader.h"

#include "base/digest.h"
#include "patterns/trace/recording_table.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- Refuses a recording whose rows suggest that it means something other than what was read. */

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

static struct sentence option_for(const struct recording *recording, size_t frame_column,
                                  size_t id_column) {
    struct column_wishes wishes = wishes_of(recording);
    return columns_option(&wishes,
                          (size_t[]){frame_column, id_column, NO_COLUMN, NO_COLUMN, NO_COLUMN});
}

static bool check_frame_comes_first(const struct recording *recording, struct failure *failure) {
    const struct column_choice *choice = &recording->choice;
    bool ids_are_numbers = !intern_table_at(&recording->ids, recording->ids.count - 1)->name;
    if (!choice->assumes_frame_then_id || !ids_are_numbers || recording->has_times ||
        !(choice->comment_says_otherwise || paths_are_shorter_swapped(recording))) {
        return true;
    }
    size_t first = choice->columns[ROLE_FRAME], second = choice->columns[ROLE_ID];
    return FAIL(failure,
                "there is no header, and %s that the id comes before the frame. If so, say %s "
                "and if the frame comes first, say %s",
                choice->comment_says_otherwise ? "a comment suggests" : "the units' paths suggest",
                option_for(recording, second, first).text,
                option_for(recording, first, second).text);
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

static bool check_times_are_frames(const struct recording *recording, struct failure *failure) {
    const char *heading = recording->choice.headings[ROLE_FRAME].text;
    enum fit fit = heading_fit((struct cell){heading, strlen(heading)}, ROLE_FRAME);
    bool is_clock = recording->has_times || (fit != FIT_NONE && fit != FIT_USUAL);
    return !is_clock || wishes_of(recording).of[ROLE_FRAME].text || !units_skip_frames(recording) ||
           FAIL(failure,
                "units are missing at most of the times, as if each row had a time of its own. "
                "Log the number of the frame, and give its column to --columns as the frame. If "
                "each distinct time really is a frame, say %s",
                option_for(recording, recording->choice.columns[ROLE_FRAME], NO_COLUMN).text);
}

/* The row at which a file that began frame by frame goes back, or NULL. One that is ordered by id
 * does so too, but has one row for each frame until then. */
static const struct parsed_row *find_restart(const struct parsed_row *rows, size_t count) {
    size_t frames = 1;
    size_t i = 1;
    for (; i < count && rows[i].frame + MOST_FRAMES_LATE >= rows[i - 1].frame; i++) {
        frames += rows[i].frame > rows[i - 1].frame;
    }
    return i < count && i >= ROWS_TO_SHOW_AN_ORDER && i >= 2 * frames ? &rows[i] : NULL;
}

/* The same below a repeated header, however few the rows. Files of one unit each belong together.
 */
static const struct parsed_row *find_joined_file(const struct parsed_row *rows, size_t count) {
    bool has_several_units = false;
    for (size_t i = 1; i < count; i++) {
        if (rows[i].follows_header && has_several_units && rows[i].frame < rows[i - 1].frame) {
            return &rows[i];
        }
        has_several_units =
            !rows[i].follows_header && (has_several_units || rows[i].unit != rows[i - 1].unit);
    }
    return NULL;
}

static bool check_one_recording(const struct recording *recording, const struct parsed_row *rows,
                                struct failure *failure) {
    const struct parsed_row *restart = find_joined_file(rows, recording->row_count);
    restart = restart ? restart : find_restart(rows, recording->row_count);
    return !restart || recording->format.is_one_recording ||
           FAIL(failure,
                "line %" PRIu32 ": the frames start again, as when two matches are joined. Split "
                "the file there; or, to play rows with the same frame together, say "
                "--one-recording",
                restart->line);
}

/* The table's rows are in the order of the file, and have the recording's frames and units. A
 * failure names the options that settle the matter. */
static bool check_unambiguous(const struct recording *recording,
                              const struct recording_table *table, struct failure *failure) {
    return check_frame_comes_first(recording, failure) &&
           check_one_recording(recording, table->rows.data, failure) &&
           check_times_are_frames(recording, failure);
}

/* --- Reads the rows into a recording. */

/* A counting sort, which keeps the order of equals. Returns indices into `rows`. */
static uint32_t *sort_by(const struct parsed_row *rows, size_t count, const uint32_t *order,
                         bool by_frame, size_t key_count) {
    uint32_t *starts = must_allocate(key_count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[(by_frame ? rows[i].frame : rows[i].unit) + 1]++;
    }
    for (size_t key = 1; key < key_count; key++) {
        starts[key] += starts[key - 1];
    }
    uint32_t *sorted = must_allocate(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = order ? order[i] : i;
        sorted[starts[by_frame ? rows[row].frame : rows[row].unit]++] = row;
    }
    free(starts);
    return sorted;
}

/* Sorts the intern tables too, and renumbers the rows to match. */
static uint32_t *order_of_rows(struct recording_table *table, size_t count) {
    struct parsed_row *rows = table->rows.data;
    uint32_t *frame_places = intern_table_sort(&table->frames);
    uint32_t *unit_places = intern_table_sort(&table->units);
    for (size_t i = 0; i < count; i++) {
        rows[i].frame = frame_places[rows[i].frame];
        rows[i].unit = unit_places[rows[i].unit];
    }
    free(frame_places);
    free(unit_places);
    uint32_t *by_unit = sort_by(rows, count, NULL, false, table->units.count);
    uint32_t *order = sort_by(rows, count, by_unit, true, table->frames.count);
    free(by_unit);
    return order;
}

/* `first` and `second` are of one unit and frame, in the order of the file. */
static bool refuse_twice(const struct recording *recording, const struct parsed_row *first,
                         const struct parsed_row *second, struct failure *failure) {
    describe_failure(failure,
                     "line %" PRIu32 ": id %s is in frame %" PRId64 " already, on line %" PRIu32,
                     second->line, recording_describe_id(recording, second->unit).text,
                     recording->frames[second->frame].number, first->line);
    const struct parsed_row *row = first + 1;
    while (row <= second && row->frame >= row[-1].frame) {
        row++;
    }
    if (row <= second) {
        SAY(failure,
            ". The frames start again at line %" PRIu32
            "; if the file holds several recordings, split it there",
            row->line);
    } else {
        SAY(failure, ". Give each unit an id of its own%s",
            recording->has_times ? ", or if that is a later frame, log the time with more decimals"
                                 : "");
    }
    return false;
}

static bool fill_frames(struct recording *recording, const struct recording_table *table,
                        const uint32_t *order, struct failure *failure) {
    const struct parsed_row *rows = table->rows.data;
    for (size_t i = 0; i < recording->row_count; i++) {
        const struct parsed_row *row = &rows[order[i]];
        struct recording_frame *frame = &recording->frames[row->frame];
        if (frame->row_count == 0) {
            uint64_t key = intern_table_at(&table->frames, row->frame)->key;
            *frame = (struct recording_frame){
                table->has_times ? row->frame : (int64_t)(key - FRAME_BIAS), i};
        } else if (recording->rows[i - 1].unit == row->unit) {
            return refuse_twice(recording, &rows[order[i - 1]], row, failure);
        }
        for (size_t axis = 0; axis < COUNT_OF(row->position); axis++) {
            float value = row->position[axis];
            recording->low[axis] =
                i == 0 || value < recording->low[axis] ? value : recording->low[axis];
            recording->high[axis] =
                i == 0 || value > recording->high[axis] ? value : recording->high[axis];
        }
        recording->most_units = size_max(recording->most_units, ++frame->row_count);
        recording->rows[i] =
            (struct recording_row){row->unit, row->position[0], row->position[1], row->position[2]};
    }
    return true;
}

/* A row without z has no place on a ground that z spans, so that takes the user's word. */
static enum axis find_up_axis(const struct recording *recording,
                              const struct recording_table *table) {
    struct column_wishes wishes = wishes_of(recording);
    enum axis level = recording_range(recording, AXIS_Y) == 0 ? AXIS_Y : AXIS_X;
    bool is_chosen = wishes.of[ROLE_X + level].text || wishes.of[ROLE_Z].text;
    return recording_range(recording, level) == 0 && recording_range(recording, AXIS_Z) > 0 &&
                   !is_chosen && !table->lacks_some_z
               ? level
               : AXIS_Z;
}

static bool arrange(struct recording *recording, struct recording_table *table,
                    struct failure *failure) {
    recording->row_count = table->rows.used / sizeof(struct parsed_row);
    recording->choice = table->choice;
    recording->has_times = table->has_times;
    recording->rows_without_position = table->rows_without_position;
    recording->cut_off_line = table->cut_off_line;
    if (recording->row_count == 0) {
        return FAIL(failure, "no rows%s; expected a table of frame, id, x and y",
                    table->rows_without_position ? " with a position" : "");
    }
    uint32_t *order = order_of_rows(table, recording->row_count);
    recording->ids = table->units;
    table->units = (struct intern_table){0};
    recording->frame_count = table->frames.count;
    recording->frames = must_allocate(recording->frame_count, sizeof *recording->frames);
    recording->rows = must_allocate(recording->row_count, sizeof *recording->rows);
    bool filled = fill_frames(recording, table, order, failure);
    free(order);
    if (!filled || !check_unambiguous(recording, table, failure)) {
        return false;
    }
    recording->up = find_up_axis(recording, table);
    recording->digest =
        digest_bytes(0, recording->rows, recording->row_count * sizeof *recording->rows);
    recording->digest = digest_bytes(recording->digest, recording->frames,
                                     recording->frame_count * sizeof *recording->frames);
    for (size_t i = 0; i < recording->ids.count; i++) {
        recording->digest =
            digest_word(recording->digest, intern_table_at(&recording->ids, i)->key);
    }
    return true;
}

static bool parse_decimal_mark(const char *name, char *mark, struct failure *failure) {
    *mark = (char)(text_equal(name, "point") ? '.' : text_equal(name, "comma") ? ',' : 0);
    return !name || *mark || FAIL(failure, "--decimal takes point or comma, not '%.80s'", name);
}

bool recording_read(struct recording *recording, FILE *stream, struct failure *failure) {
    struct column_wishes wishes;
    struct recording_table table = {0};
    char decimal_mark = 0;
    bool read = column_wishes_parse(&wishes, recording->format.columns, failure) &&
                parse_decimal_mark(recording->format.decimal, &decimal_mark, failure) &&
                recording_table_read(&table, stream, &wishes, decimal_mark, failure) &&
                arrange(recording, &table, failure);
    recording_table_free(&table);
    return read;
}

bool recording_load(struct recording *recording, const char *path, struct recording_format format,
                    struct failure *failure) {
    *recording = (struct recording){.format = format};
    text_append(recording->name, sizeof recording->name, "%s", path_basename(path));
    text_make_printable(recording->name);
    recording->path = path;
    bool piped = text_equal(path, "-");
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (!stream) {
        return FAIL(failure, "cannot read trace %s: %s", path, strerror(errno));
    }
    bool loaded = recording_read(recording, stream, failure);
    if (!piped) {
        fclose(stream);
    }
    return loaded ||
           FAIL(failure, "trace %s: %s", piped ? "on standard input" : path, failure->text);
}
