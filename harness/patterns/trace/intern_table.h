/* Numbers or names, each with an index in the order of its first mention. */
#ifndef HARNESS_PATTERNS_TRACE_INTERN_TABLE_H
#define HARNESS_PATTERNS_TRACE_INTERN_TABLE_H

#include "base/storage.h"
#include "patterns/trace/cells.h"

struct interned {
    uint64_t key;   /* the number, or a digest of the name */
    char *name;     /* NULL for a number */
    uint32_t index; /* of its first mention */
};

/* Zero is valid and empty. */
struct intern_table {
    struct buffer members;
    uint32_t *slots; /* a member's index plus 1, or 0 */
    size_t count, slot_count;
};

uint32_t intern_table_add_number(struct intern_table *table, uint64_t number);
uint32_t intern_table_add_name(struct intern_table *table, struct cell name);

/* Sorts the members, numbers first, after which none may be added. Returns where each index has
 * gone; release that with free. */
uint32_t *intern_table_sort(struct intern_table *table);

static inline struct interned *intern_table_at(const struct intern_table *table, size_t place) {
    return (struct interned *)table->members.data + place;
}

void intern_table_free(struct intern_table *table);

#endif
