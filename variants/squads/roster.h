/* A growing list of soldiers or squads that can be put in the order of their ids. */
#ifndef CACHEDUEL_SQUADS_ROSTER_H
#define CACHEDUEL_SQUADS_ROSTER_H

#include "variant.h"

struct roster_entry {
    uint32_t id;
    union {
        uint32_t index;
        void *object;
    };
};

/* Zero is valid and empty. */
struct roster {
    struct roster_entry *entries;
    size_t count, capacity; /* the upper half of the capacity is for sorting */
};

static inline bool roster_add(struct roster *roster, const struct cd_allocator *allocator,
                              struct roster_entry entry) {
    struct roster_entry *entries =
        (struct roster_entry *)cd_reserve(allocator, roster->entries, &roster->capacity,
                                          2 * (roster->count + 1), sizeof entry, sizeof entry);
    if (!entries) {
        return false;
    }
    roster->entries = entries;
    entries[roster->count++] = entry;
    return true;
}

static inline void roster_sort_by_byte(const struct roster_entry *from, struct roster_entry *to,
                                       size_t count, unsigned shift) {
    uint32_t starts[257] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from[i].id >> shift & 0xff) + 1]++;
    }
    for (size_t byte = 1; byte < 256; byte++) {
        starts[byte] += starts[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[from[i].id >> shift & 0xff]++] = from[i];
    }
}

/* By radix, unless there are too few to repay clearing its counters. */
static inline void roster_sort(const struct roster *roster) {
    struct roster_entry *entries = roster->entries;
    if (roster->count > 48) {
        for (unsigned shift = 0; shift < 32; shift += 16) {
            roster_sort_by_byte(entries, entries + roster->count, roster->count, shift);
            roster_sort_by_byte(entries + roster->count, entries, roster->count, shift + 8);
        }
        return;
    }
    for (size_t i = 1; i < roster->count; i++) {
        struct roster_entry entry = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].id > entry.id; place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = entry;
    }
}

static inline void roster_release(const struct roster *roster,
                                  const struct cd_allocator *allocator) {
    cd_release(allocator, roster->entries, roster->capacity, sizeof *roster->entries);
}

#endif
