#include "race/catalog/compiler.h"

#include "base/clang_cl.h"
#include "base/kit.h"
#include "base/os/command_line.h"
#include "base/os/module.h"
#include "base/tracing_flags.h"
#include "race/catalog/compiler_config.h"
#include "variant.h"

#include <stdlib.h>
#include <string.h>

bool is_cpp_file(const char *path) {
    return path_ends_in(path, ".cpp .cc .cxx .c++ .C");
}

bool is_source_file(const char *path) {
    return is_cpp_file(path) || path_ends_in(path, ".c");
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
    if (cpu_features & CD_CPU_AVX512) {
        return KIT_AVX512_FLAGS;
    }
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
    char text[SENTENCE_SIZE] = "";
    FOR_EACH(flag, *flags) {
        if (is_code_generation_flag(*flag)) {
            text_append_argument(text, sizeof text, *flag);
        }
    }
    return arena_text(arena, text + (*text == ' '));
}

#define BUILT_CODE_ENDINGS ".a .o .so .lib .obj .dll"

static bool names_built_code(const text_list *flags) {
    bool found = false;
    FOR_EACH(flag, *flags) {
        bool is_library = text_starts_with(*flag, "-l") && !text_equal(*flag, "-lm") &&
                          !text_equal(*flag, "-lpthread");
        found |= is_library || (**flag != '-' && path_ends_in(*flag, BUILT_CODE_ENDINGS));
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
    toolchain->name = path_basename(*toolchain->program.items);
    return true;
}

bool recipe_complete(struct recipe *recipe, struct arena *arena, struct failure *failure) {
    const struct compile_options *options = &recipe->options;
    bool cpp = is_cpp_file(recipe->sources.items[0]);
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
    if (is_clang_cl(toolchain->name) && !translate_cl_flags(&users, arena, failure)) {
        return false;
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
           FAIL(failure, "cannot compile %s: %s", recipe->sources.items[0], failure->text);
}

static void add_headers(struct command_line *line) {
    struct path path = kit_path(KIT_HEADERS);
    command_line_add(line, "-I");
    command_line_add(line, path.text);
    /* For a copy of one of ours, and last, since an engine may have a pool.h of its own. */
    SAY(&path, "/cacheduel");
    command_line_add(line, "-idirafter");
    command_line_add(line, path.text);
}

/* With their language, since a toolchain's compiler may be g++ for C, or gcc for C++. */
static void add_sources(struct command_line *line, const struct recipe *recipe) {
    bool cpp = is_cpp_file(recipe->sources.items[0]);
    if (recipe->generated) {
        command_line_add_words(line, cpp ? "-x c++-cpp-output" : "-x cpp-output");
        command_line_add(line, recipe->generated);
    } else {
        command_line_add_words(line, cpp ? "-x c++" : "-x c");
        FOR_EACH(source, recipe->sources) {
            struct path path = {{0}};
            SAY(&path, "%s%s", strchr("-@", **source) ? "./" : "", *source);
            command_line_add(line, path.text);
        }
    }
    command_line_add_words(line, "-x none");
}

static void add_tracing(struct command_line *line, const struct recipe *recipe) {
    struct path runtime = kit_path(KIT_RUNTIME);
    SAY(&runtime, "/libtraced_module.a");
    if (recipe->compiler.is_for_microsoft) {
        struct path whole = {"/wholearchive:"};
        SAY(&whole, "%s", runtime.text);
        command_line_add_words(line, MICROSOFT_TRACING_FLAGS " -g1 -fdebug-info-for-profiling -w");
        command_line_add(line, runtime.text);
        command_line_add(line, "-Xlinker");
        command_line_add(line, whole.text);
        return;
    }
    add_tracing_flags(line, &(struct traced_compiler){&recipe->program, &recipe->compiler});
    command_line_add_words(line, recipe->compiler.is_clang ? KIT_CLANG_MODULE_FLAGS
                                                           : KIT_GCC_MODULE_FLAGS);
    command_line_add_words(line, "-w -Wl,--whole-archive");
    command_line_add(line, runtime.text);
    command_line_add(line, "-Wl,--no-whole-archive");
}

static bool is_further_input(const char *flag) {
    return *flag != '-' &&
           (is_source_file(flag) || path_ends_in(flag, BUILT_CODE_ENDINGS " .s .S"));
}

/* With the shared C library, whose allocator can be redirected. Debug information must be DWARF. */
#define MICROSOFT_MODULE_FLAGS                                                                     \
    "-shared -D_DLL -D_MT -nostartfiles -Xclang --dependent-lib=msvcrt -Xclang "                   \
    "--dependent-lib=oldnames -gdwarf -fuse-ld=lld -Wl,/debug:dwarf,/ignore:longsections "         \
    "-Qunused-arguments"

static void add_compiler(struct command_line *line, const struct recipe *recipe, bool is_traced) {
    const struct compiler_identity *compiler = &recipe->compiler;
    if (is_traced && compiler->is_for_microsoft) {
        add_rewriter(line, "--count-instructions");
    }
    FOR_EACH(word, recipe->program) {
        command_line_add(line, *word);
    }
    if (is_traced && !compiler->is_for_microsoft) {
        add_assembler_folder(line);
    }
    command_line_add_words(line, compiler->is_for_microsoft ? MICROSOFT_MODULE_FLAGS
                                                            : MODULE_BUILD_FLAGS);
    command_line_add_words(line, compiler->is_clang ? "" : MODULE_FLAGS_OF_GCC);
    command_line_add_words(line, "-DNDEBUG -DCACHEDUEL");
}

static void add_libraries(struct command_line *line, const struct recipe *recipe) {
    if (recipe->compiler.is_for_microsoft) {
        return; /* its objects name their own */
    }
    if (is_cpp_file(recipe->sources.items[0])) {
        command_line_add(line, has_flag(&recipe->flags, "-stdlib=libc++") ? "-lc++" : "-lstdc++");
    }
    command_line_add(line, "-lm");
}

static void write_command(struct command_line *line, const struct compilation *compilation) {
    const struct recipe *recipe = compilation->recipe;
    bool links = compilation->product == PLAIN_LIBRARY || compilation->product == TRACED_LIBRARY;
    add_compiler(line, recipe, compilation->product == TRACED_LIBRARY);
    add_headers(line);
    add_sources(line, recipe);
    FOR_EACH(flag, recipe->flags) {
        if (links || !is_further_input(*flag)) {
            command_line_add(line, *flag);
        }
    }
    command_line_add_words(line, text_or(compilation->flags, ""));
    add_libraries(line, recipe);
    if (compilation->product == TRACED_LIBRARY) {
        add_tracing(line, recipe);
    } else if (!links) {
        command_line_add_words(line,
                               compilation->product == ONLY_ERRORS ? "-fsyntax-only" : "-E -w");
    }
    command_line_add_words(line,
                           recipe->generated && compilation->product != ONLY_ERRORS ? "-w" : "");
    command_line_add(line, "-o");
    command_line_add(line, compilation->output.text);
    line->log = compilation->log;
}

bool compile_all(struct compilation *compilations, size_t count, struct failure *failure) {
    struct command_line *lines = must_allocate(count + 1, sizeof *lines);
    size_t ready = 0;
    for (; ready < count && make_temporary_library(&compilations[ready].output, failure); ready++) {
        write_command(&lines[ready], &compilations[ready]);
    }
    size_t failed = ready == count ? command_lines_run(lines, count, failure) : count;
    if (failed < count) {
        describe_failure(failure, "cannot compile %s: %s",
                         compilations[failed].recipe->sources.items[0], failure->text);
    }
    bool built = ready == count && failed == count;
    for (size_t i = 0; i < ready; i++) {
        command_line_free(&lines[i]);
        if (!built) {
            remove(compilations[i].output.text);
        }
    }
    free(lines);
    return built;
}
