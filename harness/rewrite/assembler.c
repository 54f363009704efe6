/* The program `as`, which a compiler is told to take for its assembler. It rewrites what the
 * compiler wrote, and passes that on to the real assembler. These arguments are its own:
 *
 *     --compiler=COMMAND   that is asked for the real assembler and the kind of processor
 *     --for-profile        hooks malloc and its kin, marks calls, and writes outlines
 *     --count-instructions records every basic block, and not only those with accesses
 *     --through COMMAND... in place of all that, runs that command of Clang, as clang_jobs.h says
 */
#include "base/os/command_line.h"
#include "base/os/files.h"
#include "rewrite/clang_jobs.h"
#include "rewrite/machine.h"
#include "rewrite/rewriter.h"

#include <string.h>

#define COMPILER_FLAG "--compiler="

struct invocation {
    const char *compiler;
    const char *input; /* or NULL for standard input */
    struct rewriting_options options;
    text_list arguments;
    text_list clang_command;
    struct arena arena;
};

static void read_arguments(struct invocation *call, int count, char **words) {
    call->compiler = "cc";
    for (int i = 1; i < count; i++) {
        if (text_equal(words[i], "--through")) {
            call->clang_command =
                (text_list){(const char **)words + i + 1, (size_t)(count - i - 1)};
            call->options.machine = &windows_machine;
            return;
        }
        if (text_starts_with(words[i], COMPILER_FLAG)) {
            call->compiler = words[i] + strlen(COMPILER_FLAG);
        } else if (text_equal(words[i], "--for-profile")) {
            call->options.is_for_profile = true;
        } else if (text_equal(words[i], "--count-instructions")) {
            call->options.counts_instructions = true;
        } else if ((i + 1 == count || text_matches(words[i], "*.s")) && *words[i] != '-' &&
                   !text_equal(words[i - 1], "-o")) {
            call->input = words[i]; /* Clang 19 puts flags after it */
        } else if (!text_equal(words[i], "-")) {
            *LIST_APPEND(&call->arena, call->arguments) = words[i];
        }
    }
}

/* The last line of its answer, or NULL. */
static const char *ask_compiler(struct invocation *call, const char *question,
                                struct failure *failure) {
    struct command_line line = {0};
    command_line_add_words(&line, call->compiler);
    command_line_add(&line, question);
    char *answer = command_line_answer(&line, failure), *rest = answer;
    const char *last = answer ? "" : NULL;
    while (rest && *rest) {
        const char *text = text_split(&rest, '\n');
        last = arena_format(&call->arena, "%.*s", (int)strcspn(text, "\r"), text);
    }
    free(answer);
    command_line_free(&line);
    return last;
}

/* Leaves none, and says why, for code that cannot be traced. */
static void choose_machine(struct invocation *call, struct failure *failure) {
    const char *target = ask_compiler(call, "-dumpmachine", failure);
    if (!target) {
        return;
    }
    FOR_EACH(argument, call->arguments) {
        if (text_matches(*argument, "--32 --x32 -mabi=ilp32")) {
            describe_failure(failure,
                             "cannot trace 32-bit code; leave out -m32, -mx32 or -mabi=ilp32");
            return;
        }
    }
    bool is_x86 = text_matches(target, "x86_64-*");
    bool has_glibc = text_matches(target, "*linux*") && !text_matches(target, "*musl* *android*");
    if (is_x86 && text_matches(target, "*mingw32 *windows-gnu")) {
        call->options.machine = &windows_machine;
    } else if (has_glibc && (is_x86 || text_matches(target, "aarch64-*"))) {
        call->options.machine = is_x86 ? &x86_64_machine : &aarch64_machine;
    } else {
        describe_failure(failure,
                         "cannot trace code for %s; only x86-64 and aarch64 with the GNU C library "
                         "can be traced, and x86-64 on Windows",
                         target);
    }
}

static bool assemble(struct invocation *call, struct failure *failure) {
    forget_variable("COMPILER_PATH"); /* by which GCC would lead back here */
    const char *assembler = ask_compiler(call, "-print-prog-name=as", failure);
    if (!assembler) {
        return false;
    }
    choose_machine(call, failure);
    struct path rewritten;
    struct command_line line = {0};
    bool is_assembled = keep_in_memory("", 0, &rewritten, failure) &&
                        rewrite_file(call->input, rewritten.text, call->options, failure);
    if (is_assembled) {
        command_line_add(&line, assembler);
        FOR_EACH(argument, call->arguments) {
            command_line_add(&line, *argument);
        }
        command_line_add(&line, rewritten.text);
        is_assembled = command_line_run(&line, failure);
    }
    command_line_free(&line);
    return is_assembled;
}

int main(int count, char **words) {
    struct invocation call = {0};
    struct failure failure = {{0}};
    read_arguments(&call, count, words);
    bool is_assembled =
        call.clang_command.count > 0
            ? run_clang_jobs(&call.clang_command, call.options, &call.arena, &failure)
            : assemble(&call, &failure);
    if (!is_assembled) {
        fprintf(stderr, "cacheduel: %s\n", failure.text);
    }
    arena_free(&call.arena);
    return !is_assembled;
}
