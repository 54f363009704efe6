/* The compiler calls these before each load and store. Clang's calls are those of the kernel's
 * address sanitizer. GCC's are those of the thread sanitizer, since its address sanitizer leaves
 * out most accesses to globals, and the store in `x += 1`. */
#include "recorder.h"

#define SIZED_HOOK(name, kind, bytes, symbol)                                                      \
    HOOK(void cd_##name##_##bytes(const void *address), symbol) {                                  \
        cd_record(kind, address, bytes, CALLER);                                                   \
    }

#define SIZED_HOOKS(bytes)                                                                         \
    SIZED_HOOK(load, EVENT_LOAD, bytes, "__asan_load" #bytes "_noabort")                           \
    SIZED_HOOK(store, EVENT_STORE, bytes, "__asan_store" #bytes "_noabort")                        \
    SIZED_HOOK(read, EVENT_LOAD, bytes, "__tsan_read" #bytes)                                      \
    SIZED_HOOK(write, EVENT_STORE, bytes, "__tsan_write" #bytes)

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)
SIZED_HOOKS(16)
SIZED_HOOK(set_vtable, EVENT_STORE, 8, "__tsan_vptr_update")

#define RANGE_HOOK(name, kind, symbol)                                                             \
    HOOK(void cd_##name##_range(const void *address, size_t bytes), symbol) {                      \
        cd_record_range(kind, address, bytes, CALLER);                                             \
    }

RANGE_HOOK(load, EVENT_LOAD, "__asan_loadN_noabort")
RANGE_HOOK(store, EVENT_STORE, "__asan_storeN_noabort")
RANGE_HOOK(read, EVENT_LOAD, "__tsan_read_range")
RANGE_HOOK(write, EVENT_STORE, "__tsan_write_range")

/* The compiler calls the first four, and code that takes the tracing for a sanitizer the others. */
#define IDLE_HOOK(name)                                                                            \
    HOOK(void cd_##name(void), "__" #name) {                                                       \
    }

IDLE_HOOK(tsan_init)
IDLE_HOOK(asan_handle_no_return)
IDLE_HOOK(asan_before_dynamic_init)
IDLE_HOOK(asan_after_dynamic_init)
IDLE_HOOK(asan_poison_memory_region)
IDLE_HOOK(asan_unpoison_memory_region)
IDLE_HOOK(sanitizer_annotate_contiguous_container)
IDLE_HOOK(sanitizer_annotate_double_ended_contiguous_container)
IDLE_HOOK(sanitizer_start_switch_fiber)
IDLE_HOOK(sanitizer_finish_switch_fiber)
IDLE_HOOK(lsan_ignore_object)
