/* The same as allocation_hooks.c for C++'s operators, by their mangled names. Whatever follows the
 * first argument is a size, an alignment or a reference, and is passed on as it came. */
#include "recorder.h"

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
NEW_HOOK(_Znwm)
NEW_HOOK(_Znam)
NEW_HOOK(_ZnwmRKSt9nothrow_t)
NEW_HOOK(_ZnamRKSt9nothrow_t)
NEW_HOOK(_ZnwmSt11align_val_t)
NEW_HOOK(_ZnamSt11align_val_t)
DELETE_HOOK(_ZdlPv)
DELETE_HOOK(_ZdaPv)
DELETE_HOOK(_ZdlPvm)
DELETE_HOOK(_ZdaPvm)
DELETE_HOOK(_ZdlPvSt11align_val_t)
DELETE_HOOK(_ZdaPvSt11align_val_t)
DELETE_HOOK(_ZdlPvmSt11align_val_t)
DELETE_HOOK(_ZdaPvmSt11align_val_t)
// NOLINTEND(bugprone-reserved-identifier)
