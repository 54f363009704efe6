/* Within this folder: what one basic block records, and the notes that describe that. */
#ifndef HARNESS_REWRITE_RECORD_H
#define HARNESS_REWRITE_RECORD_H

#include "rewrite/machine.h"

struct planned_access {
    const struct code_step *step;
    const struct memory_operand *operand;
    size_t event;
    long offset; /* from the value that its base register had when it was last overwritten */
};

struct planned_event {
    size_t first; /* of its accesses */
    unsigned base_version, index_version;
    long low, high; /* as the offsets of its accesses */
    bool has_pointer;
    size_t pointer; /* the access that loads it */
    size_t word;    /* at which its record starts */
};

/* A longjmp must find the mark of its setjmp, which later calls would overwrite if it had their
 * address. */
enum mark_place { NO_MARK, MARK_AT_STACK, MARK_BELOW_STACK };

struct planned_mark {
    enum mark_place place;
    size_t word;
};

/* Set the first member, and leave the rest zero. */
struct record_plan {
    register_set stack_registers; /* what is loaded through these is no link of a chain */
    const struct code_step *steps;
    size_t step_count, words;
    bool is_only_counted;
    LIST_OF(struct planned_access) accesses;
    LIST_OF(struct planned_event) events;
    struct planned_mark return_mark, call_mark; /* before all its events, and after them */

    /* How often each register has been overwritten, and what has been added to it since. */
    unsigned versions[REGISTER_LIMIT];
    long added[REGISTER_LIMIT];
};

/* Takes the steps of a block, in order. */
void plan_step(struct record_plan *plan, const struct code_step *step, enum mark_place call_mark,
               struct arena *arena);

/* Takes one of the plan's own. */
void plan_mark(struct record_plan *plan, struct planned_mark *mark, enum mark_place place);

/* Gives a block without events a record all the same, so that its instructions can be counted. */
void plan_to_count(struct record_plan *plan);

/* Whether the block must end here, to keep within the fields of its notes and the reach of a store.
 */
bool plan_is_full(const struct record_plan *plan);

/* What the twin records before it runs the step, and after. */
void record_operands(const struct record_plan *plan, const struct code_step *step,
                     const struct machine *machine, const struct writer *writer);
void record_results(const struct record_plan *plan, const struct code_step *step,
                    const struct machine *machine, const struct writer *writer);

void write_notes(const struct record_plan *plan, const struct writer *writer);

#endif
