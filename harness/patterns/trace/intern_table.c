#include "patterns/trace/intern_table.h"

#include "base/digest.h"

#include <stdlib.h>

static uint32_t *slot_for(const struct intern_table *table, uint64_t key, struct cell name) {
    for (size_t at = (size_t)scramble(key);; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        const struct interned *member = *slot ? intern_table_at(table, *slot - 1) : NULL;
        if (!member || (member->key == key && !member->name == !name.text &&
                        (!name.text || (strncmp(member->name, name.text, name.length) == 0 &&
                                        !member->name[name.length])))) {
            return slot;
        }
    }
}

static void grow(struct intern_table *table) {
    free(table->slots);
    table->slot_count = size_max(64, 2 * table->slot_count);
    table->slots = must_allocate(table->slot_count, sizeof *table->slots);
    for (uint32_t i = 0; i < table->count; i++) {
        const struct interned *member = intern_table_at(table, i);
        struct cell name = {member->name, member->name ? strlen(member->name) : 0};
        *slot_for(table, member->key, name) = i + 1;
    }
}

static uint32_t add(struct intern_table *table, uint64_t key, struct cell name) {
    if (2 * table->count >= table->slot_count) {
        grow(table);
    }
    uint32_t *slot = slot_for(table, key, name);
    if (!*slot) {
        char *copy =
            name.text ? memcpy(must_allocate(name.length + 1, 1), name.text, name.length) : NULL;
        struct interned *member = buffer_append(&table->members, sizeof *member);
        *member = (struct interned){key, copy, (uint32_t)table->count};
        *slot = (uint32_t)++table->count;
    }
    return *slot - 1;
}

uint32_t intern_table_add_number(struct intern_table *table, uint64_t number) {
    return add(table, number, (struct cell){0});
}

uint32_t intern_table_add_name(struct intern_table *table, struct cell name) {
    return add(table, digest_bytes(0, name.text, name.length), name);
}

static int compare_members(const void *left, const void *right) {
    const struct interned *a = left;
    const struct interned *b = right;
    if (a->name && b->name) {
        return strcmp(a->name, b->name);
    }
    return a->name || b->name ? (a->name ? 1 : -1) : compare_u64(&a->key, &b->key);
}

uint32_t *intern_table_sort(struct intern_table *table) {
    qsort(table->members.data, table->count, sizeof(struct interned), compare_members);
    uint32_t *places = must_allocate(table->count, sizeof *places);
    for (uint32_t place = 0; place < table->count; place++) {
        places[intern_table_at(table, place)->index] = place;
    }
    return places;
}

void intern_table_free(struct intern_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        free(intern_table_at(table, i)->name);
    }
    buffer_free(&table->members);
    free(table->slots);
    *table = (struct intern_table){0};
}
