/* cacheduel cc and cacheduel c++: the compiler, with what `profile` needs. */
#include "cli/compile.h"

#include "base/os/conventions.h"
#include "profile/compiler_call.h"

#include <string.h>

#define COMPILER_FLAG "--compiler="

bool is_compiler_name(const char *name) {
    return strstr(name, "cc") || strstr(name, "++") || strstr(name, "clang");
}

static enum exit_status take_over(const char *compiler, bool is_cpp, struct names arguments,
                                  struct failure *failure) {
    struct command_line line = {0};
    if (make_compiler_call(&line, compiler, is_cpp, &arguments, failure)) {
        command_line_take_over(&line, failure);
    }
    command_line_free(&line);
    return EXIT_USAGE;
}

enum exit_status compile_with(const char *compiler, struct names arguments,
                              struct failure *failure) {
    return take_over(compiler, strstr(compiler, "++"), arguments, failure);
}

static enum exit_status compile(struct names arguments, bool is_cpp, struct failure *failure) {
    const char *compiler = ON_WINDOWS ? (is_cpp ? "g++" : "gcc") : (is_cpp ? "c++" : "cc");
    if (arguments.count > 0 && text_starts_with(*arguments.items, COMPILER_FLAG)) {
        compiler = *arguments.items++ + strlen(COMPILER_FLAG);
        arguments.count--;
    }
    for (size_t i = 0; i < arguments.count; i++) {
        if (text_equal(arguments.items[i], "--compiler") ||
            text_starts_with(arguments.items[i], COMPILER_FLAG)) {
            describe_failure(
                failure, "--compiler must be the first argument, and one word, as in " COMPILER_FLAG
                         "clang");
            return EXIT_USAGE;
        }
    }
    return take_over(compiler, is_cpp, arguments, failure);
}

static enum exit_status compile_c(struct options *options, struct failure *failure) {
    return compile(options->operands, false, failure);
}

static enum exit_status compile_cpp(struct options *options, struct failure *failure) {
    return compile(options->operands, true, failure);
}

const struct command cc_command = {
    "cc",
    {.group = GROUP_OWN_CODE,
     .usage = "[" COMPILER_FLAG "clang] ARGUMENT...",
     .summary = "Compile and link C for `profile`, in place of cc",
     .details = "It calls cc with the flags that tracing needs, and passes your arguments on. To "
                "call another compiler, make --compiler the first argument.",
     .example = "make CC='cacheduel cc'",
     .page = "your-program.md"},
    0,
    compile_c,
    ONLY_OPERANDS,
};
const struct command cpp_command = {
    "c++",
    {.group = GROUP_OWN_CODE,
     .usage = "[" COMPILER_FLAG "clang++] ARGUMENT...",
     .summary = "Compile and link C++ for `profile`, in place of c++",
     .details = "It calls c++ with the flags that tracing needs, and passes your arguments on. To "
                "call another compiler, make --compiler the first argument.",
     .example = "make CXX='cacheduel c++'",
     .page = "your-program.md"},
    0,
    compile_cpp,
    ONLY_OPERANDS,
};
