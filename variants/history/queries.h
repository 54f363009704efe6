/* The queries of the contract, in terms of three ways to read one actor. The file that includes
 * this defines those, each as one consistent read, and a `struct store` that starts with its setup.
 */
#ifndef CACHEDUEL_HISTORY_QUERIES_H
#define CACHEDUEL_HISTORY_QUERIES_H

#include "history.h"

struct store;

/* Up to `most` of the newest records that are not older than `from_ms`, oldest first. */
static inline uint32_t read_recent(struct store *store, uint32_t actor, uint64_t from_ms,
                                   uint32_t most, struct cd_record *records);
/* All zeros if there is none. */
static inline struct cd_record read_keyframe(struct store *store, struct cd_moment not_before);
/* For a time before the oldest record, any bracket that is after that time. */
static inline void read_bracket(struct store *store, struct cd_moment moment,
                                struct cd_bracket *bracket);

static inline struct cd_fix fix_at(void *state, struct cd_moment moment) {
    const struct cd_history_setup *setup = state;
    struct cd_bracket bracket = {0};
    read_bracket(state, moment, &bracket);
    return cd_fix_at(&bracket, moment.time_ms, setup->extrapolate_ms);
}

static inline void last_records(void *state, const struct cd_span *spans, size_t count,
                                struct cd_record *records, uint32_t *counts) {
    for (size_t i = 0; i < count; i++) {
        counts[i] = read_recent(state, spans[i].actor, 0, spans[i].count, records);
        records += counts[i];
    }
}

static inline void newest_keyframes(void *state, const struct cd_moment *moments, size_t count,
                                    struct cd_record *keyframes) {
    for (size_t i = 0; i < count; i++) {
        keyframes[i] = read_keyframe(state, moments[i]);
    }
}

static inline void positions_at(void *state, const struct cd_moment *moments, size_t count,
                                struct cd_fix *fixes) {
    for (size_t i = 0; i < count; i++) {
        fixes[i] = fix_at(state, moments[i]);
    }
}

static inline void validate_hits(void *state, const struct cd_attack *attacks, size_t count,
                                 uint8_t *rulings) {
    for (size_t i = 0; i < count; i++) {
        rulings[i] = (uint8_t)cd_rule_on(&attacks[i], fix_at(state, attacks[i].view));
    }
}

static inline void updates_for(void *state, const struct cd_bands *bands,
                               const struct cd_watcher *watchers, size_t count,
                               struct cd_record *records, uint32_t *counts) {
    for (size_t i = 0; i < count; i++) {
        uint32_t recent = read_recent(state, watchers[i].from.actor, watchers[i].from.time_ms,
                                      UINT32_MAX, records);
        counts[i] = cd_thin_out(bands, watchers[i].position, records, recent);
        records += counts[i];
    }
}

#endif
