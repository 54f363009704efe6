#include "cache/picture.h"

#include "base/storage.h"
#include "cache/reuse.h"

#include <assert.h>
#include <stdlib.h>

enum { PLACES_TRIED = 63, LINE_BITS = 32 };

void picture_add_span(struct picture *picture, uint64_t start, uint64_t bytes) {
    if (bytes == 0 || picture->span_count == PICTURE_SPANS) {
        return;
    }
    picture->spans[picture->span_count].start = start;
    picture->spans[picture->span_count].bytes = bytes;
    picture->spans[picture->span_count++].place = picture->bytes;
    picture->bytes += bytes;
}

static void halve_slices(struct picture *picture) {
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        uint32_t *row = picture->fetches[band];
        for (size_t i = 0; i < PICTURE_SLICES; i++) {
            row[i] = i < PICTURE_SLICES / 2 ? row[2 * i] + row[2 * i + 1] : 0;
        }
    }
    picture->slice_shift++;
}

void picture_note(struct picture *picture, uint64_t time, uint64_t address) {
    assert(time >= picture->duration);
    picture->duration = time;
    while (picture_slices(picture) > PICTURE_SLICES) {
        halve_slices(picture);
    }
    for (size_t i = 0; i < picture->span_count; i++) {
        uint64_t offset = address - picture->spans[i].start;
        if (offset < picture->spans[i].bytes) {
            size_t band = (picture->spans[i].place + offset) * PICTURE_BANDS / picture->bytes;
            picture->fetches[band][time >> picture->slice_shift]++;
            return;
        }
    }
}

struct line_usage {
    size_t line_bytes;
    used_bytes_of *used;
    const void *context;
};

/* Returns how many bytes of it were used. */
static uint64_t copy_close_up(struct picture *picture, struct line_usage usage, uint64_t first) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < CLOSE_UP_LINES; i++) {
        const uint64_t *mask = usage.used(usage.context, first + i);
        for (size_t word = 0; word < divide_up(usage.line_bytes, 64); word++) {
            picture->close_up[i][word] = mask ? mask[word] : 0;
            bytes += count_bits(picture->close_up[i][word]);
        }
    }
    return bytes;
}

/* Lists every `step`th touched line, and returns how many were touched. */
static size_t list_touched(const struct picture *picture, struct line_usage usage, size_t step,
                           uint64_t lines[PLACES_TRIED]) {
    size_t touched = 0;
    for (size_t i = 0; i < picture->span_count; i++) {
        uint64_t end =
            divide_up(picture->spans[i].start + picture->spans[i].bytes, usage.line_bytes);
        for (uint64_t line = picture->spans[i].start / usage.line_bytes; line < end; line++) {
            if (usage.used(usage.context, line) && touched++ % step == 0) {
                lines[(touched - 1) / step] = line;
            }
        }
    }
    return touched;
}

void picture_take_close_up(struct picture *picture, size_t line_bytes, used_bytes_of *used,
                           const void *context) {
    struct line_usage usage = {line_bytes, used, context};
    uint64_t places[PLACES_TRIED] = {0};
    size_t touched = list_touched(picture, usage, SIZE_MAX, places);
    size_t step = touched / PLACES_TRIED + 1;
    size_t count = divide_up(list_touched(picture, usage, step, places), step);
    for (size_t i = 0; i < count; i++) {
        places[i] |= copy_close_up(picture, usage, places[i]) << LINE_BITS;
    }
    qsort(places, count, sizeof *places, compare_u64);
    copy_close_up(picture, usage, (uint32_t)places[count / 2]);
}
