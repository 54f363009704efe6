#include "base/debug/type_origin.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

static bool is_same_member(const struct entry *a, const struct entry *b) {
    return tag_of(a) == DW_TAG_member && tag_of(b) == DW_TAG_member &&
           !text_differs(name_of(type_of(a)), name_of(type_of(b))) &&
           number_of(a, DW_AT_data_member_location) == number_of(b, DW_AT_data_member_location);
}

/* The first has the same type, and the others have the same names too. */
static size_t count_shared_members(struct entry *own, struct entry *other, const char **last) {
    size_t count = 0;
    for (struct entry *a = first_child(own), *b = first_child(other);
         is_same_member(a, b) && (count == 0 || text_equal(name_of(a), name_of(b)));
         a = next_sibling(a), b = next_sibling(b)) {
        *last = name_of(a);
        count++;
    }
    return count;
}

static bool has_only_floats(const struct debug_type *type) {
    type = bare_type(type);
    bool has_only = type->kind == DEBUG_FLOAT || type->members.count > 0 ||
                    (type->kind == DEBUG_ARRAY && has_only_floats(type->target));
    FOR_EACH(member, type->members) {
        has_only = has_only && has_only_floats(member->type);
    }
    return has_only;
}

static void find_shared_start(struct type_origin *origin, const struct debug_type *type,
                              struct arena *arena) {
    const struct debug_type *first = bare_type(type->members.items->type);
    if (first->kind != DEBUG_STRUCT || first->is_from_library || has_only_floats(first)) {
        return;
    }
    size_t most = 0;
    FOR_EACH(unit, type->entry->unit->file->units) {
        FOR_EACH_CHILD(other, unit) {
            const char *last = NULL;
            size_t count = other->tag == DW_TAG_structure_type &&
                                   number_of(other, DW_AT_decl_line) != type->line
                               ? count_shared_members(type->entry, other, &last)
                               : 0;
            if (count > most) {
                most = count;
                origin->last_shared_member = arena_text(arena, last);
                origin->sharing_struct =
                    arena_format(arena, "the struct at %s:%zu",
                                 path_basename(file_named_by(other, DW_AT_decl_file)),
                                 (size_t)number_of(other, DW_AT_decl_line));
            }
        }
    }
}

struct type_origin origin_of_type(const struct debug_type *type, struct arena *arena) {
    type = bare_type(type);
    const struct unit *unit = type->entry->unit;
    struct type_origin origin = {
        path_within(arena, unit->folder, file_named_by(type->entry, DW_AT_decl_file)),
        path_within(arena, unit->folder, text_or(unit->name, "?")),
        arena_format(arena, "%s", unit->folder),
        arena_format(arena, "%s", text_or(text_of(unit->entry, DW_AT_producer), "")),
        !is_c_unit(unit)};
    if (type->members.count > 0) {
        find_shared_start(&origin, type, arena);
    }
    return origin;
}
