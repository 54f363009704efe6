#include "base/tracing_flags.h"

#include "base/kit.h"
#include "base/kit_config.h"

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
