/* A label for every four bytes of a program's memory, which makes it quick to tell that an access
 * goes to the same kind of place as an earlier one. Equal labels mean the same origin, the same
 * type and the same place in an item. A label is 0 until it is needed, and again once its memory
 * has changed hands. */
#ifndef HARNESS_PROFILE_LABELS_H
#define HARNESS_PROFILE_LABELS_H

#include "base/storage.h"
#include "cache/geometry.h"
#include "cache/slabs.h"
#include "profile/data_types.h"

enum { LABELLED_BYTES = 4, RECENT_LABEL_PAGES = 1 << 10 };

/* A label is the number of a segment times this, plus how far that segment goes on from there. */
enum { LABELS_FOR_A_SEGMENT = 128 };

/* Of a field, in bytes: what came into L1, and what was used before it left. */
enum { FETCHED_BYTES, USED_BYTES, FIELD_COUNTS };

/* A field, a hole, or memory that has no fields. */
struct segment {
    uint64_t *counts; /* FIELD_COUNTS of them, or NULL if it is no field */
    uint32_t offset, bytes;
    uint32_t next;       /* the number of the segment after it */
    uint8_t type_number; /* tells most types apart */
    bool is_divided;     /* into items that have labels of their own */
};

/* The lines of large blocks share their labels, which keeps those in the real caches. */
enum { NO_LABELS, OWN_LABELS, SHARED_LINE_BYTES = 4 << 20 };

struct label_page {
    uint64_t key;
    uint32_t *own;    /* for the whole page, or NULL */
    uint16_t lines[]; /* OWN_LABELS, or the number of a shared line; all of the first are 0 */
};

struct labels {
    struct arena *arena;
    unsigned line_shift;
    bool has_moved; /* a line has given up shared labels, so pointers to those are out of date */

    struct hash_map pages, shapes, shared_lines;
    struct label_page *recent[RECENT_LABEL_PAGES];
    LIST_OF(struct segment) segments;
    struct slabs slabs;
    uint32_t *shared;
};

/* It starts as zeros. */
void labels_start(struct labels *labels, unsigned line_shift, struct arena *arena);
void labels_free(struct labels *labels);

/* Of the page that the address is in. It never moves. */
struct label_page *label_page_at(struct labels *labels, uint64_t address);

static inline const uint32_t *labels_of_line(const struct labels *labels,
                                             const struct label_page *page, uint64_t address,
                                             unsigned line_shift) {
    size_t index = address % SMALL_PAGE >> line_shift, line = page->lines[index];
    return (line == OWN_LABELS ? page->own : labels->shared) +
           ((line == OWN_LABELS ? index : line) << line_shift) / LABELLED_BYTES;
}

static inline uint32_t label_in(const uint32_t *of_line, uint64_t address, unsigned line_shift) {
    return of_line[(address & ((1U << line_shift) - 1)) / LABELLED_BYTES];
}

void clear_labels(struct labels *labels, uint64_t start, uint64_t bytes);

/* Memory that is all of one origin, and an array of one type if it has one. */
struct labelled_range {
    const void *origin;
    const struct data_type *type;
    uint64_t *field_counts; /* for all the type's fields */
    uint64_t start;         /* of an item */
    uint64_t from, to;      /* what is to be labelled */
    bool is_large;
};

/* Gives the address a label, and with it the rest of the range in its line. Four bytes that are
 * only partly in the range get a label that nothing else has. */
void write_labels(struct labels *labels, uint64_t address, const struct labelled_range *range);

/* Adds a line that leaves L1 to the counts of its fields, for each type that was used in it. A bit
 * of `used` stands for 2 to the `granule_shift` bytes. */
void count_fetched_fields(const struct labels *labels, const uint32_t *of_line, size_t line_bytes,
                          uint64_t used, unsigned granule_shift);

#endif
