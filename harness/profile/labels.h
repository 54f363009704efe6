/* A label for every four bytes of a program's memory: where they came from, and which field of
 * which type they are. A label is 0 until it is needed, and again once its memory has changed
 * hands.
 *
 * Lines with equal labels share them, so that the labels of a large heap stay in the real caches.
 */
#ifndef HARNESS_PROFILE_LABELS_H
#define HARNESS_PROFILE_LABELS_H

#include "base/storage.h"
#include "cache/geometry.h"
#include "cache/slabs.h"
#include "profile/data_types.h"

enum { LABELLED_BYTES = 4, RECENT_LABEL_PAGES = 1 << 10, RECENT_CHANGES = 1 << 13 };

/* A label is the number of a segment times this, plus how far that segment goes on from there. */
enum { LABELS_FOR_A_SEGMENT = 128 };

/* The items of one type from one origin. */
struct shape {
    const struct origin *origin;
    struct data_type *type; /* or NULL */
    bool is_final;          /* so it is never painted over */
    uint32_t first, count;  /* of its segments */
};

/* A field, a hole, or memory that has no fields. */
struct segment {
    const struct shape *shape;
    uint32_t offset, bytes;
    uint32_t next;  /* the number of the segment after it */
    uint32_t field; /* or NO_FIELD */
};

#define NO_FIELD UINT32_MAX

struct label_page {
    uint64_t key;
    uint32_t lines[]; /* where the labels of each start; those at 0 are all 0 */
};

/* Set the first two, and leave the rest zero. */
struct labels {
    /* Takes the line's address, shifted, and its new labels; NULL if some were cleared. */
    void (*on_change)(void *context, uint64_t line, const uint32_t *of_line);
    void *context;

    struct arena *arena;
    unsigned line_shift;
    struct hash_map pages, shapes, distinct_lines;
    struct label_page *recent[RECENT_LABEL_PAGES];
    LIST_OF(struct segment) segments;
    struct slabs slabs;
    uint32_t *words, *users; /* the labels of all distinct lines, and how many lines have each */
    size_t used_words, labelled_lines, lines_at_census, painted_since_census;

    struct line_change {
        uint64_t key;
        uint32_t line;
    } changes[RECENT_CHANGES];
};

void labels_start(struct labels *labels, unsigned line_shift, struct arena *arena);
void labels_free(struct labels *labels);

/* Of the page that the address is in. It never moves. */
struct label_page *label_page_at(struct labels *labels, uint64_t address);

/* They do not change, but the line may get others. */
static inline const uint32_t *labels_of_line(const struct labels *labels,
                                             const struct label_page *page, uint64_t address,
                                             unsigned line_shift) {
    return labels->words + page->lines[address % SMALL_PAGE >> line_shift];
}

static inline uint32_t label_in(const uint32_t *of_line, uint64_t address, unsigned line_shift) {
    return of_line[(address & ((1U << line_shift) - 1)) / LABELLED_BYTES];
}

static inline const struct segment *segment_of(const struct labels *labels, uint32_t label) {
    return &labels->segments.items[label / LABELS_FOR_A_SEGMENT];
}

/* The offsets in an item that a byte may have. Far from the end of a field, a label does not tell.
 */
struct label_span {
    size_t from, to;
};

struct label_span span_of_label(const struct labels *labels, uint32_t label, uint64_t address);

const struct shape *shape_of(struct labels *labels, const struct origin *origin,
                             struct data_type *type, bool is_final);

struct labelled_range {
    const struct shape *shape;
    uint64_t start;    /* of an item */
    uint64_t from, to; /* what is to be labelled */
};

/* Gives the address a label, and with it the rest of the range in its line that has none. Four
 * bytes that are only partly in the range get a label that nothing else has. It narrows the range.
 */
void fill_in_labels(struct labels *labels, uint64_t address, struct labelled_range *range);
/* Over other labels too. The range is at most a few pages. */
void paint_labels(struct labels *labels, const struct labelled_range *range);
void clear_labels(struct labels *labels, uint64_t start, uint64_t bytes);

/* If so, all must be cleared before more are written. Then no earlier line's labels last. */
bool labels_are_full(const struct labels *labels);
void clear_all_labels(struct labels *labels);

/* Raises the `most_labelled_bytes` of each type to what it now has. */
void take_census(struct labels *labels);

#endif
