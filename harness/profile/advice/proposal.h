/* A cure as a change to the recorded accesses, and the list of those that could apply. */
#ifndef HARNESS_PROFILE_ADVICE_PROPOSAL_H
#define HARNESS_PROFILE_ADVICE_PROPOSAL_H

#include "profile/advice/bursts.h"

/* Costly data, and the access to it that costs most. */
struct suspect {
    const struct data_type *family; /* or NULL, for memory without a type */
    const struct access_kind *costliest;
};

struct cure {
    enum cure_kind kind;
    struct suspect suspect;
    size_t bytes, new_bytes; /* as a finding has them */
    text_list members;

    uint64_t start, span;   /* of the data's addresses */
    index_list new_offsets; /* in an item, by the old ones; SIZE_MAX where a byte stays behind */
    struct hash_map places; /* the new place of each block in a pool, or the contested lines */
};

typedef LIST_OF(struct cure) cure_list;

struct proposal {
    const struct bursts *bursts;
    struct arena *arena;
    struct cure blank; /* with the suspect and its addresses */
    cure_list cures;
};

static inline struct cure *add_cure(struct proposal *proposal, enum cure_kind kind, size_t bytes,
                                    size_t new_bytes) {
    struct cure *cure = LIST_APPEND(proposal->arena, proposal->cures);
    *cure = proposal->blank;
    cure->kind = kind;
    cure->bytes = bytes;
    cure->new_bytes = new_bytes;
    return cure;
}

static inline bool is_for_threads(const struct cure *cure) {
    return misses_of_cure(cure->kind) == SHARING_MISSES;
}

static inline bool is_suspect(struct suspect suspect, const struct access_kind *kind) {
    return kind->type ? kind->type->family == suspect.family
                      : !suspect.family && kind->origin == suspect.costliest->origin;
}

/* Whether it is an access to the data that the cure is for. Some cures move whole blocks, whatever
 * types those hold. */
static inline bool is_cured(const struct cure *cure, const struct access_kind *kind) {
    return cure->kind == CURE_POOL || cure->kind == CURE_HUGE_PAGES ||
                   cure->kind == CURE_KEEP_OUT_OF_LINE
               ? kind->origin == cure->suspect.costliest->origin
               : is_suspect(cure->suspect, kind);
}

#endif
