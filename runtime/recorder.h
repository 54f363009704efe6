/* Writes a program's events to the channel of `cacheduel profile`, or does nothing if it runs
 * alone.
 *
 * Every program and shared library that `cacheduel cc` links has a hidden copy of this folder, so
 * it needs nothing of ours to run. All names start with cd_, so that a profile can leave them out.
 */
#ifndef RUNTIME_RECORDER_H
#define RUNTIME_RECORDER_H

#include "base/os/event_channel.h"

#include <stddef.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

// NOLINTBEGIN(bugprone-macro-parentheses): these take declarations
#define HOOK(declaration, symbol)                                                                  \
    declaration __asm__(symbol);                                                                   \
    declaration

/* Defines cd_NAME, to which the linker sends calls of NAME, and declares the real one. */
#define WRAPPER(type, name, ...)                                                                   \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    HOOK(type cd_##name(__VA_ARGS__), "__wrap_" #name)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(hidden)

extern struct event_channel *cd_channel; /* or NULL */
extern const _Atomic uint32_t *cd_is_tracing;
extern _Thread_local struct event_ring *cd_ring __attribute__((tls_model("initial-exec")));

void cd_end_turn(struct event_ring *ring);
void cd_record_first(uint64_t value, uint64_t tag);

static inline uint32_t cd_write(struct event_ring *ring, uint64_t value, uint64_t tag) {
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    ring->events[head % RING_EVENTS] = (struct event){value, tag};
    atomic_store_explicit(&ring->head, head + 1, memory_order_release);
    return head + 1;
}

static inline void cd_append(struct event_ring *ring, uint64_t value, uint64_t tag) {
    if (cd_write(ring, value, tag) % TURN_EVENTS == 0) {
        cd_end_turn(ring);
    }
}

static inline bool cd_traces(void) {
    return atomic_load_explicit(cd_is_tracing, memory_order_relaxed);
}

static inline void cd_record(enum event_kind kind, const volatile void *address, size_t bytes,
                             uintptr_t code) {
    if (!cd_traces()) {
        return;
    }
    if (cd_ring) {
        cd_append(cd_ring, (uintptr_t)address, event_tag(kind, bytes, code));
    } else {
        cd_record_first((uintptr_t)address, event_tag(kind, bytes, code));
    }
}

void cd_record_range(enum event_kind kind, const void *address, size_t bytes, uintptr_t code);

enum cd_order { CD_ANY_TIME, CD_AFTER_OTHER_THREADS };

/* For any other event, which is recorded in frames that are not traced too. NULL if nobody listens.
 * The ring's `turn_began` is then the time. */
struct event_ring *cd_begin_message(enum cd_order order);
void cd_append_text(struct event_ring *ring, const char *text, size_t most_bytes);
void cd_wait_for_room(struct event_ring *ring, uint32_t events);

/* Whether the address is in the calling thread's own stack, and not a fiber's. */
bool cd_is_in_stack(const void *address);

void cd_record_allocation(void *block, size_t bytes, void *const *frame);

/* For the function that the program called, whose frame must last until this returns. */
__attribute__((always_inline)) static inline void *cd_note_allocation(void *block, size_t bytes) {
    cd_record_allocation(block, bytes, __builtin_frame_address(0));
    __asm__ volatile("");
    return block;
}

void cd_note_free(void *block);

#pragma GCC visibility pop

#endif
