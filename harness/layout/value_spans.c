#include "layout/value_spans.h"

#include "common/storage.h"

enum { LONG_DOUBLE_VALUE_BYTES = 10 };

struct byte_use {
    enum span_type type;
    unsigned char mask;
    bool is_left_out;
};

static void mark(struct byte_use *bytes, const struct debug_type *type, bool is_in_union);

static void mark_members(struct byte_use *bytes, const struct debug_type *record,
                         bool is_in_union) {
    FOR_EACH(member, record->members) {
        for (size_t bit = member->bit_offset; bit < member->bit_offset + member->bit_width; bit++) {
            bytes[bit / 8].mask |= (unsigned char)(1 << bit % 8);
        }
        if (!member->bit_width) {
            mark(bytes + member->bit_offset / 8, member->type,
                 is_in_union || record->kind == DEBUG_UNION);
        }
    }
}

static void mark(struct byte_use *bytes, const struct debug_type *type, bool is_in_union) {
    type = bare_type(type);
    if (type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION) {
        mark_members(bytes, type, is_in_union);
        return;
    }
    if (type->kind == DEBUG_ARRAY) {
        for (size_t i = 0; i < type->length; i++) {
            mark(bytes + i * type->target->bytes, type->target, is_in_union);
        }
        return;
    }
    bool is_float = type->kind == DEBUG_FLOAT;
    /* What has no name here is a pointer to a member. */
    bool points = type->kind == DEBUG_POINTER || type->kind == DEBUG_REFERENCE ||
                  (type->kind == DEBUG_OTHER && !type->name);
    enum span_type span = points                                      ? SPAN_POINTERS
                          : is_float && type->bytes == sizeof(float)  ? SPAN_FLOATS
                          : is_float && type->bytes == sizeof(double) ? SPAN_DOUBLES
                                                                      : SPAN_BYTES;
    for (size_t i = 0;
         i < (is_float ? size_min(type->bytes, LONG_DOUBLE_VALUE_BYTES) : type->bytes); i++) {
        bytes[i] = (struct byte_use){is_in_union ? SPAN_BYTES : span, 0xff,
                                     bytes[i].is_left_out || (is_in_union && points)};
    }
}

span_list spans_of(const struct debug_type *type, struct arena *arena) {
    struct byte_use *bytes = must_allocate(type->bytes + 1, sizeof *bytes);
    mark(bytes, type, false);
    span_list spans = {0};
    for (size_t i = 0; i < type->bytes; i++) {
        struct span *last = spans.count > 0 ? &spans.items[spans.count - 1] : NULL;
        if (!bytes[i].mask || bytes[i].is_left_out) {
            continue;
        }
        if (last && last->offset + last->bytes == i && last->type == bytes[i].type &&
            last->mask == bytes[i].mask) {
            last->bytes++;
        } else {
            *LIST_APPEND(arena, spans) = (struct span){bytes[i].type, i, 1, bytes[i].mask};
        }
    }
    free(bytes);
    return spans;
}
