#include "recorder.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A thread whose turn takes longer may have waited for another. */
enum { PAUSE_NS = 20000 };
enum {
    LARGEST_STACK = 1 << 28,
    WAITS_FOR_A_RING = 100,
    EVENTS_IN_A_LINE = 64 / sizeof(struct event)
};

extern char *cd_main_stack_top __asm__("__libc_stack_end");

static const _Atomic uint32_t cd_never;
const _Atomic uint32_t *cd_is_tracing = &cd_never;
struct event_channel *cd_channel;
_Thread_local struct event_ring *cd_ring;

static _Thread_local struct {
    uintptr_t stack_top, stack_bytes;
    bool has_no_ring;
} cd_thread __attribute__((tls_model("initial-exec")));

static uint64_t cd_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool cd_has_room(struct event_ring *ring, uint32_t tail, uint32_t events) {
    return (int32_t)(ring->head - tail) <= (int32_t)(RING_EVENTS - events);
}

void cd_wait_for_room(struct event_ring *ring, uint32_t events) {
    int error = errno;
    for (;;) {
        ring->state = RING_HELD;
        uint32_t tail = ring->tail;
        if (cd_has_room(ring, tail, events) || !cd_channel || cd_channel->is_closed) {
            break;
        }
        if (syscall(SYS_futex, &ring->tail, FUTEX_WAIT, tail, &(struct timespec){0, 100000000}) &&
            errno == ETIMEDOUT && kill(cd_channel->profiler, 0) != 0 && errno == ESRCH) {
            cd_channel->is_closed = true;
            cd_channel->is_tracing = false;
        }
    }
    ring->state = RING_RUNNING;
    ring->turn_began = cd_now();
    errno = error;
}

void cd_end_turn(struct event_ring *ring) {
    uint64_t now = cd_now();
    cd_write(ring, now, now - ring->turn_began > PAUSE_NS ? EVENT_RESUME : EVENT_TURN);
    ring->turn_began = now;
    if (!cd_has_room(ring, ring->tail, 2 * TURN_EVENTS)) {
        cd_wait_for_room(ring, RING_EVENTS / 2);
    }
    /* The profiler's core has read these lines, and takes long to give them up. */
    for (uint32_t i = 0; i < TURN_EVENTS; i += EVENTS_IN_A_LINE) {
        __builtin_prefetch(&ring->events[(ring->head + 2 * TURN_EVENTS + i) % RING_EVENTS], 1);
    }
}

/* Not by pthread_getattr_np, which allocates. The C library puts a thread's record atop its stack.
 */
static void cd_find_stack(int32_t thread) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    cd_thread.stack_top = thread == getpid() ? (uintptr_t)cd_main_stack_top : pthread_self();
    cd_thread.stack_bytes = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
}

bool cd_is_in_stack(const void *address) {
    return cd_thread.stack_top - (uintptr_t)address - 2 * sizeof address <
           cd_thread.stack_bytes - 2 * sizeof address;
}

static struct event_ring *cd_claim_ring(int32_t thread) {
    for (uint32_t i = 0; i < RING_LIMIT; i++) {
        int32_t nobody = 0;
        if (atomic_compare_exchange_strong(&cd_channel->threads[i], &nobody, thread)) {
            uint32_t count = cd_channel->ring_count;
            while (count <= i &&
                   !atomic_compare_exchange_weak(&cd_channel->ring_count, &count, i + 1)) {
            }
            struct event_ring *ring = &cd_channel->rings[i];
            ring->open_zones = 0;
            ring->turn_began = cd_now();
            cd_append(ring, ring->turn_began, EVENT_RESUME);
            cd_append(ring, cd_thread.stack_bytes, EVENT_WORD);
            cd_append(ring, cd_thread.stack_top, EVENT_THREAD);
            return ring;
        }
    }
    return NULL;
}

/* Another module may have claimed it. The profiler frees the rings of threads that have ended. */
static void cd_find_ring(void) {
    int error = errno;
    int32_t thread = (int32_t)syscall(SYS_gettid);
    cd_thread.has_no_ring = true;
    cd_find_stack(thread);
    for (uint32_t i = 0; i < cd_channel->ring_count; i++) {
        cd_ring = cd_channel->threads[i] == thread ? &cd_channel->rings[i] : cd_ring;
    }
    for (int i = 0; !cd_ring && !(cd_ring = cd_claim_ring(thread)); i++) {
        if (i == WAITS_FOR_A_RING || cd_channel->saw_too_many_threads) {
            cd_channel->saw_too_many_threads = true;
            break;
        }
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    }
    errno = error;
}

static struct event_ring *cd_own_ring(void) {
    if (!cd_channel || cd_channel->is_closed) {
        return NULL;
    }
    if (!cd_ring && !cd_thread.has_no_ring) {
        cd_find_ring();
    }
    return cd_ring;
}

void cd_record_first(uint64_t value, uint64_t tag) {
    if (cd_own_ring()) {
        cd_append(cd_ring, value, tag);
    }
}

void cd_record_range(enum event_kind kind, const void *address, size_t bytes, uintptr_t code) {
    const char *at = address;
    for (size_t piece = 0; bytes > 0 && cd_traces(); at += piece, bytes -= piece) {
        piece = LONGEST_ACCESS - (uintptr_t)at % (LONGEST_ACCESS / 4);
        piece = piece < bytes ? piece : bytes;
        cd_record(kind, at, piece, code);
    }
}

struct event_ring *cd_begin_message(enum cd_order order) {
    struct event_ring *ring = cd_own_ring();
    if (ring) {
        uint64_t now = cd_now();
        bool resumes = order == CD_AFTER_OTHER_THREADS || now - ring->turn_began > PAUSE_NS;
        ring->turn_began = now;
        if (resumes) {
            cd_append(ring, now, EVENT_RESUME);
        }
    }
    return ring;
}

void cd_append_text(struct event_ring *ring, const char *text, size_t most_bytes) {
    uint64_t word = 0;
    for (size_t i = 0; i < most_bytes && text[i]; i++) {
        word |= (uint64_t)(unsigned char)text[i] << i % 8 * 8;
        if (i % 8 == 7) {
            cd_append(ring, word, EVENT_WORD);
            word = 0;
        }
    }
    cd_append(ring, word, EVENT_WORD);
}
