#include "layout/storage_code.h"

enum { PROBE_GAP_BYTES = 32 };

const char *place_expression(const struct layout_array *array, const struct item_field *field,
                             struct arena *arena) {
    if (array->lanes > 1) {
        return arena_format(arena, "%s[i / %zu].%s[i %% %zu]", array->name, array->lanes,
                            field->identifier, array->lanes);
    }
    return is_plain_array(array) ? arena_format(arena, "%s[i]", array->name)
                                 : arena_format(arena, "%s[i].%s", array->name, field->identifier);
}

static void write_line(struct code *code, const struct storage_writer *writer,
                       const char *declaration, const struct item_field *field) {
    enum { COMMENT_COLUMN = 36 };
    struct arena *arena = writer->types.arena;
    const char *uses = "";
    for (size_t s = 0; writer->usage && field && field->parent && s < writer->usage->system_count;
         s++) {
        struct leaf_usage usage = usage_of_field(&writer->usage->systems[s], field);
        if (usage.touches > 0) {
            uses = arena_format(arena, "%s%s%s %s", uses, *uses ? ", " : "",
                                writer->file->systems.items[s].name,
                                usage.writes > 0 ? "writes" : "reads");
        }
    }
    const char *line = arena_format(arena, "%s;", declaration);
    write_code(code, *uses ? "    %-*s /* %s */\n" : "    %-*s%s\n", *uses ? COMMENT_COLUMN : 0,
               line, uses);
}

static const char *tag_of(struct storage_writer *writer, const struct layout_array *array) {
    return arena_format(writer->types.arena, "%s_%s", writer->types.prefix, array->name);
}

static void write_element(struct code *code, struct storage_writer *writer,
                          const struct layout_array *array) {
    struct type_writer *types = &writer->types;
    bool is_probe = writer->layout->kind == LAYOUT_PROBE;
    write_code(code, "/* %zu bytes for %s%s. */\nstruct %s {\n", array->bytes,
               array->lanes > 1 ? format_word("each %zu items", array->lanes).text : "each item",
               array->padded_to ? ", padded so that none straddles more cache lines than it must"
                                : "",
               tag_of(writer, array));
    if (is_probe) {
        write_code(code, "%schar cd_whole[sizeof(cd_struct)], cd_gap[%d];\n",
                   alignment_specifier(types, writer->item->root.alignment), PROBE_GAP_BYTES);
    }
    FOR_EACH(placed, array->fields) {
        const struct item_field *field = placed->field;
        struct declaration declared = declare_field(
            types, field,
            array->lanes > 1 || is_probe
                ? arena_format(types->arena, "%s[%zu]", field->identifier, array->lanes)
                : field->identifier);
        size_t alignment = size_max(
            declared.needs_alignment || field->is_overaligned ? field->alignment : 0,
            placed == array->fields.items && array->padded_to > field->alignment ? array->padded_to
                                                                                 : 0);
        write_line(code, writer,
                   arena_format(types->arena, "%s%s",
                                alignment ? alignment_specifier(types, alignment) : "",
                                declared.text),
                   field);
        if (is_probe) {
            write_code(code, "char cd_gap_%zu[%d];\n", field->first_leaf, PROBE_GAP_BYTES);
        }
    }
    write_code(code, "};\n\n");
}

static const char *declare_pointer_to(struct storage_writer *writer,
                                      const struct layout_array *array, const char *name) {
    const char *declarator = arena_format(writer->types.arena, "*%s", name);
    if (!writer->types.is_for_header && !*name) {
        return arena_format(writer->types.arena, "__typeof__(layout->%s)", array->name);
    }
    return is_plain_array(array)
               ? declare_field(&writer->types, array->fields.items->field, declarator).text
               : arena_format(writer->types.arena, "struct %s %s", tag_of(writer, array),
                              declarator);
}

static void write_types(struct code *code, struct storage_writer *writer) {
    struct code own = {0};
    FOR_EACH(array, writer->layout->arrays) {
        if (!is_plain_array(array)) {
            claim_identifier(tag_of(writer, array), &writer->types.tags, writer->types.arena);
        }
    }
    FOR_EACH(array, writer->layout->arrays) {
        if (!is_plain_array(array)) {
            write_element(&own, writer, array);
        }
    }
    write_code(&own, "struct %s {\n    size_t count;\n", writer->types.prefix);
    FOR_EACH(array, writer->layout->arrays) {
        if (array == writer->holes) {
            write_code(&own, "    /* Only store and load use this: a field that is added in a hole "
                             "is not lost. */\n");
        }
        write_line(&own, writer, declare_pointer_to(writer, array, array->name),
                   is_plain_array(array) ? array->fields.items->field : NULL);
    }
    write_code(&own, "    void *memory; /* one block, which holds all the arrays */\n};\n\n");
    write_code(code, "%s%s", code_text(&writer->types.definitions), code_text(&own));
    code_free(&own);
}

static const char *room_for(const struct storage_writer *writer, const struct layout_array *array) {
    return arena_format(
        writer->types.arena, "%s_room(%s * sizeof *layout->%s)", writer->types.prefix,
        array->lanes > 1 ? format_word("(count + %zu) / %zu", array->lanes - 1, array->lanes).text
                         : "count",
        array->name);
}

static void write_allocation(struct code *code, struct storage_writer *writer) {
    const char *prefix = writer->types.prefix;
    size_t alignment = size_max(LINE_BYTES, writer->item->root.alignment);
    write_code(
        code,
        "/* An odd number of cache lines, so that the arrays start in different cache sets. */\n"
        "static inline size_t %s_room(size_t bytes) {\n    return ((bytes + %zu) / %zu | 1) * "
        "%zu;\n}\n\n"
        "/* Makes `count` items of zeros. Returns 0 if there is not enough memory. */\n"
        "static inline int %s_create(struct %s *layout, size_t count) {\n    size_t bytes = %zu;\n",
        prefix, alignment - 1, alignment, alignment, prefix, prefix, alignment);
    size_t item_bytes = 1;
    FOR_EACH(array, writer->layout->arrays) {
        write_code(code, "    bytes += %s;\n", room_for(writer, array));
        item_bytes += array->bytes;
    }
    write_code(
        code,
        "    memset(layout, 0, sizeof *layout);\n"
        "    layout->memory = count < (size_t)-1 / %zu ? calloc(bytes, 1) : 0;\n"
        "    layout->count = layout->memory ? count : 0;\n"
        "    if (!layout->memory) {\n        return 0;\n    }\n"
        "    char *next = (char *)layout->memory + (0 - (uintptr_t)layout->memory) %% %zu;\n",
        2 * item_bytes, alignment);
    FOR_EACH(array, writer->layout->arrays) {
        if (array > writer->layout->arrays.items) {
            write_code(code, "    next += %s;\n", room_for(writer, array - 1));
        }
        write_code(code, "    layout->%s = (%s)(void *)next;\n", array->name,
                   declare_pointer_to(writer, array, ""));
    }
    write_code(code,
               "    return 1;\n}\n\nstatic inline void %s_destroy(struct %s *layout) {\n"
               "    free(layout->memory);\n    layout->memory = 0;\n    layout->count = 0;\n}\n\n",
               prefix, prefix);
}

const char *included_struct(const struct storage_writer *writer) {
    return is_game_type(&writer->types, writer->item->root.type) ? writer->item->name
                                                                 : writer->types.cpp_struct;
}

/* The compiler removes these tests for as long as the struct is as it was. */
static void write_bit_field_checks(struct code *code, const struct item_field *run,
                                   const char *place, struct arena *arena) {
    text_list names = {0};
    FOR_EACH(member, run->type->members) {
        const char *name = claim_identifier(member->name, &names, arena);
        if (!member->is_private && field_member(run->parent, member->name) == run) {
            write_code(
                code,
                "    if ((long long)%s.%s != (long long)item->%s) {\n"
                "        abort(); /* the struct has changed, so emit this header again */\n    }\n",
                place, name, path_in(run->parent, member->name, arena));
        }
    }
}

static void write_copy(struct code *code, struct storage_writer *writer,
                       const struct layout_array *array, const struct item_field *field,
                       bool stores) {
    struct arena *arena = writer->types.arena;
    const char *place = arena_format(arena, "layout->%s", place_expression(array, field, arena));
    if (included_struct(writer) && is_nameable(field)) {
        const char *original =
            field->parent ? arena_format(arena, "item->%s", field->path) : "*item";
        const char *to = stores ? place : original, *from = stores ? original : place;
        if (!writer->types.cpp_struct && declare_field(&writer->types, field, "").is_exact) {
            write_code(code, "    %s = %s;\n", to, from);
        } else {
            write_code(code, "    memcpy((void *)&%s, (const void *)&%s, sizeof %s);\n", to, from,
                       original);
        }
        return;
    }
    const char *cast = writer->types.is_for_header && !writer->types.cpp_struct ? "" : "(void *)";
    if (stores) {
        write_code(code, "    memcpy(%s&%s, (const char *)item + %zu, %zu);\n", cast, place,
                   field->offset, field->bytes);
    } else if (field == writer->tail) {
        write_code(code,
                   "    memcpy((char *)item + %zu, &%s, own_bytes > %zu ? own_bytes - %zu : 0);\n",
                   field->offset, place, field->offset, field->offset);
    } else {
        write_code(code, "    memcpy((char *)item + %zu, %s&%s, %zu);\n", field->offset, cast,
                   place, field->bytes);
    }
    if (stores && included_struct(writer) && !field->member && field->type->kind == DEBUG_STRUCT &&
        is_nameable(field->parent)) {
        write_bit_field_checks(code, field, place, arena);
    }
}

static void write_conversion(struct code *code, struct storage_writer *writer, bool stores) {
    const char *prefix = writer->types.prefix, *type = included_struct(writer);
    bool needs_own_bytes = writer->tail && !stores;
    writer->types.uses_game_types |= type != NULL;
    write_code(code, stores ? "/* Sets item i from a %s. */\n" : "/* Copies item i into a %s. */\n",
               writer->item->name);
    write_code(code, "static inline void %s_%s(%sstruct %s *layout, size_t i, %s%s *item%s) {\n",
               prefix, stores ? "store" : "load", stores ? "" : "const ", prefix,
               stores ? "const " : "", text_or(type, "void"),
               needs_own_bytes && !type ? ", size_t own_bytes" : "");
    if (needs_own_bytes && type) {
        write_code(code, "    const size_t own_bytes = %s_own_bytes(item);\n", prefix);
    }
    FOR_EACH(array, writer->layout->arrays) {
        FOR_EACH(placed, array->fields) {
            write_copy(code, writer, array, placed->field, stores);
        }
    }
    write_code(code, "}\n\n");
}

void write_storage(struct code *code, struct storage_writer *writer) {
    write_types(code, writer);
    write_allocation(code, writer);
    write_conversion(code, writer, true);
    write_conversion(code, writer, false);
    code_free(&writer->types.definitions);
}
