/* A type that an address may lie in, and the choice among several. */
#ifndef HARNESS_PROFILE_CANDIDATES_H
#define HARNESS_PROFILE_CANDIDATES_H

#include "profile/type_parts.h"

enum { MOST_STRIDES = 4, MOST_CANDIDATES = 8 };

/* `offset` plus any multiples of the strides. */
struct displacement {
    int64_t offset;
    uint64_t strides[MOST_STRIDES]; /* 0 where there is none */
};

void add_stride(struct displacement *displacement, int64_t stride);

/* From the worst to the best. */
enum name_kind { NO_NAME, LOCAL_NAME, LASTING_NAME };

/* What the source calls some data. */
struct data_name {
    enum name_kind kind;
    const char *text;
    debug_id function; /* that a local name belongs to */
    size_t depth;      /* at which that function is inlined */
    size_t line;       /* at which a local name is declared */
};

/* Of what a pointer or an array with that name leads to. */
struct data_name name_of_items(struct data_name name, struct arena *arena);

struct candidate {
    const struct debug_type *type;
    struct displacement place; /* from the start of an object of that type */
    struct data_name name;
    bool is_sure;     /* and not known from a variable that holds elsewhere in the function */
    bool is_guess;    /* it lies outside the object, and is taken to be in a neighbour */
    bool is_declared; /* by a variable that holds this very address, here */
    bool is_global;   /* the variable itself, and not what it points to */
};

struct candidates {
    size_t count;
    struct candidate items[MOST_CANDIDATES];
};

/* Unless the place cannot be in such an object. The offset is brought within it. */
void add_candidate(struct candidates *candidates, struct candidate candidate);

/* The outermost struct. NULL if there is none, or if it is in doubt. */
const struct candidate *best_candidate(const struct candidates *candidates);

/* The largest part of a candidate in which the offset is the same for all accesses, or else the
 * struct that has the array of numbers. */
struct settled_part {
    struct type_part part;
    bool is_exact;
};

struct settled_part settle_candidate(const struct candidate *candidate);

/* The number or pointer that the candidate's place is in, and what that is called. */
struct type_part leaf_of_candidate(const struct candidate *candidate, struct data_name *name,
                                   struct arena *arena);

#endif
