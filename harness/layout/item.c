#include "layout/item.h"

#include <ctype.h>
#include <string.h>

const char *claim_identifier(const char *wanted, text_list *taken, struct arena *arena) {
    /* Those that only one of the two languages has. */
    static const char keywords[] =
        " alignas alignof and asm bool catch class compl concept constexpr delete explicit export "
        "false friend mutable namespace new not nullptr operator or private protected public "
        "requires restrict template this throw true try typeid typename typeof using virtual xor ";
    char *name = arena_copy(arena, wanted, strlen(wanted) + 1);
    for (char *at = name; *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) || (unsigned char)*at >= 0x80 ? *at : '_');
    }
    const char *unique = strstr(keywords, arena_format(arena, " %s ", name))
                             ? arena_format(arena, "%s_", name)
                             : name;
    for (size_t known = taken->count, copy = 2; add_if_new(arena, taken, unique) < known; copy++) {
        unique = arena_format(arena, "%s_%zu", name, copy);
    }
    return unique;
}

static void add_member_names(const struct debug_type *type, text_list *names, struct arena *arena) {
    FOR_EACH(member, bare_type(type)->members) {
        if (member->name) {
            *LIST_APPEND(arena, *names) = member->name;
        } else {
            add_member_names(member->type, names, arena);
        }
    }
}

const char *path_in(const struct item_field *parent, const char *name, struct arena *arena) {
    return parent->parent ? arena_format(arena, "%s.%s", parent->path, name) : name;
}

/* Neighbouring bit-fields share bytes, so they move as one struct of just those bytes. */
static struct debug_member take_bit_fields(const struct debug_type *record, size_t *index,
                                           struct arena *arena) {
    struct debug_type *run = arena_allocate(arena, 1, sizeof *run);
    *run = (struct debug_type){DEBUG_STRUCT, .alignment = 1};
    size_t start = record->members.items[*index].bit_offset / 8 * 8;
    for (; *index < record->members.count && record->members.items[*index].bit_width; ++*index) {
        struct debug_member member = record->members.items[*index];
        if (run->bytes > 0 && member.bit_offset - start >= 8 * (run->bytes + sizeof(uint64_t))) {
            break;
        }
        member.bit_offset -= start;
        run->bytes = divide_up(member.bit_offset + member.bit_width, 8);
        *LIST_APPEND(arena, run->members) = member;
    }
    return (struct debug_member){NULL, run, start};
}

static void add_children(struct item_field *parent, struct arena *arena) {
    const struct debug_type *record = bare_type(parent->type);
    for (size_t i = 0; record->kind == DEBUG_STRUCT && i < record->members.count;) {
        struct debug_member member = record->members.items[i].bit_width
                                         ? take_bit_fields(record, &i, arena)
                                         : record->members.items[i++];
        const struct debug_type *bare = bare_type(member.type);
        if (bare->kind == DEBUG_STRUCT && bare->members.count == 0 && bare->bytes <= 1) {
            continue; /* an empty class holds nothing, and may overlap its neighbour */
        }
        text_list names = {0};
        if (!member.name) {
            add_member_names(member.type, &names, arena);
        }
        struct item_field *field = arena_allocate(arena, 1, sizeof *field);
        *field = (struct item_field){
            member.name,
            path_in(parent, names.count ? names.items[0] : text_or(member.name, "union"), arena),
            .type = member.type,
            .offset = parent->offset + member.bit_offset / 8,
            .bytes = member.type->bytes,
            .alignment = size_max(member.alignment, member.type->alignment),
            .is_overaligned = member.alignment > member.type->alignment,
            .is_private = member.is_private,
            .parent = parent};
        *LIST_APPEND(arena, parent->children) = field;
        if (field->member) {
            add_children(field, arena);
        }
    }
}

static const struct debug_type *element_type(const struct debug_type *type) {
    for (type = bare_type(type); type->kind == DEBUG_ARRAY;) {
        type = bare_type(type->target);
    }
    return type;
}

static bool has_destructor_within(const struct debug_type *type) {
    bool found = element_type(type)->has_destructor;
    FOR_EACH(member, element_type(type)->members) {
        found = found || has_destructor_within(member->type);
    }
    return found;
}

/* NULL if they can all be moved as plain bytes. */
static const char *find_bound_field(const struct item_field *parent, bool has_destructor,
                                    struct arena *arena) {
    FOR_EACH(child, parent->children) {
        const struct item_field *field = *child;
        const char *bond = element_type(field->type)->has_virtuals ? "has virtual functions"
                           : has_destructor && has_destructor_within(field->type)
                               ? "has a destructor"
                           : bare_type(field->type)->kind == DEBUG_REFERENCE ? "is a reference"
                           : field->bytes == 0                               ? "has no fixed size"
                                                                             : NULL;
        const char *found = bond ? arena_format(arena, "its field %s %s", field->path, bond)
                                 : find_bound_field(field, false, arena);
        if (found) {
            return found;
        }
    }
    return NULL;
}

static bool is_same_record(const struct debug_type *a, const struct debug_type *b) {
    a = bare_type(a);
    b = bare_type(b);
    return a->kind == DEBUG_STRUCT && (a->id == b->id || text_equal(a->full_name, b->full_name));
}

bool holds_item(const struct debug_type *type, const struct item *item) {
    bool found = is_same_record(element_type(type), item->root.type);
    FOR_EACH(member, element_type(type)->members) {
        found = found || holds_item(member->type, item);
    }
    return found;
}

/* To the item, to one of its bases, or to its first member, as a list's node is. */
static bool can_point_to_item(const struct item_field *field, const struct item *item) {
    const struct debug_type *type = element_type(field->type);
    if (type->kind != DEBUG_POINTER) {
        return false;
    }
    const struct item_field *first = item->root.children.items[0];
    bool found = is_same_record(type->target, item->root.type) ||
                 (field->offset < first->bytes && is_same_record(type->target, first->type));
    FOR_EACH(base, bare_type(item->root.type)->bases) {
        found |= is_same_record(type->target, base->type);
    }
    return found;
}

static const struct item_field *find_pointing_field(const struct item_field *field,
                                                    const struct item *item) {
    const struct item_field *found = can_point_to_item(field, item) ? field : NULL;
    FOR_EACH(child, field->children) {
        found = found ? found : find_pointing_field(*child, item);
    }
    return found;
}

void pin_field(struct item *item, const struct item_field *field) {
    item->pinned_bytes = size_max(item->pinned_bytes, field->offset + field->bytes);
}

static bool check_struct(const struct debug_type *record, struct failure *failure) {
    if (record->kind != DEBUG_STRUCT) {
        return FAIL(failure, "%s",
                    record->kind == DEBUG_UNION
                        ? "it is a union, whose members share their bytes"
                        : "CD_STRUCT must be a struct, not a pointer, an array or a number");
    }
    return (record->members.count <= FIELD_COUNT_LIMIT && record->bytes <= ITEM_BYTES_LIMIT) ||
           FAIL(failure, "it has %zu fields and %s bytes, and the limits are %d fields and %s",
                record->members.count, format_count((double)record->bytes).text, FIELD_COUNT_LIMIT,
                format_bytes(ITEM_BYTES_LIMIT).text);
}

bool item_from_type(struct item *item, const struct debug_type *type, bool has_destructor,
                    struct arena *arena, struct failure *failure) {
    struct item_field *root = &item->root;
    *root = (struct item_field){.type = type, .bytes = type->bytes, .alignment = type->alignment};
    if (!check_struct(bare_type(type), failure)) {
        return FAIL(failure, "cannot lay out %s: %s", item->name, failure->text);
    }
    add_children(root, arena);
    if (root->children.count == 0) {
        return FAIL(failure, "cannot lay out %s: it has no fields", item->name);
    }
    item->needs_whole = bare_type(type)->has_virtuals
                            ? "it has virtual functions or a virtual base"
                            : find_bound_field(root, has_destructor, arena);
    item->needs_whole = text_or(item->needs_whole, has_destructor ? "it has a destructor" : NULL);
    item->pointing = find_pointing_field(root, item);
    const struct item_field *first = root->children.items[0];
    if (item->pointing && item->pointing != first && item->pointing->offset < first->bytes) {
        pin_field(item, first); /* it is a node, which code casts to the item */
    }
    return true;
}

bool has_value(const struct item_field *field) {
    return field->bytes > 0 && bare_type(field->type)->kind != DEBUG_REFERENCE &&
           !text_starts_with(field->path, "_vptr");
}

bool is_bit_field_run(const struct item_field *field) {
    return field->parent && !field->member && bare_type(field->type)->kind == DEBUG_STRUCT;
}

void add_field_names(const struct item_field *field, text_list *names, struct arena *arena) {
    if (field->member) {
        *LIST_APPEND(arena, *names) = field->member;
    } else {
        add_member_names(field->type, names, arena);
    }
}

static bool holds_member(const struct debug_type *type, const char *name) {
    bool found = false;
    FOR_EACH(member, bare_type(type)->members) {
        found |= member->name ? text_equal(member->name, name) : holds_member(member->type, name);
    }
    return found;
}

/* The last, since a class hides the members of its bases. */
struct item_field *field_member(const struct item_field *parent, const char *name) {
    struct item_field *found = NULL;
    FOR_EACH(child, parent->children) {
        if ((*child)->member ? text_equal((*child)->member, name)
                             : holds_member((*child)->type, name)) {
            found = *child;
        }
    }
    return found;
}

bool is_nameable(const struct item_field *field) {
    return !field->parent ||
           (field->member && !field->is_private &&
            field_member(field->parent, field->member) == field && is_nameable(field->parent));
}

struct leaf_choice {
    struct item *item;
    struct arena *arena;
    text_list identifiers;
    size_t room; /* for more leaves than there are now */
};

static void choose_leaves_in(struct item_field *field, struct leaf_choice *choice) {
    struct arena *arena = choice->arena;
    if (field->parent) {
        const char *ending = bare_type(field->type)->kind == DEBUG_UNION ? "_union" : "_bits";
        field->identifier =
            claim_identifier(arena_format(arena, "%s%s", field->path, field->member ? "" : ending),
                             &choice->identifiers, arena);
        field->is_named &= !choice->item->needs_whole;
        if (!field->is_named || field->whole_use || field->children.count > choice->room) {
            LIST_RESET(field->children);
        }
    }
    choice->room -= field->children.count;
    field->first_leaf = choice->item->leaves.count;
    if (field->children.count == 0) {
        *LIST_APPEND(arena, choice->item->leaves) = field;
    }
    FOR_EACH(child, field->children) {
        choose_leaves_in(*child, choice);
    }
    field->leaf_count = choice->item->leaves.count - field->first_leaf;
}

void item_choose_leaves(struct item *item, struct arena *arena) {
    item->leaves.count = 0;
    choose_leaves_in(&item->root, &(struct leaf_choice){item, arena, .room = LEAF_LIMIT});
}

const char *why_kept_whole(const struct item_field *field, struct arena *arena) {
    const struct debug_type *type = bare_type(field->type);
    if (type->kind == DEBUG_UNION) {
        return "a union";
    }
    if (type->kind == DEBUG_ARRAY && !type->is_vector) {
        return "an array";
    }
    if (type->kind != DEBUG_STRUCT || type->members.count < 2 || field->children.count > 0) {
        return NULL;
    }
    if (!field->member) {
        return "bit-fields that share bytes";
    }
    if (field->whole_use) {
        return arena_format(arena, "used whole at %s", field->whole_use);
    }
    return field->is_named ? arena_format(arena, "past the limit of %d parts", LEAF_LIMIT) : NULL;
}

const char *field_title(const struct item_field *field, struct arena *arena) {
    text_list names = {0};
    if (!field->member) {
        add_member_names(field->type, &names, arena);
    }
    const char *title = text_starts_with(field->path, "_vptr") ? "vtable" : field->path;
    for (size_t i = 1; i < names.count; i++) {
        title = arena_format(arena, "%s/%s", title, names.items[i]);
    }
    return title;
}
