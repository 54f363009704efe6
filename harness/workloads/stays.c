#include "stays.h"

struct stay_row *find_stays(const struct trace *trace) {
    struct stay_row *stays = must_allocate(trace->row_count, sizeof *stays);
    size_t next_end = trace->row_count;
    for (size_t f = trace->frame_count; f-- > 0;) {
        size_t end = trace->frames[f].first_row + trace->frames[f].row_count;
        size_t next = end;
        for (size_t row = trace->frames[f].first_row; row < end; row++) {
            while (next < next_end && trace->rows[next].unit < trace->rows[row].unit) {
                next++;
            }
            stays[row] = (struct stay_row){1, (uint32_t)row, true};
            if (next < next_end && trace->rows[next].unit == trace->rows[row].unit) {
                stays[row] = (struct stay_row){stays[next].frames_left + 1, (uint32_t)next, true};
                stays[next].arrives = false;
            }
        }
        next_end = end;
    }
    return stays;
}

size_t count_stays(const struct trace *trace, const struct stay_row *stays) {
    size_t count = 0;
    for (size_t row = 0; row < trace->row_count; row++) {
        count += stays[row].arrives;
    }
    return count;
}
