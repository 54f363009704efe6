/* Linked into a traced module, and not traced itself. The compiler calls the first group before
 * each load and store, and the linker sends library calls to the second. */
#include "cache/tap.h"
#include "cache/traced.h"

#define CALLER __builtin_return_address(0)

/* Hidden, so that a sanitizer's runtime in the same process cannot take their place. */
// NOLINTBEGIN(bugprone-macro-parentheses): it takes a declaration
#define HOOK(declaration, symbol)                                                                  \
    __attribute__((visibility("hidden"))) declaration __asm__(symbol);                             \
    declaration
// NOLINTEND(bugprone-macro-parentheses)

static void discard(void *context);
static void ignore(void *context, const char *what);

__attribute__((visibility("protected"))) struct tap cacheduel_tap = {.drain = discard,
                                                                     .note_unseen = ignore};

static void discard(void *context) {
    (void)context;
    cacheduel_tap.count = 0;
}

static void ignore(void *context, const char *what) {
    (void)context;
    (void)what;
}

#define SIZED_HOOKS(kind, direction)                                                               \
    SIZED_HOOK(kind, direction, 1)                                                                 \
    SIZED_HOOK(kind, direction, 2)                                                                 \
    SIZED_HOOK(kind, direction, 4)                                                                 \
    SIZED_HOOK(kind, direction, 16)                                                                \
    HOOK(void kind##_any(const void *address, size_t bytes), "__asan_" #kind "N_noabort") {        \
        tap_record_range(&cacheduel_tap, direction, address, bytes, CALLER);                       \
    }
#define SIZED_HOOK(kind, direction, bytes)                                                         \
    HOOK(void kind##_##bytes(const void *address), "__asan_" #kind #bytes "_noabort") {            \
        tap_record(&cacheduel_tap, direction, address, bytes, CALLER);                             \
    }

SIZED_HOOKS(load, TAP_LOAD)
SIZED_HOOKS(store, TAP_STORE)
SIZED_HOOK(store, TAP_STORE, 8)

/* Few numbers or pairs of floats are aligned, and in the range of a heap's addresses. */
HOOK(void load_8(const void *address), "__asan_load8_noabort") {
    typedef const char *unaligned_pointer __attribute__((aligned(1), may_alias));
    const char *loaded = *(const unaligned_pointer *)address;
    tap_record(&cacheduel_tap, TAP_LOAD, address, 8, CALLER);
    if ((uintptr_t)loaded % 4 == 0 && (uintptr_t)loaded >> 32 != 0 &&
        (uintptr_t)loaded >> 48 == 0) {
        tap_record(&cacheduel_tap, TAP_LOAD, loaded, TAP_POINTER, CALLER);
    }
}

/* The compiler calls the first three, and a library that takes the tracing for a sanitizer the
 * others. */
#define IDLE_HOOK(name)                                                                            \
    HOOK(void name(void), "__asan_" #name) {                                                       \
    }

IDLE_HOOK(handle_no_return)
IDLE_HOOK(before_dynamic_init)
IDLE_HOOK(after_dynamic_init)
IDLE_HOOK(poison_memory_region)
IDLE_HOOK(unpoison_memory_region)

__attribute__((visibility("hidden"))) void cacheduel_prefetch(const volatile void *address, ...) {
    tap_record(&cacheduel_tap, TAP_LOAD, (const void *)address, TAP_PREFETCH, CALLER);
}

void *real_memmove(void *to, const void *from, size_t bytes) __asm__("__real_memmove");
void *real_memset(void *to, int value, size_t bytes) __asm__("__real_memset");
void real_qsort(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) __asm__("__real_qsort");

/* Piece by piece and in the library's direction, so that an overlap is found in the cache. */
static void *copy(char *to, const char *from, size_t bytes, const void *code) {
    int backwards = (uintptr_t)to - (uintptr_t)from < bytes;
    for (size_t done = 0; done < bytes; done += TAP_LONGEST) {
        size_t piece = bytes - done < TAP_LONGEST ? bytes - done : TAP_LONGEST;
        size_t at = backwards ? bytes - done - piece : done;
        tap_record(&cacheduel_tap, TAP_LOAD, from + at, piece, code);
        tap_record(&cacheduel_tap, TAP_STORE, to + at, piece, code);
    }
    return real_memmove(to, from, bytes);
}

HOOK(void *traced_memcpy(void *to, const void *from, size_t bytes), "__wrap_memcpy") {
    return copy(to, from, bytes, CALLER);
}

HOOK(void *traced_memmove(void *to, const void *from, size_t bytes), "__wrap_memmove") {
    return copy(to, from, bytes, CALLER);
}

HOOK(void *traced_memset(void *to, int value, size_t bytes), "__wrap_memset") {
    tap_record_range(&cacheduel_tap, TAP_STORE, to, bytes, CALLER);
    return real_memset(to, value, bytes);
}

HOOK(void traced_qsort(void *items, size_t count, size_t size,
                       int (*compare)(const void *, const void *)),
     "__wrap_qsort") {
    cacheduel_tap.note_unseen(cacheduel_tap.context, "the moves that qsort makes");
    real_qsort(items, count, size, compare);
}

/* An uncontended lock uses the counters at its start. */
enum { LOCK_BYTES_USED = 32 };

#define LOCK_HOOK(name)                                                                            \
    int real_##name(void *lock) __asm__("__real_" #name);                                          \
    HOOK(int traced_##name(void *lock), "__wrap_" #name) {                                         \
        tap_record(&cacheduel_tap, TAP_STORE, lock, LOCK_BYTES_USED, CALLER);                      \
        return real_##name(lock);                                                                  \
    }

LOCK_HOOK(pthread_rwlock_rdlock)
LOCK_HOOK(pthread_rwlock_wrlock)
LOCK_HOOK(pthread_rwlock_unlock)
LOCK_HOOK(pthread_mutex_lock)
LOCK_HOOK(pthread_mutex_unlock)
