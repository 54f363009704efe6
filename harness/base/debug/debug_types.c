#include "base/debug/debug_types.h"

#include "base/debug/debug_index.h"
#include "base/storage.h"
#include "base/text.h"

struct known_type {
    Dwarf_Off offset;
    struct debug_type *type;
};

struct reader {
    const struct debug_file *file;
    struct arena *arena;
    const char *main_file, *prefix;
    LIST_OF(struct known_type) known;
    debug_variable_list *variables;
};

static bool is_in_main_file(const struct reader *reader, Dwarf_Die *die) {
    return text_equal(path_basename(file_named_by(die, DW_AT_decl_file)), reader->main_file);
}

static enum debug_kind kind_of_number(Dwarf_Die *die) {
    switch (number_of(die, DW_AT_encoding)) {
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

static enum debug_kind kind_of(Dwarf_Die *die) {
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
        if (kinds[i].tag == dwarf_tag(die)) {
            return kinds[i].kind;
        }
    }
    return dwarf_tag(die) == DW_TAG_base_type ? kind_of_number(die) : DEBUG_OTHER;
}

static const struct debug_type *type_of(struct reader *reader, Dwarf_Die *owner, bool with_members);

static size_t bit_offset_of(Dwarf_Die *member, const struct debug_type *type) {
    size_t bits = 8 * number_of(member, DW_AT_data_member_location) +
                  number_of(member, DW_AT_data_bit_offset);
    if (!dwarf_hasattr(member, DW_AT_bit_offset)) {
        return bits;
    }
    /* The older form counts from the highest bit of the storage unit. */
    size_t unit = number_of(member, DW_AT_byte_size);
    return bits + 8 * (unit ? unit : type->bytes) - number_of(member, DW_AT_bit_offset) -
           number_of(member, DW_AT_bit_size);
}

/* A member's type is complete before it, so one that starts later than the record is inside it. */
static void note_if_nested(struct reader *reader, const struct debug_type *record,
                           const struct debug_type *type) {
    while (type->kind == DEBUG_ARRAY || type->kind == DEBUG_CONST ||
           type->kind == DEBUG_QUALIFIED) {
        type = type->target;
    }
    FOR_EACH(known, reader->known) {
        known->type->is_nested |= known->type == type && type->kind != DEBUG_TYPEDEF &&
                                  type->file == record->file && type->line >= record->line;
    }
}

static bool is_private(Dwarf_Die *member, Dwarf_Die *record) {
    return dwarf_hasattr(member, DW_AT_accessibility)
               ? number_of(member, DW_AT_accessibility) != DW_ACCESS_public
               : dwarf_tag(record) == DW_TAG_class_type;
}

static void add_member(struct reader *reader, struct debug_type *record, Dwarf_Die *die,
                       Dwarf_Die *record_die) {
    const struct debug_type *type = type_of(reader, die, true);
    const struct debug_type *bare = bare_type(type);
    struct debug_member member = {arena_text(reader->arena, dwarf_diename(die)),
                                  type,
                                  bit_offset_of(die, type),
                                  number_of(die, DW_AT_bit_size),
                                  number_of(die, DW_AT_alignment),
                                  is_private(die, record_die)};
    note_if_nested(reader, record, type);
    record->alignment = size_max(record->alignment, size_max(type->alignment, member.alignment));
    record->has_virtuals |=
        dwarf_hasattr(die, DW_AT_virtuality) || dwarf_hasattr(die, DW_AT_artificial);
    bool is_base = dwarf_tag(die) == DW_TAG_inheritance;
    if (!is_base && (member.name || bare->kind != DEBUG_STRUCT || record->kind == DEBUG_UNION)) {
        if (member.name || bare->members.count > 0) {
            *LIST_APPEND(reader->arena, record->members) = member;
        }
        return;
    }
    record->has_virtuals |= bare->has_virtuals;
    record->has_destructor |= bare->has_destructor;
    FOR_EACH(inner, bare->members) {
        struct debug_member *copy = LIST_APPEND(reader->arena, record->members);
        *copy = *inner;
        copy->bit_offset += member.bit_offset;
        copy->is_private |= member.is_private;
    }
}

static void read_members(struct reader *reader, struct debug_type *record, Dwarf_Die *die) {
    Dwarf_Die child;
    record->alignment = 1;
    FOR_EACH_CHILD(child, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inheritance ||
            (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))) {
            add_member(reader, record, &child, die);
        } else if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_artificial)) {
            record->has_destructor |= *text_or(dwarf_diename(&child), "") == '~';
        }
    }
    /* Only a packed struct has a size or an offset that its members' alignments rule out. */
    size_t odd_places = record->bytes | record->alignment;
    FOR_EACH(member, record->members) {
        size_t offset = member->bit_width ? 0 : member->bit_offset / 8;
        odd_places |= offset & (member->type->alignment - 1);
    }
    record->alignment = odd_places & -odd_places;
}

/* One DIE has all the dimensions of an array. */
static void read_dimensions(struct reader *reader, struct debug_type *array, Dwarf_Die *range) {
    array->length = dwarf_hasattr(range, DW_AT_upper_bound)
                        ? number_of(range, DW_AT_upper_bound) + 1
                        : number_of(range, DW_AT_count);
    if (dwarf_siblingof(range, range) == 0) {
        struct debug_type *row = arena_copy(reader->arena, array, sizeof *array);
        read_dimensions(reader, row, range);
        array->target = row;
    }
    array->bytes = size_max(array->bytes, array->length * array->target->bytes);
    array->alignment = array->is_vector ? array->bytes : array->target->alignment;
}

static void read_signature(struct reader *reader, struct debug_type *function, Dwarf_Die *die) {
    Dwarf_Die child;
    function->target = type_of(reader, die, false);
    FOR_EACH_CHILD(child, die) {
        function->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            struct debug_member parameter = {NULL, type_of(reader, &child, false)};
            *LIST_APPEND(reader->arena, function->members) = parameter;
        }
    }
}

static const struct debug_type *read_stored_type(struct reader *reader,
                                                 const struct debug_type *type, Dwarf_Die *die) {
    Dwarf_Die argument;
    bool is_storage = type->name && (text_starts_with(type->name, "__aligned_membuf<") ||
                                     text_starts_with(type->name, "__aligned_buffer<"));
    return is_storage && find_child(die, DW_TAG_template_type_parameter, &argument)
               ? type_of(reader, &argument, true)
               : NULL;
}

static void read_details(struct reader *reader, struct debug_type *type, Dwarf_Die *die,
                         bool with_members) {
    Dwarf_Die range;
    bool points = type->kind == DEBUG_POINTER || type->kind == DEBUG_REFERENCE;
    if (type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION) {
        if (with_members) {
            read_members(reader, type, die);
            type->stored = read_stored_type(reader, type, die);
        }
    } else if (type->kind == DEBUG_OTHER) {
        /* A pointer to a member has no size of its own. */
        bool is_to_function = bare_type(type_of(reader, die, false))->kind == DEBUG_FUNCTION;
        type->bytes = type->bytes ? type->bytes : sizeof(void *) * (1 + is_to_function);
        type->alignment = size_min(type->bytes & -type->bytes, sizeof(void *));
    } else if (type->kind == DEBUG_FUNCTION) {
        read_signature(reader, type, die);
    } else if (dwarf_tag(die) != DW_TAG_base_type) {
        type->target = type_of(reader, die, with_members && !points);
        if (type->kind == DEBUG_ARRAY && dwarf_child(die, &range) == 0) {
            read_dimensions(reader, type, &range);
        } else if (type->kind != DEBUG_ENUM) {
            type->bytes = points ? sizeof(void *) : type->target->bytes;
            type->alignment = points ? sizeof(void *) : type->target->alignment;
        }
    }
}

static const struct debug_type *type_at(struct reader *reader, Dwarf_Die die, bool with_members) {
    FOR_EACH(known, reader->known) {
        if (known->offset == dwarf_dieoffset(&die)) {
            return known->type;
        }
    }
    struct debug_type *type = arena_allocate(reader->arena, 1, sizeof *type);
    type->kind = kind_of(&die);
    type->name = arena_text(reader->arena, dwarf_diename(&die));
    type->is_from_main_file = is_in_main_file(reader, &die);
    type->is_from_library = is_library_file(file_named_by(&die, DW_AT_decl_file));
    type->file = number_of(&die, DW_AT_decl_file);
    type->line = number_of(&die, DW_AT_decl_line);
    type->is_vector = dwarf_hasattr(&die, DW_AT_GNU_vector);
    type->bytes = number_of(&die, DW_AT_byte_size);
    type->alignment = size_max(type->bytes & -type->bytes, 1);
    read_details(reader, type, &die, with_members);
    type->full_name = type->name ? qualified_name(reader->file, &die, true, reader->arena) : NULL;
    if (dwarf_hasattr(&die, DW_AT_alignment)) {
        type->alignment = number_of(&die, DW_AT_alignment);
    }
    type->alignment = size_max(type->alignment, 1);
    if (with_members) {
        *LIST_APPEND(reader->arena, reader->known) =
            (struct known_type){dwarf_dieoffset(&die), type};
    }
    return type;
}

static const struct debug_type *type_of(struct reader *reader, Dwarf_Die *owner,
                                        bool with_members) {
    static const struct debug_type nothing = {DEBUG_VOID, .alignment = 1};
    Dwarf_Die die;
    return follow(owner, DW_AT_type, &die) ? type_at(reader, die, with_members) : &nothing;
}

const struct debug_type *read_debug_type(const struct debug_file *file, debug_id type,
                                         struct arena *arena) {
    Dwarf_Die die;
    return dwarf_offdie(file->dwarf, type, &die) ? type_at(&(struct reader){file, arena}, die, true)
                                                 : NULL;
}

static void read_scope(struct reader *reader, Dwarf_Die *scope, const char *qualifier) {
    Dwarf_Die child;
    FOR_EACH_CHILD(child, scope) {
        const char *name = dwarf_hasattr(&child, DW_AT_name) ? dwarf_diename(&child) : NULL;
        if (dwarf_tag(&child) == DW_TAG_namespace) {
            read_scope(reader, &child,
                       name ? arena_format(reader->arena, "%s%s::", qualifier, name) : qualifier);
        } else if (dwarf_tag(&child) == DW_TAG_variable && name &&
                   (is_in_main_file(reader, &child) || text_starts_with(name, reader->prefix))) {
            *LIST_APPEND(reader->arena, *reader->variables) =
                (struct debug_variable){arena_format(reader->arena, "%s%s", qualifier, name),
                                        type_of(reader, &child, true)};
        }
    }
}

static bool has_variable(Dwarf_Die *unit, const char *name) {
    Dwarf_Die child;
    FOR_EACH_CHILD(child, unit) {
        if (dwarf_tag(&child) == DW_TAG_variable && text_equal(dwarf_diename(&child), name)) {
            return true;
        }
    }
    return false;
}

bool read_debug_variables(const char *library, const char *marker, const char *prefix,
                          debug_variable_list *variables, struct arena *arena,
                          struct failure *failure) {
    struct debug_file *file = debug_file_open(library, failure);
    bool found = false;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         file && !found && dwarf_get_units(file->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        found = has_variable(&unit, marker);
    }
    if (found) {
        struct reader reader = {file, arena, path_basename(text_or(dwarf_diename(&unit), "")),
                                prefix, .variables = variables};
        read_scope(&reader, &unit, "");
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
