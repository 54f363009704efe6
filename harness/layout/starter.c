#include "layout/starter.h"

#include "base/tracing_flags.h"
#include "layout/starter_systems.h"
#include "layout/systems_file.h"
#include "present/sentence.h"

#include <string.h>

enum { MOST_NUMBERS_USED = 4 };

struct starting {
    struct code *code;
    const struct program_model *model;
    const struct type_row *type;
    struct field_code *fields;
    struct arena *arena;
    struct code stand_ins;
    const char *pinned; /* or NULL */
};

/* A large array is used at its start only. */
static size_t numbers_used(size_t count) {
    return count <= MOST_NUMBERS_USED ? count : 1;
}

static bool is_pointer(const struct profiled_field *field) {
    return field->bytes == sizeof(void *) && strchr(text_or(field->type, ""), '*');
}

/* NULL unless the field links the items. */
static const char *link_in(const struct starting *starting, size_t field, const char *place) {
    const struct modelled_system *system = system_following(starting->model, field);
    return !system ? NULL
           : is_pointer(&starting->type->fields.items[field])
               ? place
               : arena_format(starting->arena, "((void **)&%s)[%zu]", place, system->link_word);
}

/* --- A copy of the struct. */

static size_t bytes_of_number(const char *number) {
    return text_equal(number, "float") ? sizeof(float)
           : text_equal(number, "double")
               ? sizeof(double)
               : strtoul(number + strcspn(number, "123456789"), NULL, 10) / 8;
}

static void write_padding(struct starting *starting, size_t bytes, text_list *names) {
    const char *name = claim_identifier("padding", names, starting->arena);
    write_code(starting->code, "    uint8_t %s[%zu];\n", name, bytes);
    write_code(&starting->stand_ins, "CD_STANDS_FOR(%s, );\n", name);
}

/* Code can name neither bit-fields by their offset, nor two fields of a class that share a name. */
static void note_stand_in(struct starting *starting, const struct profiled_field *field,
                          const char *name, bool as_numbers) {
    bool is_nameable = !text_equal(field->type, "bits") && !strchr(field->name, ',');
    FOR_EACH(other, starting->type->fields) {
        is_nameable &= other == field || !text_equal(other->name, field->name);
    }
    struct sentence in_game = {{0}};
    if (is_nameable && as_numbers && field->parts.count > 0) {
        say_list(&in_game, &field->parts, ", ");
    } else if (is_nameable) {
        SAY(&in_game, "%s", field->name);
    }
    if (!text_equal(name, in_game.text)) {
        write_code(&starting->stand_ins, "CD_STANDS_FOR(%s, %s);\n", name, in_game.text);
    }
}

static void write_copy(struct starting *starting, const char *name) {
    const struct type_row *type = starting->type;
    text_list names = {0};
    size_t end = 0;
    write_code(starting->code, "struct %s {\n", name);
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct profiled_field *field = &type->fields.items[i];
        size_t unit = field->numbers ? bytes_of_number(field->numbers) : 1;
        /* The header of --emit takes no class for a float, so one that hides its float is bytes. */
        bool as_numbers =
            field->numbers && field->offset % unit == 0 && type->bytes % unit == 0 &&
            (field->parts.count > 0 || field->bytes > unit || strstr(field->numbers, "int"));
        unit = as_numbers ? unit : 1;
        const char *own_name = claim_identifier(field->name, &names, starting->arena);
        size_t count = field->bytes / unit;
        const char *member =
            arena_format(starting->arena, "%.*s", (int)strcspn(field->name, "."), field->name);
        if (text_equal(member, starting->model->origin.last_shared_member)) {
            starting->pinned = own_name;
        }
        if (round_up(end, unit) < field->offset) {
            write_padding(starting, field->offset - end, &names);
        }
        note_stand_in(starting, field, own_name, unit > 1);
        const char *place = arena_format(starting->arena, "u->%s", own_name);
        const char *link = starting->fields[i].link = link_in(starting, i, place);
        if (link && is_pointer(field)) {
            write_code(starting->code, "    struct %s *%s;", name, own_name);
        } else if (link) {
            write_code(starting->code, "    void *%s[%zu];", own_name,
                       field->bytes / sizeof(void *));
        } else {
            write_code(starting->code, "    %s %s%s;", as_numbers ? field->numbers : "uint8_t",
                       own_name, count > 1 ? format_word("[%zu]", count).text : "");
            for (size_t k = 0; k < numbers_used(count); k++) {
                *LIST_APPEND(starting->arena, starting->fields[i].numbers) =
                    count > 1 ? arena_format(starting->arena, "%s[%zu]", place, k) : place;
            }
        }
        bool is_class =
            strchr(text_or(field->type, ""), '<') || strstr(text_or(field->type, ""), "string");
        write_code(starting->code, is_class ? " /* the bytes of a %.*s */\n" : "\n",
                   (int)strcspn(text_or(field->type, ""), "<*"), field->type);
        end = field->offset + field->bytes;
    }
    if (end < type->bytes) {
        write_padding(starting, type->bytes - end, &names);
    }
    write_code(starting->code,
               "};\n\n#define CD_STRUCT struct %s\n#include <cacheduel/layout.h>\n\n", name);
    if (*code_text(&starting->stand_ins)) {
        write_code(starting->code,
                   "/* The names of these fields in your game, by which the header of --emit "
                   "checks its struct. */\n%s\n",
                   code_text(&starting->stand_ins));
    }
    code_free(&starting->stand_ins);
}

/* --- The program's own struct. */

static struct field_code code_of_real_field(const struct starting *starting, size_t index) {
    struct arena *arena = starting->arena;
    const struct profiled_field *field = &starting->type->fields.items[index];
    const char *place = arena_format(arena, "u->%.*s", (int)strcspn(field->name, ","), field->name);
    struct field_code code = {.link = link_in(starting, index, place)};
    /* A pointer counts among the widest integers. */
    bool has_numbers = field->numbers && !text_equal(field->numbers, "uint64_t");
    for (size_t i = 0; !code.link && has_numbers && i < field->parts.count &&
                       i < numbers_used(field->bytes / bytes_of_number(field->numbers));
         i++) {
        *LIST_APPEND(arena, code.numbers) = arena_format(arena, "u->%s", field->parts.items[i]);
    }
    if (!code.link && code.numbers.count == 0) {
        size_t last_byte = size_min(field->bytes, sizeof(double)) - 1; /* which makes no denormal */
        *LIST_APPEND(arena, code.numbers) =
            text_equal(field->type, "bits") ? place
            : text_equal(field->name, "vtable")
                ? arena_format(arena, "((unsigned char *)u)[%zu]", field->offset)
                : arena_format(arena, "((unsigned char *)&%s)[%zu]", place, last_byte);
    }
    return code;
}

/* From the current folder, if it is within that. */
static const char *tidy_path(const char *path, struct arena *arena) {
    struct path whole = {{0}}, here = path_resolve((struct path){"."});
    SAY(&whole, "%s", path);
    whole = path_resolve(whole);
    const char *rest =
        text_starts_with(whole.text, here.text) ? whole.text + strlen(here.text) : "?";
    return arena_format(arena, "%s", !*rest ? "." : *rest == '/' ? rest + 1 : whole.text);
}

static const char *folder_of(const char *path, struct arena *arena) {
    return arena_format(arena, "%.*s", (int)(path_basename(path) - path), path);
}

/* Those of the file that uses the struct, with that file's own folder. */
static const char *flags_for(const struct type_origin *origin, const char *included,
                             struct arena *arena) {
    text_list words = {0}, flags = {0};
    split_words(origin->command, &words, arena);
    text_list recorded = source_flags_among(&words, arena);
    *LIST_APPEND(arena, recorded) = arena_format(arena, "-I%s", folder_of(included, arena));
    FOR_EACH(flag, recorded) {
        size_t name = length_of_path_flag(*flag);
        const char *path = *flag + name;
        add_if_new(arena, &flags,
                   name == 0
                       ? *flag
                       : arena_format(arena, "%.*s%s", (int)name, *flag,
                                      tidy_path(path_within(arena, origin->folder, path), arena)));
    }
    struct sentence text = {{0}};
    FOR_EACH(flag, flags) {
        SAY_ARGUMENT(&text, *flag);
    }
    return arena_format(arena, "%s", text.text + 1);
}

/* The directives with which a source file starts, for a header that needs others before it. */
static const char *directives_of(const char *path, struct arena *arena) {
    char *text = file_read(path, &(size_t){0}, &(struct failure){{0}});
    const char *at = text_or(text, ""), *directives = "", *complete = "";
    for (int depth = 0; *(at += strspn(at, " \t\r\n")) == '#' || after_comment(at) > at;) {
        const char *end = *at == '#' ? after_directive(at) : after_comment(at);
        if (*at == '#') {
            depth += change_of_if_depth(at);
            directives = arena_format(arena, "%s%.*s\n", directives, (int)(end - at), at);
            complete = depth == 0 ? directives : complete;
        }
        at = end;
    }
    free(text);
    return complete;
}

static void write_includes(struct starting *starting, const char *includes) {
    const struct program_model *model = starting->model;
    write_code(starting->code, "%s\n#define CD_STRUCT %s\n#include <cacheduel/layout.h>\n\n",
               includes, model->spelling);
    starting->pinned = model->origin.last_shared_member;
    if (model->origin.is_cpp) {
        write_code(starting->code, "CD_NO_CONSTRUCTOR;\n");
    }
    for (size_t i = 0; i < model->type->fields.count; i++) {
        starting->fields[i] = code_of_real_field(starting, i);
    }
}

/* --- The file. */

/* Without `includes`, it has a copy of the struct. */
static const char *write_text(const struct program_model *model, const char *name,
                              const char *includes, struct arena *arena) {
    struct code code = {0};
    struct starting starting = {
        &code, model, model->type,
        arena_allocate(arena, model->type->fields.count, sizeof *starting.fields), arena};
    write_code(
        &code,
        "/* A starter for `cacheduel layout`, from a profile.\n *\n"
        " * Each system goes through the items as one of your functions does, and uses the same "
        "fields as\n"
        " * often, with made-up arithmetic. To choose between close layouts, put in the real "
        "code.%s */\n#include <stdint.h>\n\n"
        "#ifdef CACHEDUEL /* so that a build of all the source files passes over this one */\n\n",
        includes
            ? ""
            : "\n *\n * The struct is a copy, with the size and the offsets of yours. A field "
              "such as a std::string stands\n"
              " * here as plain bytes. In your game, keep such fields in an array of your own: "
              "the header of --emit\n * cannot copy them.");
    if (includes) {
        write_includes(&starting, includes);
    } else {
        write_copy(&starting, name);
    }
    if (starting.pinned) {
        write_code(&code, "CD_PIN(%s); /* %s starts alike, so code may cast to it */\n",
                   starting.pinned, model->origin.sharing_struct);
    }
    bool is_on_heap = model->type->arrays > 1 && 2 * model->type->arrays > model->type->items;
    write_code(&code, "%sCD_MODEL;\n\n", is_on_heap ? "CD_ON_HEAP;\n" : "");
    write_modelled_systems(&code, model, starting.fields, arena);
    const char *text = arena_format(arena, "%s\n#endif\n", code_text(&code));
    code_free(&code);
    return text;
}

/* With a struct of that size, since a flag may be missing. */
static bool compiles(struct layout_starter *starter, size_t bytes, struct arena *arena) {
    struct failure failure = {{0}};
    struct path reserved, source = {{0}}, log;
    if (!keep_in_memory("", 0, &log, &failure) || !make_temporary_library(&reserved, &failure)) {
        return false;
    }
    SAY(&source, "%s%s", reserved.text, starter->ending);
    struct recipe recipe = {0};
    *LIST_APPEND(arena, recipe.sources) = source.text;
    recipe.options.flags = (struct names){(const char *[]){starter->flags}, 1};
    struct compilation check = {&recipe, ONLY_ERRORS,
                                is_cpp_file(source.text) ? "-fno-access-control" : NULL, log.text};
    const char *text =
        arena_format(arena, "%stypedef char cd_has_its_size[sizeof(cd_struct) == %zu ? 1 : -1];\n",
                     starter->text, bytes);
    bool is_sound = file_replace(source.text, text, strlen(text), &failure) &&
                    recipe_complete(&recipe, arena, &failure) && compile_all(&check, 1, &failure);
    if (is_sound) {
        remove(check.output.text);
    }
    struct sentence error = first_error_in(log.text);
    text_remove_folders(error.text);
    starter->obstacle = is_sound ? NULL : arena_text(arena, text_or(error.text, failure.text));
    remove(source.text);
    remove(reserved.text);
    return is_sound;
}

bool write_layout_starter(struct layout_starter *starter, const struct program_model *model,
                          struct arena *arena) {
    const struct type_row *type = model->type;
    const struct type_origin *origin = &model->origin;
    if (type->bytes > ITEM_BYTES_LIMIT) {
        return false;
    }
    const char *name =
        short_name(strchr(type->name, '{') ? "item" : type->name, &(text_list){0}, arena);
    *starter = (struct layout_starter){arena_format(arena, "%s_layout", name),
                                       origin->is_cpp ? ".cpp" : ".c", count_model_items(model)};
    for (int attempt = 0; attempt < 2 && model->spelling && !is_source_file(origin->header);
         attempt++) {
        starter->flags = flags_for(origin, attempt == 0 ? origin->header : origin->source, arena);
        starter->text = write_text(
            model, name,
            attempt == 0 ? arena_format(arena, "#include \"%s\"\n", path_basename(origin->header))
                         : directives_of(origin->source, arena),
            arena);
        if (compiles(starter, type->bytes, arena)) {
            return true;
        }
    }
    *starter =
        (struct layout_starter){starter->name, ".c", starter->items,
                                .text = write_text(model, name, NULL, arena), starter->obstacle};
    return 2 * type->fields.count <= FIELD_COUNT_LIMIT;
}
