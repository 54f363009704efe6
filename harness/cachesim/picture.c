#include "picture.h"

#include "storage.h"

#include <stdlib.h>
#include <string.h>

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

/* Half of all fetches fall in busier bands than this one. */
static size_t typical_band(const struct picture *picture) {
    uint64_t ranked[PICTURE_BANDS]; /* the fetches, with the band in the low bits */
    uint64_t total = 0;
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        uint64_t fetches = 0;
        for (size_t slice = 0; slice < PICTURE_SLICES; slice++) {
            fetches += picture->fetches[band][slice];
        }
        ranked[band] = fetches * PICTURE_BANDS + band;
        total += fetches;
    }
    qsort(ranked, PICTURE_BANDS, sizeof *ranked, compare_u64);
    size_t rank = 0;
    for (uint64_t passed = ranked[0] / PICTURE_BANDS; 2 * passed < total;) {
        passed += ranked[++rank] / PICTURE_BANDS;
    }
    return ranked[rank] % PICTURE_BANDS;
}

uint64_t picture_typical_address(const struct picture *picture) {
    uint64_t place = divide_up(typical_band(picture) * picture->bytes, PICTURE_BANDS);
    size_t span = 0;
    while (span + 1 < picture->span_count && picture->spans[span + 1].place <= place) {
        span++;
    }
    return picture->spans[span].start + place - picture->spans[span].place;
}
