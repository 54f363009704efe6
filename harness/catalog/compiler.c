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

static void add_compiler(struct command_line *line, bool cpp) {
    const char *chosen = getenv(cpp ? "CXX" : "CC");
    if (chosen) {
        command_line_add_words(line, chosen);
    }
    if (line->words.used == 0) {
        command_line_add(line, cpp ? KIT_CPP_COMPILER : KIT_C_COMPILER);
    }
    command_line_add(line, cpp ? "-std=gnu++20" : "-std=gnu11");
}

static void add_tracing(struct command_line *line) {
    command_line_add_words(line, KIT_TRACING_FLAGS " -w -include");
    command_line_add(line, kit_path(KIT_TRACED_HEADER).text);
    command_line_add(line, "-Wl,--whole-archive");
    command_line_add(line, kit_path(KIT_HOOKS).text);
    command_line_add(line, "-Wl,--no-whole-archive");
}

static bool write_command(struct command_line *line, const char *source,
                          const struct compile_options *options, bool traced,
                          struct failure *failure) {
    add_compiler(line, is_cpp(source));
    command_line_add_words(line, MODULE_BUILD_FLAGS " -DNDEBUG");
    struct path path = kit_path(KIT_HEADERS);
    command_line_add(line, "-I");
    command_line_add(line, path.text);
    /* For a copy of one of ours, and last, since an engine may have a pool.h of its own. */
    text_append(path.text, sizeof path.text, "/cacheduel");
    command_line_add(line, "-idirafter");
    command_line_add(line, path.text);

    snprintf(path.text, sizeof path.text, "%s%s", strchr("-@", *source) ? "./" : "", source);
    command_line_add(line, path.text);
    for (size_t i = 0; i < options->flags.count; i++) {
        if (!command_line_add_words(line, options->flags.items[i])) {
            return FAIL(failure, "--cflags has a quote that is never closed");
        }
    }
    command_line_add_words(line, KIT_FLAGS " -lm");
    command_line_add_words(line, options->cpu_features & CD_CPU_AVX2 ? KIT_AVX2_FLAGS
                                 : options->cpu_features             ? ""
                                                                     : "-DCD_PORTABLE");
    if (traced) {
        add_tracing(line);
    }
    return true;
}

bool compile_variant(const char *source, const struct compile_options *options, bool traced,
                     struct path *library, struct failure *failure) {
    if (!make_temporary_library(library, failure)) {
        return false;
    }
    struct command_line line = {0};
    bool built = write_command(&line, source, options, traced, failure);
    command_line_add(&line, "-o");
    command_line_add(&line, library->text);
    built = built && command_line_run(&line, failure);
    command_line_free(&line);
    if (!built) {
        remove(library->text);
    }
    return built || FAIL(failure, "cannot compile %s: %s", source, failure->message);
}
