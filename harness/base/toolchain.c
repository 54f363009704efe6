#include "base/toolchain.h"

#include "base/clang_cl.h"
#include "base/os/command_line.h"
#include "base/os/conventions.h"
#include "base/os/files.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TAG = 22 };

bool split_words(const char *text, text_list *words, struct arena *arena) {
    struct command_line line = {0};
    bool is_whole = command_line_add_words(&line, text);
    for (size_t i = 0; i < command_line_length(&line); i++) {
        const char *word = command_line_word(&line, i);
        *LIST_APPEND(arena, *words) = arena_copy(arena, word, strlen(word) + 1);
    }
    command_line_free(&line);
    return is_whole;
}

bool is_code_generation_flag(const char *flag) {
    static const char *const starts[] = {"-O", "-f", "-m", "-std", "--param"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        found |= text_starts_with(flag, starts[i]);
    }
    return found && !has_folder(flag);
}

static bool may_be_published(const char *flag) {
    return is_code_generation_flag(flag) || text_matches(flag, "/O1 /O2 /Ox /Od /arch:* /fp:*") ||
           (text_starts_with(flag, "-D") && !has_folder(flag));
}

static const char *describe(const struct toolchain *toolchain, struct arena *arena) {
    char text[SENTENCE_SIZE] = "";
    text_append(text, sizeof text, "%s", toolchain->name);
    FOR_EACH(flag, toolchain->flags) {
        if (may_be_published(*flag)) {
            text_append_argument(text, sizeof text, *flag);
        }
    }
    return text_or(arena_text(arena, text), "?");
}

bool parse_toolchain(struct toolchain *toolchain, const char *command, const char *origin,
                     struct arena *arena, struct failure *failure) {
    *toolchain = (struct toolchain){command};
    text_list words = {0};
    if (!split_words(command, &words, arena)) {
        return FAIL(failure, "%s has a quote that is never closed", origin);
    }
    FOR_EACH(word, words) {
        bool is_flag = toolchain->flags.count > 0 || **word == '-' || **word == '@' ||
                       (ON_WINDOWS && **word == '/' && word > words.items);
        *LIST_APPEND(arena, *(is_flag ? &toolchain->flags : &toolchain->program)) = *word;
    }
    if (toolchain->program.count == 0) {
        return FAIL(failure, "%s starts with a compiler, as in 'clang -O2', not '%.80s'", origin,
                    command);
    }
    toolchain->name = path_basename(toolchain->program.items[toolchain->program.count - 1]);
    if (text_matches(toolchain->name, "cl cl.exe")) {
        return FAIL(
            failure,
            "cacheduel cannot call or trace Microsoft's cl.exe. Use clang-cl, which takes the "
            "same flags. To time cl.exe's code, build a DLL and give that to --add");
    }
    if (is_clang_cl(toolchain->name)) {
        split_words(CLANG_CL_AS_CLANG, &toolchain->program, arena);
    }
    if (strchr(toolchain->name, ',')) {
        return FAIL(failure, "%s names one compiler, not '%.80s'. For several, repeat --toolchain",
                    origin, command);
    }
    toolchain->description = describe(toolchain, arena);
    return true;
}

static bool has_flag(const struct toolchain *toolchain, const char *wanted) {
    bool found = false;
    FOR_EACH(flag, toolchain->flags) {
        found |= text_equal(*flag, wanted);
    }
    return found;
}

/* The compiler's name, and the flags that set it apart from other toolchains with that compiler. */
static struct word choose_tag(const struct toolchain *toolchain, const toolchain_list *all) {
    struct word tag = word_from(toolchain->name);
    FOR_EACH(flag, toolchain->flags) {
        bool is_common = true;
        FOR_EACH(other, *all) {
            is_common &= !text_equal(other->name, toolchain->name) || has_flag(other, *flag);
        }
        if (!is_common && may_be_published(*flag)) {
            SAY(&tag, "%s", *flag);
        }
    }
    tag.text[LONGEST_TAG] = '\0';
    for (char *c = tag.text; *c; c++) {
        *c = (char)(isalnum((unsigned char)*c) || strchr("+-.=", *c) ? *c : '_');
    }
    return tag;
}

static void add_tags(toolchain_list *toolchains, struct arena *arena) {
    text_list tags = {0};
    text_list descriptions = {0};
    FOR_EACH(toolchain, *toolchains) {
        size_t number = (size_t)(toolchain - toolchains->items) + 1;
        toolchain->tag = choose_tag(toolchain, toolchains);
        if (add_if_new(arena, &tags, arena_text(arena, toolchain->tag.text)) + 1 < number) {
            toolchain->tag = format_word("%.*s.%zu", LONGEST_TAG - 2, toolchain->tag.text, number);
            *LIST_APPEND(arena, tags) = "";
        }
        /* Two may differ only in their folders. */
        if (add_if_new(arena, &descriptions, toolchain->description) + 1 < number) {
            char text[SENTENCE_SIZE] = "";
            text_append(text, sizeof text, "%s (%zu)", toolchain->description, number);
            *LIST_APPEND(arena, descriptions) = toolchain->description = arena_text(arena, text);
        }
    }
}

bool parse_toolchains(toolchain_list *toolchains, const struct names *commands, struct arena *arena,
                      struct failure *failure) {
    if (commands->count > TOOLCHAIN_LIMIT) {
        return FAIL(failure, "--toolchain can be given at most %d times", TOOLCHAIN_LIMIT);
    }
    for (size_t i = 0; i < commands->count; i++) {
        if (!parse_toolchain(LIST_APPEND(arena, *toolchains), commands->items[i], "--toolchain",
                             arena, failure)) {
            return false;
        }
    }
    if (toolchains->count > 1) {
        add_tags(toolchains, arena);
    }
    return true;
}

/* -1 if it is not defined. */
static long macro_value(const char *macros, const char *name) {
    struct word definition = format_word("#define %s ", name);
    const char *found = strstr(macros, definition.text);
    return found ? strtol(found + strlen(definition.text), NULL, 10) : -1;
}

/* NULL on failure; otherwise release it with free. */
static char *read_predefined_macros(const struct toolchain *toolchain, struct failure *failure) {
    struct path output;
    if (!make_temporary_library(&output, failure)) {
        return NULL;
    }
    struct command_line line = {0};
    FOR_EACH(word, toolchain->program) {
        command_line_add(&line, *word);
    }
    command_line_add_words(&line, "-x c -dM -E - -o");
    command_line_add(&line, output.text);
    char *macros =
        command_line_run(&line, failure) ? file_read(output.text, &(size_t){0}, failure) : NULL;
    command_line_free(&line);
    remove(output.text);
    return macros;
}

bool identify_compiler(const struct toolchain *toolchain, struct compiler_identity *identity,
                       struct failure *failure) {
    static const char *const version_macros[2][3] = {
        {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"},
        {"__clang_major__", "__clang_minor__", "__clang_patchlevel__"}};
    char *macros = read_predefined_macros(toolchain, failure);
    if (!macros) {
        return false;
    }
    identity->is_clang = macro_value(macros, "__clang__") > 0;
    identity->is_for_aarch64 = macro_value(macros, "__aarch64__") > 0;
    identity->is_for_microsoft = macro_value(macros, "_MSC_VER") > 0;
    const char *const *version = version_macros[identity->is_clang];
    identity->name = format_word("%s %ld.%ld.%ld", identity->is_clang ? "clang" : "gcc",
                                 macro_value(macros, version[0]), macro_value(macros, version[1]),
                                 macro_value(macros, version[2]));
    bool is_known = macro_value(macros, version[0]) > 0;
    free(macros);
    return is_known || FAIL(failure, "%s is neither GCC nor Clang", toolchain->name);
}
