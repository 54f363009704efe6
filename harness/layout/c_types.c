#include "layout/c_types.h"

#include <string.h>

static struct declaration declare(struct type_writer *writer, const struct debug_type *type,
                                  const char *declarator, const char *hint);

const char *alignment_specifier(const struct type_writer *writer, size_t alignment) {
    return writer->is_for_header
               ? arena_format(writer->arena, "%s_alignas(%zu) ", writer->prefix, alignment)
               : arena_format(writer->arena, "__attribute__((aligned(%zu))) ", alignment);
}

bool is_game_type(const struct type_writer *writer, const struct debug_type *type) {
    return writer->is_for_header && !writer->is_cpp && type->name && !type->is_from_main_file &&
           !type->is_nested && (type->kind == DEBUG_TYPEDEF || *keyword_of(type));
}

static bool is_standard_typedef(const struct type_writer *writer, const struct debug_type *type) {
    static const char names[] =
        " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t "
        "intptr_t uintptr_t size_t ptrdiff_t ";
    return writer->is_for_header && type->kind == DEBUG_TYPEDEF && !type->is_from_main_file &&
           strstr(names, format_word(" %s ", type->name).text);
}

/* NULL if plain C has none for it. */
static const char *number_type(const struct type_writer *writer, const struct debug_type *type) {
    static const char *const integers[][2] = {[1] = {"signed char", "unsigned char"},
                                              [2] = {"short", "unsigned short"},
                                              [4] = {"int", "unsigned"},
                                              [8] = {"long long", "unsigned long long"}};
    if (type->kind == DEBUG_BOOL && writer->is_for_header && !writer->cpp_struct) {
        return arena_format(writer->arena, "%s_bool", writer->prefix);
    }
    if (type->kind == DEBUG_BOOL) {
        return writer->is_cpp ? "bool" : "_Bool";
    }
    if (type->kind == DEBUG_FLOAT) {
        return type->bytes == sizeof(float)    ? "float"
               : type->bytes == sizeof(double) ? "double"
                                               : NULL;
    }
    if (type->kind == DEBUG_VOID || text_equal(type->name, "char")) {
        return type->kind == DEBUG_VOID ? "void" : "char";
    }
    enum debug_kind kind = type->kind == DEBUG_ENUM ? bare_type(type->target)->kind : type->kind;
    bool is_integer = type->kind == DEBUG_ENUM || kind == DEBUG_SIGNED || kind == DEBUG_UNSIGNED;
    return is_integer && type->bytes < COUNT_OF(integers)
               ? integers[type->bytes][kind != DEBUG_SIGNED]
               : NULL;
}

static const char *joined(const struct type_writer *writer, const char *type,
                          const char *declarator) {
    return arena_format(writer->arena, "%s%s%s", type, *declarator ? " " : "", declarator);
}

static const char *with_length(const struct type_writer *writer, const char *declarator,
                               size_t length) {
    return arena_format(writer->arena, *declarator == '*' ? "(%s)[%zu]" : "%s[%zu]", declarator,
                        length);
}

static struct declaration declare_bytes(const struct type_writer *writer,
                                        const struct debug_type *type, const char *declarator) {
    return (struct declaration){
        joined(writer, "unsigned char", with_length(writer, declarator, type->bytes)),
        .needs_alignment = type->alignment > 1};
}

static const char *spell_exactly(struct type_writer *writer, const struct debug_type *type,
                                 const char *declarator);

static const char *spell_function(struct type_writer *writer, const struct debug_type *type,
                                  const char *declarator) {
    const char *parameters = type->members.count > 0 ? "" : "void";
    FOR_EACH(parameter, type->members) {
        const char *spelled = spell_exactly(writer, parameter->type, "");
        if (!spelled) {
            return NULL;
        }
        parameters =
            arena_format(writer->arena, "%s%s%s", parameters, *parameters ? ", " : "", spelled);
    }
    return spell_exactly(writer, type->target,
                         arena_format(writer->arena, "(%s)(%s%s)", declarator, parameters,
                                      type->is_variadic && type->members.count > 0 ? ", ..." : ""));
}

/* A pointer is of use only with the very type that the game has. NULL if C cannot name that. */
static const char *spell_exactly(struct type_writer *writer, const struct debug_type *type,
                                 const char *declarator) {
    if (is_standard_typedef(writer, type) || is_game_type(writer, type)) {
        writer->uses_game_types |= !is_standard_typedef(writer, type);
        return joined(writer, arena_format(writer->arena, "%s%s", keyword_of(type), type->name),
                      declarator);
    }
    if (type->kind == DEBUG_POINTER || type->kind == DEBUG_TYPEDEF) {
        return spell_exactly(writer, type->target,
                             arena_format(writer->arena, "%s%s",
                                          type->kind == DEBUG_POINTER ? "*" : "", declarator));
    }
    if (type->kind == DEBUG_CONST && type->target->kind == DEBUG_POINTER) {
        return spell_exactly(writer, type->target, joined(writer, "const", declarator));
    }
    if (type->kind == DEBUG_CONST) {
        const char *spelled = spell_exactly(writer, type->target, declarator);
        return spelled ? joined(writer, "const", spelled) : NULL;
    }
    if (type->kind == DEBUG_FUNCTION) {
        return spell_function(writer, type, declarator);
    }
    const char *number = type->kind == DEBUG_ENUM ? NULL : number_type(writer, type);
    bool is_long = number && type->kind != DEBUG_BOOL && strstr(number, "long");
    return number ? joined(writer, is_long ? type->name : number, declarator) : NULL;
}

static struct declaration declare_pointer(struct type_writer *writer, const struct debug_type *type,
                                          const char *declarator) {
    const char *exact = spell_exactly(writer, type, declarator);
    if (exact) {
        return (struct declaration){exact};
    }
    return (struct declaration){arena_format(writer->arena,
                                             bare_type(type->target)->kind == DEBUG_FUNCTION
                                                 ? "void (*%s)(void)"
                                             : type->target->kind == DEBUG_CONST ? "const void *%s"
                                                                                 : "void *%s",
                                             declarator)};
}

/* Whether a compiler would put the members where they are, given only their types. */
static bool has_natural_offsets(const struct debug_type *record) {
    size_t end = 0, alignment = 1;
    bool is_natural = true;
    FOR_EACH(member, record->members) {
        size_t unit = 8 * size_max(member->type->alignment, member->alignment);
        size_t at = record->kind == DEBUG_UNION ? 0 : end;
        bool fits = member->bit_width && at % unit + member->bit_width <= unit;
        is_natural &= member->bit_offset == (fits ? at : round_up(at, unit)) &&
                      (member->name || has_natural_offsets(bare_type(member->type)));
        end = size_max(end, member->bit_offset +
                                (member->bit_width ? member->bit_width : 8 * member->type->bytes));
        alignment = size_max(alignment, unit / 8);
    }
    return is_natural && alignment == record->alignment &&
           round_up(divide_up(end, 8), alignment) == record->bytes;
}

struct record_writing {
    struct type_writer *writer;
    const struct item_field *field; /* if its members are named in the systems */
    struct code code;
    text_list names;
    bool is_packed;
};

static const char *type_of_path(const struct type_writer *writer, const struct item_field *parent,
                                const char *member) {
    return arena_format(writer->arena, "%s(((cd_struct *)0)->%s)",
                        writer->is_cpp ? "decltype" : "__typeof__",
                        path_in(parent, member, writer->arena));
}

static bool is_plain_number(const struct type_writer *writer, const struct debug_type *type) {
    return is_standard_typedef(writer, type) ||
           (type->kind != DEBUG_ENUM && type->bytes < sizeof(long) && number_type(writer, type));
}

static struct declaration declare_as_in_class(const struct type_writer *writer,
                                              const struct debug_type *type, const char *path,
                                              const char *declarator) {
    return (struct declaration){
        joined(writer,
               arena_format(writer->arena,
                            is_const_type(type) ? "std::remove_const<decltype(%s::%s)>::type"
                                                : "decltype(%s::%s)",
                            writer->cpp_struct, path),
               declarator)};
}

/* C has no way to ask for the type of a bit-field. */
static struct declaration declare_member(struct record_writing *writing,
                                         const struct debug_member *member) {
    struct type_writer *writer = writing->writer;
    if (writer->is_for_header) {
        const char *name = claim_identifier(member->name, &writing->names, writer->arena);
        const struct item_field *parent = writing->field ? writing->field->parent : NULL;
        if (writer->cpp_struct && parent && is_nameable(parent) && member->bit_width &&
            !member->is_private && bare_type(member->type)->kind == DEBUG_ENUM) {
            return declare_as_in_class(writer, member->type,
                                       path_in(parent, member->name, writer->arena), name);
        }
        return declare(writer, member->type, name, member->name);
    }
    bool is_named = false;
    FOR_EACH(name, writing->field->named_members) {
        is_named |= text_equal(*name, member->name);
    }
    if (is_named && (writer->is_cpp || !member->bit_width)) {
        return (struct declaration){joined(
            writer, type_of_path(writer, writing->field->parent, member->name), member->name)};
    }
    return declare(writer, member->type, member->name, NULL);
}

static void write_padding(struct record_writing *writing, size_t from, size_t to, int indent) {
    while (writing->is_packed && from < to) {
        size_t bits = from % 8 == 0 && to - from >= 8 ? (to - from) / 8 * 8
                                                      : size_min(to - from, 8 - from % 8);
        if (bits < 8) {
            write_code(&writing->code, "%*sunsigned char : %zu;\n", indent, "", bits);
        } else {
            write_code(&writing->code, "%*sunsigned char %s[%zu];\n", indent, "",
                       claim_identifier("padding_", &writing->names, writing->writer->arena),
                       bits / 8);
        }
        from += bits;
    }
}

static void write_members(struct record_writing *writing, const struct debug_type *record,
                          int indent) {
    size_t end = 0;
    FOR_EACH(member, record->members) {
        write_padding(writing, end, member->bit_offset, indent);
        if (member->name) {
            struct declaration declared = declare_member(writing, member);
            size_t alignment = size_max(member->alignment, member->type->alignment);
            bool is_aligned = !writing->is_packed && !member->bit_width &&
                              (declared.needs_alignment || alignment > member->type->alignment);
            write_code(&writing->code, "%*s%s%s%s;\n", indent, "",
                       is_aligned ? alignment_specifier(writing->writer, alignment) : "",
                       declared.text,
                       member->bit_width ? format_word(" : %zu", member->bit_width).text : "");
        } else {
            write_code(&writing->code, "%*s%s{\n", indent, "", keyword_of(bare_type(member->type)));
            write_members(writing, bare_type(member->type), indent + 4);
            write_code(&writing->code, "%*s};\n", indent, "");
        }
        size_t bits = member->bit_width ? member->bit_width : 8 * member->type->bytes;
        end = record->kind == DEBUG_UNION ? 0 : member->bit_offset + bits;
    }
    write_padding(writing, round_up(end, 8), 8 * record->bytes, indent);
}

/* The copy has every member where the original has it, so that bytes can be copied between them. */
static struct declaration declare_copy(struct type_writer *writer, const struct debug_type *record,
                                       const struct item_field *field, const char *declarator,
                                       const char *hint) {
    FOR_EACH(copy, writer->copies) {
        if (copy->type == record && writer->is_for_header) {
            return (struct declaration){joined(writer, copy->name, declarator),
                                        .needs_alignment =
                                            copy->is_packed && record->alignment > 1};
        }
    }
    struct record_writing writing = {writer, field, .is_packed = !has_natural_offsets(record)};
    write_members(&writing, record, 4);
    const char *name = text_or(record->name, text_or(hint, "part"));
    name = arena_format(writer->arena, "%s_%.*s", writer->prefix, (int)strcspn(name, "<"), name);
    name = arena_format(writer->arena, "%s%s", keyword_of(record),
                        claim_identifier(name, &writer->tags, writer->arena));
    write_code(&writer->definitions, "%s%s {\n%s};\n%s\n",
               writing.is_packed ? "#pragma pack(push, 1)\n" : "", name, code_text(&writing.code),
               writing.is_packed ? "#pragma pack(pop)\n" : "");
    code_free(&writing.code);
    *LIST_APPEND(writer->arena, writer->copies) =
        (struct copied_type){record, name, writing.is_packed};
    return (struct declaration){joined(writer, name, declarator),
                                .needs_alignment = writing.is_packed && record->alignment > 1};
}

static bool is_assignable(const struct debug_type *type, bool is_member) {
    while (type->kind == DEBUG_TYPEDEF || (type->kind == DEBUG_ARRAY && is_member)) {
        type = type->target;
    }
    bool assignable = type->kind != DEBUG_CONST && type->kind != DEBUG_QUALIFIED &&
                      (type->kind != DEBUG_ARRAY || type->is_vector);
    FOR_EACH(member, type->members) {
        assignable = assignable && is_assignable(member->type, true);
    }
    return assignable;
}

/* For a private field, whose type `decltype` cannot give. A type within the class may be private
 * too.
 */
static bool is_public_cpp_type(const struct type_writer *writer, const struct debug_type *type) {
    return writer->cpp_struct && type->full_name && !type->is_from_main_file &&
           (type->kind == DEBUG_TYPEDEF || *keyword_of(type)) && !is_const_type(type) &&
           !type->is_private && !strchr(type->full_name, '(') &&
           !strstr(type->full_name, arena_format(writer->arena, "%s::", writer->cpp_struct));
}

/* `hint` names a type that has no name. */
static struct declaration declare(struct type_writer *writer, const struct debug_type *type,
                                  const char *declarator, const char *hint) {
    bool is_standard = is_standard_typedef(writer, type);
    if (is_standard || (is_game_type(writer, type) && !is_const_type(type))) {
        writer->uses_game_types |= !is_standard;
        return (struct declaration){
            joined(writer, arena_format(writer->arena, "%s%s", keyword_of(type), type->name),
                   declarator),
            is_assignable(type, false)};
    }
    if (is_public_cpp_type(writer, type)) {
        return (struct declaration){joined(writer, type->full_name, declarator)};
    }
    if (type != bare_type(type) || type->kind == DEBUG_ARRAY) {
        bool is_array = type->kind == DEBUG_ARRAY;
        struct declaration declared =
            declare(writer, type->target,
                    is_array ? with_length(writer, declarator, type->length) : declarator,
                    text_or(type->name, hint));
        declared.is_exact &= type->kind == DEBUG_TYPEDEF;
        declared.needs_alignment |= type->alignment > type->target->alignment;
        return declared;
    }
    if (type->kind == DEBUG_POINTER) {
        return declare_pointer(writer, type, declarator);
    }
    if (number_type(writer, type)) {
        return (struct declaration){joined(writer, number_type(writer, type), declarator),
                                    type->kind != DEBUG_ENUM};
    }
    return type->members.count > 0 && writer->is_for_header
               ? declare_copy(writer, type, NULL, declarator, hint)
               : declare_bytes(writer, type, declarator);
}

struct declaration declare_field(struct type_writer *writer, const struct item_field *field,
                                 const char *declarator) {
    if (field->parent && !field->member && (writer->is_for_header || field->is_named)) {
        return declare_copy(writer, bare_type(field->type), field, declarator, field->identifier);
    }
    if (writer->cpp_struct && is_nameable(field) && !is_plain_number(writer, field->type)) {
        return field->parent ? declare_as_in_class(writer, field->type, field->path, declarator)
                             : (struct declaration){joined(writer, writer->cpp_struct, declarator)};
    }
    if (writer->is_for_header) {
        return declare(writer, field->type, declarator, field->identifier);
    }
    if (!field->parent) {
        return (struct declaration){joined(writer, "cd_struct", declarator)};
    }
    return field->is_named
               ? (struct declaration){joined(
                     writer, type_of_path(writer, field->parent, field->member), declarator)}
               : declare_bytes(writer, field->type, declarator);
}
