/* Numbers or names, each with an index in the order of its first mention. */
#ifndef HARNESS_ROLL_H
#define HARNESS_ROLL_H

#include "cells.h"
#include "storage.h"

struct member {
    uint64_t key;   /* the number, or a digest of the name */
    char *name;     /* NULL for a number */
    uint32_t index; /* of its first mention */
};

/* Zero is valid and empty. */
struct roll {
    struct buffer members;
    uint32_t *slots; /* a member's index plus 1, or 0 */
    size_t count, slot_count;
};

uint32_t roll_add_number(struct roll *roll, uint64_t number);
uint32_t roll_add_name(struct roll *roll, struct cell name);

/* Sorts the members, numbers first, after which none may be added. Returns where each index has
 * gone; release that with free. */
uint32_t *roll_sort(struct roll *roll);

static inline struct member *roll_at(const struct roll *roll, size_t place) {
    return (struct member *)roll->members.data + place;
}

void roll_free(struct roll *roll);

#endif
