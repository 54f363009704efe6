#include "profile/labels.h"

#include "base/os/pages.h"
#include "base/trace_format.h"

/* Further than an event reaches, it makes no difference. */
enum { FARTHEST = LONGEST_EVENT + LABELLED_BYTES };
enum { MOST_WORDS = 1 << 24, SPARE_WORDS = 1 << 20 };

_Static_assert((int)FARTHEST < (int)LABELS_FOR_A_SEGMENT, "labels must not run together");

static size_t words_in_line(const struct labels *labels) {
    return ((size_t)1 << labels->line_shift) / LABELLED_BYTES;
}

static uint32_t *users_of(const struct labels *labels, uint32_t line) {
    return &labels->users[(size_t)line * LABELLED_BYTES >> labels->line_shift];
}

void labels_start(struct labels *labels, unsigned line_shift, struct arena *arena) {
    static const struct shape no_shape;
    labels->arena = arena;
    labels->line_shift = line_shift;
    labels->words = pages_map_table(MOST_WORDS * sizeof *labels->words);
    labels->users = pages_map_table(MOST_WORDS * sizeof *labels->users);
    labels->used_words = words_in_line(labels);
    *LIST_APPEND(arena, labels->segments) = (struct segment){&no_shape, 0, FARTHEST, 0, NO_FIELD};
}

void labels_free(struct labels *labels) {
    pages_unmap(labels->words, MOST_WORDS * sizeof *labels->words);
    pages_unmap(labels->users, MOST_WORDS * sizeof *labels->users);
    map_free(&labels->pages);
    map_free(&labels->shapes);
    map_free(&labels->distinct_lines);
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

/* --- Segments. */

static void add_segment(struct labels *labels, const struct shape *shape, size_t offset, size_t end,
                        uint32_t field) {
    uint32_t next = (uint32_t)labels->segments.count + 1;
    if (end > offset) {
        *LIST_APPEND(labels->arena, labels->segments) =
            (struct segment){shape, (uint32_t)offset, (uint32_t)(end - offset), next, field};
    }
}

static bool has_fields(const struct shape *shape) {
    return shape->type && shape->type->fields.count > 0;
}

static const struct shape *add_shape(struct labels *labels, uint64_t key, struct shape wanted) {
    struct shape *shape =
        map_put(&labels->shapes, key, arena_copy(labels->arena, &wanted, sizeof wanted));
    const struct data_type *type = shape->type;
    shape->first = (uint32_t)labels->segments.count;
    add_segment(labels, shape, 0, has_fields(shape) ? type->fields.items->offset : INT32_MAX,
                NO_FIELD);
    for (uint32_t i = 0; has_fields(shape) && i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        add_segment(labels, shape, field->offset, field->offset + field->bytes, i);
        add_segment(labels, shape, field->offset + field->bytes, end_of_field(type, i), NO_FIELD);
    }
    shape->count = (uint32_t)labels->segments.count - shape->first;
    labels->segments.items[labels->segments.count - 1].next = shape->first;
    return shape;
}

const struct shape *shape_of(struct labels *labels, const struct origin *origin,
                             struct data_type *type, bool is_final) {
    uint64_t key = (uintptr_t)origin * GOLDEN_STEP + (uintptr_t)type + is_final;
    const struct shape *shape = map_find(&labels->shapes, key);
    return shape ? shape : add_shape(labels, key, (struct shape){origin, type, is_final});
}

struct label_span span_of_label(const struct labels *labels, uint32_t label, uint64_t address) {
    const struct segment *segment = segment_of(labels, label);
    size_t left = label % LABELS_FOR_A_SEGMENT;
    size_t last = segment->offset + segment->bytes - left + address % LABELLED_BYTES;
    if (left < FARTHEST) {
        last %= segment->shape->type->bytes;
    }
    return (struct label_span){left < FARTHEST ? last : segment->offset, last + 1};
}

static uint32_t segment_at(const struct labels *labels, const struct shape *shape, size_t offset) {
    uint32_t number = shape->first;
    for (uint32_t count = shape->count; count > 1; count -= count / 2) {
        number += labels->segments.items[number + count / 2].offset <= offset ? count / 2 : 0;
    }
    return number;
}

/* --- Changes to a line. */

struct change {
    const struct shape *shape; /* NULL to clear */
    uint32_t offset;           /* of the first word, in an item */
    uint16_t first, end;       /* words */
    bool only_fills;
};

/* An array that counts as a type of its own gets its labels apart from the struct that has it. */
static void write_words(const struct labels *labels, struct change change, uint32_t *words) {
    const struct segment *segments = labels->segments.items;
    uint32_t number = segment_at(labels, change.shape, change.offset);
    int64_t left = (int64_t)segments[number].offset + segments[number].bytes - change.offset;
    for (uint32_t *word = words + change.first; word < words + change.end;
         word++, left -= LABELLED_BYTES) {
        while (left <= 0) {
            number = segments[number].next;
            left += segments[number].bytes;
        }
        uint32_t field = segments[number].field;
        if (!(*word && (change.only_fills || segment_of(labels, *word)->shape->is_final)) &&
            (field == NO_FIELD || !change.shape->type->fields.items[field].element)) {
            *word = number * LABELS_FOR_A_SEGMENT + (uint32_t)size_min((size_t)left, FARTHEST);
        }
    }
}

static uint32_t changed_line(struct labels *labels, uint32_t line, struct change change) {
    size_t bytes = words_in_line(labels) * sizeof *labels->words;
    uint32_t *words = memcpy(labels->words + labels->used_words, labels->words + line, bytes);
    if (change.shape) {
        write_words(labels, change, words);
    } else {
        memset(words + change.first, 0, (change.end - change.first) * sizeof *words);
    }
    if (memcmp(words, labels->words, bytes) == 0) {
        return 0;
    }
    uint64_t key = digest_bytes(0, words, bytes);
    const uint32_t *known = map_find(&labels->distinct_lines, key);
    if (!known) {
        assert(labels->used_words + 2 * words_in_line(labels) <= MOST_WORDS);
        known = map_put(&labels->distinct_lines, key, words);
        labels->used_words += words_in_line(labels);
    }
    return (uint32_t)(known - labels->words);
}

static inline void change_line(struct labels *labels, struct label_page *page, uint64_t address,
                               struct change change) {
    uint32_t *line = &page->lines[address % SMALL_PAGE >> labels->line_shift], old = *line;
    uint64_t key =
        scramble((uint64_t)old << 32 | (uint64_t)change.end << 17 | (uint64_t)change.first << 1 |
                 change.only_fills) +
        ((uint64_t)(change.shape ? change.shape->first : 0) << 32 | change.offset) * GOLDEN_STEP;
    struct line_change *recent = &labels->changes[key >> 40 & (RECENT_CHANGES - 1)];
    if (recent->key != key) {
        *recent = (struct line_change){key, changed_line(labels, old, change)};
    }
    if (recent->line != old) {
        *line = recent->line;
        --*users_of(labels, old);
        ++*users_of(labels, *line);
        labels->labelled_lines += (size_t)(old == 0) - (*line == 0);
        labels->on_change(labels->context, address >> labels->line_shift,
                          change.shape ? labels->words + *line : NULL);
    }
}

/* Of the words that start within the range, in the line of `from`. */
static inline struct change change_for(const struct labels *labels,
                                       const struct labelled_range *range, uint64_t from) {
    uint64_t line = from >> labels->line_shift << labels->line_shift;
    uint64_t to = size_min(range->to, line + ((size_t)1 << labels->line_shift));
    struct change change = {range->shape, 0, (uint16_t)((from - line) / LABELLED_BYTES),
                            (uint16_t)divide_up(to - line, LABELLED_BYTES)};
    if (range->shape && has_fields(range->shape)) {
        uint64_t bytes = range->shape->type->bytes;
        uint64_t offset = from < range->start ? from + LABELLED_BYTES * bytes - range->start
                                              : from - range->start;
        change.offset = (uint32_t)(offset < bytes ? offset : offset % bytes);
    }
    return change;
}

static uint64_t next_line_after(const struct labels *labels, uint64_t address) {
    return (address | (((uint64_t)1 << labels->line_shift) - 1)) + 1;
}

void fill_in_labels(struct labels *labels, uint64_t address, struct labelled_range *range) {
    struct label_page *page = label_page_at(labels, address);
    uint64_t word = address - address % LABELLED_BYTES;
    if (range->from > word || range->to < word + LABELLED_BYTES) {
        const struct shape *own = map_find(&labels->shapes, scramble(word));
        *range = (struct labelled_range){
            own ? own : add_shape(labels, scramble(word), (struct shape){0}), word, word, word + 1};
    } else {
        range->to -= range->to % LABELLED_BYTES;
    }
    struct change change =
        change_for(labels, range,
                   size_max(round_up(range->from, LABELLED_BYTES),
                            address >> labels->line_shift << labels->line_shift));
    change.only_fills = true;
    change_line(labels, page, address, change);
}

void paint_labels(struct labels *labels, const struct labelled_range *range) {
    for (uint64_t at = round_up(range->from, LABELLED_BYTES); at < range->to;
         at = next_line_after(labels, at)) {
        change_line(labels, label_page_at(labels, at), at, change_for(labels, range, at));
    }
    /* What is reused within a frame is there only now and then. */
    if (++labels->painted_since_census > labels->used_words / 4) {
        take_census(labels);
    }
}

static inline void clear_in_page(struct labels *labels, struct label_page *page, uint64_t start,
                                 uint64_t end) {
    if (!page) {
        return;
    }
    const struct labelled_range range = {.to = size_min(end, (page->key + 1) * SMALL_PAGE)};
    for (uint64_t at = size_max(start - start % LABELLED_BYTES, page->key * SMALL_PAGE);
         at < range.to; at = next_line_after(labels, at)) {
        if (page->lines[at % SMALL_PAGE >> labels->line_shift]) {
            change_line(labels, page, at, change_for(labels, &range, at));
        }
    }
}

void clear_labels(struct labels *labels, uint64_t start, uint64_t bytes) {
    /* So the census is never far below the peak, and is taken only so often. */
    if (labels->labelled_lines > labels->lines_at_census + labels->lines_at_census / 32) {
        take_census(labels);
    }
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

bool labels_are_full(const struct labels *labels) {
    return labels->used_words > MOST_WORDS - SPARE_WORDS;
}

void clear_all_labels(struct labels *labels) {
    clear_labels(labels, 0, ADDRESS_MASK);
    map_free(&labels->distinct_lines);
    memset(labels->changes, 0, sizeof labels->changes);
    labels->used_words = words_in_line(labels);
}

void take_census(struct labels *labels) {
    size_t words = words_in_line(labels);
    for (size_t line = words; line < labels->used_words; line += words) {
        size_t users = *users_of(labels, (uint32_t)line);
        for (size_t i = line; users > 0 && i < line + words; i++) {
            struct data_type *type = segment_of(labels, labels->words[i])->shape->type;
            if (type) {
                type->labelled_bytes += users * LABELLED_BYTES;
            }
        }
    }
    for (size_t i = 0; i < labels->shapes.capacity; i++) {
        const struct shape *shape = labels->shapes.entries[i].value;
        if (shape && shape->type) {
            shape->type->most_labelled_bytes =
                size_max(shape->type->most_labelled_bytes, shape->type->labelled_bytes);
            shape->type->labelled_bytes = 0;
        }
    }
    labels->painted_since_census = 0;
    labels->lines_at_census = size_max(labels->lines_at_census, labels->labelled_lines);
}
