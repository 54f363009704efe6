/* clang-cl is Clang with the flags of Microsoft's compiler. cacheduel's own flags are GCC's, so for
 * a duel it asks for Clang's usual ones, and translates the user's. */
#ifndef HARNESS_BASE_CLANG_CL_H
#define HARNESS_BASE_CLANG_CL_H

#include "base/arena.h"
#include "base/failure.h"

/* These come after the program. */
#define CLANG_CL_AS_CLANG "--driver-mode=gcc --target=x86_64-pc-windows-msvc"

bool is_clang_cl(const char *name);

/* The result starts with what clang-cl does of its own accord. */
bool translate_cl_flags(text_list *flags, struct arena *arena, struct failure *failure);

#endif
