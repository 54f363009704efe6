#include "layout/answer_code.h"

#include "base/storage.h"
#include "patterns/observer.h"

#include <string.h>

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

enum { LONGEST_NAME = 48 };

struct answer_writing {
    struct code *code;
    struct arena *arena;
    text_list names;
};

/* An answer has one type, and a case has only so many names. */
static const char *name_for(struct answer_writing *writing, const char *path,
                            const span_list *spans, enum span_type type) {
    static const char *const words[SPAN_TYPE_COUNT] = {"integers", "floats", "doubles", "pointers"};
    bool is_mixed = false;
    FOR_EACH(span, *spans) {
        is_mixed |= span->type != type;
    }
    const char *name =
        is_mixed ? arena_format(writing->arena, "the %s in %s", words[type], path) : path;
    if (strlen(path) > LONGEST_NAME - strlen("the pointers in ") ||
        add_if_new(writing->arena, &writing->names, name) >= ANSWER_LIMIT - SPAN_TYPE_COUNT) {
        return arena_format(writing->arena, "the other %s", words[type]);
    }
    return name;
}

static size_t write_spans(struct answer_writing *writing, const char *path,
                          const struct debug_type *type, size_t offset) {
    span_list spans = spans_of(type, writing->arena);
    FOR_EACH(span, spans) {
        write_code(writing->code, "{\"%s\", (enum cd_value_span_type)%d, %zu, %zu, %u},\n",
                   name_for(writing, path, &spans, span->type), (int)span->type,
                   offset + span->offset, span->bytes, span->mask);
    }
    return spans.count;
}

static size_t write_fields(struct answer_writing *writing, const struct item *item, bool named) {
    size_t count = 0;
    FOR_EACH(leaf, item->leaves) {
        if (((*leaf)->is_named || item->needs_whole) == named && has_value(*leaf)) {
            count += write_spans(writing, (*leaf)->path, (*leaf)->type, (*leaf)->offset);
        }
    }
    return count;
}

/* What a library's class keeps in its bytes is its own affair. */
static bool is_plain_data(const struct debug_type *type) {
    type = bare_type(type);
    bool is_plain =
        !type->has_destructor && (type->kind != DEBUG_ARRAY || is_plain_data(type->target));
    FOR_EACH(member, type->members) {
        is_plain = is_plain && is_plain_data(member->type);
    }
    return is_plain;
}

#define END_OF_SPANS "{0, cd_value_span_bytes, 0, 0, 0}};\n"

/* A global is where a system leaves what it adds up, so the compiler must also keep it. */
static void write_globals(struct answer_writing *writing, const struct item *item,
                          const debug_variable_list *globals) {
    write_code(writing->code, "static void cd_answer_globals(struct cd_duel *cd_duel) {\n");
    FOR_EACH(global, *globals) {
        if (text_starts_with(global->name, "cd_") || strchr(global->name, '<') ||
            is_const_type(global->type) || bare_type(global->type)->kind == DEBUG_REFERENCE) {
            continue;
        }
        write_code(writing->code, "cd_keep((const void *)&%s);\n", global->name);
        if (global->type->bytes <= ITEM_BYTES_LIMIT && is_plain_data(global->type) &&
            !holds_item(global->type, item)) {
            write_code(writing->code, "{ static const struct cd_value_span cd_its[] = {\n");
            size_t count =
                write_spans(writing, arena_format(writing->arena, "the global %s", global->name),
                            global->type, 0);
            write_code(writing->code,
                       END_OF_SPANS
                       "cd_answer_spans(cd_duel, (const void *)&%s, 1, %zu, cd_its, %zu); }\n",
                       global->name, global->type->bytes, count);
        }
    }
    write_code(writing->code, "}\n");
}

void write_answers(struct code *code, const struct item *item, const debug_variable_list *globals,
                   struct arena *arena) {
    struct answer_writing writing = {code, arena};
    write_code(code, "static const struct cd_value_span cd_value_spans[] = {\n");
    size_t used = write_fields(&writing, item, true);
    size_t count = used + write_fields(&writing, item, false);
    write_code(code, END_OF_SPANS "enum { cd_value_span_count = %zu, cd_used_span_count = %zu };\n",
               count, used);
    write_globals(&writing, item, globals);
}
