/* For Microsoft's target, Clang calls no assembler that could be replaced. So it is asked which
 * programs it would run, and they are run here, with the rewriter between two of them. */
#ifndef HARNESS_REWRITE_CLANG_JOBS_H
#define HARNESS_REWRITE_CLANG_JOBS_H

#include "rewrite/rewriter.h"

/* `command` is Clang's, in any of its spellings. If a program of it fails, it has said why. */
bool run_clang_jobs(const text_list *command, struct rewriting_options options, struct arena *arena,
                    struct failure *failure);

#endif
