/* The compiler wrappers, as the program is when it is called by a name such as cacheduel-clang++.
 */
#ifndef HARNESS_CLI_COMPILE_H
#define HARNESS_CLI_COMPILE_H

#include "cli/command.h"

/* Such as cc, g++ or clang-19. */
bool is_compiler_name(const char *name);

/* Returns only on failure. */
enum exit_status compile_with(const char *compiler, struct names arguments,
                              struct failure *failure);

#endif
