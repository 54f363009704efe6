/* The same as new_hooks.c for the names that Microsoft's compiler and clang-cl give the operators.
 */
#include "blocks.h"

#define NAMED_HOOK(type, name, symbol, first)                                                      \
    type real_##name(first, size_t second, size_t third) __asm__("\"" symbol "\"");                \
    type cd_##name(first, size_t second, size_t third) __asm__("\"cd_hook_" symbol "\"");          \
    type cd_##name(first, size_t second, size_t third)

#define NEW_HOOK(name, symbol)                                                                     \
    NAMED_HOOK(void *, name, symbol, size_t bytes) {                                               \
        return cd_note_allocation(real_##name(bytes, second, third), bytes);                       \
    }

#define DELETE_HOOK(name, symbol)                                                                  \
    NAMED_HOOK(void, name, symbol, void *block) {                                                  \
        cd_note_free(block);                                                                       \
        real_##name(block, second, third);                                                         \
    }

#define HOOKS(kind, allocates, frees)                                                              \
    NEW_HOOK(new_##kind, allocates "@YAPEAX_K@Z")                                                  \
    NEW_HOOK(new_aligned_##kind, allocates "@YAPEAX_KW4align_val_t@std@@@Z")                       \
    NEW_HOOK(new_quiet_##kind, allocates "@YAPEAX_KAEBUnothrow_t@std@@@Z")                         \
    DELETE_HOOK(delete_##kind, frees "@YAXPEAX@Z")                                                 \
    DELETE_HOOK(delete_sized_##kind, frees "@YAXPEAX_K@Z")                                         \
    DELETE_HOOK(delete_aligned_##kind, frees "@YAXPEAXW4align_val_t@std@@@Z")                      \
    DELETE_HOOK(delete_sized_aligned_##kind, frees "@YAXPEAX_KW4align_val_t@std@@@Z")

HOOKS(one, "??2", "??3")
HOOKS(array, "??_U", "??_V")
