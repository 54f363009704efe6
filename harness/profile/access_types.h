/* What an access is expected to find in memory, from the code alone, and how that goes together
 * with what other accesses have found there. */
#ifndef HARNESS_PROFILE_ACCESS_TYPES_H
#define HARNESS_PROFILE_ACCESS_TYPES_H

#include "cache/stream.h"
#include "profile/memory_map.h"
#include "profile/type_parts.h"

struct access_type {
    bool is_local;          /* to the function's own small variables */
    struct data_type *type; /* a struct with fields, a named array, or NULL */
    /* The bytes of the type that it starts in. Without a type if it may find anything. */
    struct type_span expected;
    bool is_exact;
    uint64_t stride;
    size_t offset; /* in the struct; if it is not exact, one that is in the same field */
};

/* Set the first, and leave the rest zero. */
struct access_types {
    struct code_map *code;
    struct hash_map functions;
};

void access_types_free(struct access_types *types);

struct access_type type_of_access(struct access_types *types, struct traced_access access,
                                  bool is_range);

/* Whether the access can be one to memory with that label. */
bool agrees_with_label(const struct access_type *access, const struct labels *labels,
                       uint32_t label, uint64_t address);

#endif
