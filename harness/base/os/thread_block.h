/* The calling thread's place in its buffer of records, where traced code keeps it. */
#ifndef HARNESS_BASE_OS_THREAD_BLOCK_H
#define HARNESS_BASE_OS_THREAD_BLOCK_H

#include "base/trace_format.h"

#include <stddef.h>

/* Both are NULL in a new thread. */
struct buffer_place {
    uint64_t *cursor, *limit;
};

#ifdef __aarch64__

/* Or a profile would list them, as functions of the program that are not traced. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

static inline volatile uint8_t *own_thread_state(void) {
    return (uint8_t *)__builtin_thread_pointer() + AARCH64_STATE;
}

static inline volatile uint64_t *own_place_word(void) {
    return (uint64_t *)((char *)__builtin_thread_pointer() + AARCH64_PLACE);
}

/* A limit comes back lower than it was set, by its rounding, or if it left more room than this. */
enum { MOST_ROOM_WORDS = (1 << (LIMIT_SHIFT + LIMIT_BITS - 1)) / sizeof(uint64_t) };

// NOLINTBEGIN(performance-no-int-to-ptr): they are packed into a word
ALWAYS_INLINE struct buffer_place own_place(void) {
    enum { UNKNOWN_BITS = 64 - LIMIT_SHIFT - LIMIT_BITS };
    uint64_t word = *own_place_word();
    uint64_t cursor = word % (UINT64_C(1) << CURSOR_BITS) << CURSOR_SHIFT;
    uint64_t excess = cursor - (word >> CURSOR_BITS << LIMIT_SHIFT);
    uint64_t limit = cursor - (uint64_t)((int64_t)(excess << UNKNOWN_BITS) >> UNKNOWN_BITS);
    return (struct buffer_place){(uint64_t *)cursor, (uint64_t *)limit};
}
// NOLINTEND(performance-no-int-to-ptr)

ALWAYS_INLINE void set_own_place(struct buffer_place place) {
    uint64_t cursor = (uintptr_t)place.cursor, limit = (uintptr_t)place.limit;
    uint64_t farthest = cursor + MOST_ROOM_WORDS * sizeof(uint64_t);
    uint64_t limit_bits =
        ((limit < farthest ? limit : farthest) >> LIMIT_SHIFT) % (1 << LIMIT_BITS);
    *own_place_word() = cursor >> CURSOR_SHIFT | limit_bits << CURSOR_BITS |
                        (uint64_t)*own_thread_state() << (CURSOR_BITS + LIMIT_BITS);
}

#else

static inline char *own_thread_block(void) {
    char *block = NULL;
#ifdef _WIN32
    __asm__ volatile("movq %%gs:0x30,%0" : "=r"(block));
    return block + WINDOWS_X86_WORDS;
#else
    __asm__("movq %%fs:0,%0" : "=r"(block));
    return block + LINUX_X86_WORDS;
#endif
}

static inline volatile uint8_t *own_thread_state(void) {
    return (uint8_t *)own_thread_block() + X86_STATE;
}

_Static_assert(X86_LIMIT - X86_CURSOR == offsetof(struct buffer_place, limit), "they are a pair");

static inline struct buffer_place own_place(void) {
    volatile struct buffer_place *place = (struct buffer_place *)(own_thread_block() + X86_CURSOR);
    return (struct buffer_place){place->cursor, place->limit};
}

static inline void set_own_place(struct buffer_place place) {
    volatile struct buffer_place *own = (struct buffer_place *)(own_thread_block() + X86_CURSOR);
    own->cursor = place.cursor;
    own->limit = place.limit;
}

#endif

/* For a thread whose records nobody will read. Threads may share it. */
static inline void discard_own_records(void) {
    static uint64_t waste[2 * SLACK_WORDS];
    set_own_place((struct buffer_place){waste, waste + SLACK_WORDS});
}

/* What a traced module that the harness loads exports under this name. */
#define PORT_SYMBOL "cacheduel_trace_port"

struct trace_port {
    volatile uint8_t *is_tracing;
    void (*renew_buffer)(void); /* must give the calling thread a place that is below its limit */
};

#endif
