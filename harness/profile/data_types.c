#include "profile/data_types.h"

#include "base/storage.h"

enum {
    LARGEST_WHOLE_STRUCT = 16, /* such as a vector, whose parts are used together */
    LEAST_ARRAY_OF_ITEMS = 1024,
    LARGEST_STRUCT = 1 << 30,
    MOST_PARTS = 4,
};

static struct data_type *intern(struct type_table *table, const struct debug_type *type);

/* Also that of a std::array. */
static const struct debug_type *item_of(const struct debug_type *type) {
    const struct debug_type *bare = bare_type(type);
    if (bare->is_from_library && bare->name && text_starts_with(bare->name, "array<") &&
        bare->members.count == 1) {
        return item_of(bare->members.items->type);
    }
    return bare->kind == DEBUG_ARRAY && !bare->is_vector ? item_of(bare->target) : type;
}

static bool is_users_struct(const struct debug_type *type) {
    const struct debug_type *bare = bare_type(type);
    return bare->kind == DEBUG_STRUCT && bare->members.count > 0 && bare->bytes <= LARGEST_STRUCT &&
           (!bare->is_from_library || (bare->name && text_starts_with(bare->name, "pair<")));
}

static const char *numbers_in(const struct debug_type *type) {
    static const char *const integers[][2] = {[1] = {"int8_t", "uint8_t"},
                                              [2] = {"int16_t", "uint16_t"},
                                              [4] = {"int32_t", "uint32_t"},
                                              [8] = {"int64_t", "uint64_t"}};
    const struct debug_type *bare = bare_type(item_of(type));
    if (bare->kind == DEBUG_FLOAT) {
        return bare->bytes == sizeof(float)    ? "float"
               : bare->bytes == sizeof(double) ? "double"
                                               : NULL;
    }
    if (bare->kind == DEBUG_STRUCT) {
        const char *numbers =
            bare->members.count > 0 ? numbers_in(bare->members.items->type) : NULL;
        size_t bytes = 0;
        FOR_EACH(member, bare->members) {
            numbers = !member->bit_width && text_equal(numbers_in(member->type), numbers) ? numbers
                                                                                          : NULL;
            bytes += member->type->bytes;
        }
        return bytes == bare->bytes ? numbers : NULL;
    }
    enum debug_kind kind = bare->kind == DEBUG_ENUM ? bare_type(bare->target)->kind : bare->kind;
    bool is_integer = bare->kind >= DEBUG_SIGNED && bare->kind <= DEBUG_POINTER;
    return is_integer && bare->bytes < COUNT_OF(integers)
               ? integers[bare->bytes][kind != DEBUG_SIGNED]
               : NULL;
}

/* False if code outside the struct cannot name them. */
static bool name_parts(text_list *parts, const struct debug_type *type, const char *path,
                       struct arena *arena) {
    const struct debug_type *bare = bare_type(type);
    bool is_array = bare->kind == DEBUG_ARRAY;
    if (!is_array && bare->kind != DEBUG_STRUCT) {
        *LIST_APPEND(arena, *parts) = path;
        return true;
    }
    bool can_name = is_array ? !bare->is_vector : !bare->is_from_library;
    size_t count = is_array ? bare->length : bare->members.count;
    for (size_t i = 0; can_name && i < count && parts->count < MOST_PARTS; i++) {
        if (is_array) {
            can_name =
                name_parts(parts, bare->target, arena_format(arena, "%s[%zu]", path, i), arena);
            continue;
        }
        const struct debug_member *member = &bare->members.items[i];
        const char *inner = member->name ? arena_format(arena, "%s.%s", path, member->name) : path;
        can_name = !member->is_private && name_parts(parts, member->type, inner, arena);
    }
    return can_name;
}

static const char *name_of(const struct debug_member *member) {
    const struct debug_type *bare = bare_type(member->type);
    if (!member->name) {
        return bare->members.count > 0 ? name_of(bare->members.items) : "?";
    }
    return text_starts_with(member->name, "_vptr") ? "vtable" : member->name;
}

static void add_fields(struct type_table *table, struct data_type *type,
                       const struct debug_type *record, const char *path, size_t start) {
    struct arena *arena = table->arena;
    FOR_EACH(member, bare_type(record)->members) {
        const char *name = arena_format(arena, "%s%s", path, name_of(member));
        size_t offset = start + member->bit_offset / 8;
        size_t bytes = member->bit_width ? divide_up(member->bit_offset % 8 + member->bit_width, 8)
                                         : member->type->bytes;
        const struct debug_type *item = item_of(member->type);
        if (is_users_struct(member->type) && bytes > LARGEST_WHOLE_STRUCT) {
            add_fields(table, type, member->type, arena_format(arena, "%s.", name), offset);
        } else if (bytes > 0 && offset + bytes <= type->bytes) {
            struct data_type *element =
                is_users_struct(item) && bytes >= LEAST_ARRAY_OF_ITEMS ? intern(table, item) : NULL;
            struct data_field field = {name,
                                       member->bit_width ? "bits"
                                                         : type_title(member->type, true, arena),
                                       offset,
                                       bytes,
                                       member->bit_width ? NULL : numbers_in(member->type),
                                       element};
            if (field.numbers && member->name &&
                !name_parts(&field.parts, member->type, name, arena)) {
                field.parts.count = 0;
            }
            *LIST_APPEND(arena, type->fields) = field;
        }
    }
}

static int by_offset(const void *left, const void *right) {
    const struct data_field *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : strcmp(a->name, b->name);
}

/* Bit-fields that share a byte become one field. */
static void merge_overlaps(struct data_type *type, struct arena *arena) {
    LIST_SORT(type->fields, by_offset);
    size_t kept = 0;
    FOR_EACH(field, type->fields) {
        struct data_field *last = &type->fields.items[kept - (kept > 0)];
        if (kept == 0 || field->offset >= last->offset + last->bytes) {
            type->fields.items[kept++] = *field;
        } else {
            *last = (struct data_field){
                arena_format(arena, "%s, %s", last->name, field->name), last->type, last->offset,
                size_max(last->bytes, field->offset + field->bytes - last->offset)};
        }
    }
    type->fields.count = kept;
}

/* The value in a node of a list, a map or a shared_ptr. Of a map's pair, a struct that it maps to.
 */
static const struct debug_type *find_value(const struct debug_type *node, size_t *offset) {
    FOR_EACH(member, bare_type(node)->members) {
        const struct debug_type *value = bare_type(member->type)->stored;
        size_t inner = 0;
        value = value ? value : find_value(member->type, &inner);
        if (value) {
            const struct debug_type *pair = bare_type(value);
            bool maps_to_struct =
                pair->is_from_library && is_users_struct(pair) &&
                is_users_struct(pair->members.items[pair->members.count - 1].type);
            const struct debug_member *second =
                maps_to_struct ? &pair->members.items[pair->members.count - 1] : NULL;
            *offset = member->bit_offset / 8 + inner + (second ? second->bit_offset / 8 : 0);
            return second ? second->type : value;
        }
    }
    return NULL;
}

static void describe_node(struct type_table *table, struct data_type *node,
                          const struct debug_type *type) {
    size_t offset = 0;
    const struct debug_type *value = find_value(type, &offset);
    struct data_type *element = value && offset > 0 ? intern(table, item_of(value)) : NULL;
    if (element) {
        node->value = element;
        node->name = arena_format(table->arena, "node of %s", element->name);
        *LIST_APPEND(table->arena, node->fields) =
            (struct data_field){"links and key", "bytes", 0, offset};
        *LIST_APPEND(table->arena, node->fields) =
            (struct data_field){"value", element->name, offset, value->bytes, .element = element};
    }
}

static struct data_type *intern(struct type_table *table, const struct debug_type *type) {
    while (type->target && type != bare_type(type) &&
           (type->kind != DEBUG_TYPEDEF || type->target != bare_type(type) || type->target->name ||
            type->target->kind == DEBUG_POINTER)) {
        type = type->target; /* but not past the only name that a struct has */
    }
    const char *name =
        arena_text(table->arena, text_or(type->full_name, type_title(type, true, table->arena)));
    uint64_t key = digest_text(type->bytes, name);
    FOR_EACH(member, bare_type(type)->members) {
        key = digest_text(key, name_of(member));
    }
    struct data_type *found = map_find(&table->types, key);
    if (found || type->bytes == 0) {
        return found;
    }
    found = map_put(&table->types, key, arena_allocate(table->arena, 1, sizeof *found));
    *found = (struct data_type){name, type->bytes};
    if (is_users_struct(type)) {
        add_fields(table, found, type, "", 0);
        merge_overlaps(found, table->arena);
    } else if (bare_type(type)->kind == DEBUG_STRUCT) {
        describe_node(table, found, type);
    }
    FOR_EACH(field, found->fields) {
        found->has_elements |= field->element != NULL;
    }
    return found;
}

struct data_type *data_type_of(struct type_table *table, const struct debug_file *file,
                               debug_id type) {
    const struct debug_type *read = type ? read_debug_type(file, type, table->arena) : NULL;
    return read ? intern(table, item_of(read)) : NULL;
}

void count_items(struct data_type *type, ptrdiff_t arrays, ptrdiff_t items) {
    type->arrays += (size_t)arrays;
    type->items += (size_t)items;
    if (type->items > type->most_items) {
        type->most_items = type->items;
        type->arrays_at_most_items = type->arrays;
    }
    for (size_t i = 0; type->has_elements && i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        if (field->element) {
            count_items(field->element, items,
                        items * (ptrdiff_t)(field->bytes / field->element->bytes));
        }
    }
}
