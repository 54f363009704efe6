/* Tells the profiler of each block that traced code allocates or frees, with the calls that led
 * there. That goes on between traced frames, so the usual case is inlined into each hook. */
#ifndef RUNTIME_BLOCKS_H
#define RUNTIME_BLOCKS_H

#include "callers.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a declaration
/* Defines what traced code calls in place of NAME, and declares the real one. */
#define HOOK(type, name, ...)                                                                      \
    __attribute__((visibility("default"))) type real_##name(__VA_ARGS__) __asm__(#name);           \
    type cd_hook_##name(__VA_ARGS__);                                                              \
    IMPORT_HOOK(name)                                                                              \
    type cd_hook_##name(__VA_ARGS__)

/* And what it reads in place of the entry for NAME in the table of a DLL's functions. */
#ifdef _WIN32
#define IMPORT_HOOK(name) __typeof__(cd_hook_##name) *const cd_hook___imp_##name = cd_hook_##name;
#else
#define IMPORT_HOOK(name)
#endif
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(hidden)

/* No later frame needs to know of a block once the last traced one is over. */
INLINED bool cd_follows_blocks(void) {
    const struct event_channel *channel = cd_channel;
    return channel && channel->frames <= channel->last_frame;
}

/* Any calls are in the message already. */
INLINED void cd_send_block(struct message message, uint64_t kind, void *block, size_t bytes,
                           size_t call_count) {
    struct block_message *whole = (struct block_message *)message.words;
    uint64_t time = message.ring->turn_began;
    *message.words = ((uintptr_t)block & ADDRESS_MASK) | bytes << 48;
    if (RARELY((time | bytes >> 16 | call_count) != 0)) {
        whole->time = time;
        whole->bytes = bytes;
        cd_send(message, kind, BLOCK_MESSAGE_WORDS + call_count);
    } else {
        cd_send(message, kind, 1);
    }
}

/* For the function that the program called. */
INLINED void *cd_note_allocation(void *block, size_t bytes) {
    struct message message =
        block && cd_follows_blocks() ? cd_begin_message(CD_ANY_TIME) : (struct message){NULL};
    if (message.ring) {
        struct cd_callers callers =
            cd_find_callers(message.ring, message.words + BLOCK_MESSAGE_WORDS);
        cd_send_block(message, MESSAGE_ALLOCATE | origin_in_header(callers.origin), block, bytes,
                      callers.count);
    }
    return block;
}

/* Of its first `bytes`, or of all if that is 0. */
INLINED void cd_note_partial_free(void *block, size_t bytes) {
    struct message message =
        block && cd_follows_blocks() ? cd_begin_message(CD_ANY_TIME) : (struct message){NULL};
    if (message.ring) {
        cd_send_block(message, MESSAGE_FREE, block, bytes, 0);
    }
}

INLINED void cd_note_free(void *block) {
    cd_note_partial_free(block, 0);
}

void cd_note_huge_pages(void *pages, size_t bytes);

/* --- Where blocks lie within their cache lines. */

/* Small blocks are counted by the size that they take, and all large ones in the last class. */
enum { LARGE_BLOCK_BYTES = 2048, SIZE_CLASSES = LARGE_BLOCK_BYTES / 16 + 2 };
enum { MOST_COUNTED_BLOCKS = 1 << 13 };
/* Where in a cache line they are put. The GNU C library's mapped blocks lie there anyway. */
enum { HEAP_PHASE = 16 };
extern _Atomic uint16_t cd_blocks_by_size[SIZE_CLASSES];

/* Before an allocation. Counting ends early, so that threads do not fight over the counts. */
static inline void cd_prepare_heap(size_t bytes) {
    if (cd_follows_blocks()) {
        _Atomic uint16_t *count =
            &cd_blocks_by_size[bytes < LARGE_BLOCK_BYTES ? (bytes + 7) / 16 : SIZE_CLASSES - 1];
        unsigned number = atomic_load_explicit(count, memory_order_relaxed) + 1U;
        if (RARELY(number <= MOST_COUNTED_BLOCKS)) {
            atomic_store_explicit(count, (uint16_t)number, memory_order_relaxed);
            cd_settle_heap_phase(bytes, number);
        }
    }
}

#pragma GCC visibility pop

#endif
