/* libFuzzer's way into the trace reader; scripts/fuzz runs it. */
#include "trace.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_order(const struct trace *trace) {
    for (size_t f = 0; f < trace->frame_count; f++) {
        const struct trace_frame *frame = &trace->frames[f];
        const struct trace_row *rows = &trace->rows[frame->first_row];
        bool sound = frame->row_count > 0 && (f == 0 || frame[-1].number < frame->number);
        for (size_t i = 0; i < frame->row_count; i++) {
            sound &= rows[i].unit < trace->ids.count &&
                     (i == 0 || rows[i - 1].unit < rows[i].unit) && isfinite(rows[i].x) &&
                     isfinite(rows[i].y) && isfinite(rows[i].z);
        }
        if (!sound) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const columns[] = {NULL, NULL, "x=X,y=Z", "frame=2,id=1,z=6"};
    FILE *stream = fmemopen((void *)data, size, "rb");
    struct trace trace = {.columns = columns[size % COUNT_OF(columns)]};
    if (stream && trace_read(&trace, stream, &(struct failure){{0}})) {
        check_order(&trace);
    }
    trace_free(&trace);
    if (stream) {
        fclose(stream);
    }
    return 0;
}
