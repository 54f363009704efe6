/* A compiler with its flags, as --toolchain, CC or CXX gives it. */
#ifndef HARNESS_BASE_TOOLCHAIN_H
#define HARNESS_BASE_TOOLCHAIN_H

#include "base/arena.h"
#include "base/failure.h"
#include "base/names.h"

enum { TOOLCHAIN_LIMIT = 8 };

struct toolchain {
    const char *command; /* as it was typed */
    text_list program;   /* the words before the first flag, such as ccache and gcc */
    text_list flags;
    const char *name;        /* of the compiler, without its folder */
    const char *description; /* for results: without folders, and flags that may hold them */
    struct word tag;         /* tells it from the run's others in a label; empty if it is alone */
};

typedef LIST_OF(struct toolchain) toolchain_list;

/* Splits as a shell would. False if a quote is left open. */
bool split_words(const char *text, text_list *words, struct arena *arena);

/* `origin` is the option or variable that gave the command. */
bool parse_toolchain(struct toolchain *toolchain, const char *command, const char *origin,
                     struct arena *arena, struct failure *failure);
/* Those of --toolchain, with their tags. */
bool parse_toolchains(toolchain_list *toolchains, const struct names *commands, struct arena *arena,
                      struct failure *failure);

/* Whether it shapes the machine code, and holds no path. */
bool is_code_generation_flag(const char *flag);

struct compiler_identity {
    bool is_clang, is_for_aarch64;
    bool is_for_microsoft; /* its C library, its linker's flags and its mangled names */
    struct word name;      /* "clang 14.0.6" */
};

/* Asks the compiler. */
bool identify_compiler(const struct toolchain *toolchain, struct compiler_identity *identity,
                       struct failure *failure);

#endif
