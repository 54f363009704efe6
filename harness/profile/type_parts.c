#include "profile/type_parts.h"

#include "base/storage.h"
#include "base/text.h"

enum { LARGEST_STRUCT = 1 << 30 };

static bool is_called(const struct debug_type *type, const char *start) {
    return type->name && text_starts_with(type->name, start);
}

const struct debug_type *element_of(const struct debug_type *type) {
    const struct debug_type *bare = bare_type(type);
    if (bare->is_from_library && is_called(bare, "array<") && bare->members.count == 1) {
        return element_of(bare->members.items->type);
    }
    return bare->kind == DEBUG_ARRAY && !bare->is_vector && bare->target->bytes > 0 ? bare->target
                                                                                    : NULL;
}

static bool is_record(const struct debug_type *bare) {
    return bare->kind == DEBUG_STRUCT || bare->kind == DEBUG_UNION;
}

bool is_users_struct(const struct debug_type *type) {
    const struct debug_type *bare = bare_type(type);
    return is_record(bare) && bare->members.count > 0 && bare->bytes <= LARGEST_STRUCT &&
           (!bare->is_from_library ||
            (is_called(bare, "pair<") &&
             !is_users_struct(bare->members.items[bare->members.count - 1].type)));
}

bool is_same_type(const struct debug_type *a, const struct debug_type *b) {
    a = bare_type(a);
    b = bare_type(b);
    if (a == b || a->bytes != b->bytes) {
        return a == b;
    }
    if (!is_record(a) || !is_record(b)) {
        return is_record(a) == is_record(b) &&
               (a->kind == DEBUG_FLOAT) == (b->kind == DEBUG_FLOAT) &&
               (a->kind == DEBUG_ARRAY) == (b->kind == DEBUG_ARRAY);
    }
    bool is_same = !text_differs(a->name, b->name) && a->members.count == b->members.count;
    for (size_t i = 0; is_same && i < a->members.count; i++) {
        is_same = !text_differs(a->members.items[i].name, b->members.items[i].name);
    }
    return is_same;
}

static size_t end_of_member(const struct debug_member *member) {
    const struct debug_type *bare = bare_type(member->type);
    size_t bits = member->bit_width                             ? member->bit_width
                  : is_record(bare) && bare->members.count == 0 ? 0
                                                                : 8 * bare->bytes;
    return divide_up(member->bit_offset + bits, 8);
}

static bool is_open_ended(const struct debug_type *record, const struct debug_member *member) {
    return record->kind == DEBUG_STRUCT && member > record->members.items &&
           member == &record->members.items[record->members.count - 1] &&
           bare_type(member->type)->kind == DEBUG_ARRAY && bare_type(member->type)->length <= 1;
}

bool step_into(struct type_part *part) {
    const struct debug_type *bare = bare_type(part->type), *element = element_of(bare);
    if (element || bare->stored) {
        const struct debug_type *inner = element ? element : bare->stored;
        *part = (struct type_part){inner, part->offset % size_max(inner->bytes, 1)};
        return true;
    }
    const struct debug_member *found = NULL;
    for (size_t i = 0; is_record(bare) && i < bare->members.count; i++) {
        const struct debug_member *member = &bare->members.items[i];
        if (member->bit_offset / 8 <= part->offset &&
            (part->offset < end_of_member(member) || is_open_ended(bare, member))) {
            if (found && bare->kind == DEBUG_UNION) {
                return false;
            }
            found = member;
        }
    }
    if (found) {
        *part = (struct type_part){found->type, part->offset - found->bit_offset / 8,
                                   bare->is_from_library ? NULL : found->name};
    }
    return found;
}

/* Of a part that starts and ends at those offsets. */
static struct type_span span_within(struct type_span outer, const struct debug_type *type,
                                    size_t start, size_t end) {
    return (struct type_span){type, size_max(outer.from, start) - start,
                              size_max(size_min(outer.to, end), start) - start};
}

static bool is_same_span(struct type_span a, struct type_span b) {
    return size_max(a.from, b.from) < size_min(a.to, b.to) && is_same_type(a.type, b.type);
}

bool holds_type(struct type_span outer, struct type_span inner, bool must_be_element) {
    const struct debug_type *bare = bare_type(outer.type), *element = element_of(bare);
    if (outer.from >= outer.to || (!must_be_element && is_same_span(outer, inner))) {
        return outer.from < outer.to;
    }
    if (element || bare->stored) {
        const struct debug_type *item = element ? element : bare->stored;
        size_t from = outer.from % size_max(item->bytes, 1), to = from + outer.to - outer.from;
        return holds_type((struct type_span){item, to > item->bytes ? 0 : from, to}, inner,
                          must_be_element && !element);
    }
    bool holds = false;
    FOR_EACH(base, bare->bases) {
        holds |= !must_be_element &&
                 is_same_span(span_within(outer, base->type, base->offset, SIZE_MAX), inner);
    }
    for (size_t i = 0; !holds && is_record(bare) && i < bare->members.count; i++) {
        const struct debug_member *member = &bare->members.items[i];
        holds = holds_type(
            span_within(outer, member->type, member->bit_offset / 8, end_of_member(member)), inner,
            must_be_element);
    }
    return holds;
}
