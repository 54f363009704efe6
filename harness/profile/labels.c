#include "profile/labels.h"

#include "base/os/pages.h"
#include "base/trace_format.h"

/* Further than an event reaches, it makes no difference. */
enum { FARTHEST = LONGEST_EVENT + LABELLED_BYTES };

_Static_assert((int)FARTHEST < (int)LABELS_FOR_A_SEGMENT, "labels must not run together");

/* The segments of one type from one origin, which follow each other. */
struct shape {
    uint32_t first, count;
};

void labels_start(struct labels *labels, unsigned line_shift, struct arena *arena) {
    labels->arena = arena;
    labels->line_shift = line_shift;
    labels->shared = pages_map_table(SHARED_LINE_BYTES);
}

void labels_free(struct labels *labels) {
    pages_unmap(labels->shared, SHARED_LINE_BYTES);
    map_free(&labels->pages);
    map_free(&labels->shapes);
    map_free(&labels->shared_lines);
    slabs_free(&labels->slabs);
}

static inline struct label_page *find_label_page(struct labels *labels, uint64_t key) {
    struct label_page **recent = &labels->recent[key % RECENT_LABEL_PAGES];
    return *recent && (*recent)->key == key ? *recent : (*recent = map_find(&labels->pages, key));
}

struct label_page *label_page_at(struct labels *labels, uint64_t address) {
    struct label_page *page = find_label_page(labels, address / SMALL_PAGE);
    if (!page) {
        size_t lines = SMALL_PAGE >> labels->line_shift;
        page = map_put(&labels->pages, address / SMALL_PAGE,
                       slab_allocate(&labels->slabs, sizeof *page + lines * sizeof *page->lines));
        page->key = address / SMALL_PAGE;
    }
    return page;
}

static void clear_in_page(struct labels *labels, struct label_page *page, uint64_t start,
                          uint64_t end) {
    uint64_t base = page ? page->key * SMALL_PAGE : 0;
    if (!page || start >= base + SMALL_PAGE || end <= base) {
        return;
    }
    size_t first = size_max(start, base) - base, last = size_min(end - base, SMALL_PAGE) - 1;
    if (page->own) {
        memset(&page->own[first / LABELLED_BYTES], 0,
               (last / LABELLED_BYTES - first / LABELLED_BYTES + 1) * sizeof *page->own);
    }
    for (size_t index = first >> labels->line_shift; index <= last >> labels->line_shift; index++) {
        if (page->lines[index] > OWN_LABELS) {
            labels->has_moved = true;
            page->lines[index] = NO_LABELS;
        }
    }
}

void clear_labels(struct labels *labels, uint64_t start, uint64_t bytes) {
    if (bytes / SMALL_PAGE >= labels->pages.capacity) {
        for (size_t i = 0; i < labels->pages.capacity; i++) {
            clear_in_page(labels, labels->pages.entries[i].value, start, start + bytes);
        }
        return;
    }
    for (uint64_t key = start / SMALL_PAGE; key * SMALL_PAGE < start + bytes; key++) {
        clear_in_page(labels, find_label_page(labels, key), start, start + bytes);
    }
}

/* --- Segments. */

static void add_segment(struct labels *labels, struct segment segment) {
    if (labels->segments.count == 0) { /* that of no label */
        *LIST_APPEND(labels->arena, labels->segments) = (struct segment){.bytes = FARTHEST};
    }
    segment.next = (uint32_t)labels->segments.count + 1;
    if (segment.bytes > 0) {
        *LIST_APPEND(labels->arena, labels->segments) = segment;
    }
}

static void add_fields(struct labels *labels, const struct labelled_range *range) {
    const struct data_type *type = range->type;
    uint8_t number = (uint8_t)(scramble(digest_text(0, type->name)) % 64);
    add_segment(labels, (struct segment){NULL, 0, (uint32_t)type->fields.items->offset,
                                         .type_number = number});
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        uint32_t end = (uint32_t)(field->offset + field->bytes);
        add_segment(labels, (struct segment){&range->field_counts[i * FIELD_COUNTS],
                                             (uint32_t)field->offset, (uint32_t)field->bytes, 0,
                                             number, field->element != NULL});
        add_segment(labels, (struct segment){NULL, end, (uint32_t)end_of_field(type, i) - end,
                                             .type_number = number});
    }
}

static struct shape shape_of(struct labels *labels, uint64_t key,
                             const struct labelled_range *range) {
    struct shape *shape = map_find(&labels->shapes, key);
    if (!shape) {
        shape = map_put(&labels->shapes, key, arena_allocate(labels->arena, 1, sizeof *shape));
        shape->first = (uint32_t)size_max(labels->segments.count, 1);
        if (range->field_counts) {
            add_fields(labels, range);
        } else {
            add_segment(labels, (struct segment){.bytes = UINT32_MAX});
        }
        shape->count = (uint32_t)labels->segments.count - shape->first;
        labels->segments.items[labels->segments.count - 1].next = shape->first;
    }
    return *shape;
}

static uint32_t make_label(uint32_t segment, size_t bytes_left) {
    return segment * LABELS_FOR_A_SEGMENT + (uint32_t)size_min(bytes_left, FARTHEST);
}

static uint32_t segment_at(const struct labels *labels, struct shape shape, size_t offset) {
    uint32_t number = shape.first;
    for (uint32_t count = shape.count; count > 1; count -= count / 2) {
        number += labels->segments.items[number + count / 2].offset <= offset ? count / 2 : 0;
    }
    return number;
}

/* The first of them is at that offset in an item. */
static void fill_labels(const struct labels *labels, struct shape shape, size_t offset,
                        uint32_t *label, size_t count) {
    const struct segment *segments = labels->segments.items;
    uint32_t number = segment_at(labels, shape, offset);
    int64_t left = (int64_t)((size_t)segments[number].offset + segments[number].bytes - offset);
    for (uint32_t *end = label + count; label < end; label++, left -= LABELLED_BYTES) {
        while (left <= 0) {
            number = segments[number].next;
            left += segments[number].bytes;
        }
        *label = segments[number].is_divided ? *label : make_label(number, (size_t)left);
    }
}

/* NO_LABELS if there is no room for more. */
static uint16_t shared_line(struct labels *labels, struct shape shape, size_t offset) {
    uint64_t key = (uint64_t)shape.first << 32 | offset;
    size_t count = ((size_t)1 << labels->line_shift) / LABELLED_BYTES,
           next = OWN_LABELS + 1 + labels->shared_lines.count;
    uint32_t *line = map_find(&labels->shared_lines, key);
    if (!line && next < size_min(UINT16_MAX, SHARED_LINE_BYTES >> labels->line_shift)) {
        line = map_put(&labels->shared_lines, key, labels->shared + next * count);
        fill_labels(labels, shape, offset, line, count);
    }
    return line ? (uint16_t)((size_t)(line - labels->shared) / count) : NO_LABELS;
}

void write_labels(struct labels *labels, uint64_t address, const struct labelled_range *range) {
    struct shape shape =
        shape_of(labels, (uintptr_t)range->origin * GOLDEN_STEP + (uintptr_t)range->type, range);
    struct label_page *page = label_page_at(labels, address);
    size_t index = address % SMALL_PAGE >> labels->line_shift,
           line_bytes = (size_t)1 << labels->line_shift;
    uint64_t line = address >> labels->line_shift << labels->line_shift;
    uint64_t from = size_max(round_up(range->from, LABELLED_BYTES), line),
             to = size_min(range->to, line + line_bytes);
    size_t offset = range->field_counts ? (from - range->start) % range->type->bytes : 0;
    bool can_share = page->lines[index] == NO_LABELS && range->is_large &&
                     to - from == line_bytes && !(range->type && range->type->has_elements);
    if (can_share && (page->lines[index] = shared_line(labels, shape, offset)) != NO_LABELS) {
        return;
    }
    page->own =
        page->own ? page->own
                  : slab_allocate(&labels->slabs, SMALL_PAGE / LABELLED_BYTES * sizeof *page->own);
    page->lines[index] = OWN_LABELS;
    if (from < to) {
        fill_labels(labels, shape, offset, &page->own[from % SMALL_PAGE / LABELLED_BYTES],
                    (to - from) / LABELLED_BYTES);
    }
    uint32_t *label = &page->own[address % SMALL_PAGE / LABELLED_BYTES];
    if (!*label) {
        *label = make_label(
            shape_of(labels, scramble(address / LABELLED_BYTES), &(struct labelled_range){0}).first,
            FARTHEST);
    }
}

/* --- The use of fields. */

static inline unsigned used_bytes_at(uint64_t used, size_t offset, unsigned granule_shift) {
    return granule_shift == 0 ? used >> offset & 15 : (used >> (offset >> granule_shift) & 1) * 15;
}

static inline void count_label(const struct segment *segments, uint32_t label, unsigned used) {
    const struct segment *segment = &segments[label / LABELS_FOR_A_SEGMENT];
    size_t bytes = label % LABELS_FOR_A_SEGMENT;
    for (size_t left = LABELLED_BYTES; left > 0;
         segment = &segments[segment->next], bytes = segment->bytes) {
        bytes = size_min(bytes, left);
        if (segment->counts) {
            segment->counts[FETCHED_BYTES] += bytes;
            segment->counts[USED_BYTES] +=
                UINT64_C(0x4332322132212110) >> 4 * (used & ((1U << bytes) - 1)) & 15;
        }
        used >>= bytes;
        left -= bytes;
    }
}

void count_fetched_fields(const struct labels *labels, const uint32_t *of_line, size_t line_bytes,
                          uint64_t used, unsigned granule_shift) {
    const struct segment *segments = labels->segments.items;
    uint64_t used_types = 0;
    for (size_t offset = 0; offset < line_bytes; offset += LABELLED_BYTES) {
        uint64_t is_used = used_bytes_at(used, offset, granule_shift) != 0;
        used_types |= is_used << segments[of_line[offset / LABELLED_BYTES] / LABELS_FOR_A_SEGMENT]
                                     .type_number;
    }
    for (size_t offset = 0; offset < line_bytes; offset += LABELLED_BYTES) {
        uint32_t label = of_line[offset / LABELLED_BYTES];
        if (label && used_types >> segments[label / LABELS_FOR_A_SEGMENT].type_number & 1) {
            count_label(segments, label, used_bytes_at(used, offset, granule_shift));
        }
    }
}
