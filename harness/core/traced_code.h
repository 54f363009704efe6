/* The traced builds of the variants: one library for ours, and one for each file of the user's. */
#ifndef HARNESS_TRACED_CODE_H
#define HARNESS_TRACED_CODE_H

#include "compiler.h"
#include "source_lines.h"
#include "tap.h"

struct traced_library {
    struct module module;
    struct tap *tap;
    struct source_lines *lines; /* or NULL, for the reason that follows */
    struct failure no_lines;
    const char *source; /* NULL for ours */
};

/* Zero is valid and empty. */
struct traced_code {
    struct traced_library libraries[1 + ADDITION_LIMIT];
    size_t count;
};

/* Call traced_code_free either way. */
bool traced_code_load(struct traced_code *code, const struct recipe *recipe,
                      struct failure *failure);
void traced_code_free(struct traced_code *code);

/* NULL for a variant that came built. */
const struct traced_library *traced_library_of(const struct traced_code *code,
                                               const struct cd_variant *variant);
/* NULL if it has none. */
const struct cd_variant *traced_build_of(const struct traced_code *code,
                                         const struct cd_variant *variant);

#endif
