#include "profile/compiler_call.h"

#include "base/clang_cl.h"
#include "base/kit.h"
#include "base/os/conventions.h"
#include "base/toolchain.h"
#include "base/tracing_flags.h"

#include <string.h>

/* Types come from the debug information, and allocation sites from frame pointers. */
#define COMMON_FLAGS                                                                               \
    "-DCD_PROFILING -g -grecord-gcc-switches -gno-split-dwarf -fno-debug-types-section "           \
    "-fno-omit-frame-pointer -Xassembler --for-profile"
/* A loop over one field may be vectorised with loads of whole structs, so that all their fields
 * would seem to be used. These turn that off, and as little else as they can. */
/* Functions that GCC merges would have each other's types. */
#define GCC_FLAGS "-fvect-cost-model=very-cheap -fno-ipa-icf"
#define GCC_CPP_FLAGS "-femit-class-debug-always"
#define CLANG_FLAGS "-fstandalone-debug -mllvm -enable-interleaved-mem-accesses=false"

struct purpose_of_call {
    bool has_input, stops_early, makes_library;
    const char *obstacle; /* a flag that cannot be traced */
    const char *target;   /* a flag that names another machine */
    text_list words;      /* with those of response files */
};

static void read_purpose(struct purpose_of_call *purpose, const char *const *words, size_t count,
                         struct arena *arena) {
    for (size_t i = 0; i < count; i++) {
        *LIST_APPEND(arena, purpose->words) = words[i];
    }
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
        } else if (text_equal(word, "-target") && i + 1 < count) {
            purpose->target = arena_format(arena, "--target=%s", words[++i]);
        } else if (text_matches(word, "-o -I -L -D -U -B -T -u -z -e -MF -MT -MQ --param --sysroot "
                                      "-include -imacros -isystem -iquote -idirafter -isysroot "
                                      "-Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm")) {
            i++;
        } else {
            purpose->has_input |=
                (*word != '-' || !word[1]) && !path_ends_in(word, ".h .hh .hpp .hxx");
            purpose->stops_early |= text_matches(word, "-c -S -E -M -MM -r -fsyntax-only");
            purpose->obstacle =
                text_matches(word, "-masm=intel -fnon-call-exceptions -fsplit-stack "
                                   "-fxray-instrument -m32 -mx32 -mapxf")
                    ? word
                    : purpose->obstacle;
            purpose->target = text_starts_with(word, "--target=") ? word : purpose->target;
            purpose->makes_library |=
                text_matches(word, "-shared --shared -nostartfiles -nostdlib");
        }
        free(file);
    }
}

/* The profiler needs the debug information, and on Linux the hooks need the shared C library. */
static bool is_left_out_of_links(const char *word) {
    return text_matches(word, "-s -Wl,-s -Wl,-S -Wl,--strip-all -Wl,--strip-debug") ||
           (!ON_WINDOWS && text_matches(word, "-static --static -static-pie"));
}

/* After the user's files, and before the C and C++ libraries, whose allocators it calls. */
static void add_runtime(struct command_line *line, bool has_main, struct arena *arena) {
    command_line_add_words(line, "-Wl,-u,cd_renew_buffer,-u,cd_switch_tracing");
    /* A DLL would export it, and a program would then use that in place of its own copy. */
    command_line_add_words(line, ON_WINDOWS ? "-Wl,--exclude-libs,libtraced_program.a"
                                 : has_main ? "-Wl,--wrap=main,-u,__wrap_main"
                                            : "");
    command_line_add(line, "-Xlinker");
    command_line_add(line,
                     arena_format(arena, "%s/libtraced_program.a", kit_path(KIT_RUNTIME).text));
    command_line_add_words(line, ON_WINDOWS ? "" : "-lpthread");
}

static void add_profiling_flags(struct command_line *line, const struct traced_compiler *compiler,
                                bool is_cpp, struct arena *arena) {
    bool is_clang = compiler->identity->is_clang;
    command_line_add_words(line, is_clang ? "--start-no-unused-arguments" : "");
    add_tracing_flags(line, compiler);
    command_line_add_words(line,
                           is_clang ? COMMON_FLAGS " " CLANG_FLAGS : COMMON_FLAGS " " GCC_FLAGS);
    command_line_add_words(line, is_cpp && !is_clang ? GCC_CPP_FLAGS : "");
    command_line_add(line, arena_format(arena, "-idirafter%s", kit_path(KIT_HEADERS).text));
    command_line_add_words(line, is_clang ? "--end-no-unused-arguments" : "");
}

/* A starter for `layout` needs the user's -I and -D flags. Clang records them, and GCC does not. So
 * they become the value of a flag that it records, and that does nothing without a sanitizer. */
static void record_source_flags(struct command_line *line, const text_list *words,
                                struct arena *arena) {
    text_list flags = source_flags_among(words, arena);
    struct sentence carrier = {"-fsanitize-sections="};
    FOR_EACH(flag, flags) {
        if (!text_starts_with(*flag, "-O")) {
            SAY_ARGUMENT(&carrier, *flag);
        }
    }
    if (strchr(carrier.text, ' ')) {
        command_line_add(line, carrier.text);
    }
}

/* Each object names the runtime, since build systems call Microsoft's linker themselves. */
static void make_microsoft_call(struct command_line *line, const char *compiler, bool is_cl,
                                const struct names *arguments, struct arena *arena) {
    text_list flags = {0};
    split_words(MICROSOFT_TRACING_FLAGS " -DCD_PROFILING -g -grecord-command-line " CLANG_FLAGS
                                        " -Xclang --linker-option=/include:cd_renew_buffer -Xclang "
                                        "--linker-option=/include:cd_switch_tracing -Xclang",
                &flags, arena);
    *LIST_APPEND(arena, flags) =
        arena_format(arena, "--dependent-lib=%s/libtraced_program.a", kit_path(KIT_RUNTIME).text);
    *LIST_APPEND(arena, flags) = arena_format(arena, "-idirafter%s", kit_path(KIT_HEADERS).text);
    add_rewriter(line, "--for-profile");
    command_line_add_words(line, compiler);
    command_line_add_words(line, "-Qunused-arguments -fuse-ld=lld");
    FOR_EACH(flag, flags) {
        command_line_add(line, arena_format(arena, "%s%s", is_cl ? "/clang:" : "", *flag));
    }
    for (size_t i = 0; i < arguments->count; i++) {
        command_line_add(line, arguments->items[i]);
    }
}

bool make_compiler_call(struct command_line *line, const char *compiler, bool is_cpp,
                        const struct names *arguments, struct failure *failure) {
    struct arena arena = {0};
    struct toolchain toolchain;
    struct compiler_identity identity;
    struct purpose_of_call purpose = {0};
    bool is_known = parse_toolchain(&toolchain, compiler, "--compiler", &arena, failure);
    read_purpose(&purpose, toolchain.flags.items, toolchain.flags.count, &arena);
    read_purpose(&purpose, arguments->items, arguments->count, &arena);
    bool links = purpose.has_input && !purpose.stops_early;
    if (is_known && purpose.target) {
        *LIST_APPEND(&arena, toolchain.program) = purpose.target;
    }
    is_known =
        is_known && identify_compiler(&toolchain, &identity, failure) &&
        (!purpose.obstacle ||
         FAIL(failure,
              "code that is built with %s cannot be traced; leave that flag out of this build",
              purpose.obstacle));
    if (is_known && identity.is_for_microsoft) {
        make_microsoft_call(line, compiler, is_clang_cl(toolchain.name), arguments, &arena);
    } else if (is_known) {
        command_line_add_words(line, compiler);
        /* A question such as -v is answered as the compiler would. */
        bool is_question = !purpose.has_input && !purpose.stops_early;
        if (!is_question) {
            add_assembler_folder(line);
        }
        for (size_t i = 0; i < arguments->count; i++) {
            if (!links || !is_left_out_of_links(arguments->items[i])) {
                command_line_add(line, arguments->items[i]);
            }
        }
        if (!is_question || arguments->count > 1) {
            add_profiling_flags(line, &(struct traced_compiler){&toolchain.program, &identity},
                                is_cpp, &arena);
        }
        if (!is_question && !identity.is_clang) {
            record_source_flags(line, &purpose.words, &arena);
        }
        if (links) {
            add_runtime(line, !purpose.makes_library, &arena);
        }
    }
    arena_free(&arena);
    return is_known;
}
