/* Turns the records that traced code writes into one stream of events, and counts its instructions
 * and mispredicted branches on the way. base/trace_format.h describes the records. */
#ifndef HARNESS_CACHE_STREAM_H
#define HARNESS_CACHE_STREAM_H

#include "base/hash_map.h"
#include "base/trace_format.h"
#include "cache/branch_predictor.h"
#include "cache/prefetcher.h"
#include "cache/slabs.h"

struct traced_access {
    uint64_t code;         /* the address of its instruction */
    uint8_t offset, bytes; /* within its event */
    bool is_store;
};

/* The place in the code where one event happens. */
struct trace_site {
    uint64_t address;      /* of its note */
    uint64_t used, stored; /* a bit for each byte from the event's address */
    struct stride stride;  /* the model's */
    struct event_note note;
    uint32_t number;                      /* in the order in which sites were first reached */
    const struct traced_access *accesses; /* in the order in which they happen */
    void *data;                           /* the user's */
};

struct instruction_counts {
    uint64_t instructions, mispredictions, atomics;
};

enum { RECENT_SITES = 1 << 16 };

/* Set the first two, and leave the rest zero. */
struct trace_reader {
    /* Copies from the traced code's memory. False if there is no such code. */
    bool (*read_code)(void *context, uint64_t address, void *bytes, size_t count);
    void *context;

    struct instruction_counts counts;
    struct slabs slabs;
    struct hash_map sites;
    struct trace_site *recent[RECENT_SITES];
    const struct trace_site *last_block;
    struct branch_predictor predictor;
};

void trace_reader_free(struct trace_reader *reader);
/* For when other code has been loaded. */
void forget_sites(struct trace_reader *reader);

struct trace_site *find_site(struct trace_reader *reader, uint64_t address);

/* A site whose note cannot be read has EVENT_NONE. */
static inline struct trace_site *site_of(struct trace_reader *reader, const uint64_t *record) {
    uint64_t address = note_bits_in_record(record) & ADDRESS_MASK;
    struct trace_site *site = reader->recent[address / 8 % RECENT_SITES];
    return __builtin_expect(site && site->address == address, true) ? site
                                                                    : find_site(reader, address);
}

/* Takes the site of every record, of code that was built to count its instructions. */
void count_instructions(struct trace_reader *reader, const struct trace_site *site);

/* Up to LONGEST_EVENT bytes that are used at once. */
struct touch {
    uint64_t address;
    uint64_t used, stored; /* a bit for each byte; both are 0 for a prefetch */
    uint64_t base;         /* the pointer that it went through */
    uint64_t loaded;       /* the pointer that it loaded, or 0 */
    struct trace_site *site;
    const struct traced_access *accesses;
    size_t access_count;
};

/* Of an EVENT_PLAIN. A pointer is taken to lead within 2 GiB of where it was. */
static inline struct touch plain_touch(struct trace_site *site, const uint64_t *record) {
    uint64_t address = address_in_record(record);
    uint64_t loaded = address + (uint64_t)(int32_t)(pointer_in_record(record) - (uint32_t)address);
    return (struct touch){address,
                          site->used,
                          site->stored,
                          address - (uint64_t)site->note.displacement,
                          loaded & -(uint64_t)site->note.loads_pointer,
                          site,
                          site->accesses,
                          site->note.access_count};
}

/* The touch is the visitor's to change. */
typedef void (*touch_visitor)(void *context, struct touch *touch);

/* Of any event. A range or a gather has many. */
void visit_touches(struct trace_reader *reader, struct trace_site *site, const uint64_t *record,
                   touch_visitor visit, void *context);
/* The same for a range that code which is not traced goes through, on behalf of `code`. */
void visit_range(struct trace_site *site, struct traced_access access, uint64_t start,
                 uint64_t bytes, touch_visitor visit, void *context);

/* The lowest `count` bits, for a count from 1. */
static inline uint64_t low_bits(size_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* The first access to one of those bytes; a store, if `is_store`. There must be one. */
static inline size_t access_to(const struct touch *touch, uint64_t bytes, bool is_store) {
    size_t index = 0;
    while (!(low_bits(touch->accesses[index].bytes) << touch->accesses[index].offset & bytes) ||
           touch->accesses[index].is_store < is_store) {
        index++;
    }
    return index;
}

#endif
