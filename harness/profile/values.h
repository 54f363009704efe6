/* Runs the outline of a function on symbols, to know each register and stack slot as a sum such as
 * `p + 48 i + 12`. */
#ifndef HARNESS_PROFILE_VALUES_H
#define HARNESS_PROFILE_VALUES_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/outline_format.h"

#include <stdbool.h>

enum symbol_kind {
    SYMBOL_NUMBER,   /* anything that is not followed */
    SYMBOL_ARGUMENT, /* a register as the function starts */
    SYMBOL_STACK,    /* the stack pointer, there or after it has been aligned */
    SYMBOL_MODULE,   /* to which the addresses in the file are added */
    SYMBOL_GLOBAL,   /* the address of the one whose name has the digest `number` */
    SYMBOL_LOADED,   /* from `operands[0]` */
    SYMBOL_RESULT,   /* of a call */
    SYMBOL_EITHER,   /* of the operands */
    SYMBOL_JOINED,   /* the variable `number`, where ways with different values meet */
};

/* Equal symbols are one, and so are equal values. */
struct symbol {
    enum symbol_kind kind;
    size_t position; /* the effect that first makes it */
    uint64_t number;
    const struct value *operands[2];
    size_t serial;
    void *data; /* the user's */
};

struct term {
    struct symbol *symbol;
    int64_t factor;
};

enum { MOST_TERMS = 4, MOST_SLOTS = 256 - OUTLINE_REGISTERS };

struct value {
    int64_t constant;
    size_t count;
    struct term terms[MOST_TERMS]; /* by their symbols' serials */
};

/* The values of the registers, and then those of the stack slots, which may be NULL. */
struct state {
    const struct value *of[OUTLINE_REGISTERS + MOST_SLOTS];
};

/* Set the first four, and leave the rest zero. */
struct symbolic_run {
    struct arena *arena;
    const struct effect *effects;
    size_t count;
    uint64_t address; /* of the effects, in the file */

    struct hash_map symbols, values;
    LIST_OF(const struct value *) slots; /* their addresses */
    LIST_OF(struct flow_block) blocks;
    struct flow_block **block_at; /* by position */
};

void run_on_symbols(struct symbolic_run *run);
void symbolic_run_free(struct symbolic_run *run);

/* In the file. */
static inline uint64_t code_of(const struct symbolic_run *run, size_t position) {
    return run->address + position * sizeof(struct effect) + (uint64_t)run->effects[position].code;
}

/* With the state before each effect that can be reached, in the order of the code. */
void visit_states(struct symbolic_run *run,
                  void (*visit)(void *context, size_t position, const struct state *state,
                                bool starts_block),
                  void *context);

/* One of the values that a joined or an either symbol may have, and the effect after which it does.
 */
struct input {
    const struct value *value;
    size_t position;
};

typedef LIST_OF(struct input) input_list;

input_list inputs_of(struct symbolic_run *run, const struct symbol *symbol);

/* These take NULL for a value that is unknown, and give it for one that has too many terms. */
const struct value *constant_value(struct symbolic_run *run, int64_t constant);
const struct value *symbol_value(struct symbolic_run *run, struct symbol symbol);
/* left + factor * right */
const struct value *add_values(struct symbolic_run *run, const struct value *left, int64_t factor,
                               const struct value *right);
const struct value *multiply_values(struct symbolic_run *run, const struct value *left,
                                    const struct value *right);
const struct value *sum_of_effect(struct symbolic_run *run, size_t position,
                                  const struct state *state);
const struct value *loaded_value(struct symbolic_run *run, size_t position,
                                 const struct state *state, const struct value *address);

/* Of a register as the function starts. */
const struct value *value_at_entry(struct symbolic_run *run, unsigned number);

bool is_on_stack(const struct value *address);

#endif
