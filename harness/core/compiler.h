/* Builds a user's file into a shared library, as the suite's own variants are built. */
#ifndef HARNESS_COMPILER_H
#define HARNESS_COMPILER_H

#include "files.h"
#include "selection.h"

struct recipe {
    struct names flags; /* the user's, each as on a command line */
    uint32_t cpu_features;
};

/* By its ending. */
bool is_source_file(const char *path);

/* Into a temporary file, which the caller removes if this succeeds. */
bool compile_variant(const char *source, const struct recipe *recipe, bool traced,
                     struct path *library, struct failure *failure);

#endif
