#include "trace.h"

#include "digest.h"
#include "text.h"
#include "trace_table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static int compare_rows(const void *left, const void *right) {
    const struct table_row *a = left;
    const struct table_row *b = right;
    if (a->frame != b->frame) {
        return a->frame < b->frame ? -1 : 1;
    }
    return a->id != b->id ? compare_u64(&a->id, &b->id) : (a->line > b->line) - (a->line < b->line);
}

static void collect_ids(struct trace *trace, const struct table_row *rows) {
    uint64_t *ids = must_allocate(trace->row_count, sizeof *ids);
    for (size_t i = 0; i < trace->row_count; i++) {
        ids[i] = rows[i].id;
    }
    qsort(ids, trace->row_count, sizeof *ids, compare_u64);
    for (size_t i = 0; i < trace->row_count; i++) {
        if (i == 0 || ids[i] != ids[trace->id_count - 1]) {
            ids[trace->id_count++] = ids[i];
        }
    }
    trace->ids = must_copy(ids, trace->id_count, sizeof *ids);
    free(ids);
}

static bool arrange(struct trace *trace, struct table_row *rows, size_t count,
                    struct failure *failure) {
    if (count == 0) {
        return FAIL(failure, "no rows; expected a table of frame, id, x, y");
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    size_t frames = 1;
    for (size_t i = 1; i < count; i++) {
        frames += rows[i].frame != rows[i - 1].frame;
        if (rows[i].frame == rows[i - 1].frame && rows[i].id == rows[i - 1].id) {
            return FAIL(failure,
                        "line %zu: id %" PRIu64 " is in frame %" PRId64 " already, on line %zu",
                        rows[i].line, rows[i].id, rows[i].frame, rows[i - 1].line);
        }
    }
    trace->row_count = count;
    trace->rows = must_allocate(count, sizeof *trace->rows);
    trace->frames = must_allocate(frames, sizeof *trace->frames);
    collect_ids(trace, rows);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rows[i].frame != rows[i - 1].frame) {
            trace->frames[trace->frame_count++] = (struct trace_frame){rows[i].frame, i, 0};
        }
        trace->most_units =
            size_max(trace->most_units, ++trace->frames[trace->frame_count - 1].row_count);
        const uint64_t *id =
            bsearch(&rows[i].id, trace->ids, trace->id_count, sizeof *id, compare_u64);
        trace->rows[i] = (struct trace_row){(uint32_t)(id - trace->ids), rows[i].x, rows[i].y};
        trace->digest = digest_bytes(trace->digest, &rows[i], offsetof(struct table_row, line));
    }
    return true;
}

bool trace_load(struct trace *trace, const char *path, struct failure *failure) {
    *trace = (struct trace){0};
    text_append(trace->name, sizeof trace->name, "%s", path_basename(path));
    text_make_printable(trace->name);
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return FAIL(failure, "cannot read trace %s: %s", path, strerror(errno));
    }
    struct buffer rows = {0};
    bool loaded = trace_table_read(stream, &rows, failure) &&
                  arrange(trace, rows.data, rows.used / sizeof(struct table_row), failure);
    fclose(stream);
    buffer_free(&rows);
    return loaded || FAIL(failure, "trace %s: %s", path, failure->message);
}

void trace_free(struct trace *trace) {
    free(trace->frames);
    free(trace->rows);
    free(trace->ids);
    *trace = (struct trace){0};
}
