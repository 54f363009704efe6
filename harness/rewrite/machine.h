/* Within this folder: what the rewriter needs to know of an instruction, and what it asks of each
 * kind of processor. */
#ifndef HARNESS_REWRITE_MACHINE_H
#define HARNESS_REWRITE_MACHINE_H

#include "base/arena.h"
#include "base/outline_format.h"
#include "base/trace_format.h"

#include <stdbool.h>
#include <stdio.h>

/* Only general registers have numbers. They count from 1, so that 0 is none. */
enum { TEMPORARY = 33, REGISTER_LIMIT, OPERAND_LIMIT = 6 };

typedef uint64_t register_set;

static inline register_set only_register(int number) {
    return number > 0 ? UINT64_C(1) << number : 0;
}

struct address {
    int base, index;
    const char *registers; /* as the machine spells them, with any scale */
    const char *symbol;    /* or "" */
    long displacement;
    bool is_thread_local;
    long scale;
};

struct memory_operand {
    enum event_kind kind;
    struct address address;
    size_t bytes; /* of an element, if it has several */
    bool reads, writes;
    int loaded_pointer; /* the register that may get one */

    int count, second;  /* of ranges: the registers with their length and their second start */
    const char *extent; /* or else the function of the runtime that finds the length */

    const char *mask, *indices; /* of lanes: the names of registers */
    size_t lanes, index_bytes, index_scale;
};

enum flow {
    FLOW_ON,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_END,    /* a return or a trap */
    FLOW_OPAQUE, /* not understood, or not to be taken apart */
};

enum flag_use { FLAGS_UNUSED, FLAGS_READ, FLAGS_OVERWRITTEN };

struct instruction {
    const char *text;
    enum flow flow;
    const char *target; /* the label or symbol that it goes to, or NULL */
    enum flag_use flags;
    bool is_atomic;
    bool takes_word_from_vector;
    bool is_landing_mark; /* which must come first where an indirect branch arrives */
    /* A store between these two would make the second fail for ever. */
    bool starts_exclusive, ends_exclusive;
    bool lasts_until_call; /* it starts a sequence that the linker rewrites as a whole */

    register_set named, overwritten;
    int adjusted; /* a register to which it only adds a constant */
    long adjustment;

    struct memory_operand memory[2];
    size_t memory_count;
};

/* An instruction in its place in a function. */
struct code_step {
    struct instruction instruction;
    size_t id;        /* within the file */
    text_list before; /* the labels and directives since the last instruction */
    size_t target;    /* the step of this function that it branches to, or NO_STEP */
    bool is_target;
    bool is_reached_otherwise; /* as through a jump table */
    bool is_landing_pad;       /* of an exception */
    bool is_library_call;      /* whose accesses are recorded in its place */
    bool is_hooked;            /* it calls an allocator */
};

#define NO_STEP SIZE_MAX

/* The labels that the rewriter makes for an instruction are LABEL(id) and one of these letters. */
#define LABEL ".Lcd%zu"
#define ORIGINAL "o" /* the instruction itself, in the original function */
#define ENTRY "e"    /* the way from there into the twin */
#define TWIN "t"     /* the block that starts with it */
#define NOTE "n%zu"  /* that block's note for the record at a word */
#define FULL "f"     /* the detour that gets the block a new buffer */
#define ROOMY "r"    /* where that detour returns to */
#define EXIT "x"     /* the way out of the twin, for a branch that leaves the function */

/* The text of one function, as it is being written. */
struct writer {
    FILE *file;
    bool is_for_windows;
    int cursor, scratch; /* the registers that tracing works in */
};

#define WRITE(writer, ...) (fprintf((writer)->file, __VA_ARGS__), fputc('\n', (writer)->file))

/* base + index * scale + constant, plus the address of at most one symbol. */
struct sum {
    int base, index;
    long scale, constant;
    const char *symbol; /* in this module */
    const char *name;   /* or else of one that is reached through the loader's table */
    bool is_unknown;
};

struct planned_effect {
    const struct code_step *step;
    enum effect_kind kind;
    int target;
    struct sum sum;
};

/* Of a function, as it is being made. */
struct outline {
    struct arena *arena;
    const struct code_step *step;
    bool has_words_from_vectors; /* so that those are worth following */
    LIST_OF(struct planned_effect) effects;
};

struct machine {
    bool is_for_windows; /* so it has COFF's directives, and not ELF's */
    const char *comment;
    int stack_pointer, frame_pointer, arguments[3], results[2];
    long return_address_bytes; /* that a call leaves on the stack */
    /* Of a function whose branches may no longer reach once it is rewritten; 0 if all do. */
    size_t long_function;

    /* Whether the statement only modifies the instruction that follows. */
    bool (*is_prefix)(const char *statement);
    /* Completes an instruction that has its text. Returns why it cannot be traced, or NULL. */
    const char *(*decode)(struct instruction *instruction, struct arena *arena);
    struct address (*address_in)(int base, struct arena *arena);
    /* Adds what an instruction that goes on to the next does to registers and memory. */
    void (*outline)(struct outline *outline, const struct instruction *instruction);
    struct sum (*sum_of)(const struct address *address);
    int (*dwarf_number)(int number);
    /* `uses` has how many of the function's instructions name each register. */
    void (*choose_registers)(struct writer *writer, const size_t uses[REGISTER_LIMIT]);

    /* In the original: goes to ENTRY if tracing is on. */
    void (*check_switch)(const struct writer *writer, size_t id, bool keeps_flags);
    /* In the original, at a call: if the thread has the first state, gives it the second. */
    void (*change_state)(const struct writer *writer, enum thread_state from, enum thread_state to);

    /* At ENTRY: takes up the thread's buffer, or goes back to ORIGINAL if that is in use. */
    void (*enter)(const struct writer *writer, size_t id, bool keeps_flags);
    /* Puts the buffer down, and goes to ORIGINAL. */
    void (*leave)(const struct writer *writer, size_t id);
    /* The first goes to FULL if the cursor is past its limit. The second is the code there. */
    void (*check_room)(const struct writer *writer, size_t id, bool keeps_flags);
    void (*refill)(const struct writer *writer, size_t id);

    /* None of these changes the flags. A `word` counts from the cursor. */
    void (*record_note)(const struct writer *writer, size_t id, size_t word);
    void (*record_pointer)(const struct writer *writer, int number, size_t word);
    void (*record_address)(const struct writer *writer, struct address address, size_t word);
    void (*record_register)(const struct writer *writer, int number, size_t word);
    void (*record_lanes)(const struct writer *writer, const struct memory_operand *operand,
                         size_t mask_word, size_t indices_word);
    /* Only before a call, whose arguments it passes to `extent`. This one may change the flags. */
    void (*record_extent)(const struct writer *writer, const char *extent, size_t word);
    void (*advance)(const struct writer *writer, size_t words);

    /* An instruction that goes on to the next. */
    void (*copy)(const struct writer *writer, const struct instruction *instruction);
    /* At any distance. `condition` is a FLOW_BRANCH, or NULL for a jump. */
    void (*branch)(const struct writer *writer, const struct instruction *condition,
                   const char *label);
};

extern const struct machine x86_64_machine, windows_machine, aarch64_machine;

/* --- For the decoders. */

struct statement {
    const char *name;
    const char *operands[OPERAND_LIMIT];
    size_t count;
};

/* Splits at the commas that are outside all brackets. */
struct statement split_statement(const char *text, struct arena *arena);

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

/* On Windows, it makes a function's name that of its place in the loader's table. */
#define IMPORT_PREFIX "__imp_"

/* And no expression. */
bool is_symbol(const char *text);

/* If the sum is unknown, so is any result. */
void add_effect(struct outline *outline, enum effect_kind kind, int target, struct sum sum);
void add_unknowns(struct outline *outline, register_set registers);

#endif
