/* A frame's answers and state as a set of keyed records, which is how variants are compared. */
#ifndef HARNESS_PATTERNS_OBSERVER_H
#define HARNESS_PATTERNS_OBSERVER_H

#include "base/storage.h"
#include "base/text.h"
#include "duel.h"

#include <assert.h>
#include <stdint.h>

enum field_type { FIELD_U32, FIELD_U64, FIELD_FLOAT };

struct record_field {
    const char *name;
    enum field_type type;
    size_t offset;
};

#define RECORD_FIELD(record, member, type)                                                         \
    { #member, type, offsetof(record, member) }

struct record_kind {
    const char *name;    /* "pair" */
    const char *tallied; /* "pairs", if the verdict should say how many were compared */
    size_t size;         /* of a value, which has no padding; 0 if the key says it all */
    const struct record_field *fields;
    size_t field_count;
    struct word (*name_key)(const void *run, uint64_t key); /* NULL for a plain number */
};

/* For a record_kind: the value's type and its array of fields. */
#define RECORD_OF(type, list) .size = sizeof(type), .fields = (list), .field_count = COUNT_OF(list)

/* Counts of a variant's own work in a frame. They explain a result, and are not compared. */
enum { GAUGE_LIMIT = 4 };

struct gauges {
    struct word names[GAUGE_LIMIT];
    double values[GAUGE_LIMIT];
    size_t count;
};

static inline void add_gauge(struct gauges *gauges, const char *name, double value) {
    assert(gauges->count < GAUGE_LIMIT);
    gauges->names[gauges->count] = word_from(name);
    gauges->values[gauges->count++] = value;
}

struct record {
    const struct record_kind *kind;
    uint64_t key;
    size_t value_at; /* in the observer's values */
};

/* An array that a case of a user's duel answers with. */
struct answer {
    struct word name;
    enum cd_answer_type type;
    struct buffer values;
};

enum { ANSWER_LIMIT = 64 };

/* Zero is a valid observer that keeps only the digest. */
struct observer {
    uint64_t digest; /* does not depend on the order of the records */
    size_t tally;
    const char *tallied;
    struct gauges gauges;
    bool discards; /* so that little but the variant's own export takes time */
    bool keeps_records;
    struct buffer records, values;
    const struct answer *answers; /* valid until the run is observed again */
    size_t answer_count;
};

void observe(struct observer *observer, const struct record_kind *kind, uint64_t key,
             const void *value);
/* All of a frame's at once. */
void observe_answers(struct observer *observer, const struct answer *answers, size_t count);
void observer_free(struct observer *observer);

static inline size_t answer_value_bytes(enum cd_answer_type type) {
    return type == CD_BYTES ? 1 : type == CD_FLOATS ? sizeof(float) : sizeof(uint64_t);
}

static inline size_t answer_length(const struct answer *answer) {
    return answer->values.used / answer_value_bytes(answer->type);
}

/* "bytes", "floats" */
const char *answer_type_name(enum cd_answer_type type);

#endif
