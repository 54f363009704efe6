#include "recorder.h"

/* A thread whose turn takes longer may have waited for another. */
enum { PAUSE_NS = 20000 };
/* Threads take short turns, so that the profiler can interleave them. The turns of a lone thread
 * start short too, since a crash loses the last. */
enum { SHORTEST_TURN = 128, LONGEST_TURN = 16384, SPARE_WORDS = SLACK_WORDS + 32 };
enum { MOST_RESERVED_RINGS = 16 };
/* How much of a ring a process fills while it is not followed. */
enum { MOST_WAITING_RECORDS = RING_WORDS / 4, MOST_WAITING_MESSAGES = RING_WORDS / 8 * 7 };
enum { MS_TO_WAIT_FOR_FOLLOWING = 200 };

struct event_channel *cd_channel;

static bool cd_has_room(const struct event_ring *ring, uint32_t tail, uint32_t words) {
    return ring->head - tail <= RING_WORDS - words;
}

bool cd_is_left_out(void) {
    const struct process_roster *roster = cd_channel->roster;
    if (!cd_channel->is_closed &&
        (roster->is_closed || (roster->followed & HAS_FRAMES && !cd_is_followed()))) {
        cd_channel->is_closed = true;
    }
    return cd_channel->is_closed;
}

void cd_wait_for_room(struct event_ring *ring, uint32_t words) {
    for (;;) {
        ring->state = RING_HELD;
        uint32_t tail = ring->tail;
        if (cd_has_room(ring, tail, words) || cd_is_left_out()) {
            break;
        }
        if (!cd_wait_for_reader(ring, tail) && (!cd_is_followed() || cd_profiler_has_gone())) {
            cd_channel->is_closed = true;
        }
    }
    ring->state = RING_RUNNING;
    ring->turn_began = cd_channel->ring_count > 1 ? cd_now() : 0;
}

static uint64_t *cd_append(uint64_t *cursor, enum message_kind kind, uint64_t first,
                           uint64_t second) {
    cursor[0] = message_header(kind, 2);
    cursor[1] = first;
    cursor[2] = second;
    return cursor + message_words(2);
}

/* --- The rings of threads. */

static uint64_t *cd_head_of(struct event_ring *ring) {
    return ring->words + (ring->head - ring->lap);
}

void cd_publish_own_records(void) {
    uint64_t *cursor = own_place().cursor;
    if (cd_channel && cd_ring_at(cursor)) {
        cd_publish(cd_ring_at(cursor), cursor);
    }
}

void cd_end_thread(void) {
    struct event_ring *ring = cd_channel ? cd_ring_at(own_place().cursor) : NULL;
    *own_thread_state() = THREAD_RECORDING;
    if (ring) {
        cd_publish_own_records();
        cd_read_thread_name(ring);
        cd_stop_timer(ring);
        ring->thread = 0;
    }
    set_own_place((struct buffer_place){NULL});
    if (ring && ring != cd_channel->rings) {
        ring->ended_in_frame = cd_channel->frames;
        cd_channel->owners[ring - cd_channel->rings] |= THREAD_HAS_ENDED;
    }
    *own_thread_state() = THREAD_IDLE;
}

static bool cd_take_ring(uint32_t index, uint64_t owner, uint64_t block) {
    return cd_channel->owners[index] == owner &&
           atomic_compare_exchange_strong(&cd_channel->owners[index], &owner, block);
}

/* A ring stands for a core. The C library gives a new thread the block of one that was joined, so
 * those two cannot have run at once, and share a ring. A thread that merely ended early, on a busy
 * machine, keeps its ring from other threads until the frame is over. */
static struct event_ring *cd_claim_ring(void) {
    uint64_t block = (uintptr_t)own_thread_state();
    for (uint32_t i = 0; i < cd_channel->ring_count; i++) {
        /* Traced code may have run after cd_end_thread, and claimed the ring again. */
        if (cd_channel->owners[i] == block || cd_take_ring(i, block | THREAD_HAS_ENDED, block)) {
            return &cd_channel->rings[i];
        }
    }
    for (uint32_t i = 0, reserved = 0; i < cd_channel->ring_count; i++) {
        uint64_t owner = cd_channel->owners[i];
        if (owner & THREAD_HAS_ENDED &&
            (cd_channel->rings[i].ended_in_frame < cd_channel->frames ||
             ++reserved > MOST_RESERVED_RINGS) &&
            cd_take_ring(i, owner, block)) {
            return &cd_channel->rings[i];
        }
    }
    for (uint32_t i = 0; i < RING_LIMIT; i++) {
        if (cd_take_ring(i, 0, block)) {
            uint32_t count = cd_channel->ring_count;
            while (count <= i &&
                   !atomic_compare_exchange_weak(&cd_channel->ring_count, &count, i + 1)) {
            }
            return &cd_channel->rings[i];
        }
    }
    cd_channel->saw_too_many_threads = true;
    return NULL;
}

static uint64_t *cd_follow_thread(struct event_ring *ring, uint64_t *cursor) {
    int32_t thread = cd_watch_own_thread(ring);
    if (ring->thread == thread) {
        return cursor;
    }
    if (ring->thread) {
        cd_stop_timer(ring);
    }
    ring->thread = thread;
    cd_measure_stack(ring);
    ring->turns = 0;
    ring->turn_words = SHORTEST_TURN;
    ring->turn_began = 0;
    cd_start_timer(ring);
    return cd_append(cursor, MESSAGE_THREAD, ring->stack_top, ring->stack_bytes);
}

/* --- A process that is not followed, and may be later. */

/* A daemon is followed a moment after its fork, and should lose nothing meanwhile. */
static void cd_mute_unless_followed_soon(void) {
    for (int ms = 0; !cd_channel->is_muted && !cd_is_followed() && !cd_is_left_out(); ms++) {
        if (ms == MS_TO_WAIT_FOR_FOLLOWING) {
            cd_channel->has_lost_records |= traces_frame(cd_channel, 0);
            cd_channel->is_muted = true;
            cd_switch_tracing();
        } else {
            cd_sleep_a_millisecond();
        }
    }
}

/* Records go on until each thread's next call. They are written over, so that the room is kept for
 * messages. False if they are wanted. */
static bool cd_drop_records(struct event_ring *ring) {
    if (cd_is_followed() || ring->head - ring->tail < MOST_WAITING_RECORDS) {
        return false;
    }
    cd_mute_unless_followed_soon();
    uint64_t *head = cd_head_of(ring);
    if (cd_is_followed() || !cd_has_room(ring, ring->tail, SHORTEST_TURN + SPARE_WORDS) ||
        head + SHORTEST_TURN + SPARE_WORDS > ring->words + RING_WORDS) {
        return false;
    }
    set_own_place((struct buffer_place){head, head + SHORTEST_TURN});
    return true;
}

/* --- Turns. */

/* The profiler's core has the ring's lines. To overwrite them whole takes them back without
 * fetching them, which is twice as quick if the two cores share no cache. */
static void cd_take_back_lines(uint64_t *words, size_t count) {
#ifdef __x86_64__ /* memset may not use this instruction, and may be the program's own */
    size_t bytes = count * sizeof *words;
    __asm__ volatile("rep stosb" : "+D"(words), "+c"(bytes) : "a"(0) : "memory");
#else
    (void)words;
    (void)count;
#endif
}

static void cd_begin_turn(struct event_ring *ring, uint64_t *cursor) {
    ring->turns++;
    if ((ring->turns & (ring->turns - 1)) ==
        0) { /* a thread is mostly named soon after its start */
        cd_read_thread_name(ring);
    }
    if (cd_channel->ring_count > 1) {
        uint64_t now = cd_now();
        cursor = cd_append(
            cursor, now - ring->turn_began > PAUSE_NS ? MESSAGE_RESUME : MESSAGE_TURN, now, 0);
        ring->turn_began = now;
        ring->turn_words = SHORTEST_TURN;
    } else if (ring->turn_words < LONGEST_TURN) {
        ring->turn_words += SHORTEST_TURN;
    }
    uint32_t needed = ring->turn_words + SPARE_WORDS;
    if (cursor + needed > ring->words + RING_WORDS) {
        *cursor = message_header(MESSAGE_WRAP, 0);
        cursor = ring->words;
        ring->lap += RING_WORDS;
        cd_channel->laps++;
    }
    cd_publish(ring, cursor);
    /* The profiler may be up to a lap and a turn behind, once this has wrapped. */
    if (ring->head - ring->tail > RING_WORDS - needed) {
        cd_wait_for_room(ring, REFILLED_WORDS);
    }
    if (ring->turn_words == LONGEST_TURN && cd_is_tracing) {
        cd_take_back_lines(cursor, LONGEST_TURN);
    }
    set_own_place((struct buffer_place){cursor, cursor + ring->turn_words});
}

void cd_renew_buffer(void) {
    struct cd_errors errors = cd_save_errors();
    uint64_t *cursor = own_place().cursor;
    struct event_ring *ring = !cd_channel || cd_is_left_out() ? NULL
                              : cursor                        ? cd_ring_at(cursor)
                                                              : cd_claim_ring();
    if (ring && !cursor) { /* its last thread may have filled it */
        cd_begin_turn(ring, cd_head_of(ring));
        cursor = own_place().cursor;
    }
    if (ring && !(ring->thread && cd_drop_records(ring))) {
        cd_begin_turn(ring, cd_follow_thread(ring, cursor));
    }
    if (!ring || cd_channel->is_closed) {
        cd_is_tracing &= cd_channel && !cd_channel->is_closed;
        discard_own_records();
    }
    cd_restore_errors(errors);
}

struct event_ring *cd_prepare_message(enum cd_order order) {
    struct buffer_place place = own_place();
    struct event_ring *ring = cd_ring_at(place.cursor);
    if (ring && order == CD_ANY_TIME && !cd_is_followed() && !cd_is_left_out() &&
        ring->head - ring->tail > MOST_WAITING_MESSAGES) {
        cd_channel->has_lost_messages = true;
        return NULL;
    }
    if (place.cursor >= place.limit) {
        cd_renew_buffer();
        place = own_place();
        ring = cd_ring_at(place.cursor);
    }
    if (ring && cd_channel->ring_count > 1) {
        uint64_t now = cd_now();
        if (order == CD_AFTER_OTHER_THREADS || now - ring->turn_began > PAUSE_NS) {
            set_own_place((struct buffer_place){cd_append(place.cursor, MESSAGE_RESUME, now, 0),
                                                place.limit});
        }
        ring->turn_began = now;
    }
    return ring;
}

size_t cd_write_text(void *words, const char *text, size_t most_bytes) {
    char *bytes = words;
    size_t length = 0;
    for (; length < most_bytes && text[length]; length++) {
        bytes[length] = text[length];
    }
    bytes[length] = '\0';
    return length / sizeof(uint64_t) + 1;
}
