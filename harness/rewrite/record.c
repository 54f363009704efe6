#include "rewrite/record.h"

#include "base/storage.h"
#include "base/text.h"

enum { MOST_STEPS = 60, MOST_WORDS = 24 };

static const struct memory_operand *operand_of(const struct record_plan *plan,
                                               const struct planned_event *event) {
    return plan->accesses.items[event->first].operand;
}

static size_t words_of(const struct memory_operand *operand) {
    return operand->indices               ? LONGEST_RECORD
           : operand->mask                ? INDICES_WORD
           : operand->kind >= EVENT_RANGE ? 2 * RECORD_WORDS
                                          : RECORD_WORDS;
}

static bool can_join(const struct record_plan *plan, const struct planned_event *event,
                     const struct planned_event *wanted, const struct memory_operand *operand) {
    const struct address *a = &operand_of(plan, event)->address, *b = &operand->address;
    long span = (event->high > wanted->high ? event->high : wanted->high) -
                (event->low < wanted->low ? event->low : wanted->low);
    return operand->kind == EVENT_PLAIN && operand_of(plan, event)->kind == EVENT_PLAIN &&
           a->base == b->base && event->base_version == wanted->base_version &&
           event->index_version == wanted->index_version && span <= LONGEST_EVENT &&
           text_equal(a->registers, b->registers) && text_equal(a->symbol, b->symbol) &&
           a->is_thread_local == b->is_thread_local && !(event->has_pointer && wanted->has_pointer);
}

static void plan_operand(struct record_plan *plan, const struct code_step *step,
                         const struct memory_operand *operand, struct arena *arena) {
    const struct address *address = &operand->address;
    long offset = address->displacement + plan->added[address->base];
    struct planned_event wanted = {
        plan->accesses.count, plan->versions[address->base],
        /* An index is scaled, so it must not have moved either. */
        plan->versions[address->index] + (unsigned)plan->added[address->index] * (MOST_STEPS + 1),
        offset, offset + (long)operand->bytes,
        .has_pointer = operand->loaded_pointer &&
                       !(only_register(address->base) & plan->stack_registers) &&
                       (address->base || address->index),
        .pointer = plan->accesses.count};
    size_t index = 0;
    while (index < plan->events.count &&
           !can_join(plan, &plan->events.items[index], &wanted, operand)) {
        index++;
    }
    struct planned_event *event = index < plan->events.count ? &plan->events.items[index] : NULL;
    if (!event) {
        event = LIST_APPEND(arena, plan->events);
        *event = wanted;
        event->word = plan->words;
        plan->words += words_of(operand);
    }
    event->low = wanted.low < event->low ? wanted.low : event->low;
    event->high = wanted.high > event->high ? wanted.high : event->high;
    if (wanted.has_pointer) {
        event->has_pointer = true;
        event->pointer = wanted.pointer;
    }
    *LIST_APPEND(arena, plan->accesses) = (struct planned_access){step, operand, index, offset};
}

void plan_step(struct record_plan *plan, const struct code_step *step, enum mark_place call_mark,
               struct arena *arena) {
    const struct instruction *instruction = &step->instruction;
    plan->steps = plan->step_count++ > 0 ? plan->steps : step;
    for (size_t i = 0; i < instruction->memory_count; i++) {
        /* The mark takes the place of the return address, whose line the callee uses anyway. */
        if (call_mark == NO_MARK || !instruction->memory[i].writes) {
            plan_operand(plan, step, &instruction->memory[i], arena);
        }
    }
    plan_mark(plan, &plan->call_mark, call_mark);
    plan->added[instruction->adjusted] += instruction->adjusted ? instruction->adjustment : 0;
    for (int number = 1; number < REGISTER_LIMIT; number++) {
        if (instruction->overwritten & only_register(number)) {
            plan->versions[number]++;
            plan->added[number] = 0;
        }
    }
}

void plan_mark(struct record_plan *plan, struct planned_mark *mark, enum mark_place place) {
    *mark = (struct planned_mark){place, plan->words};
    plan->words += place != NO_MARK ? RECORD_WORDS : 0;
}

void plan_to_count(struct record_plan *plan) {
    plan->is_only_counted = plan->words == 0;
    plan->words = size_max(plan->words, RECORD_WORDS);
}

bool plan_is_full(const struct record_plan *plan) {
    return plan->step_count >= MOST_STEPS || plan->words >= MOST_WORDS;
}

/* As the registers are at its first access. */
static struct address address_of(const struct record_plan *plan,
                                 const struct planned_event *event) {
    struct address address = operand_of(plan, event)->address;
    address.displacement += event->low - plan->accesses.items[event->first].offset;
    return address;
}

static void record_mark(const struct record_plan *plan, struct planned_mark mark,
                        const struct machine *machine, const struct writer *writer) {
    struct arena scratch = {0};
    struct address address = machine->address_in(machine->stack_pointer, &scratch);
    address.displacement = mark.place == MARK_BELOW_STACK ? -8 : 0;
    machine->record_address(writer, address, mark.word);
    machine->record_note(writer, plan->steps->id, mark.word);
    arena_free(&scratch);
}

void record_operands(const struct record_plan *plan, const struct code_step *step,
                     const struct machine *machine, const struct writer *writer) {
    if (step == plan->steps && plan->is_only_counted) {
        machine->record_note(writer, step->id, 0);
    }
    if (step == plan->steps && plan->return_mark.place) {
        record_mark(plan, plan->return_mark, machine, writer);
    }
    FOR_EACH(event, plan->events) {
        const struct memory_operand *operand = operand_of(plan, event);
        size_t extra = event->word + RECORD_WORDS;
        if (plan->accesses.items[event->first].step != step) {
            continue;
        }
        machine->record_address(writer, address_of(plan, event), event->word);
        machine->record_note(writer, plan->steps->id, event->word);
        if (operand->mask) {
            machine->record_lanes(writer, operand, extra, event->word + INDICES_WORD);
        }
        if (operand->second) {
            machine->record_register(writer, operand->second, extra + 1);
        }
        if (operand->count) {
            machine->record_register(writer, operand->count, extra);
        }
        if (operand->extent) {
            machine->record_extent(writer, operand->extent, extra);
        }
    }
    if (step == &plan->steps[plan->step_count - 1] && plan->call_mark.place) {
        record_mark(plan, plan->call_mark, machine, writer);
    }
}

void record_results(const struct record_plan *plan, const struct code_step *step,
                    const struct machine *machine, const struct writer *writer) {
    FOR_EACH(event, plan->events) {
        const struct planned_access *load = &plan->accesses.items[event->pointer];
        if (event->has_pointer && load->step == step) {
            machine->record_pointer(writer, load->operand->loaded_pointer, event->word);
        }
    }
}

/* --- Notes. */

static struct event_note note_of_block(const struct record_plan *plan) {
    const struct instruction *last = &plan->steps[plan->step_count - 1].instruction;
    bool is_indirect = (last->flow == FLOW_JUMP || last->flow == FLOW_CALL) && !last->target;
    struct event_note note = {
        EVENT_NONE, .words = RECORD_WORDS, .instructions = (uint8_t)plan->step_count,
        .ending = last->flow == FLOW_BRANCH ? ENDS_IN_BRANCH
                  : is_indirect             ? ENDS_INDIRECTLY
                                            : ENDS_PLAINLY,
        .block_bytes = (uint32_t)(size_max(plan->events.count, 1) * sizeof note)};
    for (size_t i = 0; i < plan->step_count; i++) {
        note.atomics += plan->steps[i].instruction.is_atomic;
    }
    FOR_EACH(access, plan->accesses) {
        note.block_bytes +=
            (access->operand->reads + access->operand->writes) * sizeof(struct access_note);
    }
    return note;
}

static void write_event_note(const struct writer *writer, size_t id, size_t word,
                             struct event_note note) {
    unsigned long long halves[2];
    _Static_assert(sizeof halves == sizeof note, "it has no holes");
    memcpy(halves, &note, sizeof note);
    WRITE(writer, LABEL NOTE ": .quad %#llx,%#llx", id, word, halves[0], halves[1]);
}

static void write_notes_of_event(const struct record_plan *plan, size_t index,
                                 const struct writer *writer) {
    const struct planned_event *event = &plan->events.items[index];
    const struct memory_operand *operand = operand_of(plan, event);
    struct event_note note = index == 0 ? note_of_block(plan) : (struct event_note){0};
    note.kind = (uint8_t)operand->kind;
    note.words = (uint8_t)words_of(operand);
    note.loads_pointer = event->has_pointer;
    note.displacement = (int16_t)(labs(event->low) < INT16_MAX ? event->low : 0);
    note.lanes = (uint8_t)operand->lanes;
    note.index_bytes = (uint8_t)operand->index_bytes;
    note.index_scale = (uint8_t)operand->index_scale;
    FOR_EACH(access, plan->accesses) {
        note.access_count +=
            access->event == index ? access->operand->reads + access->operand->writes : 0;
    }
    write_event_note(writer, plan->steps->id, event->word, note);
    FOR_EACH(access, plan->accesses) {
        for (int is_store = !access->operand->reads;
             access->event == index && is_store <= access->operand->writes; is_store++) {
            WRITE(writer, ".long " LABEL ORIGINAL "-.\n.byte %ld,%zu,%d,0", access->step->id,
                  access->offset - event->low, access->operand->bytes, is_store);
        }
    }
}

void write_notes(const struct record_plan *plan, const struct writer *writer) {
    if (plan->return_mark.place) {
        WRITE(writer, ".set " LABEL NOTE ",.+%d", plan->steps->id, plan->return_mark.word,
              RETURN_MARK);
    }
    if (plan->call_mark.place) {
        WRITE(writer, ".set " LABEL NOTE ",.+%d\n.long " LABEL ORIGINAL "-.,0", plan->steps->id,
              plan->call_mark.word, CALL_MARK, plan->steps[plan->step_count - 1].id);
    }
    if (plan->is_only_counted) {
        write_event_note(writer, plan->steps->id, 0, note_of_block(plan));
    }
    for (size_t i = 0; i < plan->events.count; i++) {
        write_notes_of_event(plan, i, writer);
    }
}
