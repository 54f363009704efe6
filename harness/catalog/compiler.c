#include "catalog/compiler.h"

#include "catalog/kit.h"
#include "catalog/kit_config.h"
#include "platform/command_line.h"
#include "platform/module.h"
#include "variant.h"

#include <stdlib.h>
#include <string.h>

static bool ends_in_one_of(const char *path, const char *endings) {
    const char *dot = strrchr(path_basename(path), '.');
    return dot && strstr(endings, format_word("%s ", dot).text);
}

static bool is_cpp(const char *path) {
    return ends_in_one_of(path, ".cpp .cc .cxx .c++ .C ");
}

bool is_source_file(const char *path) {
    return is_cpp(path) || ends_in_one_of(path, ".c ");
}

static bool has_flag(const text_list *flags, const char *start) {
    bool found = false;
    FOR_EACH(flag, *flags) {
        found |= text_starts_with(*flag, start);
    }
    return found;
}

/* One toolchain may have to build both languages. */
static void add_flags(text_list *flags, const text_list *more, bool cpp, struct arena *arena) {
    FOR_EACH(flag, *more) {
        if (!text_starts_with(*flag, "-std=") || (strstr(*flag, "++") != NULL) == cpp) {
            *LIST_APPEND(arena, *flags) = *flag;
        }
    }
}

static const char *isa_flags(uint32_t cpu_features) {
    return cpu_features & CD_CPU_AVX2 ? KIT_AVX2_FLAGS : cpu_features ? "" : "-DCD_PORTABLE";
}

/* Coming first is not enough for all: -march does not undo -mavx2, nor does GCC's -ffast-math undo
 * -ffp-contract=off. A toolchain with flags is meant to be the user's own build, and gets few. */
static void add_defaults(struct recipe *recipe, const text_list *users, bool cpp,
                         struct arena *arena) {
    const struct compile_options *options = &recipe->options;
    bool is_own_build = options->toolchain && options->toolchain->flags.count > 0;
    bool names_processor = has_flag(users, "-march=") || has_flag(users, "-mcpu=");
    if (!has_flag(users, "-std=")) {
        split_words(cpp ? "-std=gnu++20" : "-std=gnu11", &recipe->flags, arena);
    }
    if (!has_flag(users, "-O")) {
        split_words(KIT_OPTIMIZATION_FLAGS, &recipe->flags, arena);
    }
    if (!is_own_build) {
        split_words(KIT_ALIGNMENT_FLAGS, &recipe->flags, arena);
    }
    if (!is_own_build && !recipe->has_fast_math) {
        split_words("-ffp-contract=off", &recipe->flags, arena);
    }
    if (!names_processor && (!is_own_build || options->isa_is_chosen)) {
        split_words(isa_flags(options->cpu_features), &recipe->flags, arena);
    }
}

static const char *publish(const text_list *flags, struct arena *arena) {
    char text[MESSAGE_SIZE] = "";
    FOR_EACH(flag, *flags) {
        if (is_code_generation_flag(*flag)) {
            text_append_argument(text, sizeof text, *flag);
        }
    }
    return arena_text(arena, text + (*text == ' '));
}

static bool names_built_code(const text_list *flags) {
    bool found = false;
    FOR_EACH(flag, *flags) {
        bool is_library = text_starts_with(*flag, "-l") && !text_equal(*flag, "-lm") &&
                          !text_equal(*flag, "-lpthread");
        found |= is_library || (**flag != '-' && ends_in_one_of(*flag, ".a .o .so "));
    }
    return found;
}

static bool find_usual_toolchain(struct toolchain *toolchain, bool cpp, struct arena *arena,
                                 struct failure *failure) {
    const char *variable = cpp ? "CXX" : "CC";
    const char *command = text_or(getenv(variable), "");
    if (command[strspn(command, " \t\n")]) {
        return parse_toolchain(toolchain, command, variable, arena, failure);
    }
    *LIST_APPEND(arena, toolchain->program) = cpp ? KIT_CPP_COMPILER : KIT_C_COMPILER;
    return true;
}

bool recipe_complete(struct recipe *recipe, struct arena *arena, struct failure *failure) {
    const struct compile_options *options = &recipe->options;
    bool cpp = is_cpp(recipe->sources.items[0]);
    struct toolchain usual = {0};
    if (!options->toolchain && !find_usual_toolchain(&usual, cpp, arena, failure)) {
        return false;
    }
    const struct toolchain *toolchain = options->toolchain ? options->toolchain : &usual;
    text_list users = {0};
    add_flags(&users, &usual.flags, cpp, arena);
    for (size_t i = 0; i < options->flags.count; i++) {
        if (!split_words(options->flags.items[i], &users, arena)) {
            return FAIL(failure, "--cflags has a quote that is never closed");
        }
    }
    if (options->toolchain) {
        add_flags(&users, &toolchain->flags, cpp, arena);
    }
    recipe->has_fast_math = has_flag(&users, "-ffast-math") || has_flag(&users, "-Ofast");
    recipe->links_built_code = names_built_code(&users);
    add_defaults(recipe, &users, cpp, arena);
    FOR_EACH(flag, users) {
        *LIST_APPEND(arena, recipe->flags) = *flag;
    }
    recipe->program = toolchain->program;
    recipe->published_flags = publish(&recipe->flags, arena);
    return identify_compiler(toolchain, &recipe->compiler, failure) ||
           FAIL(failure, "cannot compile %s: %s", recipe->sources.items[0], failure->message);
}

static void add_headers(struct command_line *line) {
    struct path path = kit_path(KIT_HEADERS);
    command_line_add(line, "-I");
    command_line_add(line, path.text);
    /* For a copy of one of ours, and last, since an engine may have a pool.h of its own. */
    text_append(path.text, sizeof path.text, "/cacheduel");
    command_line_add(line, "-idirafter");
    command_line_add(line, path.text);
}

/* With their language, since a toolchain's compiler may be g++ for C, or gcc for C++. */
static void add_sources(struct command_line *line, const text_list *sources) {
    command_line_add_words(line, is_cpp(sources->items[0]) ? "-x c++" : "-x c");
    FOR_EACH(source, *sources) {
        struct path path = {{0}};
        text_append(path.text, sizeof path.text, "%s%s", strchr("-@", **source) ? "./" : "",
                    *source);
        command_line_add(line, path.text);
    }
    command_line_add_words(line, "-x none");
}

static void add_tracing(struct command_line *line, bool is_clang) {
    command_line_add_words(line, is_clang ? KIT_CLANG_TRACING_FLAGS : KIT_GCC_TRACING_FLAGS);
    command_line_add_words(line, "-fno-lto -w -include");
    command_line_add(line, kit_path(KIT_TRACED_HEADER).text);
    command_line_add(line, "-Wl,--whole-archive");
    command_line_add(line, kit_path(KIT_HOOKS).text);
    command_line_add(line, "-Wl,--no-whole-archive");
}

static void write_command(struct command_line *line, const struct recipe *recipe, bool traced) {
    FOR_EACH(word, recipe->program) {
        command_line_add(line, *word);
    }
    command_line_add_words(line, MODULE_BUILD_FLAGS " -DNDEBUG");
    /* Or all the builds of a C++ file would share the static members of its templates. */
    command_line_add_words(line, recipe->compiler.is_clang ? "" : "-fno-gnu-unique");
    add_headers(line);
    add_sources(line, &recipe->sources);
    FOR_EACH(flag, recipe->flags) {
        command_line_add(line, *flag);
    }
    if (is_cpp(recipe->sources.items[0])) {
        command_line_add(line, has_flag(&recipe->flags, "-stdlib=libc++") ? "-lc++" : "-lstdc++");
    }
    command_line_add(line, "-lm");
    if (traced) {
        add_tracing(line, recipe->compiler.is_clang);
    }
}

bool compile_library(const struct recipe *recipe, bool traced, struct path *library,
                     struct failure *failure) {
    if (!make_temporary_library(library, failure)) {
        return false;
    }
    struct command_line line = {0};
    write_command(&line, recipe, traced);
    command_line_add(&line, "-o");
    command_line_add(&line, library->text);
    bool built = command_line_run(&line, failure);
    command_line_free(&line);
    if (!built) {
        remove(library->text);
    }
    return built ||
           FAIL(failure, "cannot compile %s: %s", recipe->sources.items[0], failure->message);
}
