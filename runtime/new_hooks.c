/* The same as allocation_hooks.c for C++'s operators, by their mangled names. Whatever follows the
 * first argument is a size, an alignment or a reference, and is passed on as it came. */
#include "blocks.h"

#define NEW_HOOK(name)                                                                             \
    HOOK(void *, name, size_t bytes, size_t second, size_t third) {                                \
        cd_prepare_heap(bytes);                                                                    \
        return cd_note_allocation(real_##name(bytes, second, third), bytes);                       \
    }

#define DELETE_HOOK(name)                                                                          \
    HOOK(void, name, void *block, size_t second, size_t third) {                                   \
        cd_note_free(block);                                                                       \
        real_##name(block, second, third);                                                         \
    }

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the ABI's
#define SIZED_HOOKS(size)                                                                          \
    NEW_HOOK(_Znw##size)                                                                           \
    NEW_HOOK(_Zna##size)                                                                           \
    NEW_HOOK(_Znw##size##RKSt9nothrow_t)                                                           \
    NEW_HOOK(_Zna##size##RKSt9nothrow_t)                                                           \
    NEW_HOOK(_Znw##size##St11align_val_t)                                                          \
    NEW_HOOK(_Zna##size##St11align_val_t)                                                          \
    DELETE_HOOK(_ZdlPv##size)                                                                      \
    DELETE_HOOK(_ZdaPv##size)                                                                      \
    DELETE_HOOK(_ZdlPv##size##St11align_val_t)                                                     \
    DELETE_HOOK(_ZdaPv##size##St11align_val_t)

/* By the letter for size_t. */
#ifdef _WIN32
SIZED_HOOKS(y)
#else
SIZED_HOOKS(m)
#endif
DELETE_HOOK(_ZdlPv)
DELETE_HOOK(_ZdaPv)
DELETE_HOOK(_ZdlPvSt11align_val_t)
DELETE_HOOK(_ZdaPvSt11align_val_t)
// NOLINTEND(bugprone-reserved-identifier)
