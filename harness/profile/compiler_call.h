/* The compiler's command line that `cacheduel cc` and `cacheduel c++` stand for. */
#ifndef HARNESS_PROFILE_COMPILER_CALL_H
#define HARNESS_PROFILE_COMPILER_CALL_H

#include "base/names.h"
#include "base/os/command_line.h"

/* `compiler` is a command such as "ccache g++". */
bool make_compiler_call(struct command_line *line, const char *compiler, bool is_cpp,
                        const struct names *arguments, struct failure *failure);

#endif
