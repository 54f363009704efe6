#include "profile/compiler_call.h"

#include "base/kit.h"
#include "base/toolchain.h"
#include "profile/runtime_config.h"

#include <string.h>

/* Types come from the debug information, and allocation sites from frame pointers. Copies must stay
 * calls, by their plain names, and every call must return to the line that made it. */
#define COMMON_FLAGS                                                                               \
    "-DCD_PROFILING -g -grecord-gcc-switches -gno-split-dwarf -fno-debug-types-section -fno-lto "  \
    "-fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-builtin-memcpy "                     \
    "-fno-builtin-memmove -fno-builtin-memset -Wp,-U_FORTIFY_SOURCE -fno-sanitize=all"
#define GCC_FLAGS "-U__SANITIZE_THREAD__"
#define CLANG_FLAGS                                                                                \
    "-fstandalone-debug -fsanitize=kernel-address -fsanitize-recover=kernel-address "              \
    "-mllvm -asan-opt=0 -mllvm -asan-instrumentation-with-call-threshold=0 "                       \
    "-mllvm -asan-stack=0 -mllvm -asan-globals=0"

struct purpose_of_call {
    bool has_input, stops_early, makes_library;
};

/* `words` start and end with a space. */
static bool is_among(const char *word, const char *words) {
    return *word && strstr(words, format_word(" %s ", word).text);
}

static void read_purpose(struct purpose_of_call *purpose, const char *const *words, size_t count,
                         struct arena *arena) {
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        char *file =
            *word == '@' ? file_read(word + 1, &(size_t){0}, &(struct failure){{0}}) : NULL;
        text_list inner = {0};
        if (file && !strstr(file, word) && split_words(file, &inner, arena)) {
            read_purpose(purpose, inner.items, inner.count, arena);
        } else if (text_starts_with(word, "-x")) {
            purpose->stops_early |=
                strstr(word[2] || ++i == count ? word : words[i], "-header") != NULL;
        } else if (is_among(word, " -o -I -L -D -U -B -T -u -z -e -MF -MT -MQ --param -target ") ||
                   is_among(word, " -include -imacros -isystem -iquote -idirafter -isysroot ") ||
                   is_among(word,
                            " -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm --sysroot ")) {
            i++;
        } else {
            purpose->has_input |=
                (*word != '-' || !word[1]) && !path_ends_in(word, ".h .hh .hpp .hxx");
            purpose->stops_early |= is_among(word, " -c -S -E -M -MM -r -fsyntax-only ");
            purpose->makes_library |= is_among(word, " -shared --shared -nostartfiles -nostdlib ");
        }
        free(file);
    }
}

/* The profiler needs the debug information, and the hooks need the shared C library. */
static bool is_left_out_of_links(const char *word) {
    return is_among(
        word, " -s -Wl,-s -Wl,-S -Wl,--strip-all -Wl,--strip-debug -static --static -static-pie ");
}

/* Before the user's files, so that the hooks' own calls find the user's allocator. */
static void add_runtime(struct command_line *line, const char *part, const char *wraps) {
    struct path library = kit_path(KIT_RUNTIME);
    SAY(&library, "/libprofile_%s.a", part);
    command_line_add(line, "-Wl,--whole-archive");
    command_line_add(line, library.text);
    command_line_add(line, "-Wl,--no-whole-archive");
    command_line_add(line, wraps);
}

static void add_tracing_flags(struct command_line *line, bool is_clang, struct arena *arena) {
    command_line_add_words(line, is_clang ? "--start-no-unused-arguments " COMMON_FLAGS
                                            " " CLANG_FLAGS
                                          : COMMON_FLAGS " " GCC_FLAGS);
    command_line_add(line, arena_format(arena, "-idirafter%s", kit_path(KIT_HEADERS).text));
    command_line_add(line, is_clang
                               ? "--end-no-unused-arguments"
                               : arena_format(arena, "-specs=%s", kit_path(KIT_GCC_SPECS).text));
}

bool make_compiler_call(struct command_line *line, const char *compiler, bool is_cpp,
                        const struct names *arguments, struct failure *failure) {
    struct arena arena = {0};
    struct toolchain toolchain;
    struct compiler_identity identity;
    struct purpose_of_call purpose = {0};
    read_purpose(&purpose, arguments->items, arguments->count, &arena);
    bool links = purpose.has_input && !purpose.stops_early;
    bool is_known = parse_toolchain(&toolchain, compiler, "--compiler", &arena, failure) &&
                    identify_compiler(&toolchain, &identity, failure);
    if (is_known) {
        command_line_add_words(line, compiler);
        if (links) {
            add_runtime(line, "common", KIT_COMMON_WRAPS);
        }
        if (links && is_cpp) {
            add_runtime(line, "cpp", KIT_CPP_WRAPS);
        }
        if (links && !purpose.makes_library) {
            add_runtime(line, "main", KIT_MAIN_WRAPS);
        }
        for (size_t i = 0; i < arguments->count; i++) {
            if (!links || !is_left_out_of_links(arguments->items[i])) {
                command_line_add(line, arguments->items[i]);
            }
        }
        /* A question such as -v is answered as the compiler would. */
        if (purpose.has_input || purpose.stops_early || arguments->count > 1) {
            add_tracing_flags(line, identity.is_clang, &arena);
        }
    }
    arena_free(&arena);
    return is_known;
}
