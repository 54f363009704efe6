/* The shared memory through which a process that `cacheduel cc` built tells `cacheduel profile`
 * what it does. Each thread writes records and messages to a ring of its own. What it has published
 * outlasts a crash. */
#ifndef HARNESS_BASE_OS_EVENT_CHANNEL_H
#define HARNESS_BASE_OS_EVENT_CHANNEL_H

#include "base/os/conventions.h"
#include "base/trace_format.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    RING_LIMIT = ON_WINDOWS ? 128 : 512, /* there, even an unused one takes room in the page file */
    RING_WORDS = 1 << 19,
    REFILLED_WORDS = RING_WORDS / 4 * 3, /* the room for which a thread is woken */
    WORDS_AHEAD = 128,                   /* how far both ends of a ring prefetch */
    MODULE_LIMIT = 1024,
    SAMPLE_LIMIT = 1 << 14,
    KNOWN_ORIGINS = 1 << 12,
    ORIGIN_LIMIT = 1 << 24,
    STACK_DEPTH = 12,
    LONGEST_ZONE_NAME = 63,
};

/* After each kind: the words that follow its header. Times are in nanoseconds, and are 0 while the
 * program has one thread. A text ends in a zero byte. */
enum message_kind {
    MESSAGE_TURN,       /* time; other threads may now be simulated for a while */
    MESSAGE_RESUME,     /* time; the same, but what others did before that time must come first */
    MESSAGE_WRAP,       /* the next word is at the start of the ring */
    MESSAGE_THREAD,     /* the top of its stack, the stack's size */
    MESSAGE_MODULE,     /* a struct module_message */
    MESSAGE_LEAVE_OUT,  /* the start and the end of the stack that lies at a random place */
    MESSAGE_ALLOCATE,   /* a struct block_message */
    MESSAGE_FREE,       /* the same, with 0 bytes for the whole block */
    MESSAGE_HUGE_PAGES, /* address, bytes */
    MESSAGE_WATCH,      /* address, count, the address of a variable that points to such items */
    MESSAGE_ZONE,       /* the stack pointer of its function, the return address, its name */
    MESSAGE_ZONE_END,   /* the same stack pointer, the zone_token of that name */
    MESSAGE_FRAME,      /* a struct frame_message */
};

/* A program may send one every 50 ns, so it ends after its first word if that says all. */
struct block_message {
    uint64_t start : 48, few_bytes : 16;
    uint64_t time, bytes;
    uint64_t calls[]; /* return addresses from the innermost, unless the header has an origin */
};

enum { BLOCK_MESSAGE_WORDS = sizeof(struct block_message) / sizeof(uint64_t) };

enum frame_state { FRAME_NOT_TRACED, FRAME_WARMS_UP, FRAME_IS_COUNTED };

struct frame_message {
    uint64_t nanoseconds, cpu_nanoseconds;
    uint32_t state, next_state; /* of the frame that ends, and of the next */
    uint64_t stack;             /* of the caller */
};

struct module_message {
    uint64_t start, end;
    uint64_t bias;      /* what is added to the addresses in its file */
    uint64_t code_bias; /* and to the offsets of its code in that file */
    char path[];
};

/* In a record this is the lowest bit of the note's address, which is even. */
#define MESSAGE_BIT (UINT64_C(1) << 8 * NOTE_BYTE)

/* `count` is that of the words which follow. */
static inline uint64_t message_header(uint64_t kind, size_t count) {
    return MESSAGE_BIT | (uint64_t)count << 8 | kind;
}

/* For the header of an allocation. */
static inline uint64_t origin_in_header(uint32_t origin) {
    return (uint64_t)origin << 24;
}

/* With its header, and padded so that records stay aligned. */
static inline size_t message_words(size_t count) {
    return (count + RECORD_WORDS) / RECORD_WORDS * RECORD_WORDS;
}

#define MESSAGE_KIND(header) ((enum message_kind)((header)&0xff))
#define MESSAGE_COUNT(header) ((header) >> 8 & 0xffff)
#define MESSAGE_ORIGIN(header) ((header) >> 24 & (ORIGIN_LIMIT - 1))

/* A sample is the address of an instruction, and these. */
#define SAMPLE_WHILE_TRACING (UINT64_C(1) << 63)
#define SAMPLE_IN_FRAME (UINT64_C(1) << 62)
#define SAMPLE_WHILE_RECORDING (UINT64_C(1) << 61)
#define SAMPLE_ADDRESS (SAMPLE_WHILE_RECORDING - 1)

/* With a ring's owner. */
#define THREAD_HAS_ENDED (UINT64_C(1) << 63)

enum ring_state { RING_RUNNING, RING_HELD, RING_RELEASED };

/* Places in it are counts of words, which run on past its end. */
struct event_ring {
    _Alignas(128) _Atomic uint32_t head;

    _Alignas(128) uint32_t lap; /* these are the thread's own */
    uint32_t turn_words;
    int32_t thread, timer;
    uint64_t turn_began, stack_top, stack_bytes;
    _Atomic uint64_t ended_in_frame;
    uint64_t turns;
    char name[16];

    _Alignas(128) _Atomic uint32_t tail; /* a futex, on which a thread waits for room */
    _Atomic uint32_t state;

    _Alignas(128) uint64_t words[RING_WORDS];
};

struct event_channel {
    struct process_roster *roster; /* as the process has mapped it */
    uint32_t number;               /* in that roster */
    int32_t process;
    _Atomic uint64_t first_frame, last_frame; /* of the window that is traced now or next */
    uint64_t laps_before_window;
    _Atomic uint64_t frames, laps; /* the second are those of all rings */
    _Atomic uint32_t is_closed, saw_too_many_threads;
    /* While a process is not followed, it gives up first its records and then its messages. */
    _Atomic uint32_t is_muted, has_lost_records, has_lost_messages;
    _Atomic uint32_t ring_count;

    /* From the profiler: the numbers of origins, each below the key of its calls. */
    _Atomic uint64_t origins[KNOWN_ORIGINS];

    _Alignas(128) atomic_flag switches_are_locked;
    uint32_t switch_count;
    volatile uint8_t *switches[MODULE_LIMIT]; /* that turn tracing on */

    _Alignas(128) _Atomic uint32_t sample_count;
    _Atomic uint64_t samples[SAMPLE_LIMIT]; /* a ring, whose reader leaves zeros */

    _Atomic uint64_t owners[RING_LIMIT]; /* the thread block of each ring's thread, or 0 */
    struct event_ring rings[RING_LIMIT];
};

/* The frame before the first warms the caches. */
static inline bool traces_frame(const struct event_channel *channel, uint64_t frame) {
    return frame + 1 >= channel->first_frame && frame <= channel->last_frame;
}

static inline void add_time_sample(struct event_channel *channel, uint64_t instruction,
                                   bool is_recording) {
    uint64_t frames = channel->frames;
    channel->samples[channel->sample_count++ % SAMPLE_LIMIT] =
        instruction | (traces_frame(channel, frames) ? SAMPLE_WHILE_TRACING : 0) |
        (frames > 0 ? SAMPLE_IN_FRAME : 0) | (is_recording ? SAMPLE_WHILE_RECORDING : 0);
}

/* Tells the names of zones apart, in the 32 bits that a zone's variable has. */
static inline uint32_t zone_token(const char *name) {
    uint32_t token = 0;
    for (size_t i = 0; i < LONGEST_ZONE_NAME && name[i]; i++) {
        token = (token + (unsigned char)name[i]) * UINT32_C(0x9e3779b1) ^ token >> 15;
    }
    return token;
}

/* Of the calls that led to an allocation, from the innermost. It starts as 0. */
static inline uint64_t key_with_call(uint64_t key, uint64_t call) {
    return ((key << 7 | key >> 57) ^ call) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline _Atomic uint64_t *entry_for_calls(struct event_channel *channel, uint64_t key) {
    return &channel->origins[key / (UINT64_MAX / KNOWN_ORIGINS + 1)];
}

/* Its number, or 0. */
static inline uint32_t known_origin(struct event_channel *channel, uint64_t key) {
    uint64_t rest = atomic_load_explicit(entry_for_calls(channel, key), memory_order_relaxed) ^
                    key * ORIGIN_LIMIT;
    return rest < ORIGIN_LIMIT ? (uint32_t)rest : 0;
}

static inline void make_origin_known(struct event_channel *channel, uint64_t key, uint32_t origin) {
    if (origin < ORIGIN_LIMIT && known_origin(channel, key) != origin) {
        *entry_for_calls(channel, key) = key * ORIGIN_LIMIT | origin;
    }
}

#endif
