/* Within this folder: one function of a compiler's assembly, and how it is rewritten.
 *
 * The original stays as it is, but for a check at each entry: at its start, after calls, where
 * an indirect jump may arrive, and in loops that may wait for another thread. If tracing is on, the
 * check leads to a twin that does the same work and records it. Calls and returns run in the
 * original, so return addresses, exception tables and debug information all stay right. */
#ifndef HARNESS_REWRITE_FUNCTION_H
#define HARNESS_REWRITE_FUNCTION_H

#include "rewrite/machine.h"

struct rewriting_options {
    const struct machine *machine;
    bool is_for_profile;      /* so it hooks allocators, marks calls and writes outlines */
    bool counts_instructions; /* so that blocks without accesses are recorded too */
};

struct function {
    const char *name; /* or NULL */
    struct rewriting_options options;
    LIST_OF(struct code_step) steps;
    text_list after;
};

/* The original, and after its last line the twin. */
void write_function(const struct function *function, const struct machine *machine, FILE *file,
                    struct arena *arena);

#endif
