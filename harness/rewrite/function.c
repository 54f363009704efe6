#include "rewrite/function.h"

#include "base/storage.h"
#include "base/text.h"
#include "rewrite/library_calls.h"
#include "rewrite/outline.h"
#include "rewrite/record.h"

#include <string.h>

/* Past this, the flags are taken to be in use. */
enum { STEPS_SEARCHED_FOR_FLAGS = 100 };
enum { LONGEST_LOOP_SEARCHED = 2000 };
enum { MOST_UNCHECKED_WORDS = SLACK_WORDS - UINT8_MAX };

struct step_role {
    bool is_entry;
    bool is_loop_head;
    size_t unchecked_words; /* the most that may be written between the last check and here */
};

struct block {
    struct record_plan plan;
    bool checks_room;
};

struct rewriting {
    const struct function *function;
    const struct machine *machine;
    struct writer writer;
    struct step_role *roles;
    LIST_OF(struct block) blocks;
};

/* --- Finds the entries and the blocks. */

static bool runs_in_original(const struct code_step *step) {
    const struct instruction *instruction = &step->instruction;
    return instruction->flow == FLOW_JUMP
               ? step->target == NO_STEP
               : instruction->flow > FLOW_JUMP || instruction->starts_exclusive;
}

/* Of the code from there on. No function takes flags from its caller, or returns any. */
static bool needs_flags(const struct function *function, size_t index) {
    if (index > 0 && function->steps.items[index - 1].instruction.flow == FLOW_CALL &&
        !function->steps.items[index].is_target &&
        !function->steps.items[index].is_reached_otherwise) {
        return false;
    }
    for (size_t i = 0; i < STEPS_SEARCHED_FOR_FLAGS && index < function->steps.count; i++) {
        const struct code_step *step = &function->steps.items[index];
        const struct instruction *instruction = &step->instruction;
        if (instruction->flags != FLAGS_UNUSED || instruction->flow > FLOW_JUMP) {
            return instruction->flags == FLAGS_READ || instruction->flow == FLOW_OPAQUE;
        }
        if (runs_in_original(step)) {
            return !instruction->target || text_starts_with(instruction->target, ".L");
        }
        index = instruction->flow == FLOW_JUMP ? step->target : index + 1;
    }
    return true;
}

static bool keeps_flags(const struct function *function, size_t index) {
    const struct code_step *step = &function->steps.items[index];
    return (index > 0 || step->is_target || step->is_reached_otherwise) &&
           needs_flags(function, index);
}

/* Whether it lies between an exclusive load and its store, where nothing may be recorded. */
static bool leads_to_exclusive_store(const struct code_step *step, const struct code_step *end) {
    while (step < end && step->instruction.flow == FLOW_ON && !step->instruction.starts_exclusive &&
           !step->instruction.ends_exclusive) {
        step++;
    }
    return step < end && step->instruction.ends_exclusive;
}

/* A thread may stay in such a loop for many frames, and must notice when tracing begins. It has no
 * call that would tell it, and loads from one and the same address in each round. */
static bool may_poll(const struct code_step *head, const struct code_step *last) {
    register_set changed = 0;
    for (const struct code_step *step = head; step <= last; step++) {
        if (step->instruction.flow > FLOW_JUMP || step - head > LONGEST_LOOP_SEARCHED) {
            return false;
        }
        changed |= step->instruction.overwritten | only_register(step->instruction.adjusted);
    }
    bool polls = false;
    for (const struct code_step *step = head; step <= last; step++) {
        const struct memory_operand *load = step->instruction.memory;
        register_set used = only_register(load->address.base) | only_register(load->address.index);
        polls |= step->instruction.memory_count > 0 && load->reads &&
                 load->bytes <= sizeof(void *) && !text_starts_with(load->address.symbol, ".LC") &&
                 !(used & changed);
    }
    return polls;
}

static void find_entries(struct rewriting *rewriting) {
    const struct code_step *steps = rewriting->function->steps.items;
    struct step_role *roles = rewriting->roles;
    size_t count = rewriting->function->steps.count;
    bool is_exclusive = false;
    for (size_t i = 0; i < count; i++) {
        const struct instruction *previous = i > 0 ? &steps[i - 1].instruction : NULL;
        roles[i].is_entry |= !previous || steps[i].is_reached_otherwise ||
                             previous->ends_exclusive || previous->flow == FLOW_CALL ||
                             previous->flow == FLOW_OPAQUE;
        is_exclusive =
            (is_exclusive && !roles[i].is_entry) || steps[i].instruction.starts_exclusive;
        if (steps[i].target != NO_STEP) {
            const struct code_step *target = &steps[steps[i].target];
            roles[steps[i].target].is_entry |= is_exclusive &&
                                               !target->instruction.starts_exclusive &&
                                               !leads_to_exclusive_store(target, steps + count);
            roles[steps[i].target].is_loop_head |= steps[i].target <= i;
            roles[steps[i].target].is_entry |=
                steps[i].target <= i && !is_exclusive && !target->instruction.starts_exclusive &&
                !leads_to_exclusive_store(target, steps + count) && may_poll(target, &steps[i]) &&
                !needs_flags(rewriting->function, steps[i].target);
        }
    }
    /* What is opaque may be data, which must stay right behind its label. */
    for (size_t i = 0; i < count; i++) {
        if (roles[i].is_entry && steps[i].instruction.is_landing_mark && i + 1 < count) {
            roles[i + 1].is_entry = true;
        }
        roles[i].is_entry &=
            !steps[i].instruction.is_landing_mark && steps[i].instruction.flow != FLOW_OPAQUE;
    }
}

static register_set stack_registers(const struct rewriting *rewriting) {
    register_set found = only_register(rewriting->machine->stack_pointer);
    FOR_EACH(step, rewriting->function->steps) {
        FOR_EACH(line, step->before) {
            found |= strstr(*line, ".cfi_def_cfa_register") || strstr(*line, ".cfi_def_cfa w29") ||
                             strstr(*line, ".seh_setframe")
                         ? only_register(rewriting->machine->frame_pointer)
                         : 0;
        }
    }
    return found;
}

static bool calls_setjmp(const struct code_step *step) {
    return step->instruction.flow == FLOW_CALL && step->instruction.target &&
           text_matches(step->instruction.target, "setjmp _setjmp sigsetjmp __sigsetjmp");
}

/* A copy or a lock of the C library calls nothing that is traced. */
static enum mark_place mark_of_call(const struct code_step *step) {
    return step->instruction.flow != FLOW_CALL || step->is_library_call ? NO_MARK
           : calls_setjmp(step)                                         ? MARK_BELOW_STACK
                                                                        : MARK_AT_STACK;
}

/* Of the step that a block starts with. */
static enum mark_place mark_of_return(const struct function *function,
                                      const struct code_step *step) {
    if (step->instruction.is_landing_mark) {
        return NO_MARK;
    }
    step -= step > function->steps.items && step[-1].instruction.is_landing_mark &&
            !step->is_target && !step->is_reached_otherwise;
    return step->is_landing_pad           ? MARK_AT_STACK
           : step > function->steps.items ? mark_of_call(step - 1)
                                          : NO_MARK;
}

static void find_blocks(struct rewriting *rewriting, struct arena *arena) {
    register_set stack = stack_registers(rewriting);
    bool has_marks = rewriting->function->options.is_for_profile;
    struct block *block = NULL;
    FOR_EACH(step, rewriting->function->steps) {
        if (!block || step->is_target ||
            rewriting->roles[step - rewriting->function->steps.items].is_entry ||
            step[-1].instruction.flow != FLOW_ON || runs_in_original(step - 1) ||
            plan_is_full(&block->plan)) {
            block = LIST_APPEND(arena, rewriting->blocks);
            block->plan.stack_registers = stack;
            plan_mark(&block->plan, &block->plan.return_mark,
                      has_marks ? mark_of_return(rewriting->function, step) : NO_MARK);
        }
        plan_step(&block->plan, step, has_marks ? mark_of_call(step) : NO_MARK, arena);
    }
    FOR_EACH(planned, rewriting->blocks) {
        if (rewriting->function->options.counts_instructions) {
            plan_to_count(&planned->plan);
        }
    }
}

static size_t index_of(const struct rewriting *rewriting, const struct code_step *step) {
    return (size_t)(step - rewriting->function->steps.items);
}

/* Only loops go backwards, so one pass finds the longest way to each block. */
static void place_checks_for_room(struct rewriting *rewriting) {
    FOR_EACH(block, rewriting->blocks) {
        size_t first = index_of(rewriting, block->plan.steps);
        const struct step_role *role = &rewriting->roles[first];
        block->checks_room =
            role->is_entry || role->is_loop_head || role->unchecked_words > MOST_UNCHECKED_WORDS;
        size_t words = (block->checks_room ? 0 : role->unchecked_words) + block->plan.words;
        size_t successors[] = {first + block->plan.step_count,
                               block->plan.steps[block->plan.step_count - 1].target};
        for (size_t i = 0; i < COUNT_OF(successors); i++) {
            if (successors[i] < rewriting->function->steps.count) {
                size_t *unchecked = &rewriting->roles[successors[i]].unchecked_words;
                *unchecked = size_max(*unchecked, words);
            }
        }
    }
}

/* --- Writes the original. */

static void write_lines(const struct writer *writer, const text_list *lines) {
    FOR_EACH(line, *lines) {
        WRITE(writer, "%s", *line);
    }
}

static void write_original_step(const struct rewriting *rewriting, const struct code_step *step) {
    const struct machine *machine = rewriting->machine;
    const struct writer *writer = &rewriting->writer;
    const struct instruction *instruction = &step->instruction;
    if (step->is_hooked) {
        /* The linker must still see the name, to take an allocator from a static library. */
        const char *name =
            strstr(instruction->text, instruction->target) + (*instruction->target == '"');
        WRITE(writer, "%.*s" HOOK_PREFIX "%s\n.globl %s", (int)(name - instruction->text),
              instruction->text, name, instruction->target);
    } else if (instruction->flow == FLOW_BRANCH && machine->long_function > 0 &&
               rewriting->function->steps.count > machine->long_function) {
        machine->branch(writer, instruction, instruction->target);
    } else {
        WRITE(writer, "\t%s", instruction->text);
    }
}

/* A signal handler that ends in longjmp abandons the twin that it interrupted. The thread is made
 * idle again where that longjmp arrives, unless the arrival may be within the handler. */
static void write_original(const struct rewriting *rewriting) {
    const struct machine *machine = rewriting->machine;
    const struct writer *writer = &rewriting->writer;
    bool is_after_setjmp = false;
    FOR_EACH(step, rewriting->function->steps) {
        size_t index = index_of(rewriting, step);
        write_lines(writer, &step->before);
        if (is_after_setjmp && !step->instruction.is_landing_mark) {
            is_after_setjmp = false;
            if (!step->is_target && !step->is_reached_otherwise) {
                machine->change_state(writer, THREAD_RECORDING, THREAD_IDLE);
            }
        }
        if (rewriting->roles[index].is_entry) {
            machine->check_switch(writer, step->id, keeps_flags(rewriting->function, index));
        }
        WRITE(writer, LABEL ORIGINAL ":", step->id);
        if (calls_setjmp(step)) {
            machine->change_state(writer, THREAD_RECORDING, THREAD_NESTED);
            is_after_setjmp = true;
        }
        write_original_step(rewriting, step);
    }
    write_lines(writer, &rewriting->function->after);
}

/* --- Writes the twin. */

/* So that a debugger or a crash handler can unwind through the twin. */
static void repeat_frame_directives(const struct writer *writer, const struct code_step *step) {
    FOR_EACH(line, step->before) {
        const char *bare = *line + strspn(*line, " \t");
        if (!writer->is_for_windows && text_starts_with(bare, ".cfi_") &&
            !text_matches(bare, ".cfi_personality* .cfi_lsda* .cfi_label*")) {
            WRITE(writer, "%s", bare);
        }
    }
}

static struct word label_of(const struct code_step *step, const char *role) {
    return format_word(LABEL "%s", step->id, role);
}

static void write_block_start(const struct rewriting *rewriting, const struct block *block) {
    const struct machine *machine = rewriting->machine;
    const struct writer *writer = &rewriting->writer;
    const struct code_step *first = block->plan.steps;
    size_t index = index_of(rewriting, first);
    bool has_flags = block->checks_room && keeps_flags(rewriting->function, index);
    repeat_frame_directives(writer, first);
    if (rewriting->roles[index].is_entry) {
        if (index > 0 && first[-1].instruction.flow <= FLOW_BRANCH) {
            machine->branch(writer, NULL, label_of(first, TWIN).text);
        }
        WRITE(writer, LABEL ENTRY ":", first->id);
        machine->enter(writer, first->id, has_flags);
    }
    WRITE(writer, LABEL TWIN ":", first->id);
    if (block->checks_room) {
        machine->check_room(writer, first->id, has_flags);
    }
}

static void write_block(const struct rewriting *rewriting, const struct block *block) {
    const struct machine *machine = rewriting->machine;
    const struct writer *writer = &rewriting->writer;
    const struct record_plan *plan = &block->plan;
    const struct code_step *last = &plan->steps[plan->step_count - 1];
    write_block_start(rewriting, block);
    for (const struct code_step *step = plan->steps; step <= last; step++) {
        if (step > plan->steps) {
            repeat_frame_directives(writer, step);
        }
        record_operands(plan, step, machine, writer);
        if (step->instruction.flow == FLOW_ON && !runs_in_original(step)) {
            machine->copy(writer, &step->instruction);
            record_results(plan, step, machine, writer);
        }
    }
    if (plan->words > 0) {
        machine->advance(writer, plan->words);
    }
    if (runs_in_original(last)) {
        machine->leave(writer, last->id);
    } else if (last->instruction.flow != FLOW_ON) {
        struct word label = last->target == NO_STEP
                                ? label_of(last, EXIT)
                                : label_of(&rewriting->function->steps.items[last->target], TWIN);
        machine->branch(writer, last->instruction.flow == FLOW_BRANCH ? &last->instruction : NULL,
                        label.text);
    }
}

static void write_detours(const struct rewriting *rewriting, const struct block *block) {
    const struct writer *writer = &rewriting->writer;
    const struct code_step *last = &block->plan.steps[block->plan.step_count - 1];
    if (block->checks_room) {
        WRITE(writer, LABEL FULL ":", block->plan.steps->id);
        rewriting->machine->refill(writer, block->plan.steps->id);
    }
    if (last->instruction.flow == FLOW_BRANCH && last->target == NO_STEP) {
        WRITE(writer, LABEL EXIT ":", last->id);
        rewriting->machine->leave(writer, last->id);
    }
}

/* A name in quotes has its ending within them. */
static const char *with_ending(const char *name, const char *ending, struct arena *arena) {
    bool is_quoted = *name == '"';
    return arena_format(arena, "%.*s%s%s", (int)strlen(name) - is_quoted, name, ending,
                        is_quoted ? "\"" : "");
}

static void define_symbol(const struct writer *writer, const char *symbol) {
    WRITE(writer,
          writer->is_for_windows ? ".def %s; .scl 3; .type 32; .endef" : ".type %s,%%function",
          symbol);
    WRITE(writer, "%s:", symbol);
}

/* In ELF, twins come after all the originals of their section, which so stay close together. COFF
 * has no way to do that. */
static void open_twin(const struct writer *writer, const char *name, struct arena *arena) {
    WRITE(writer, "%s.balign 16", writer->is_for_windows ? "" : ".subsection 1\n");
    if (name) {
        define_symbol(writer, with_ending(name, TWIN_ENDING, arena));
    }
    WRITE(writer, "%s", writer->is_for_windows ? "" : ".cfi_startproc");
}

/* A symbol of COFF has no size, and ends where the next begins. */
static void close_twin(const struct writer *writer, const char *name, struct arena *arena) {
    WRITE(writer, "%s", writer->is_for_windows ? "" : ".cfi_endproc");
    if (name && !writer->is_for_windows) {
        const char *twin = with_ending(name, TWIN_ENDING, arena);
        WRITE(writer, ".size %s,.-%s", twin, twin);
    }
    WRITE(writer, ".balign 8");
    if (name && writer->is_for_windows) {
        define_symbol(writer, with_ending(name, NOTES_ENDING, arena));
    }
}

static void write_twin(const struct rewriting *rewriting, struct arena *arena) {
    const struct writer *writer = &rewriting->writer;
    const struct function *function = rewriting->function;
    size_t end = function->steps.items[function->steps.count - 1].id + 1;
    open_twin(writer, function->name, arena);
    FOR_EACH(block, rewriting->blocks) {
        write_block(rewriting, block);
    }
    rewriting->machine->leave(writer, end);
    FOR_EACH(block, rewriting->blocks) {
        write_detours(rewriting, block);
    }
    close_twin(writer, function->name, arena);
    if (function->options.is_for_profile) {
        write_outline(function->steps.items, function->steps.count, rewriting->machine, writer,
                      arena);
    }
    FOR_EACH(block, rewriting->blocks) {
        write_notes(&block->plan, writer);
    }
    WRITE(writer, "%s" LABEL ORIGINAL ":", writer->is_for_windows ? "" : ".subsection 0\n", end);
}

void write_function(const struct function *function, const struct machine *machine, FILE *file,
                    struct arena *arena) {
    struct rewriting rewriting = {
        function,
        machine,
        {file, machine->is_for_windows},
        arena_allocate(arena, function->steps.count + 1, sizeof *rewriting.roles)};
    size_t uses[REGISTER_LIMIT] = {0};
    FOR_EACH(step, function->steps) {
        for (int number = 1; number < REGISTER_LIMIT; number++) {
            uses[number] += (step->instruction.named & only_register(number)) != 0;
        }
    }
    machine->choose_registers(&rewriting.writer, uses);
    find_entries(&rewriting);
    find_blocks(&rewriting, arena);
    place_checks_for_room(&rewriting);
    write_original(&rewriting);
    if (function->steps.count > 0) {
        write_twin(&rewriting, arena);
    }
}
