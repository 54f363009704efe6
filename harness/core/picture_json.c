#include "picture_json.h"

#include "storage.h"

/* From 0 for no fetch to 9 for as many as in the busiest cell. */
static json_t *bands_to_json(const struct picture *picture) {
    size_t most = 1;
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        for (size_t slice = 0; slice < PICTURE_SLICES; slice++) {
            most = size_max(most, picture->fetches[band][slice]);
        }
    }
    json_t *bands = json_array();
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        char digits[PICTURE_SLICES];
        for (size_t slice = 0; slice < PICTURE_SLICES; slice++) {
            digits[slice] =
                (char)('0' + divide_up((size_t)9 * picture->fetches[band][slice], most));
        }
        json_array_append_new(bands, json_stringn(digits, picture_slices(picture)));
    }
    return bands;
}

/* A hexadecimal digit for each four bytes, whose lowest bit is the first of them. */
static json_t *close_up_to_json(const struct picture *picture, size_t line_bytes) {
    json_t *lines = json_array();
    for (size_t line = 0; line < CLOSE_UP_LINES; line++) {
        char digits[LONGEST_LINE / 4];
        for (size_t i = 0; i < line_bytes / 4; i++) {
            digits[i] = "0123456789abcdef"[picture->close_up[line][i / 16] >> (i % 16 * 4) & 15];
        }
        json_array_append_new(lines, json_stringn(digits, line_bytes / 4));
    }
    return lines;
}

static json_t *phases_to_json(const struct profile *profile) {
    double slice = (double)(UINT64_C(1) << profile->picture.slice_shift);
    json_t *phases = json_array();
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct phase_tally *phase = &profile->phases[i];
        if (phase->pictured_until > 0) {
            json_array_append_new(
                phases, json_pack("{sssoso}", "name", phase->name, "from",
                                  figure_or_null((double)phase->pictured_from / slice), "until",
                                  figure_or_null((double)phase->pictured_until / slice)));
        }
    }
    return phases;
}

json_t *picture_to_json(const struct profile *profile, size_t line_bytes) {
    const struct picture *picture = &profile->picture;
    if (picture->bytes == 0) {
        return json_null();
    }
    return json_pack("{sosososo}", "bytes", count_or_null(picture->bytes), "bands",
                     bands_to_json(picture), "phases", phases_to_json(profile), "close_up",
                     close_up_to_json(picture, line_bytes));
}
