/* Rings under sequence locks, with the times kept apart from the records and searched by vector.
 *
 *   heads:   [sequence, newest, count, keyframe | 16 bits of each record's time] ...
 *   records: [r r r r ... r][r r r r ... r] ...
 *
 * At the default depth a head is one cache line, and tells without a branch which records a query
 * needs. Batches fetch heads, then those records, then answer, so that their misses overlap. The
 * short times are a guess that the full ones confirm, so it only slows down, to the pace of
 * `ring_seqlock`, where a ring spans over half a minute. */
#include "queries.h"
#include "seqlock.h"

enum {
    LANES = 8,
    STAMPS_PER_WORD = 4,
    BATCH = 64, /* queries in flight together */
};

typedef int16_t stamps __attribute__((vector_size(LANES * sizeof(int16_t))));
typedef uint16_t unsigned_stamps __attribute__((vector_size(sizeof(stamps))));
typedef uint64_t word_pair __attribute__((vector_size(sizeof(stamps))));

struct head {
    seqlock lock;
    _Atomic uint32_t newest, count;
    _Atomic uint32_t keyframe; /* the slot that the newest keyframe went into */
    _Atomic uint64_t stamp_words[];
};

struct store {
    struct cd_history_setup setup;
    const struct cd_allocator *allocator;
    char *heads;
    size_t head_bytes; /* whole cache lines, so that no two locks share one */
    struct shared_record *records;
    struct cd_timeline *timelines; /* the writer's alone */
};

static struct head *head_of(const struct store *store, uint32_t actor) {
    return (struct head *)(store->heads + actor * store->head_bytes);
}

static struct ring_view view_of(const struct store *store, uint32_t actor) {
    const struct head *head = head_of(store, actor);
    return (struct ring_view){&store->records[(size_t)actor * store->setup.depth],
                              SHARED_LOAD(&head->newest), SHARED_LOAD(&head->count),
                              store->setup.depth};
}

static void set_stamp(struct head *head, uint32_t slot, uint64_t time_ms) {
    _Atomic uint64_t *word = &head->stamp_words[slot / STAMPS_PER_WORD];
    uint32_t shift = slot % STAMPS_PER_WORD * 16;
    SHARED_STORE(word, (SHARED_LOAD(word) & ~(UINT64_C(0xffff) << shift)) | (time_ms & 0xffff)
                                                                                << shift);
}

/* How many records are not older than a time, if all are within 32 s of it. A ring fills from slot
 * 0, so the slots in use are the first `count`, and their order does not matter to a count. */
static inline uint32_t guess_count_from(const struct head *head, struct ring_view ring,
                                        uint64_t from_ms) {
    unsigned_stamps slots = {0, 1, 2, 3, 4, 5, 6, 7};
    stamps counts = {0};
    for (uint32_t word = 0; word * STAMPS_PER_WORD < ring.depth; word += 2, slots += LANES) {
        word_pair words = {SHARED_LOAD(&head->stamp_words[word]),
                           SHARED_LOAD(&head->stamp_words[word + 1])};
        stamps ahead = (stamps)((unsigned_stamps)words - (uint16_t)from_ms);
        counts -= (ahead >= 0) & ((stamps)slots < (int16_t)ring.count);
    }
    word_pair halves = (word_pair)counts;
    return (uint32_t)((halves[0] + halves[1]) * UINT64_C(0x0001000100010001) >> 48);
}

/* The same for certain, which is quick if the guess is right. */
static inline uint32_t count_from(struct ring_view ring, uint64_t from_ms, uint32_t guess) {
    bool last_is_in = load_time(view_at(ring, guess - (guess > 0))) >= from_ms;
    bool next_is_out = load_time(view_at(ring, guess < ring.count ? guess : 0)) < from_ms;
    bool confirmed = ((guess == 0) | last_is_in) & ((guess == ring.count) | next_is_out);
    return confirmed ? guess : view_count_from(ring, from_ms, ring.count);
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_history_setup *setup) {
    struct store *store = cd_allocate(allocator, 1, sizeof *store);
    if (!store) {
        return NULL;
    }
    size_t ring_bytes = setup->depth * sizeof *store->records;
    size_t head_bytes = sizeof(struct head) + (setup->depth + LANES - 1) / LANES * sizeof(stamps);
    head_bytes = (head_bytes + CD_CACHE_LINE - 1) / CD_CACHE_LINE * CD_CACHE_LINE;
    *store = (struct store){.setup = *setup, .allocator = allocator, .head_bytes = head_bytes};
    store->heads = cd_allocate_aligned(allocator, setup->actors, head_bytes, CD_CACHE_LINE);
    store->records = cd_allocate_aligned(allocator, setup->actors, ring_bytes, CD_CACHE_LINE);
    store->timelines = cd_allocate_zeroed(allocator, setup->actors, sizeof *store->timelines);
    if (!store->heads || !store->records || !store->timelines) {
        destroy(store);
        return NULL;
    }
    memset(store->heads, 0, setup->actors * head_bytes);
    memset(store->records, 0, setup->actors * ring_bytes);
    for (uint32_t actor = 0; actor < setup->actors; actor++) {
        SHARED_STORE(&head_of(store, actor)->newest, setup->depth - 1);
    }
    return store;
}

static void record_batch(const struct store *store, struct cd_span batch,
                         const struct cd_record *records) {
    struct head *head = head_of(store, batch.actor);
    struct ring_view ring = view_of(store, batch.actor);
    uint32_t keyframe = SHARED_LOAD(&head->keyframe);
    begin_writing(&head->lock);
    for (uint32_t k = 0; k < batch.count; k++) {
        struct cd_record next = records[k];
        if (cd_admit(&store->timelines[batch.actor], &next, store->setup.keyframe_ms)) {
            ring.newest = ring.newest + 1 < ring.depth ? ring.newest + 1 : 0;
            ring.count += ring.count < ring.depth;
            keyframe = next.flags & CD_KEYFRAME ? ring.newest : keyframe;
            store_record(&store->records[(size_t)batch.actor * ring.depth + ring.newest], &next);
            set_stamp(head, ring.newest, next.time_ms);
        }
    }
    SHARED_STORE(&head->newest, ring.newest);
    SHARED_STORE(&head->count, ring.count);
    SHARED_STORE(&head->keyframe, keyframe);
    end_writing(&head->lock);
}

static bool record(void *state, const struct cd_span *batches, size_t count,
                   const struct cd_record *records) {
    const struct store store = *(const struct store *)state;
    for (size_t i = 0; i < count; i++) {
        if (i + BATCH < count) {
            __builtin_prefetch(head_of(&store, batches[i + BATCH].actor), 1);
            __builtin_prefetch(&store.timelines[batches[i + BATCH].actor], 1);
            struct ring_view soon = view_of(&store, batches[i + BATCH / 2].actor);
            __builtin_prefetch(view_at(soon, soon.depth - 1), 1);
            __builtin_prefetch(view_at(soon, soon.depth - 1 - (soon.depth > 1)), 1);
        }
        record_batch(&store, batches[i], records);
        records += batches[i].count;
    }
    return true;
}

static inline uint32_t read_recent(struct store *store, uint32_t actor, uint64_t from_ms,
                                   uint32_t most, struct cd_record *records) {
    const struct head *head = head_of(store, actor);
    for (;;) {
        uint32_t sequence = begin_reading(&head->lock);
        struct ring_view ring = view_of(store, actor);
        uint32_t count = from_ms == 0 ? ring.count : view_count_from(ring, from_ms, most);
        count = count < most ? count : most;
        view_copy_newest(ring, count, records);
        if (!must_read_again(&head->lock, sequence)) {
            return count;
        }
    }
}

/* If its slot has been overwritten, then by a record that is no keyframe, and none is left. */
static inline struct cd_record read_keyframe(struct store *store, struct cd_moment not_before) {
    const struct head *head = head_of(store, not_before.actor);
    struct cd_record found;
    uint32_t sequence = 0;
    do {
        sequence = begin_reading(&head->lock);
        load_record(&found,
                    &view_of(store, not_before.actor).records[SHARED_LOAD(&head->keyframe)]);
    } while (must_read_again(&head->lock, sequence));
    return found.flags & CD_KEYFRAME && found.time_ms >= not_before.time_ms ? found
                                                                            : (struct cd_record){0};
}

/* `guess` is of how many records are after the moment. */
static inline void read_bracket_near(const struct store *store, struct cd_moment moment,
                                     uint32_t guess, struct cd_bracket *bracket) {
    const struct head *head = head_of(store, moment.actor);
    uint32_t sequence = 0;
    do {
        sequence = begin_reading(&head->lock);
        struct ring_view ring = view_of(store, moment.actor);
        view_bracket(ring,
                     moment.time_ms < UINT64_MAX ? count_from(ring, moment.time_ms + 1, guess) : 0,
                     bracket);
    } while (must_read_again(&head->lock, sequence));
}

static inline void read_bracket(struct store *store, struct cd_moment moment,
                                struct cd_bracket *bracket) {
    read_bracket_near(store, moment, 0, bracket);
}

/* The queries from `first` on, with a guess for each. */
struct batch {
    size_t first, size;
    uint32_t guesses[BATCH];
};

/* Moves on to the next batch, if there is one. Each query is `bytes` long and starts with its
 * moment. It guesses how many records are from `delay_ms` after that on, and fetches the two at
 * that point and the heads of the batch after. */
static inline bool next_batch(const struct store *store, const void *queries, size_t bytes,
                              size_t count, uint64_t delay_ms, struct batch *batch) {
    batch->first += batch->size;
    batch->size = count - batch->first < BATCH ? count - batch->first : BATCH;
    for (size_t i = 0, at = batch->first; i < batch->size; i++, at++) {
        const struct cd_moment *moment = (const void *)((const char *)queries + at * bytes);
        if (at + BATCH < count) {
            const struct cd_moment *later = (const void *)((const char *)moment + BATCH * bytes);
            __builtin_prefetch(head_of(store, later->actor));
        }
        struct ring_view ring = view_of(store, moment->actor);
        uint32_t guess =
            guess_count_from(head_of(store, moment->actor), ring, moment->time_ms + delay_ms);
        __builtin_prefetch(view_at(ring, guess - (guess > 0)));
        __builtin_prefetch(view_at(ring, guess < ring.count ? guess : 0));
        batch->guesses[i] = guess;
    }
    return batch->size > 0;
}

static inline struct cd_fix fix_near(const struct store *store, struct cd_moment moment,
                                     uint32_t guess) {
    struct cd_bracket bracket;
    read_bracket_near(store, moment, guess, &bracket);
    return cd_fix_at(&bracket, moment.time_ms, store->setup.extrapolate_ms);
}

static void batched_positions_at(void *state, const struct cd_moment *moments, size_t count,
                                 struct cd_fix *fixes) {
    const struct store store = *(const struct store *)state;
    for (struct batch batch = {0};
         next_batch(&store, moments, sizeof *moments, count, 1, &batch);) {
        for (size_t i = 0, at = batch.first; i < batch.size; i++, at++) {
            fixes[at] = fix_near(&store, moments[at], batch.guesses[i]);
        }
    }
}

static void batched_validate_hits(void *state, const struct cd_attack *attacks, size_t count,
                                  uint8_t *rulings) {
    const struct store store = *(const struct store *)state;
    for (struct batch batch = {0};
         next_batch(&store, attacks, sizeof *attacks, count, 1, &batch);) {
        for (size_t i = 0, at = batch.first; i < batch.size; i++, at++) {
            struct cd_fix fix = fix_near(&store, attacks[at].view, batch.guesses[i]);
            rulings[at] = (uint8_t)cd_rule_on(&attacks[at], fix);
        }
    }
}

/* cd_thin_out, straight from the ring's newest `count` records, so that none is copied twice. */
static inline uint32_t copy_thinned(struct ring_view ring, uint32_t count,
                                    const struct cd_bands *bands, const float observer[3],
                                    struct cd_record *records) {
    struct cd_record record;
    load_record(&record, view_at(ring, 0));
    size_t band = cd_band_of(bands, record.position, observer);
    if (band == bands->count) {
        return 0;
    }
    uint32_t interval = bands->bands[band].interval_ms;
    uint32_t kept = 0;
    uint64_t sent_ms = 0;
    for (uint32_t age = count; age-- > 0;) {
        load_record(&records[kept], view_at(ring, age));
        uint64_t time_ms = records[kept].time_ms;
        bool due =
            (interval != CD_KEYFRAMES_ONLY) & ((kept == 0) | (time_ms - sent_ms >= interval));
        bool sent = due | ((records[kept].flags & CD_KEYFRAME) != 0);
        sent_ms += (time_ms - sent_ms) & -(uint64_t)sent;
        kept += sent;
    }
    return kept;
}

static void batched_updates_for(void *state, const struct cd_bands *bands,
                                const struct cd_watcher *watchers, size_t count,
                                struct cd_record *records, uint32_t *counts) {
    const struct store store = *(const struct store *)state;
    for (struct batch batch = {0};
         next_batch(&store, watchers, sizeof *watchers, count, 0, &batch);) {
        for (size_t i = 0, at = batch.first; i < batch.size; i++, at++) {
            struct cd_moment from = watchers[at].from;
            const struct head *head = head_of(&store, from.actor);
            uint32_t sequence = 0;
            do {
                sequence = begin_reading(&head->lock);
                struct ring_view ring = view_of(&store, from.actor);
                counts[at] = copy_thinned(ring, count_from(ring, from.time_ms, batch.guesses[i]),
                                          bands, watchers[at].position, records);
            } while (must_read_again(&head->lock, sequence));
            records += counts[at];
        }
    }
}

static void destroy(void *state) {
    struct store *store = state;
    size_t actors = store->setup.actors;
    cd_release(store->allocator, store->heads, actors, store->head_bytes);
    cd_release(store->allocator, store->records, actors,
               store->setup.depth * sizeof *store->records);
    cd_release(store->allocator, store->timelines, actors, sizeof *store->timelines);
    cd_release(store->allocator, store, 1, sizeof *store);
}

static const struct cd_history_operations operations = {
    .create = create,
    .record = record,
    .last_records = last_records,
    .newest_keyframes = newest_keyframes,
    .positions_at = batched_positions_at,
    .validate_hits = batched_validate_hits,
    .updates_for = batched_updates_for,
    .destroy = destroy,
};

CD_VARIANT(history, ring_soa, operations, .kind = CD_TUNED,
           .summary = "times apart from the records, searched by vector, in prefetched batches",
           .loses = "In cache, where prefetching is extra work and its lead is small",
           .phrase = "ring buffers, searched by SIMD");
