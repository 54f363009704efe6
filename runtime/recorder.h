/* Writes a program's records and messages to the channel of `cacheduel profile`, or does nothing if
 * the program runs alone. */
#ifndef RUNTIME_RECORDER_H
#define RUNTIME_RECORDER_H

#include "system.h"
#include "tracing.h"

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

enum { PAGE_BYTES = 4096, LINE_BYTES = 64 };

extern struct event_channel *cd_channel; /* or NULL */

static inline bool cd_is_followed(void) {
    return followed_process(cd_channel->roster) == cd_channel->number;
}

/* --- connection.c */

/* Turns it on or off as the channel says, in every module of the process. */
void cd_switch_tracing(void);
/* A signal handler may call it. */
void cd_unmute_if_followed(void);
void cd_add_switch(void);
/* After the module's own destructors. */
void cd_disconnect(void);

/* --- frame_function.c */

/* If the profiler finds it in this module, none of whose code may be running. */
void cd_patch_frame_function(const struct module_message *module);

/* --- marks.c */

void cd_end_frame(void);

/* --- recorder.c */

void cd_publish_own_records(void);
void cd_end_thread(void);

/* Whether the profiler will read no more of this process. */
bool cd_is_left_out(void);

struct message {
    struct event_ring *ring; /* NULL if nobody listens */
    uint64_t *words, *limit;
};

/* NULL if the cursor is in none. */
static inline struct event_ring *cd_ring_at(const uint64_t *cursor) {
    size_t index = ((uintptr_t)cursor - (uintptr_t)cd_channel->rings) / sizeof *cd_channel->rings;
    return index < RING_LIMIT ? &cd_channel->rings[index] : NULL;
}

static inline void cd_publish(struct event_ring *ring, const uint64_t *cursor) {
    atomic_store_explicit(&ring->head, ring->lap + (uint32_t)(cursor - ring->words),
                          memory_order_release);
}

enum cd_order { CD_ANY_TIME, CD_AFTER_OTHER_THREADS };

/* False if the message must be dropped. */
bool cd_prepare_message(enum cd_order order);

/* Messages are written in frames that are not traced too. The ring's `turn_began` is then the
 * time. There is room for SLACK_WORDS. */
static inline struct message cd_begin_message(enum cd_order order) {
    if (!cd_channel || *own_thread_state() != THREAD_IDLE) {
        return (struct message){NULL};
    }
    *own_thread_state() = THREAD_RECORDING;
    struct buffer_place place = own_place();
    bool is_wanted = true;
    if (__builtin_expect(place.cursor >= place.limit || cd_channel->ring_count > 1, false)) {
        is_wanted = cd_prepare_message(order);
        place = own_place();
    }
    struct event_ring *ring = is_wanted ? cd_ring_at(place.cursor) : NULL;
    if (!ring) {
        *own_thread_state() = THREAD_IDLE;
    }
    return (struct message){ring, place.cursor + 1, place.limit};
}

/* Of `count` words. */
static inline void cd_send(struct message message, enum message_kind kind, size_t count) {
    uint64_t *end = message.words - 1 + message_words(count);
    __builtin_prefetch(end + WORDS_AHEAD, 1); /* the reader's core has the buffer's lines */
    message.words[-1] = message_header(kind, count);
    set_own_place((struct buffer_place){end, message.limit});
    cd_publish(message.ring, end);
    *own_thread_state() = THREAD_IDLE;
}

/* Returns how many words it takes. */
size_t cd_write_text(void *words, const char *text, size_t most_bytes);

/* Until the profiler has read all but RING_WORDS - `words`. If it never will, this closes the
 * channel. */
void cd_wait_for_room(struct event_ring *ring, uint32_t words);

/* --- allocation_hooks.c */

static inline bool cd_is_known_site(uint64_t call) {
    return atomic_load_explicit(known_site(cd_channel, call), memory_order_relaxed) == call;
}

void cd_record_allocation(void *block, size_t bytes, void *const *frame, void *caller);
/* Of its first `bytes`, or of all if that is 0. */
void cd_record_free(void *block, size_t bytes);
void cd_note_huge_pages(void *pages, size_t bytes);

/* No later frame needs to know of a block once the last traced one is over. */
static inline bool cd_follows_blocks(void) {
    return cd_channel && cd_channel->frames <= cd_channel->last_frame;
}

/* For the function that the program called, whose frame must last until this returns. */
__attribute__((always_inline)) static inline void *cd_note_allocation(void *block, size_t bytes) {
    if (block && cd_follows_blocks()) {
        cd_record_allocation(block, bytes, __builtin_frame_address(0), __builtin_return_address(0));
        __asm__ volatile("");
    }
    return block;
}

static inline void cd_note_free(void *block) {
    if (block && cd_follows_blocks()) {
        cd_record_free(block, 0);
    }
}

/* --- Where blocks lie within their cache lines. */

/* Small blocks are counted by the size that they take, and all large ones in the last class. */
enum { LARGE_BLOCK_BYTES = 2048, SIZE_CLASSES = LARGE_BLOCK_BYTES / 16 + 2 };
enum { MOST_COUNTED_BLOCKS = 1 << 13 };
/* Where in a cache line they are put. The GNU C library's mapped blocks lie there anyway. */
enum { HEAP_PHASE = 16 };
extern _Atomic uint16_t cd_blocks_by_size[SIZE_CLASSES];

/* Addresses that are this far apart have the same sets in L1 and in most L2 caches. */
enum { SET_SPAN = 64 << 10 };

/* Before an allocation. Counting ends early, so that threads do not fight over the counts. */
static inline void cd_prepare_heap(size_t bytes) {
    if (cd_follows_blocks()) {
        _Atomic uint16_t *count =
            &cd_blocks_by_size[bytes < LARGE_BLOCK_BYTES ? (bytes + 7) / 16 : SIZE_CLASSES - 1];
        unsigned number = atomic_load_explicit(count, memory_order_relaxed) + 1U;
        if (__builtin_expect(number <= MOST_COUNTED_BLOCKS, false)) {
            atomic_store_explicit(count, (uint16_t)number, memory_order_relaxed);
            cd_settle_heap_phase(bytes, number);
        }
    }
}

#pragma GCC visibility pop

#endif
