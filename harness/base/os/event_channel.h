/* The shared memory through which a program that `cacheduel cc` built tells `cacheduel profile`
 * what it does. Each thread writes to a ring of its own. What is written outlasts a crash. */
#ifndef HARNESS_BASE_OS_EVENT_CHANNEL_H
#define HARNESS_BASE_OS_EVENT_CHANNEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Holds the path of the channel. */
#define CHANNEL_VARIABLE "CACHEDUEL_CHANNEL"

enum {
    CHANNEL_VERSION = 1,
    RING_LIMIT = 512,
    RING_EVENTS = 1 << 16,
    TURN_EVENTS = 64,
    LONGEST_ACCESS = 256,
    STACK_DEPTH = 12,
    LONGEST_ZONE_NAME = 63,
};

/* After each kind: its value, and the words that come before it. Times are in nanoseconds. */
enum event_kind {
    EVENT_LOAD,     /* address */
    EVENT_STORE,    /* address */
    EVENT_TURN,     /* time; other threads may now be simulated for a while */
    EVENT_RESUME,   /* time; the same, but what others did before that time must come first */
    EVENT_WORD,     /* 8 bytes for the next event of a kind below */
    EVENT_THREAD,   /* the top of its stack; the stack's size */
    EVENT_MODULE,   /* what is added to its addresses; its start, its end, its path */
    EVENT_LIBRARY,  /* nothing; the path of a library that is loaded, traced or not */
    EVENT_MAIN,     /* the address from which main uses the stack */
    EVENT_ALLOCATE, /* address; bytes, time, return addresses from the innermost */
    EVENT_FREE,     /* address; time */
    EVENT_WATCH,    /* address; count, the address of a variable that points to such items */
    EVENT_ZONE,     /* how many zones are open around it; its name */
    EVENT_ZONE_END, /* how many stay open */
    EVENT_FRAME,
};

struct event {
    uint64_t value;
    uint64_t tag; /* the return address of the hook, the bytes of an access, and the kind */
};

static inline uint64_t event_tag(enum event_kind kind, uint64_t bytes, uint64_t code) {
    return code << 16 | bytes << 4 | kind;
}

#define EVENT_KIND(tag) ((enum event_kind)((tag)&15))
#define EVENT_BYTES(tag) ((tag) >> 4 & 0xfff)
#define EVENT_CODE(tag) ((tag) >> 16)

enum ring_state { RING_RUNNING, RING_HELD, RING_RELEASED };

struct event_ring {
    _Alignas(128) _Atomic uint32_t head; /* the thread writes these */
    uint32_t open_zones;
    uint64_t turn_began;

    _Alignas(128) _Atomic uint32_t tail; /* a futex, on which a thread waits for room */
    _Atomic uint32_t state;

    _Alignas(128) struct event events[RING_EVENTS];
};

struct event_channel {
    /* These two stay first in every version. */
    uint32_t version;
    _Atomic uint32_t saw_other_version;

    int32_t profiler;
    _Atomic int32_t process;
    _Atomic uint64_t image; /* tells the one traced process from others, also across exec */
    uint64_t first_frame, last_frame;
    _Atomic uint32_t is_tracing, is_closed;
    _Atomic uint32_t saw_other_process, saw_too_many_threads;
    _Atomic uint32_t ring_count;

    _Alignas(128) _Atomic uint64_t frames;
    _Atomic int32_t threads[RING_LIMIT]; /* each ring's, or 0 */
    struct event_ring rings[RING_LIMIT];
};

/* The frame before the first warms the caches. */
static inline bool traces_frame(const struct event_channel *channel, uint64_t frame) {
    return frame + 1 >= channel->first_frame && frame <= channel->last_frame;
}

#endif
