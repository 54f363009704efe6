/* Builds variants into a shared library. The flags are those of the suite's own variants, except
 * where the user's say otherwise. */
#ifndef HARNESS_RACE_CATALOG_COMPILER_H
#define HARNESS_RACE_CATALOG_COMPILER_H

#include "base/os/files.h"
#include "base/toolchain.h"

struct compile_options {
    struct names flags; /* from --cflags, each as on a command line */
    uint32_t cpu_features;
    bool isa_is_chosen;
    const struct toolchain *toolchain; /* NULL leaves it to CC or CXX, or else to the suite's */
};

/* All that it takes to build one library, as often as it is needed. */
struct recipe {
    text_list sources;     /* in the language of the first */
    const char *generated; /* or a preprocessed file, which is compiled in their place */
    struct compile_options options;
    text_list program, flags; /* the flags in the order in which they override each other */
    struct compiler_identity compiler;
    bool has_fast_math;
    bool links_built_code;       /* which cannot be traced */
    const char *published_flags; /* those that shape the code, for results */
};

/* By its ending. */
bool is_source_file(const char *path);
bool is_cpp_file(const char *path);

/* Completes a recipe that has its sources and options. */
bool recipe_complete(struct recipe *recipe, struct arena *arena, struct failure *failure);

enum product { PLAIN_LIBRARY, TRACED_LIBRARY, PREPROCESSED_TEXT, ONLY_ERRORS };

struct compilation {
    const struct recipe *recipe;
    enum product product;
    const char *flags; /* after all others, or NULL */
    const char *log;   /* an existing file for the compiler's messages, or NULL to print them */
    struct path output;
};

/* Side by side, each into a temporary file. The caller removes those if this succeeds. */
bool compile_all(struct compilation *compilations, size_t count, struct failure *failure);

#endif
