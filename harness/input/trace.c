#include "trace.h"

#include "digest.h"
#include "trace_table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* A counting sort, which keeps the order of equals. Returns indices into `rows`. */
static uint32_t *sort_by(const struct table_row *rows, size_t count, const uint32_t *order,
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

/* Sorts the rolls too, and renumbers the rows to match. */
static uint32_t *order_of_rows(struct table *table, size_t count) {
    struct table_row *rows = table->rows.data;
    uint32_t *frame_places = roll_sort(&table->frames);
    uint32_t *unit_places = roll_sort(&table->units);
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

static bool fill_frames(struct trace *trace, const struct table *table, const uint32_t *order,
                        struct failure *failure) {
    const struct table_row *rows = table->rows.data;
    for (size_t i = 0; i < trace->row_count; i++) {
        const struct table_row *row = &rows[order[i]];
        struct trace_frame *frame = &trace->frames[row->frame];
        if (frame->row_count == 0) {
            *frame = (struct trace_frame){
                (int64_t)(roll_at(&table->frames, row->frame)->key - FRAME_BIAS), i};
        } else if (trace->rows[i - 1].unit == row->unit) {
            return FAIL(failure,
                        "line %" PRIu32 ": id %s is in frame %" PRId64 " already, on line %" PRIu32,
                        row->line, trace_describe_id(trace, row->unit).text, frame->number,
                        rows[order[i - 1]].line);
        }
        trace->most_units = size_max(trace->most_units, ++frame->row_count);
        trace->rows[i] =
            (struct trace_row){row->unit, row->position[0], row->position[1], row->position[2]};
    }
    return true;
}

static bool arrange(struct trace *trace, struct table *table, struct failure *failure) {
    trace->row_count = table->rows.used / sizeof(struct table_row);
    trace->rows_without_position = table->rows_without_position;
    if (trace->row_count == 0) {
        return FAIL(failure, "no rows%s; expected a table of frame, id, x and y",
                    table->rows_without_position ? " with a position" : "");
    }
    uint32_t *order = order_of_rows(table, trace->row_count);
    trace->ids = table->units;
    table->units = (struct roll){0};
    trace->frame_count = table->frames.count;
    trace->frames = must_allocate(trace->frame_count, sizeof *trace->frames);
    trace->rows = must_allocate(trace->row_count, sizeof *trace->rows);
    bool filled = fill_frames(trace, table, order, failure);
    free(order);
    trace->digest = digest_bytes(0, trace->rows, trace->row_count * sizeof *trace->rows);
    trace->digest =
        digest_bytes(trace->digest, trace->frames, trace->frame_count * sizeof *trace->frames);
    for (size_t i = 0; i < trace->ids.count; i++) {
        trace->digest = digest_word(trace->digest, roll_at(&trace->ids, i)->key);
    }
    return filled;
}

bool trace_read(struct trace *trace, FILE *stream, struct failure *failure) {
    struct column_wishes wishes;
    struct table table = {0};
    bool read = column_wishes_parse(&wishes, trace->columns, failure) &&
                table_read(&table, stream, &wishes, failure) && arrange(trace, &table, failure);
    table_free(&table);
    return read;
}

bool trace_load(struct trace *trace, const char *path, const char *columns,
                struct failure *failure) {
    *trace = (struct trace){.columns = columns};
    text_append(trace->name, sizeof trace->name, "%s", path_basename(path));
    text_make_printable(trace->name);
    bool piped = text_equal(path, "-");
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (!stream) {
        return FAIL(failure, "cannot read trace %s: %s", path, strerror(errno));
    }
    bool loaded = trace_read(trace, stream, failure);
    if (!piped) {
        fclose(stream);
    }
    return loaded ||
           FAIL(failure, "trace %s: %s", piped ? "on standard input" : path, failure->message);
}

void trace_free(struct trace *trace) {
    free(trace->frames);
    free(trace->rows);
    roll_free(&trace->ids);
    *trace = (struct trace){0};
}

struct word trace_describe_id(const struct trace *trace, uint32_t unit) {
    const struct member *id = unit < trace->ids.count ? roll_at(&trace->ids, unit) : NULL;
    struct word word;
    if (id && id->name) {
        snprintf(word.text, sizeof word.text, "%s", id->name);
    } else {
        snprintf(word.text, sizeof word.text, "%" PRIu64, id ? id->key : unit);
    }
    return word;
}

void trace_print_id(const struct trace *trace, uint32_t unit, FILE *stream) {
    const char *name = unit < trace->ids.count ? roll_at(&trace->ids, unit)->name : NULL;
    putc(',', stream);
    if (!name || (*name == '-' && !name[1 + strspn(name + 1, "0123456789")])) {
        fputs(name ? name : trace_describe_id(trace, unit).text, stream);
    } else {
        print_csv_text(name, stream);
    }
}
