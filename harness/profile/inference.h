/* Finds what each access of a function goes to, from its outline and its debug information.
 *
 * A variable gives its type to the sum that its register holds, and so to every address that is
 * computed from that sum. A loaded pointer has the type of its field, a call's result that of its
 * function, and a loop's pointer that of its start. */
#ifndef HARNESS_PROFILE_INFERENCE_H
#define HARNESS_PROFILE_INFERENCE_H

#include "base/outline_format.h"
#include "profile/type_parts.h"

struct inferred_access {
    uint64_t code; /* in the file */
    bool is_write;
    bool is_local; /* to a small variable of the function, or to what it saves on the stack */
    struct type_part part; /* without a type if that is unknown */
    bool is_exact;         /* the offset is the same each time */
    bool is_weak;          /* so any type that other accesses have found there is more likely */
    uint64_t stride;       /* the least step by which the address is known to vary, or 0 */
    const char *array;     /* what the source calls the data, or NULL */
    debug_id function;     /* that this name belongs to, or 0 */
};

/* In the order of the code. */
typedef LIST_OF(struct inferred_access) inferred_access_list;

/* `address` is that of the effects, in the file. */
inferred_access_list infer_accesses(const struct debug_file *file, const struct effect *effects,
                                    size_t count, uint64_t address, struct arena *arena);

#endif
