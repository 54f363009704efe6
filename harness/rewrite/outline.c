#include "rewrite/outline.h"

#include "base/digest.h"

static void add_accesses(struct outline *outline, const struct machine *machine) {
    const struct instruction *instruction = &outline->step->instruction;
    for (size_t i = 0; i < instruction->memory_count; i++) {
        const struct memory_operand *operand = &instruction->memory[i];
        struct sum sum = machine->sum_of(&operand->address);
        if (operand->indices) {
            add_effect(outline, EFFECT_UNKNOWN, TEMPORARY, (struct sum){0});
            sum.index = TEMPORARY;
            sum.scale = (long)operand->index_scale;
        }
        add_effect(outline, operand->writes ? EFFECT_WRITE : EFFECT_READ, (int)operand->bytes, sum);
        if (operand->second && operand->writes) {
            add_effect(outline, EFFECT_READ, (int)operand->bytes, (struct sum){operand->second});
        }
    }
}

static void add_step(struct outline *outline, const struct machine *machine, size_t index) {
    const struct code_step *step = outline->step;
    enum flow flow = step->instruction.flow;
    if (step->is_target || step->is_reached_otherwise) {
        add_effect(outline, EFFECT_LABEL, step->is_reached_otherwise && !step->is_landing_pad,
                   (struct sum){.constant = (long)index});
    }
    add_accesses(outline, machine);
    if (flow == FLOW_ON && *step->instruction.text) {
        machine->outline(outline, &step->instruction);
    } else if (flow == FLOW_CALL) {
        add_effect(outline, EFFECT_CALL, machine->results[0], (struct sum){0});
        add_effect(outline, EFFECT_UNKNOWN, machine->results[1], (struct sum){0});
    } else if (step->target != NO_STEP) {
        add_effect(outline, flow == FLOW_JUMP ? EFFECT_JUMP : EFFECT_BRANCH, 0,
                   (struct sum){.constant = (long)step->target});
    } else if (flow == FLOW_JUMP || flow == FLOW_END) {
        add_effect(outline,
                   flow == FLOW_JUMP && !step->instruction.target ? EFFECT_COMPUTED_JUMP
                                                                  : EFFECT_END,
                   0, (struct sum){0});
    }
}

static int outline_register(const struct machine *machine, int number) {
    return number == TEMPORARY ? TEMPORARY_REGISTER
           : number > 0        ? machine->dwarf_number(number) + 1
                               : 0;
}

static void write_effect(const struct planned_effect *effect, const struct machine *machine,
                         const struct writer *writer) {
    const struct sum *sum = &effect->sum;
    bool has_register = effect->kind > EFFECT_WRITE && effect->kind <= EFFECT_CALL &&
                        effect->kind != EFFECT_OVERWRITE;
    unsigned kind = effect->kind | (sum->name     ? CONSTANT_IS_NAME
                                    : sum->symbol ? CONSTANT_IS_ADDRESS
                                                  : 0);
    unsigned target = has_register ? outline_register(machine, effect->target) : effect->target;
    fprintf(writer->file, ".long " LABEL ORIGINAL "-.,%u,%ld,", effect->step->id,
            kind | target << 8 | outline_register(machine, sum->base) << 16 |
                outline_register(machine, sum->index) << 24,
            sum->scale);
    if (sum->symbol) {
        WRITE(writer, "%s%+ld-.", sum->symbol, sum->constant);
    } else {
        WRITE(writer, "%ld", sum->name ? (long)(uint32_t)digest_text(0, sum->name) : sum->constant);
    }
}

void write_outline(const struct code_step *steps, size_t count, const struct machine *machine,
                   const struct writer *writer, struct arena *arena) {
    struct outline outline = {arena, steps};
    for (const struct code_step *step = steps; step < steps + count; step++) {
        outline.has_words_from_vectors |= step->instruction.takes_word_from_vector;
    }
    add_effect(&outline, EFFECT_START, 0,
               (struct sum){machine->stack_pointer, .scale = machine->return_address_bytes});
    for (size_t i = 0; i < count; i++) {
        outline.step = &steps[i];
        add_step(&outline, machine, i);
    }
    outline.effects.items->sum.constant = (long)outline.effects.count - 1;
    FOR_EACH(effect, outline.effects) {
        write_effect(effect, machine, writer);
    }
}
