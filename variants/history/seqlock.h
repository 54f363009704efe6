/* A sequence lock for one writer, and records that may be read while they are written.
 *
 * Readers write nothing. They read, then check that the sequence is even and unchanged, and start
 * over if not. Until that check a value may be torn, so it must not lead out of bounds. All shared
 * words are atomic, which C requires and which costs nothing on a 64-bit processor. */
#ifndef CACHEDUEL_HISTORY_SEQLOCK_H
#define CACHEDUEL_HISTORY_SEQLOCK_H

#include "history.h"

#include <stdatomic.h>

#define SHARED_LOAD(place) atomic_load_explicit(place, memory_order_relaxed)
#define SHARED_STORE(place, value) atomic_store_explicit(place, value, memory_order_relaxed)

/* A reader would have to sleep through exactly 2^31 writes to be fooled by its wrapping. */
typedef _Atomic uint32_t seqlock;

static inline void begin_writing(seqlock *lock) {
    SHARED_STORE(lock, SHARED_LOAD(lock) + 1);
    atomic_thread_fence(memory_order_release);
}

static inline void end_writing(seqlock *lock) {
    atomic_store_explicit(lock, SHARED_LOAD(lock) + 1, memory_order_release);
}

/* An odd sequence is rounded down, so that the read is repeated. */
static inline uint32_t begin_reading(const seqlock *lock) {
    return atomic_load_explicit(lock, memory_order_acquire) & ~UINT32_C(1);
}

static inline bool must_read_again(const seqlock *lock, uint32_t sequence) {
    atomic_thread_fence(memory_order_acquire);
    return SHARED_LOAD(lock) != sequence;
}

enum { RECORD_WORDS = sizeof(struct cd_record) / sizeof(uint64_t) };

struct shared_record {
    _Atomic uint64_t words[RECORD_WORDS];
};

static inline uint64_t load_time(const struct shared_record *shared) {
    return SHARED_LOAD(&shared->words[0]);
}

static inline void load_record(struct cd_record *record, const struct shared_record *shared) {
    for (size_t i = 0; i < RECORD_WORDS; i++) {
        uint64_t word = SHARED_LOAD(&shared->words[i]);
        memcpy((char *)record + i * sizeof word, &word, sizeof word);
    }
}

static inline void store_record(struct shared_record *shared, const struct cd_record *record) {
    for (size_t i = 0; i < RECORD_WORDS; i++) {
        uint64_t word;
        memcpy(&word, (const char *)record + i * sizeof word, sizeof word);
        SHARED_STORE(&shared->words[i], word);
    }
}

/* One actor's ring as a reader saw it when it began. */
struct ring_view {
    const struct shared_record *records;
    uint32_t newest, count, depth;
};

/* Age 0 is the newest record. */
static inline const struct shared_record *view_at(struct ring_view view, uint32_t age) {
    return &view.records[cd_ring_slot(view.newest, age, view.depth)];
}

/* How many of the newest `most` are not older than a time, by looking at each. */
static inline uint32_t view_count_from(struct ring_view view, uint64_t from_ms, uint32_t most) {
    uint32_t count = 0;
    while (count < most && count < view.count && load_time(view_at(view, count)) >= from_ms) {
        count++;
    }
    return count;
}

static inline void view_copy_newest(struct ring_view view, uint32_t count,
                                    struct cd_record *records) {
    for (uint32_t age = count; age-- > 0;) {
        load_record(records++, view_at(view, age));
    }
}

/* Given how many records are after the time in question. */
static inline void view_bracket(struct ring_view view, uint32_t newer, struct cd_bracket *bracket) {
    uint32_t age = newer > 0 ? newer - 1 : 0;
    bracket->found = view.count - age < 2 ? view.count - age : 2;
    load_record(&bracket->later, view_at(view, age));
    load_record(&bracket->earlier, view_at(view, age + (bracket->found == 2)));
}

#endif
