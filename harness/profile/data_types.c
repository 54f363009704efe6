#include "profile/data_types.h"

#include "base/storage.h"
#include "base/text.h"
#include "profile/type_parts.h"

enum {
    LARGEST_WHOLE_STRUCT = 16, /* such as a vector, whose parts are used together */
    LEAST_ARRAY_OF_ITEMS = 1024,
    LONGEST_NAMES = 48, /* of fields that overlap */
    MOST_PARTS = 4,
};

static const struct debug_type *item_of(const struct debug_type *type) {
    return element_of(type) ? item_of(element_of(type)) : type;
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
            add_fields(table, type, member->type,
                       member->name ? arena_format(arena, "%s.", name) : path, offset);
        } else if (bytes > 0 && offset + bytes <= type->bytes) {
            struct data_type *element = is_users_struct(item) && bytes >= LEAST_ARRAY_OF_ITEMS
                                            ? intern_type(table, item)
                                            : NULL;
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

static const char *join_names(const char *first, const char *second, struct arena *arena) {
    return strlen(first) + strlen(second) <= LONGEST_NAMES
               ? arena_format(arena, "%s, %s", first, second)
           : path_ends_in(first, "...") ? first
                                        : arena_format(arena, "%s, ...", first);
}

/* An access cannot tell apart bit-fields that share a byte, or members of a union that overlap.
 * They become one field. */
static void merge_overlaps(struct data_type *type, struct arena *arena) {
    LIST_SORT(type->fields, by_offset);
    size_t kept = 0;
    FOR_EACH(field, type->fields) {
        struct data_field *last = &type->fields.items[kept - (kept > 0)];
        if (kept == 0 || field->offset >= last->offset + last->bytes) {
            type->fields.items[kept++] = *field;
        } else {
            *last = (struct data_field){
                join_names(last->name, field->name, arena),
                text_equal(last->type, "bits") ? last->type : "union", last->offset,
                size_max(last->bytes, field->offset + field->bytes - last->offset)};
        }
    }
    type->fields.count = kept;
}

/* What a library's type holds for the user, as a container's node or a std::optional does. A key
 * comes before it. */
static const struct debug_type *find_value(const struct debug_type *holder, size_t *offset) {
    const struct debug_type *bare = bare_type(holder), *value = NULL;
    if (is_users_struct(holder) || bare->stored) {
        value = bare->stored ? find_value(bare->stored, offset) : holder;
        return value ? value : bare->stored;
    }
    for (size_t i = bare->members.count; !value && i-- > 0;) {
        value = find_value(bare->members.items[i].type, offset);
        *offset += value ? bare->members.items[i].bit_offset / 8 : 0;
    }
    return value;
}

/* A variant or a tuple may hold other types than the first, so it is no holder of that. */
static void describe_holder(struct type_table *table, struct data_type *holder) {
    size_t offset = 0;
    const struct debug_type *value =
        strstr(holder->name, "variant<") || strstr(holder->name, "tuple<")
            ? NULL
            : find_value(holder->source, &offset);
    struct data_type *element = value ? intern_type(table, item_of(value)) : NULL;
    if (!element || offset + value->bytes > holder->bytes) {
        return;
    }
    size_t end = offset + value->bytes;
    holder->value = element;
    if (offset > 0) {
        holder->name = arena_format(table->arena, "node of %s", element->name);
        *LIST_APPEND(table->arena, holder->fields) =
            (struct data_field){"links and key", "bytes", 0, offset};
    }
    *LIST_APPEND(table->arena, holder->fields) =
        (struct data_field){"value", element->name, offset, value->bytes, .element = element};
    if (end < holder->bytes) {
        *LIST_APPEND(table->arena, holder->fields) =
            (struct data_field){"the rest", "bytes", end, holder->bytes - end};
    }
}

/* The smallest base class that it starts with, and that is more than an interface. */
static const struct debug_type *root_of(const struct debug_type *type) {
    const struct debug_type *root = type;
    FOR_EACH(base, bare_type(type)->bases) {
        bool is_root = base->offset == 0 && !base->is_virtual && is_users_struct(base->type) &&
                       base->type->bytes > LARGEST_WHOLE_STRUCT;
        root = is_root && base->type->members.count <= bare_type(root)->members.count ? base->type
                                                                                      : root;
    }
    return root;
}

/* Without typedefs, but for the only name that a struct has. A subclass that adds no field is its
 * base class. */
static const struct debug_type *plain_form(const struct debug_type *type) {
    while (type->target && type != bare_type(type) &&
           (type->kind != DEBUG_TYPEDEF || type->target != bare_type(type) || type->target->name ||
            type->target->kind == DEBUG_POINTER)) {
        type = type->target;
    }
    FOR_EACH(base, bare_type(type)->bases) {
        if (base->type->bytes == type->bytes && is_users_struct(base->type) &&
            base->type->members.count == bare_type(type)->members.count &&
            !strchr(text_or(base->type->name, "<"), '<')) {
            return plain_form(base->type);
        }
    }
    return type;
}

static struct data_type *add_type(struct type_table *table, uint64_t key, const char *name,
                                  size_t bytes) {
    struct data_type *type =
        map_put(&table->types, key, arena_allocate(table->arena, 1, sizeof *type));
    *type = (struct data_type){arena_text(table->arena, name), bytes, .family = type};
    return type;
}

static struct data_type *describe_type(struct type_table *table, const struct debug_type *type) {
    const char *name = text_or(type->full_name, type_title(type, true, table->arena));
    /* One C file may know a struct by its typedef, and another by its tag. */
    uint64_t key =
        digest_text(scramble(type->bytes), strstr(name, "::") ? name : text_or(type->name, name));
    FOR_EACH(member, bare_type(type)->members) {
        key = digest_text(key, name_of(member));
    }
    struct data_type *found = map_find(&table->types, key);
    if (found) {
        return found;
    }
    found = add_type(table, key, name, type->bytes);
    found->source = type;
    if (is_users_struct(type)) {
        add_fields(table, found, type, "", 0);
        merge_overlaps(found, table->arena);
        found->family = intern_type(table, root_of(type));
    } else if (bare_type(type)->kind == DEBUG_STRUCT) {
        describe_holder(table, found);
    }
    FOR_EACH(field, found->fields) {
        found->has_elements |= field->element != NULL;
    }
    return found;
}

struct data_type *intern_type(struct type_table *table, const struct debug_type *type) {
    if (!type || item_of(type)->bytes == 0) {
        return NULL;
    }
    struct data_type *known = map_find(&table->types, (uintptr_t)type);
    return known ? known
                 : map_put(&table->types, (uintptr_t)type,
                           describe_type(table, plain_form(item_of(type))));
}

struct data_type *named_array(struct type_table *table, const char *name, size_t item_bytes) {
    uint64_t key = digest_text(0, name);
    struct data_type *known = map_find(&table->types, key);
    return known ? known : add_type(table, key, name, item_bytes);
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
