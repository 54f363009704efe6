#include "layout/systems_file.h"

#include "layout/code_text.h"
#include "race/catalog/catalog.h"

#include <string.h>

#define MARKER "cd_generated_types"
#define ERROR_MARK "error: "

const char *const system_kind_names[] = {"each", "some", "pairs", "loop"};

const char *place_of_token(const struct token *token, struct arena *arena) {
    return arena_format(arena, "%s:%zu", path_basename(token->file), token->line);
}

/* It marks the return to the next line, as # LINE "FILE" 2. The first marker has the file's name.
 */
bool was_included_at(const struct systems_file *file, size_t line) {
    struct arena arena = {0};
    const char *name = file->text + strcspn(file->text, "\"");
    const char *found = strstr(file->text, arena_format(&arena, "\n# %zu %.*s 2\n", line + 1,
                                                        (int)strcspn(name, "\n"), name));
    arena_free(&arena);
    return found && found < file->tokens.items[file->marker].text;
}

static bool add_system(struct systems_file *file, const char *function, enum system_kind kind,
                       struct arena *arena, struct failure *failure) {
    const char *name = strchr(function + strlen("cd_"), '_') + 1;
    if (file->systems.count == SYSTEM_LIMIT) {
        return FAIL(failure, "a file can have at most %d systems, and %s is one more", SYSTEM_LIMIT,
                    name);
    }
    FOR_EACH(system, file->systems) {
        if (text_equal(system->name, name)) {
            return FAIL(failure, "two systems are called %s", name);
        }
    }
    if (strstr(" n heap cache threads " FIRST_PHASE " ", arena_format(arena, " %s ", name))) {
        return FAIL(failure,
                    "%s is the name of a parameter or phase that every duel has; give the system "
                    "another name",
                    name);
    }
    *LIST_APPEND(arena, file->systems) =
        (struct system){name, function, kind, kind == SYSTEM_PAIRS ? 2 : kind == SYSTEM_SOME};
    return check_identifier("system", name, failure);
}

/* With its quotes. It follows the name as `[] = "..."`. */
static const char *text_of_variable(const struct systems_file *file, size_t index,
                                    struct arena *arena) {
    return token_text(&file->tokens.items[size_min(index + 4, file->tokens.count - 1)], arena);
}

static bool add_grouping(struct systems_file *file, const char *name, size_t index,
                         struct arena *arena, struct failure *failure) {
    *LIST_APPEND(arena, file->groupings) =
        (struct own_grouping){name, text_of_variable(file, index, arena)};
    return file->groupings.count <= GROUPING_LIMIT ||
           FAIL(failure, "a file can have at most %d CD_GROUPING lines", GROUPING_LIMIT);
}

/* The macros of layout.h and duel.h make names that start with cd_. */
static bool read_name(struct systems_file *file, size_t index, struct arena *arena,
                      struct failure *failure) {
    const char *name = token_text(&file->tokens.items[index], arena);
    for (enum system_kind kind = 0; kind < SYSTEM_KIND_COUNT; kind++) {
        if (text_starts_with(name, format_word("cd_%s_", system_kind_names[kind]).text)) {
            return add_system(file, name, kind, arena, failure);
        }
    }
    file->is_on_heap |= text_equal(name, "cd_is_on_heap");
    file->skips_constructor |= text_equal(name, "cd_skips_constructor");
    file->is_model |= text_equal(name, "cd_is_model");
    file->finds_items_by_index |= text_equal(name, "cd_place_of");
    if (text_starts_with(name, "cd_pin_")) {
        *LIST_APPEND(arena, file->pins) = name + strlen("cd_pin_");
    }
    if (text_starts_with(name, "cd_grouping_")) {
        return add_grouping(file, name + strlen("cd_grouping_"), index, arena, failure);
    }
    if (text_starts_with(name, "cd_stands_for_")) {
        const char *field = text_of_variable(file, index, arena) + 1;
        *LIST_APPEND(arena, file->stand_ins) =
            (struct stand_in){name + strlen("cd_stands_for_"),
                              arena_format(arena, "%.*s", (int)strcspn(field, "\""), field)};
    }
    if (text_equal(name, "cd_fill")) {
        file->fill_start = index;
        file->fill_end = end_of_braces(&file->tokens, index);
    }
    return !text_equal(name, "cd_this_file") ||
           FAIL(failure,
                "a file of systems takes no CD_CASE, CD_DUEL or CD_PARAMETER. The share of "
                "each CD_SOME and CD_PAIRS is a parameter already, with the system's name");
}

bool systems_file_read(struct systems_file *file, struct arena *arena, struct failure *failure) {
    const char *path = file->recipe.sources.items[0];
    struct compilation preprocessing = {&file->recipe, PREPROCESSED_TEXT,
                                        "-DCD_GENERATING_LAYOUTS"};
    if (!compile_all(&preprocessing, 1, failure)) {
        return false;
    }
    size_t size = 0;
    char *text = file_read(preprocessing.output.text, &size, failure);
    remove(preprocessing.output.text);
    if (!text) {
        return false;
    }
    file->text = arena_copy(arena, text, size + 1);
    free(text);
    file->tokens = tokenize(file->text, arena);
    while (file->marker < file->tokens.count &&
           !token_is(&file->tokens.items[file->marker], MARKER)) {
        file->marker++;
    }
    if (file->marker == file->tokens.count) {
        return FAIL(failure, "%s does not include <cacheduel/layout.h>", path);
    }
    for (size_t i = file->marker + 1; i < file->tokens.count; i++) {
        const struct token *token = &file->tokens.items[i];
        if (text_starts_with(token->text, "cd_") && !read_name(file, i, arena, failure)) {
            return FAIL(failure, "%s: %s", place_of_token(token, arena), failure->text);
        }
    }
    return file->systems.count > 0 ||
           FAIL(failure, "%s has no system; write one with CD_EACH, CD_SOME, CD_PAIRS or CD_LOOP",
                path);
}

/* Clang's `flatten` inlines only direct calls. A helper that stayed a call would have to be given
 * the address of every field, which no layout written by hand would do. */
#define CLANG_INLINE_ALL                                                                           \
    "\n#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n"
#define CLANG_INLINE_END "\n#pragma clang attribute pop\n"

static void write_source(struct code *code, const struct systems_file *file,
                         struct additions additions) {
    bool has_pragma = file->recipe.compiler.is_clang && additions.inlines_helpers;
    const char *written = file->text + strcspn(file->text, "\n");
    write_code(code, "%.*s\n%s", (int)(written - file->text), file->text,
               text_or(additions.prologue, ""));
    for (size_t i = 0; i < file->tokens.count; i++) {
        const struct token *token = &file->tokens.items[i];
        if (i == file->marker) {
            write_code(code, "%.*s\n# 1 \"generated\"\n%s%s", (int)(token->text - written), written,
                       additions.types, has_pragma ? CLANG_INLINE_ALL : "");
            written = token->text + strlen(MARKER ";");
        } else if (additions.replacements && additions.replacements[i]) {
            write_code(code, "%.*s%s", (int)(token->text - written), written,
                       additions.replacements[i]);
            written = token->text + token->length;
        }
    }
    write_code(code, "%s%s\n# 1 \"generated\"\n%s", written, has_pragma ? CLANG_INLINE_END : "",
               additions.functions);
}

bool generate_source(const struct systems_file *file, struct additions additions,
                     struct recipe *recipe, struct arena *arena, struct failure *failure) {
    struct code code = {0};
    write_source(&code, file, additions);
    struct path kept;
    bool written = keep_in_memory(code_text(&code), code.buffer.used, &kept, failure);
    code_free(&code);
    *recipe = file->recipe;
    recipe->generated = written ? arena_text(arena, kept.text) : NULL;
    return written;
}

/* --- Trials. */

struct sentence first_error_in(const char *log) {
    struct sentence error = {{0}};
    char *text = file_read(log, &(size_t){0}, &(struct failure){{0}});
    char *rest = text;
    for (const char *line; !*error.text && (line = text_split(&rest, '\n'));) {
        SAY(&error, "%s",
            strstr(line, ERROR_MARK) || strstr(line, "undefined reference") ? line : "");
    }
    free(text);
    return error;
}

static bool learn_from_log(struct trial_maker maker, const char *log) {
    char *text = file_read(log, &(size_t){0}, &(struct failure){{0}}), *rest = text;
    bool has_learnt = false;
    for (const char *line; (line = text_split(&rest, '\n'));) {
        has_learnt |= strstr(line, ERROR_MARK) && maker.learn(maker.context, line);
    }
    free(text);
    return has_learnt;
}

enum trial_outcome try_until_it_compiles(const struct systems_file *file, struct trial_maker maker,
                                         struct arena *arena, struct failure *failure) {
    const char *flags = arena_format(
        arena, "-Wno-error -Wno-fatal-errors -fdiagnostics-color=never -fmessage-length=0 %s %s",
        is_in_cpp(file) ? "" : "-Werror=incompatible-pointer-types",
        file->recipe.compiler.is_clang ? "-ferror-limit=0 -fno-spell-checking "
                                         "-Wno-incompatible-pointer-types-discards-qualifiers"
                                       : "-fmax-errors=0");
    for (;;) {
        struct recipe recipe;
        struct path log;
        if (!generate_source(file, maker.make(maker.context), &recipe, arena, failure) ||
            !keep_in_memory("", 0, &log, failure)) {
            return TRIAL_FAILED;
        }
        struct compilation trial = {&recipe, ONLY_ERRORS, flags, log.text};
        if (compile_all(&trial, 1, failure)) {
            remove(trial.output.text);
            return TRIAL_COMPILES;
        }
        struct sentence error = first_error_in(log.text);
        if (!*error.text) {
            return TRIAL_FAILED;
        }
        if (!learn_from_log(maker, log.text)) {
            describe_failure(failure, "%s", error.text);
            return TRIAL_HAS_ERROR;
        }
    }
}
