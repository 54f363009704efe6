#include "input/recording_reader.h"

#include "common/digest.h"
#include "input/doubts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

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
        text_append(failure->message, MESSAGE_SIZE,
                    ". The frames start again at line %" PRIu32
                    "; if the file holds several recordings, split it there",
                    row->line);
    } else {
        text_append(failure->message, MESSAGE_SIZE, ". Give each unit an id of its own%s",
                    recording->has_times
                        ? ", or if that is a later frame, log the time with more decimals"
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

static bool arrange(struct recording *recording, struct recording_table *table,
                    struct failure *failure) {
    recording->row_count = table->rows.used / sizeof(struct parsed_row);
    recording->choice = table->choice;
    recording->has_times = table->has_times;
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
    if (!filled) {
        return false;
    }
    recording->doubts = find_doubts(recording, table);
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

bool recording_read(struct recording *recording, FILE *stream, struct failure *failure) {
    struct column_wishes wishes;
    struct recording_table table = {0};
    bool read = column_wishes_parse(&wishes, recording->columns, failure) &&
                recording_table_read(&table, stream, &wishes, failure) &&
                arrange(recording, &table, failure);
    recording_table_free(&table);
    return read;
}

bool recording_load(struct recording *recording, const char *path, const char *columns,
                    struct failure *failure) {
    *recording = (struct recording){.columns = columns};
    set_loaded_recording(recording);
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
           FAIL(failure, "trace %s: %s", piped ? "on standard input" : path, failure->message);
}
