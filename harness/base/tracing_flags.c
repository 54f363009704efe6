#include "base/tracing_flags.h"

#include "base/kit.h"
#include "base/kit_config.h"

#include <string.h>

void add_assembler_folder(struct command_line *line) {
    struct path flag = {{0}};
    SAY(&flag, "-B%s/", kit_path(KIT_ASSEMBLER).text);
    command_line_add(line, flag.text);
}

void add_tracing_flags(struct command_line *line, const struct traced_compiler *compiler) {
    bool is_clang = compiler->identity->is_clang;
    command_line_add_words(line, is_clang ? CLANG_TRACING_FLAGS : GCC_TRACING_FLAGS);
    if (compiler->identity->is_for_aarch64) {
        command_line_add_words(line, is_clang ? CLANG_AARCH64_FLAGS : GCC_AARCH64_FLAGS);
    }
    struct path flag = {"--compiler="};
    FOR_EACH(word, *compiler->program) {
        SAY_ARGUMENT(&flag, *word);
    }
    command_line_add(line, "-Xassembler");
    command_line_add(line, flag.text);
}

void add_rewriter(struct command_line *line, const char *flag) {
    struct path program = kit_path(KIT_ASSEMBLER);
    SAY(&program, "/as");
    command_line_add(line, program.text);
    command_line_add(line, flag);
    command_line_add(line, "--through");
}

#define PATH_FLAGS "-I -iquote -isystem -include"

size_t length_of_path_flag(const char *flag) {
    for (size_t length = 2; length <= strlen("-isystem") && flag[length - 1]; length++) {
        if (text_matches(format_word("%.*s", (int)length, flag).text, PATH_FLAGS)) {
            return length;
        }
    }
    return 0;
}

/* An older standard would not do for our own headers. */
text_list source_flags_among(const text_list *words, struct arena *arena) {
    text_list flags = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_matches(word, "-D -U " PATH_FLAGS) && i + 1 < words->count) {
            word = arena_format(arena, "%s%s", word, words->items[++i]);
        }
        if ((length_of_path_flag(word) > 0 ||
             text_matches(word, "-D* -U* -O2 -O3 -std=c++2* -std=gnu++2*")) &&
            !text_equal(word, "-DCD_PROFILING")) {
            *LIST_APPEND(arena, flags) = word;
        }
    }
    return flags;
}
