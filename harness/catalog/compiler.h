/* Builds variants into a shared library. The flags are those of the suite's own variants, except
 * where the user's say otherwise. */
#ifndef HARNESS_CATALOG_COMPILER_H
#define HARNESS_CATALOG_COMPILER_H

#include "catalog/toolchain.h"
#include "platform/files.h"

struct compile_options {
    struct names flags; /* from --cflags, each as on a command line */
    uint32_t cpu_features;
    bool isa_is_chosen;
    const struct toolchain *toolchain; /* NULL leaves it to CC or CXX, or else to the suite's */
};

/* All that it takes to build one library, as often as it is needed. */
struct recipe {
    text_list sources; /* in the language of the first */
    struct compile_options options;
    text_list program, flags; /* the flags in the order in which they override each other */
    struct compiler_identity compiler;
    bool has_fast_math;
    bool links_built_code;       /* which cannot be traced */
    const char *published_flags; /* those that shape the code, for results */
};

/* By its ending. */
bool is_source_file(const char *path);

/* Completes a recipe that has its sources and options. */
bool recipe_complete(struct recipe *recipe, struct arena *arena, struct failure *failure);

/* Into a temporary file, which the caller removes if this succeeds. */
bool compile_library(const struct recipe *recipe, bool traced, struct path *library,
                     struct failure *failure);

#endif
