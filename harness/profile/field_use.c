#include "profile/field_use.h"

/* A bit for each of the word's bytes. */
static unsigned use_of_word(const struct labels *labels, uint64_t used, size_t word) {
    size_t offset = word * LABELLED_BYTES;
    return labels->line_shift <= 6 ? used >> offset & 15
                                   : (used >> (offset >> (labels->line_shift - 6)) & 1) * 15;
}

static void count_word(const struct labels *labels, uint32_t label, unsigned used, uint32_t lines,
                       uint64_t *counts) {
    const struct segment *segment = segment_of(labels, label);
    size_t bytes = label % LABELS_FOR_A_SEGMENT;
    for (size_t left = LABELLED_BYTES; left > 0;
         segment = &labels->segments.items[segment->next], bytes = segment->bytes) {
        bytes = size_min(bytes, left);
        if (segment->field != NO_FIELD) {
            uint64_t *of_field = &counts[(size_t)segment->field * FIELD_COUNTS];
            of_field[FETCHED_BYTES] += lines * bytes;
            of_field[USED_BYTES] +=
                lines * (uint64_t)__builtin_popcount(used & ((1U << bytes) - 1));
        }
        used >>= bytes;
        left -= bytes;
    }
}

/* Only a type that was used in the line has had its other fields fetched in vain. */
static void count_gathered(struct field_use *use, struct gathered_use gathered) {
    const struct labels *labels = use->labels;
    const uint32_t *words = labels->words + gathered.line;
    size_t count = ((size_t)1 << labels->line_shift) / LABELLED_BYTES;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct data_type *type = segment_of(labels, words[first])->shape->type;
        bool is_used = false;
        for (; end < count && segment_of(labels, words[end])->shape->type == type; end++) {
            is_used |= use_of_word(labels, gathered.used, end) != 0;
        }
        uint64_t *counts =
            is_used && type && type->fields.count > 0 ? open_fields(use->tallies, type) : NULL;
        for (size_t i = first; counts && i < end; i++) {
            count_word(labels, words[i], use_of_word(labels, gathered.used, i), gathered.count,
                       counts);
        }
    }
}

void replace_gathered_use(struct field_use *use, struct gathered_use *place, uint32_t line,
                          uint64_t used) {
    if (place->count > 0) {
        count_gathered(use, *place);
    } else {
        *LIST_APPEND(use->tallies->arena, use->open) = place;
    }
    *place = (struct gathered_use){used, line, 1};
}

void flush_field_use(struct field_use *use) {
    FOR_EACH(place, use->open) {
        count_gathered(use, **place);
        (*place)->count = 0;
    }
    use->open.count = 0;
}
