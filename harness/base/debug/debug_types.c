#include "base/debug/debug_types.h"

#include "base/debug/debug_index.h"
#include "base/hash_map.h"
#include "base/storage.h"
#include "base/text.h"

/* Only damage makes a type hold itself, and so go this deep. */
enum { DEPTH_LIMIT = 500 };

struct reader {
    struct arena *arena;
    const char *main_file, *prefix;
    struct hash_map *known; /* by id, the types that were read with their members */
    size_t depth;
    bool is_damaged;
    debug_variable_list *variables;
    const char *marker;
    struct hash_map *typedefs; /* or NULL, to keep the tags */
};

static bool is_in_main_file(const struct reader *reader, struct entry *entry) {
    return text_equal(path_basename(file_named_by(entry, DW_AT_decl_file)), reader->main_file);
}

static enum debug_kind kind_of_number(struct entry *entry) {
    switch (number_of(entry, DW_AT_encoding)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return DEBUG_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return DEBUG_UNSIGNED;
    case DW_ATE_boolean:
        return DEBUG_BOOL;
    case DW_ATE_float:
        return DEBUG_FLOAT;
    default:
        return DEBUG_OTHER;
    }
}

static enum debug_kind kind_of(struct entry *entry) {
    static const struct {
        int tag;
        enum debug_kind kind;
    } kinds[] = {
        {DW_TAG_enumeration_type, DEBUG_ENUM},    {DW_TAG_pointer_type, DEBUG_POINTER},
        {DW_TAG_reference_type, DEBUG_REFERENCE}, {DW_TAG_rvalue_reference_type, DEBUG_REFERENCE},
        {DW_TAG_array_type, DEBUG_ARRAY},         {DW_TAG_structure_type, DEBUG_STRUCT},
        {DW_TAG_class_type, DEBUG_STRUCT},        {DW_TAG_union_type, DEBUG_UNION},
        {DW_TAG_subroutine_type, DEBUG_FUNCTION}, {DW_TAG_typedef, DEBUG_TYPEDEF},
        {DW_TAG_const_type, DEBUG_CONST},         {DW_TAG_volatile_type, DEBUG_QUALIFIED},
        {DW_TAG_restrict_type, DEBUG_QUALIFIED},  {DW_TAG_atomic_type, DEBUG_QUALIFIED}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].tag == entry->tag) {
            return kinds[i].kind;
        }
    }
    return entry->tag == DW_TAG_base_type ? kind_of_number(entry) : DEBUG_OTHER;
}

static const struct debug_type *read_type_of(struct reader *reader, struct entry *owner,
                                             bool with_members);

static size_t bit_offset_of(struct entry *member, const struct debug_type *type) {
    size_t bits = 8 * number_of(member, DW_AT_data_member_location) +
                  number_of(member, DW_AT_data_bit_offset);
    if (!has_attribute(member, DW_AT_bit_offset)) {
        return bits;
    }
    /* The older form counts from the highest bit of the storage unit. */
    size_t unit = number_of(member, DW_AT_byte_size);
    return bits + 8 * (unit ? unit : type->bytes) - number_of(member, DW_AT_bit_offset) -
           number_of(member, DW_AT_bit_size);
}

/* A member's type is complete before it, so one that starts later than the record is inside it. */
static void note_if_nested(const struct debug_type *record, const struct debug_type *type) {
    while (type->kind == DEBUG_ARRAY || type->kind == DEBUG_CONST ||
           type->kind == DEBUG_QUALIFIED) {
        type = type->target;
    }
    if (type->kind != DEBUG_VOID && type->kind != DEBUG_TYPEDEF) {
        ((struct debug_type *)type)->is_nested |=
            type->file == record->file && type->line >= record->line;
    }
}

static bool is_private(const struct entry *member) {
    return has_attribute(member, DW_AT_accessibility)
               ? number_of(member, DW_AT_accessibility) != DW_ACCESS_public
               : member->parent->tag == DW_TAG_class_type;
}

static bool is_within_virtual_base(const struct debug_type *record, size_t bit_offset) {
    return bit_offset / 8 >= record->own_bytes;
}

/* Of a base class or an anonymous struct. Its virtual bases wait until their places are known. */
static void take_over_members(struct reader *reader, struct debug_type *record,
                              struct debug_member part) {
    const struct debug_type *bare = bare_type(part.type);
    record->has_virtuals |= bare->has_virtuals;
    record->has_destructor |= bare->has_destructor;
    FOR_EACH(inner, bare->members) {
        if (!is_within_virtual_base(bare, inner->bit_offset)) {
            struct debug_member *copy = LIST_APPEND(reader->arena, record->members);
            *copy = *inner;
            copy->bit_offset += part.bit_offset;
            copy->is_private |= part.is_private;
        }
    }
    FOR_EACH(inner, bare->bases) {
        if (!inner->is_virtual && !is_within_virtual_base(bare, 8 * inner->offset)) {
            *LIST_APPEND(reader->arena, record->bases) =
                (struct debug_base){inner->type, inner->offset + part.bit_offset / 8};
        }
    }
}

static void add_virtual_base(struct reader *reader, struct debug_type *record,
                             const struct debug_type *type) {
    FOR_EACH(base, record->bases) {
        if (base->is_virtual && base->type == type) {
            return;
        }
    }
    *LIST_APPEND(reader->arena, record->bases) = (struct debug_base){type, .is_virtual = true};
}

static void add_member(struct reader *reader, struct debug_type *record, struct entry *entry) {
    const struct debug_type *type = read_type_of(reader, entry, true);
    const struct debug_type *bare = bare_type(type);
    struct debug_member member = {arena_text(reader->arena, name_of(entry)),
                                  type,
                                  bit_offset_of(entry, type),
                                  number_of(entry, DW_AT_bit_size),
                                  number_of(entry, DW_AT_alignment),
                                  is_private(entry)};
    note_if_nested(record, type);
    record->alignment = size_max(record->alignment, size_max(type->alignment, member.alignment));
    bool is_base = entry->tag == DW_TAG_inheritance,
         is_virtual = has_attribute(entry, DW_AT_virtuality);
    record->has_virtuals |= is_virtual || has_attribute(entry, DW_AT_artificial);
    if (!is_base && (member.name || bare->kind != DEBUG_STRUCT || record->kind == DEBUG_UNION)) {
        if (member.name || bare->members.count > 0) {
            *LIST_APPEND(reader->arena, record->members) = member;
        }
        return;
    }
    if (is_virtual) {
        add_virtual_base(reader, record, bare);
    } else if (is_base) {
        *LIST_APPEND(reader->arena, record->bases) =
            (struct debug_base){bare, member.bit_offset / 8};
    }
    FOR_EACH(inner, bare->bases) {
        if (inner->is_virtual) {
            add_virtual_base(reader, record, inner->type);
        }
    }
    if (!is_virtual) {
        take_over_members(reader, record, member);
    }
}

static size_t end_of_members(const struct debug_type *record) {
    size_t end = 0;
    FOR_EACH(member, record->members) {
        size_t bits = member->bit_width ? member->bit_width : 8 * member->type->bytes;
        end = size_max(end, divide_up(member->bit_offset + bits, 8));
    }
    return end;
}

/* The debug information says only how to find them at run time, but the C++ ABI puts them after all
 * other members. One with nothing but a vtable may share that of the class. If the sizes do not add
 * up, their members are left out. */
static void place_virtual_bases(struct reader *reader, struct debug_type *record) {
    size_t members = record->members.count, bases = record->bases.count;
    size_t own_bytes = size_max(end_of_members(record), sizeof(void *)), end = own_bytes;
    bool shares_vtable = members == 0 || record->members.items->bit_offset > 0;
    record->own_bytes = SIZE_MAX;
    for (size_t i = 0; i < bases; i++) {
        const struct debug_type *base = record->bases.items[i].type;
        if (!record->bases.items[i].is_virtual || base->members.count == 0) {
            continue;
        }
        size_t bytes = size_min(base->own_bytes, end_of_members(base));
        bool is_first = shares_vtable && base->has_virtuals && bytes == sizeof(void *);
        size_t offset = record->bases.items[i].offset =
            is_first ? 0 : round_up(end, base->alignment);
        take_over_members(reader, record, (struct debug_member){NULL, base, 8 * offset});
        shares_vtable &= !is_first;
        end = size_max(end, offset + bytes);
        record->own_bytes = own_bytes;
    }
    if (record->own_bytes != SIZE_MAX && round_up(end, record->alignment) != record->bytes) {
        record->members.count = members;
        record->bases.count = bases;
    }
}

static void read_members(struct reader *reader, struct debug_type *record, struct entry *entry) {
    record->alignment = 1;
    FOR_EACH_CHILD(child, entry) {
        int tag = child->tag;
        if (tag == DW_TAG_inheritance ||
            (tag == DW_TAG_member && !has_attribute(child, DW_AT_declaration))) {
            add_member(reader, record, child);
        } else if (tag == DW_TAG_subprogram && !has_attribute(child, DW_AT_artificial)) {
            record->has_destructor |= *text_or(name_of(child), "") == '~';
        }
    }
    place_virtual_bases(reader, record);
    /* Only a packed struct has a size or an offset that its members' alignments rule out. */
    size_t odd_places = record->bytes | record->alignment;
    FOR_EACH(member, record->members) {
        size_t offset = member->bit_width ? 0 : member->bit_offset / 8;
        odd_places |= offset & (member->type->alignment - 1);
    }
    record->alignment = odd_places & -odd_places;
}

/* One entry has all the dimensions of an array. */
static void read_dimensions(struct reader *reader, struct debug_type *array,
                            struct entry *dimension) {
    array->length = length_of(dimension);
    if (next_sibling(dimension)) {
        struct debug_type *row = arena_copy(reader->arena, array, sizeof *array);
        read_dimensions(reader, row, next_sibling(dimension));
        array->target = row;
    }
    array->bytes = size_max(array->bytes, array->length * array->target->bytes);
    array->alignment = array->is_vector ? array->bytes : array->target->alignment;
}

static void read_signature(struct reader *reader, struct debug_type *function,
                           struct entry *entry) {
    function->target = read_type_of(reader, entry, false);
    FOR_EACH_CHILD(child, entry) {
        function->is_variadic |= child->tag == DW_TAG_unspecified_parameters;
        if (child->tag == DW_TAG_formal_parameter) {
            struct debug_member parameter = {NULL, read_type_of(reader, child, false)};
            *LIST_APPEND(reader->arena, function->members) = parameter;
        }
    }
}

static const struct debug_type *
read_stored_type(struct reader *reader, const struct debug_type *type, struct entry *entry) {
    bool is_storage = type->name && (text_starts_with(type->name, "__aligned_membuf<") ||
                                     text_starts_with(type->name, "__aligned_buffer<"));
    struct entry *argument = is_storage ? find_child(entry, DW_TAG_template_type_parameter) : NULL;
    return argument ? read_type_of(reader, argument, true) : NULL;
}

static void read_details(struct reader *reader, struct debug_type *type, struct entry *entry,
                         bool with_members) {
    bool points = type->kind == DEBUG_POINTER || type->kind == DEBUG_REFERENCE;
    if (type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION) {
        if (with_members) {
            read_members(reader, type, entry);
            type->stored = read_stored_type(reader, type, entry);
        }
    } else if (type->kind == DEBUG_OTHER) {
        /* A pointer to a member has no size of its own. */
        bool is_to_function = bare_type(read_type_of(reader, entry, false))->kind == DEBUG_FUNCTION;
        type->bytes = type->bytes ? type->bytes : sizeof(void *) * (1 + is_to_function);
        type->alignment = size_min(type->bytes & -type->bytes, sizeof(void *));
    } else if (type->kind == DEBUG_FUNCTION) {
        read_signature(reader, type, entry);
    } else if (entry->tag != DW_TAG_base_type) {
        type->target = read_type_of(reader, entry, with_members && !points);
        if (type->kind == DEBUG_ARRAY && first_child(entry)) {
            read_dimensions(reader, type, first_child(entry));
        } else if (type->kind != DEBUG_ENUM) {
            type->bytes = points ? sizeof(void *) : type->target->bytes;
            type->alignment = points ? sizeof(void *) : type->target->alignment;
        }
    }
}

/* The first that follows its tag, as in `typedef struct unit_s {...} unit_t`. */
static struct entry *usual_name_of(struct reader *reader, struct entry *type) {
    struct entry *unit = type->unit->entry;
    if (!is_c_unit(type->unit) || type->tag != DW_TAG_structure_type || !reader->typedefs) {
        return type;
    }
    if (!map_find(reader->typedefs, unit->id)) {
        map_put(reader->typedefs, unit->id, unit);
        FOR_EACH_CHILD(child, unit) {
            uint64_t target = child->tag == DW_TAG_typedef ? id_of(type_of(child)) : 0;
            if (target && !map_find(reader->typedefs, target)) {
                map_put(reader->typedefs, target, child);
            }
        }
    }
    struct entry *name = map_find(reader->typedefs, type->id);
    return name ? name : type;
}

static struct debug_type *read_type(struct reader *reader, struct entry *entry, bool with_members) {
    struct debug_type *type = arena_allocate(reader->arena, 1, sizeof *type);
    type->kind = kind_of(entry);
    type->id = entry->id;
    type->entry = entry;
    type->name = arena_text(reader->arena, name_of(entry));
    type->is_from_main_file = is_in_main_file(reader, entry);
    type->is_from_library = is_library_file(file_named_by(entry, DW_AT_decl_file));
    type->is_private = is_private(entry);
    type->file = number_of(entry, DW_AT_decl_file);
    type->line = number_of(entry, DW_AT_decl_line);
    type->is_vector = has_attribute(entry, DW_AT_GNU_vector);
    type->bytes = number_of(entry, DW_AT_byte_size);
    type->alignment = size_max(type->bytes & -type->bytes, 1);
    read_details(reader, type, entry, with_members);
    type->full_name =
        type->name ? qualified_name(usual_name_of(reader, entry), true, reader->arena) : NULL;
    if (has_attribute(entry, DW_AT_alignment)) {
        type->alignment = number_of(entry, DW_AT_alignment);
    }
    type->alignment = size_max(type->alignment, 1);
    return with_members ? map_put(reader->known, entry->id, type) : type;
}

static const struct debug_type *read_type_of(struct reader *reader, struct entry *owner,
                                             bool with_members) {
    static const struct debug_type nothing = {DEBUG_VOID, .alignment = 1};
    struct entry *entry = type_of(owner);
    reader->is_damaged |= reader->depth == DEPTH_LIMIT;
    if (!entry || reader->is_damaged) {
        return &nothing;
    }
    const struct debug_type *type = map_find(reader->known, entry->id);
    reader->depth++;
    type = type ? type : read_type(reader, entry, with_members);
    reader->depth--;
    return type;
}

const struct debug_type *read_debug_type(const struct debug_file *file, debug_id type) {
    struct reader reader = {&file->dwarf->arena, .known = file->types, .typedefs = file->typedefs};
    const struct debug_type *read = map_find(file->types, type);
    struct entry *entry = read ? NULL : entry_at(file->dwarf, type);
    read = entry ? read_type(&reader, entry, true) : read;
    return reader.is_damaged ? NULL : read;
}

const struct debug_type *read_pointee(const struct debug_file *file,
                                      const struct debug_type *type) {
    type = bare_type(type);
    bool points = (type->kind == DEBUG_POINTER || type->kind == DEBUG_REFERENCE) &&
                  bare_type(type->target)->kind != DEBUG_FUNCTION;
    const struct debug_type *pointee = points ? read_debug_type(file, type->target->id) : NULL;
    return pointee && bare_type(pointee)->kind != DEBUG_VOID ? pointee : NULL;
}

static void read_scope(struct reader *reader, struct entry *scope, const char *qualifier) {
    FOR_EACH_CHILD(child, scope) {
        const char *name = text_of(child, DW_AT_name);
        if (child->tag == DW_TAG_namespace) {
            read_scope(reader, child,
                       name ? arena_format(reader->arena, "%s%s::", qualifier, name) : qualifier);
        } else if (child->tag == DW_TAG_variable && name &&
                   (is_in_main_file(reader, child) || text_starts_with(name, reader->prefix))) {
            struct entry *owner = text_equal(name, reader->marker) ? type_of(child) : child;
            *LIST_APPEND(reader->arena, *reader->variables) =
                (struct debug_variable){arena_format(reader->arena, "%s%s", qualifier, name),
                                        read_type_of(reader, owner, true)};
        }
    }
}

static struct entry *unit_with_variable(const struct debug_file *file, const char *name) {
    FOR_EACH(unit, file->dwarf->units) {
        FOR_EACH_CHILD(child, unit) {
            if (child->tag == DW_TAG_variable && text_equal(name_of(child), name)) {
                return unit;
            }
        }
    }
    return NULL;
}

bool read_debug_variables(const char *library, const char *marker, const char *prefix,
                          debug_variable_list *variables, struct arena *arena,
                          struct failure *failure) {
    struct debug_file *file = debug_file_open(library, failure);
    struct entry *unit = file ? unit_with_variable(file, marker) : NULL;
    bool found = unit;
    if (found) {
        struct reader reader = {arena,       path_basename(unit->unit->name), prefix,
                                file->types, .variables = variables,          .marker = marker};
        read_scope(&reader, unit, "");
    }
    debug_file_close(file);
    return found ||
           FAIL(failure, "the compiler left no debug information; leave out flags such as -s");
}

const struct debug_type *bare_type(const struct debug_type *type) {
    while (type->kind == DEBUG_TYPEDEF || type->kind == DEBUG_CONST ||
           type->kind == DEBUG_QUALIFIED) {
        type = type->target;
    }
    return type;
}

bool is_const_type(const struct debug_type *type) {
    while (type->kind == DEBUG_TYPEDEF || type->kind == DEBUG_QUALIFIED ||
           type->kind == DEBUG_ARRAY) {
        type = type->target;
    }
    return type->kind == DEBUG_CONST;
}

const char *keyword_of(const struct debug_type *type) {
    return type->kind == DEBUG_STRUCT  ? "struct "
           : type->kind == DEBUG_UNION ? "union "
           : type->kind == DEBUG_ENUM  ? "enum "
                                       : "";
}

const char *type_title(const struct debug_type *type, bool is_cpp, struct arena *arena) {
    const char *lengths = "";
    for (; type->kind == DEBUG_ARRAY; type = type->target) {
        lengths = arena_format(arena, "%s[%zu]", lengths, type->length);
    }
    if (type->kind == DEBUG_POINTER || type->kind == DEBUG_CONST || type->kind == DEBUG_QUALIFIED) {
        return arena_format(arena, "%s%s%s", type_title(type->target, is_cpp, arena),
                            type->kind == DEBUG_POINTER ? " *" : "", lengths);
    }
    const char *name = type->kind == DEBUG_VOID       ? "void"
                       : type->kind == DEBUG_FUNCTION ? "function"
                                                      : type->name;
    return arena_format(arena, "%s%s%s", is_cpp && name ? "" : keyword_of(type),
                        text_equal(name, "_Bool") ? "bool" : text_or(name, "{...}"), lengths);
}
