/* libFuzzer's way into the recording reader; scripts/fuzz runs it. */
#include "patterns/collision/recorded.h"
#include "patterns/trace/recording_reader.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_order(const struct recording *recording) {
    for (size_t f = 0; f < recording->frame_count; f++) {
        const struct recording_frame *frame = &recording->frames[f];
        const struct recording_row *rows = &recording->rows[frame->first_row];
        bool sound = frame->row_count > 0 && (f == 0 || frame[-1].number < frame->number);
        for (size_t i = 0; i < frame->row_count; i++) {
            sound &= rows[i].unit < recording->ids.count &&
                     (i == 0 || rows[i - 1].unit < rows[i].unit) && isfinite(rows[i].x) &&
                     isfinite(rows[i].y) && isfinite(rows[i].z);
        }
        if (!sound) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const columns[] = {NULL, NULL, "x=X,y=Z", "frame=2,id=1,z=6", "y=z"};
    FILE *stream = fmemopen((void *)data, size, "rb");
    static const char *const decimals[] = {NULL, "point", "comma"};
    struct recording recording = {
        .format = {columns[size % COUNT_OF(columns)], decimals[size % COUNT_OF(decimals)]}};
    if (stream && recording_read(&recording, stream, &(struct failure){{0}})) {
        check_order(&recording);
        recording_describe(&recording);
        check_ground_plane(&recording, 1, &(struct failure){{0}});
        doubt_axes(&recording);
        doubt_radius(&recording, 1);
    }
    recording_free(&recording);
    if (stream) {
        fclose(stream);
    }
    return 0;
}
