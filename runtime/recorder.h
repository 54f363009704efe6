/* Writes a program's records and messages to the channel of `cacheduel profile`, or does nothing if
 * the program runs alone. */
#ifndef RUNTIME_RECORDER_H
#define RUNTIME_RECORDER_H

#include "system.h"
#include "tracing.h"

#define INLINED __attribute__((always_inline)) static inline
#define RARELY(condition) __builtin_expect(condition, false)

#pragma GCC visibility push(hidden)

enum { PAGE_BYTES = 4096, LINE_BYTES = 64 };
/* Addresses that are this far apart have the same sets in L1 and in most L2 caches. */
enum { SET_SPAN = 64 << 10 };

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

/* Returns the thread's ring, or NULL if the message must be dropped. */
struct event_ring *cd_prepare_message(enum cd_order order);

/* Messages are written in frames that are not traced too. The ring's `turn_began` is then the
 * time. There is room for SLACK_WORDS. */
INLINED struct message cd_begin_message(enum cd_order order) {
    struct event_channel *channel = cd_channel;
    if (!channel || RARELY(*own_thread_state() != THREAD_IDLE)) {
        return (struct message){NULL};
    }
    *own_thread_state() = THREAD_RECORDING;
    struct event_ring *ring = channel->rings;
    struct buffer_place place = own_place();
    bool is_in_first_ring = (uintptr_t)place.cursor - (uintptr_t)ring->words < sizeof ring->words;
    if (RARELY(!is_in_first_ring) || RARELY(channel->ring_count > 1) ||
        RARELY(place.cursor >= place.limit)) {
        ring = cd_prepare_message(order);
        place = own_place();
        *own_thread_state() = ring ? THREAD_RECORDING : THREAD_IDLE;
    }
    return (struct message){ring, place.cursor + 1, place.limit};
}

/* Of `count` words. An allocation's kind may have an origin added. */
INLINED void cd_send(struct message message, uint64_t kind, size_t count) {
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

#pragma GCC visibility pop

#endif
