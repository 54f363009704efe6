#include "roll.h"

#include "digest.h"

#include <stdlib.h>

static uint32_t *slot_for(const struct roll *roll, uint64_t key, struct cell name) {
    for (size_t at = (size_t)scramble(key);; at++) {
        uint32_t *slot = &roll->slots[at & (roll->slot_count - 1)];
        const struct member *member = *slot ? roll_at(roll, *slot - 1) : NULL;
        if (!member || (member->key == key && !member->name == !name.text &&
                        (!name.text || (strncmp(member->name, name.text, name.length) == 0 &&
                                        !member->name[name.length])))) {
            return slot;
        }
    }
}

static void grow(struct roll *roll) {
    free(roll->slots);
    roll->slot_count = size_max(64, 2 * roll->slot_count);
    roll->slots = must_allocate(roll->slot_count, sizeof *roll->slots);
    for (uint32_t i = 0; i < roll->count; i++) {
        const struct member *member = roll_at(roll, i);
        struct cell name = {member->name, member->name ? strlen(member->name) : 0};
        *slot_for(roll, member->key, name) = i + 1;
    }
}

static uint32_t add(struct roll *roll, uint64_t key, struct cell name) {
    if (2 * roll->count >= roll->slot_count) {
        grow(roll);
    }
    uint32_t *slot = slot_for(roll, key, name);
    if (!*slot) {
        char *copy =
            name.text ? memcpy(must_allocate(name.length + 1, 1), name.text, name.length) : NULL;
        struct member *member = buffer_append(&roll->members, sizeof *member);
        *member = (struct member){key, copy, (uint32_t)roll->count};
        *slot = (uint32_t)++roll->count;
    }
    return *slot - 1;
}

uint32_t roll_add_number(struct roll *roll, uint64_t number) {
    return add(roll, number, (struct cell){0});
}

uint32_t roll_add_name(struct roll *roll, struct cell name) {
    return add(roll, digest_bytes(0, name.text, name.length), name);
}

static int compare_members(const void *left, const void *right) {
    const struct member *a = left;
    const struct member *b = right;
    if (a->name && b->name) {
        return strcmp(a->name, b->name);
    }
    return a->name || b->name ? (a->name ? 1 : -1) : compare_u64(&a->key, &b->key);
}

uint32_t *roll_sort(struct roll *roll) {
    qsort(roll->members.data, roll->count, sizeof(struct member), compare_members);
    uint32_t *places = must_allocate(roll->count, sizeof *places);
    for (uint32_t place = 0; place < roll->count; place++) {
        places[roll_at(roll, place)->index] = place;
    }
    return places;
}

void roll_free(struct roll *roll) {
    for (size_t i = 0; i < roll->count; i++) {
        free(roll_at(roll, i)->name);
    }
    buffer_free(&roll->members);
    free(roll->slots);
    *roll = (struct roll){0};
}
