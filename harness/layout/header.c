#include "layout/header.h"

#include "layout/header_guards.h"
#include "layout/redefinition.h"

#include <ctype.h>
#include <string.h>

#define SIGNATURE "/* Written by `cacheduel layout`."

/* NULL if there is none to read. */
static char *read_earlier(const char *path) {
    return file_kind_of(path) == FILE_WITH_CONTENT
               ? file_read(path, &(size_t){0}, &(struct failure){{0}})
               : NULL;
}

bool check_header_path(const char *path, struct failure *failure) {
    char *text = read_earlier(path);
    bool is_foreign = text && !strstr(text, SIGNATURE);
    free(text);
    if (is_foreign) {
        return FAIL(
            failure,
            "%s already exists and is not from --emit, so it was not changed; name a new file",
            path);
    }
    return file_can_replace(path, failure);
}

static struct path folder_of(const char *path) {
    struct path folder = {{0}};
    SAY(&folder, "%.*s.", (int)(path_basename(path) - path), path);
    folder = path_resolve(folder);
    SAY(&folder, text_equal(folder.text, "/") ? "" : "/");
    return folder;
}

/* Empty, or ending in a slash. */
static const char *way_between(const char *from_file, const char *to_file, struct arena *arena) {
    struct path from = folder_of(from_file), to = folder_of(to_file);
    size_t shared = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++) {
        shared = from.text[i] == '/' ? i + 1 : shared;
    }
    const char *way = arena_format(arena, "%s", to.text + shared);
    for (const char *at = from.text + shared; *at; at++) {
        way = *at == '/' ? arena_format(arena, "../%s", way) : way;
    }
    return way;
}

/* Those that the file of systems makes before layout.h. One that is beside it stays found. */
static void write_game_includes(struct code *code, const struct study *study, const char *path,
                                struct arena *arena) {
    const char *source = study->file.recipe.sources.items[0];
    char *text = file_read(source, &(size_t){0}, &(struct failure){{0}});
    char *rest = text;
    size_t number = 1;
    for (const char *line; (line = text_split(&rest, '\n')); number++) {
        const char *directive = strstr(line, "include");
        const char *name = directive ? directive + strcspn(directive, "\"<") : "";
        if (!*name || !was_included_at(&study->file, number)) {
            continue;
        }
        int length = (int)strcspn(name + 1, "\">");
        const char *beside = arena_format(arena, "%.*s%.*s", (int)(path_basename(source) - source),
                                          source, length, name + 1);
        bool is_beside = *name == '"' && file_kind_of(beside) != FILE_ABSENT;
        write_code(code, "#include %c%s%.*s\n", *name,
                   is_beside ? way_between(path, source, arena) : "", length + 1, name + 1);
    }
    free(text);
    write_code(code, "\n");
}

/* From the header's name, so that several can be included together. */
static const char *prefix_for(const struct study *study, const char *path, struct arena *arena) {
    const char *name = path_basename(path);
    const char *stem = arena_format(arena, "%s%.*s", isalpha((unsigned char)*name) ? "" : "layout_",
                                    (int)strcspn(name, "."), name);
    text_list taken = {0};
    claim_identifier(text_or(study->item.root.type->name, ""), &taken, arena);
    return claim_identifier(stem, &taken, arena);
}

static void write_opening(struct code *code, const struct study *study,
                          const struct storage_writer *writer) {
    struct arena *arena = writer->types.arena;
    const char *prefix = writer->types.prefix;
    const struct layout_array *first = writer->layout->arrays.items;
    write_code(
        code,
        SIGNATURE
        "\n *\n * %s in the layout %s: %s.\n *\n"
        " *     struct %s all;\n *     %s_create(&all, count);\n *     %s_store(&all, i, &item);\n"
        " *     use(all.%s);\n *     %s_destroy(&all);\n *\n"
        " * In a loop, hold each array in a `restrict` pointer, so that the compiler can use "
        "SIMD.\n",
        study->item.name, writer->layout->name, writer->layout->summary, prefix, prefix, prefix,
        place_expression(first, first->fields.items->field, arena), prefix);
    if (!included_struct(writer)) {
        write_code(
            code,
            " * This header cannot include %s, so the conversions copy from the offsets that its\n"
            " * fields have. Emit it again when the struct changes.\n",
            study->item.name);
    }
    write_code(code, " */\n");
}

/* Not from <stdbool.h> and <stdalign.h>, since a game may have a `bool` or a `true` of its own. */
static void write_keywords(struct code *code, const char *body, const char *prefix,
                           struct arena *arena) {
    bool has_bool = strstr(body, arena_format(arena, "%s_bool", prefix));
    bool has_alignas = strstr(body, arena_format(arena, "%s_alignas(", prefix));
    for (int is_c = 0; is_c <= 1 && (!is_c || has_bool || has_alignas); is_c++) {
        write_code(code, is_c
                             ? "#else\n"
                             : "#ifdef __cplusplus\nextern \"C++\" {\n#include <type_traits>\n}\n");
        if (has_bool) {
            write_code(code, "typedef %s %s_bool;\n", is_c ? "_Bool" : "bool", prefix);
        }
        if (has_alignas) {
            write_code(code, "#define %s_alignas %s\n", prefix, is_c ? "_Alignas" : "alignas");
        }
    }
    write_code(code, "#endif\n\n");
}

/* NULL unless the path asks for C++, and the struct is in a header to include. */
static const char *cpp_struct_for(const struct study *study, const char *path) {
    const struct debug_type *type = study->item.root.type;
    bool is_wanted = path_ends_in(path, ".hpp .hh .hxx") && is_in_cpp(&study->file);
    return is_wanted && !type->is_from_main_file ? type->full_name : NULL;
}

static void write_header(struct code *code, const struct study *study,
                         const struct item_layout *layout, const char *path, struct arena *arena) {
    const char *prefix = prefix_for(study, path, arena);
    struct storage_writer writer = {{arena, prefix, is_in_cpp(&study->file), .is_for_header = true,
                                     cpp_struct_for(study, path)},
                                    &study->item,
                                    layout,
                                    &study->usage,
                                    &study->file};
    char *guard = arena_copy(arena, prefix, strlen(prefix) + 1);
    for (char *at = guard; *at; at++) {
        *at = (char)toupper((unsigned char)*at);
    }
    struct code body = {0};
    keep_holes(&writer);
    write_own_bytes(&body, &writer);
    write_storage(&body, &writer);
    write_struct_checks(&body, &writer, guard);
    write_opening(code, study, &writer);
    write_code(
        code,
        "#ifndef %s_EMITTED_H\n#define %s_EMITTED_H\n\n"
        "#include <stddef.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n",
        guard, guard);
    write_keywords(code, code_text(&body), prefix, arena);
    if (writer.types.uses_game_types) {
        write_game_includes(code, study, path, arena);
    }
    write_code(code, "%s#endif\n", code_text(&body));
    code_free(&body);
}

/* No header can stand in for a class, so this one only holds the text to paste. */
static void write_new_lines(struct code *code, const struct study *study,
                            const struct item_layout *layout, struct arena *arena) {
    if (layout->kind == LAYOUT_DECLARED) {
        write_code(code, SIGNATURE " Keep %s as it is. */\n", study->item.name);
        return;
    }
    struct new_lines lines =
        show_redefinition(&study->source, &study->item, layout, is_in_cpp(&study->file), arena);
    write_code(code, SIGNATURE " Paste this over lines %zu to %zu of %s. */\n#if 0\n%s#endif\n",
               lines.first, lines.last, path_basename(lines.file), lines.text);
}

bool emit_header(const struct study *study, const char *variant, const char *path,
                 struct path *backup, struct failure *failure) {
    const struct item_layout *layout = layout_named(study, variant);
    struct arena arena = {0};
    struct code code = {0};
    if (study->item.needs_whole || layout->arrays.items->cold_pointer) {
        write_new_lines(&code, study, layout, &arena);
    } else {
        write_header(&code, study, layout, path, &arena);
    }
    char *earlier = read_earlier(path);
    *backup = (struct path){{0}};
    bool written = check_header_path(path, failure) &&
                   (!earlier || text_equal(earlier, code_text(&code)) ||
                    file_back_up(path, backup, failure)) &&
                   file_replace(path, code_text(&code), code.buffer.used, failure);
    free(earlier);
    code_free(&code);
    arena_free(&arena);
    return written;
}
