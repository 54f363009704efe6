#include "pool_recording.h"

#include <inttypes.h>
#include <stdlib.h>

struct spawn_list spawn_list_make(const struct trace *trace) {
    struct stay_row *stays = find_stays(trace);
    size_t count = count_stays(trace, stays);
    struct spawn_list list = {must_allocate(count, sizeof *list.sparks),
                              must_allocate(trace->frame_count + 1, sizeof *list.starts)};
    count = 0;
    for (size_t f = 0, row = 0; f < trace->frame_count; list.starts[++f] = count) {
        for (size_t end = row + trace->frames[f].row_count; row < end; row++) {
            const struct trace_row *at = &trace->rows[row];
            const struct trace_row *next = &trace->rows[stays[row].next];
            if (stays[row].arrives) {
                list.sparks[count++] =
                    (struct cd_spark){{at->x, at->y, at->z},
                                      stays[row].frames_left,
                                      {next->x - at->x, next->y - at->y, next->z - at->z},
                                      at->unit};
            }
        }
    }
    free(stays);
    return list;
}

void spawn_list_free(struct spawn_list *list) {
    free(list->sparks);
    free(list->starts);
}

static int compare_serials(const void *left, const void *right) {
    uint32_t a = ((const struct cd_spark *)left)->serial;
    uint32_t b = ((const struct cd_spark *)right)->serial;
    return (a > b) - (a < b);
}

void print_sparks(const struct trace *trace, size_t frame, struct cd_spark *sparks, size_t count,
                  FILE *stream) {
    qsort(sparks, count, sizeof *sparks, compare_serials);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%" PRId64, trace->frames[frame].number);
        trace_print_id(trace, sparks[i].serial, stream);
        fprintf(stream, ",%" PRIu32 "\n", sparks[i].frames_left);
    }
}
