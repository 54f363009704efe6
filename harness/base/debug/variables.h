/* Where a function keeps its variables, and what its calls return. */
#ifndef HARNESS_BASE_DEBUG_VARIABLES_H
#define HARNESS_BASE_DEBUG_VARIABLES_H

#include "base/debug/debug_types.h"

/* The steps of a stack machine. */
enum location_operation {
    PUSH_REGISTER,    /* the operand is its number in DWARF */
    PUSH_ENTRY_VALUE, /* the same, as it was when the function was called */
    PUSH_FRAME,       /* the canonical frame address */
    PUSH_NUMBER,
    PUSH_ADDRESS, /* in the file */
    ADD_TOP,
    SUBTRACT_TOP,
    MULTIPLY_TOP,
    SHIFT_BY_TOP,
    DIVIDE_BY_TOP,
    LOAD_TOP,
};

struct location_step {
    enum location_operation operation;
    int64_t operand;
};

typedef LIST_OF(struct location_step) location_step_list;

struct local_variable {
    const char *name; /* or NULL */
    const struct debug_type *type;
    debug_id function; /* that declares it, which may have been inlined */
    size_t depth;      /* of inlining */
    size_t line;       /* of its declaration */
    bool is_from_library;
};

/* Of a variable or a piece of one, while the function is at some of its instructions. */
struct variable_location {
    uint64_t start, end;
    const struct local_variable *variable;
    size_t offset; /* of the piece */
    bool is_piece;
    bool is_value; /* and not the address of the value */
    location_step_list steps;
};

struct call_result {
    uint64_t return_address;
    const struct debug_type *type;
};

struct function_variables {
    LIST_OF(struct variable_location) locations; /* by their starts */
    LIST_OF(struct call_result) results;
};

/* Of the function that has that address, and of all that it inlines. Numbers are left out. */
struct function_variables read_function_variables(const struct debug_file *file, uint64_t address,
                                                  struct arena *arena);

struct declaration {
    const char *file; /* or NULL */
    int line;
};

/* Of the innermost variable in scope at that address whose name starts so. */
struct declaration variable_in_scope(const struct debug_file *file, uint64_t address,
                                     const char *start);

#endif
