/* What a compiler is told, so that its code is traced. */
#ifndef HARNESS_BASE_TRACING_FLAGS_H
#define HARNESS_BASE_TRACING_FLAGS_H

#include "base/os/command_line.h"
#include "base/toolchain.h"

struct traced_compiler {
    const text_list *program;
    const struct compiler_identity *identity;
};

/* The first comes before the user's flags, and the second after them. */
void add_assembler_folder(struct command_line *line);
void add_tracing_flags(struct command_line *line, const struct traced_compiler *compiler);

/* In place of both, for Microsoft's target. The first comes before the compiler's name. */
void add_rewriter(struct command_line *line, const char *flag);
#define MICROSOFT_TRACING_FLAGS "-fno-lto -fno-sanitize=all -gdwarf -fuse-ld=lld"

/* The flags that another file needs to include the same headers, each joined with its value. */
text_list source_flags_among(const text_list *words, struct arena *arena);
/* Of the name of such a flag, if a path follows that. Else 0. */
size_t length_of_path_flag(const char *flag);

#endif
