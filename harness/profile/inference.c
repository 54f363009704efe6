#include "profile/inference.h"

#include "base/debug/variables.h"
#include "base/storage.h"
#include "base/text.h"
#include "profile/candidates.h"
#include "profile/values.h"

enum { DEEPEST_CHAIN = 16, MOST_JOINS = 48, MOST_STARTS = 12, DEEPEST_EXPRESSION = 8 };
/* A smaller variable on the stack is not worth telling from its neighbours. */
enum { LEAST_LOCAL_ARRAY = 4096 };

/* An object of a type is at `address`. */
struct fact {
    const struct value *address;
    const struct debug_type *type; /* or of a pointer to it, since that is quicker to read */
    bool is_pointer;
    struct data_name name;
    uint64_t start, end; /* of the code in which that is sure */
};

/* What a joined value starts as, and the steps by which loops move it. */
struct recurrence {
    input_list starts, passed; /* the second are other joined values on the way */
    struct displacement steps;
    bool has_choice; /* of offsets from one pointer, which is among the steps but is no walk */
};

struct symbol_notes {
    LIST_OF(struct fact) facts; /* whose addresses have the symbol */
    struct recurrence *recurrence;
};

struct inference {
    const struct debug_file *file;
    struct arena scratch;
    struct symbolic_run run;
    struct function_variables variables;
    size_t next_location;
    LIST_OF(const struct variable_location *) current_locations;
    LIST_OF(struct input) operands; /* their addresses */
    struct hash_map known_facts, resolved;
};

static struct symbol_notes *notes_of(struct inference *inference, struct symbol *symbol) {
    if (!symbol->data) {
        symbol->data = arena_allocate(&inference->scratch, 1, sizeof(struct symbol_notes));
    }
    return symbol->data;
}

/* --- Learns facts from the variables. */

static void add_fact(struct inference *inference, struct fact fact) {
    uint64_t key = digest_word(digest_pair((uintptr_t)fact.address, (uintptr_t)fact.type),
                               fact.start ^ fact.end << 32);
    if (!fact.address || map_find(&inference->known_facts, key)) {
        return;
    }
    map_put(&inference->known_facts, key, inference);
    for (size_t i = 0; i < fact.address->count; i++) {
        if (fact.address->terms[i].factor == 1) {
            struct symbol_notes *notes = notes_of(inference, fact.address->terms[i].symbol);
            *LIST_APPEND(&inference->scratch, notes->facts) = fact;
        }
    }
}

static bool is_pointer(struct type_part part) {
    enum debug_kind kind = bare_type(part.type)->kind;
    return part.offset == 0 && (kind == DEBUG_POINTER || kind == DEBUG_REFERENCE);
}

/* The word at an offset in a variable has that value. */
static void learn_word(struct inference *inference, struct fact variable, size_t offset,
                       const struct value *value) {
    if (value && value->count > 0) {
        struct candidate whole = {variable.type, {(int64_t)offset}, variable.name};
        struct fact fact = {value, .is_pointer = true, .start = variable.start, variable.end};
        struct type_part leaf = leaf_of_candidate(&whole, &fact.name, &inference->scratch);
        fact.type = leaf.type;
        fact.name = name_of_items(fact.name, &inference->scratch);
        fact.address = is_pointer(leaf) ? value : NULL;
        add_fact(inference, fact);
    }
}

static const struct value *operand_of_step(struct symbolic_run *run, struct location_step step,
                                           const struct state *state) {
    bool is_register = step.operand >= 0 && step.operand + 1 < TEMPORARY_REGISTER;
    switch (step.operation) {
    case PUSH_REGISTER:
        return is_register ? state->of[step.operand + 1] : NULL;
    case PUSH_ENTRY_VALUE:
        return is_register ? value_at_entry(run, (unsigned)step.operand + 1) : NULL;
    case PUSH_FRAME:
        return add_values(run, value_at_entry(run, run->effects->base), 1,
                          constant_value(run, run->effects->scale));
    case PUSH_ADDRESS:
        return add_values(run, symbol_value(run, (struct symbol){SYMBOL_MODULE}), 1,
                          constant_value(run, step.operand));
    default:
        return constant_value(run, step.operand);
    }
}

static const struct value *combine(struct symbolic_run *run, enum location_operation operation,
                                   const struct value *left, const struct value *right) {
    if (operation == SHIFT_BY_TOP) {
        bool is_known = right && right->count == 0 && (uint64_t)right->constant < 31;
        right = is_known ? constant_value(run, INT64_C(1) << right->constant) : NULL;
    }
    return operation == DIVIDE_BY_TOP ? NULL
           : operation >= MULTIPLY_TOP
               ? multiply_values(run, left, right)
               : add_values(run, left, operation == ADD_TOP ? 1 : -1, right);
}

static const struct value *evaluate(struct symbolic_run *run, const location_step_list *steps,
                                    size_t position, const struct state *state) {
    const struct value *stack[DEEPEST_EXPRESSION];
    size_t depth = 0;
    FOR_EACH(step, *steps) {
        if (step->operation < ADD_TOP && depth < DEEPEST_EXPRESSION) {
            stack[depth++] = operand_of_step(run, *step, state);
        } else if (step->operation == LOAD_TOP && depth > 0) {
            stack[depth - 1] = loaded_value(run, position, state, stack[depth - 1]);
        } else if (step->operation >= ADD_TOP && depth > 1) {
            depth--;
            stack[depth - 1] = combine(run, step->operation, stack[depth - 1], stack[depth]);
        } else {
            return NULL;
        }
    }
    return depth == 1 ? *stack : NULL;
}

static struct data_name name_of_variable(const struct local_variable *variable) {
    bool is_users =
        variable->name && !variable->is_from_library && !text_matches(variable->name, "__* this");
    return is_users ? (struct data_name){LOCAL_NAME, variable->name, variable->function,
                                         variable->depth, variable->line}
                    : (struct data_name){NO_NAME};
}

static void learn_location(struct inference *inference, const struct variable_location *location,
                           size_t position, const struct state *state) {
    struct symbolic_run *run = &inference->run;
    const struct value *value = evaluate(run, &location->steps, position, state);
    struct fact variable = {value, location->variable->type,
                            .name = name_of_variable(location->variable), location->start,
                            location->end};
    if (location->is_value || location->is_piece) {
        learn_word(inference, variable, location->offset,
                   location->is_value ? value : loaded_value(run, position, state, value));
        return;
    }
    struct fact whole = variable;
    whole.name =
        element_of(whole.type) ? name_of_items(whole.name, &inference->scratch) : whole.name;
    add_fact(inference, whole);
    for (size_t i = 0; is_on_stack(value) && i < run->slots.count; i++) {
        const struct value *slot = run->slots.items[i];
        uint64_t offset = (uint64_t)slot->constant - (uint64_t)value->constant;
        if (offset < variable.type->bytes && slot->terms->symbol == value->terms->symbol) {
            learn_word(inference, variable, offset, state->of[OUTLINE_REGISTERS + i]);
        }
    }
}

/* A location is learnt where it starts, and again in each block, where values may have joined. One
 * in memory is also learnt after each store. */
static void learn_state(void *context, size_t position, const struct state *state,
                        bool starts_block) {
    struct inference *inference = context;
    uint64_t code = code_of(&inference->run, position);
    size_t first_new = inference->current_locations.count;
    while (inference->next_location < inference->variables.locations.count &&
           inference->variables.locations.items[inference->next_location].start <= code) {
        *LIST_APPEND(&inference->scratch, inference->current_locations) =
            &inference->variables.locations.items[inference->next_location++];
    }
    bool follows_store = position > 0 && inference->run.effects[position - 1].kind == EFFECT_STORE;
    size_t kept = starts_block || follows_store ? 0 : first_new;
    for (size_t i = kept; i < inference->current_locations.count; i++) {
        const struct variable_location *location = inference->current_locations.items[i];
        if (code < location->end) {
            inference->current_locations.items[kept++] = location;
        }
        if (code < location->end && (starts_block || i >= first_new || !location->is_value)) {
            learn_location(inference, location, position, state);
        }
    }
    inference->current_locations.count = kept;
    enum effect_kind kind = inference->run.effects[position].kind & EFFECT_KIND_MASK;
    if (kind == EFFECT_READ || kind == EFFECT_WRITE) {
        *LIST_APPEND(&inference->scratch, inference->operands) =
            (struct input){sum_of_effect(&inference->run, position, state), position};
    }
}

static void learn_results(struct inference *inference) {
    struct symbolic_run *run = &inference->run;
    LIST_SORT(inference->variables.results, compare_u64);
    const struct call_result *result = inference->variables.results.items;
    for (size_t i = 0, left = inference->variables.results.count; left > 0 && i + 2 < run->count;
         i++) {
        while (left > 0 && result->return_address <= code_of(run, i)) {
            result++, left--;
        }
        if (left > 0 && run->effects[i].kind == EFFECT_CALL &&
            result->return_address <= code_of(run, i + 2)) {
            learn_word(inference, (struct fact){.type = result->type, .end = UINT64_MAX}, 0,
                       symbol_value(run, (struct symbol){SYMBOL_RESULT, i}));
        }
    }
}

/* --- Loops. */

static bool is_merged(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_JOINED || symbol->kind == SYMBOL_EITHER;
}

/* The merged symbols that have been reached, each as the first one minus a constant. */
struct unwinding {
    struct term reached[MOST_JOINS];
    size_t count, current;
    size_t reached_from[MOST_JOINS];
};

static bool closes_loop(const struct unwinding *unwinding, size_t index) {
    size_t on_way = unwinding->current;
    while (on_way > index) {
        on_way = unwinding->reached_from[on_way];
    }
    return on_way == index;
}

/* Returns false unless the value is one of them, moved by some step. */
static bool note_step(struct recurrence *recurrence, const struct unwinding *unwinding,
                      const struct value *value) {
    for (const struct term *term = value->terms; term < value->terms + value->count; term++) {
        for (size_t i = 0; term->factor == 1 && i < unwinding->count; i++) {
            if (unwinding->reached[i].symbol != term->symbol) {
                continue;
            }
            int64_t step = (int64_t)((uint64_t)value->constant - unwinding->reached[i].factor);
            add_stride(&recurrence->steps, step);
            recurrence->has_choice |= step != 0 && !closes_loop(unwinding, i);
            for (size_t other = 0; other < value->count; other++) {
                add_stride(&recurrence->steps,
                           &value->terms[other] == term ? 0 : value->terms[other].factor);
            }
            return true;
        }
    }
    return false;
}

static const struct recurrence *recurrence_of(struct inference *inference, struct symbol *symbol) {
    struct symbol_notes *notes = notes_of(inference, symbol);
    if (notes->recurrence) {
        return notes->recurrence;
    }
    struct symbolic_run *run = &inference->run;
    struct recurrence *found = notes->recurrence = arena_allocate(run->arena, 1, sizeof *found);
    struct unwinding unwinding = {{{symbol}}, 1};
    for (; unwinding.current < unwinding.count; unwinding.current++) {
        struct term current = unwinding.reached[unwinding.current];
        input_list inputs = inputs_of(run, current.symbol);
        FOR_EACH(input, inputs) {
            const struct value *value = input->value =
                add_values(run, input->value, 1, constant_value(run, current.factor));
            if (note_step(found, &unwinding, value)) {
                continue;
            }
            if (value->count == 1 && value->terms->factor == 1 && is_merged(value->terms->symbol) &&
                unwinding.count < MOST_JOINS) {
                unwinding.reached_from[unwinding.count] = unwinding.current;
                unwinding.reached[unwinding.count++] =
                    (struct term){value->terms->symbol, value->constant};
                *LIST_APPEND(run->arena, found->passed) = *input;
            } else {
                *LIST_APPEND(run->arena, found->starts) = *input;
            }
        }
    }
    return found;
}

static void add_strides(struct displacement *to, const struct displacement *more, int64_t factor) {
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        add_stride(to, (int64_t)(more->strides[i] * (uint64_t)factor));
    }
}

/* Of a value without its pointer. A loop's counter need not start at 0. */
static struct displacement displacement_of(struct inference *inference, const struct value *value,
                                           size_t depth) {
    struct displacement whole = {value->constant};
    for (const struct term *term = value->terms; term < value->terms + value->count; term++) {
        struct displacement part = {0, {1}};
        const struct recurrence *loop =
            is_merged(term->symbol) && depth < 2 ? recurrence_of(inference, term->symbol) : NULL;
        for (size_t i = 0; loop && i < size_min(loop->starts.count, MOST_STARTS); i++) {
            struct displacement start =
                displacement_of(inference, loop->starts.items[i].value, depth + 1);
            part = i > 0 ? part : loop->steps;
            part.offset = i > 0 ? part.offset : start.offset;
            add_strides(&part, &start, 1);
            add_stride(&part, (int64_t)((uint64_t)start.offset - (uint64_t)part.offset));
        }
        bool is_any = false;
        for (size_t i = 0; i < MOST_STRIDES; i++) {
            is_any |= part.strides[i] == 1;
        }
        whole.offset = (int64_t)((uint64_t)whole.offset +
                                 (is_any ? 0 : (uint64_t)term->factor * (uint64_t)part.offset));
        add_strides(&whole, is_any ? &(struct displacement){0, {1}} : &part, term->factor);
    }
    return whole;
}

/* --- Finds the candidates for an address. */

/* False if the rest takes away a pointer, and so is no displacement. */
static bool find_place(struct inference *inference, const struct value *address,
                       const struct value *object, struct displacement *place) {
    const struct value *rest = add_values(&inference->run, address, -1, object);
    bool is_found = rest;
    for (size_t i = 0; rest && i < rest->count; i++) {
        is_found &= rest->terms[i].factor != -1 && rest->terms[i].symbol->kind != SYMBOL_STACK &&
                    rest->terms[i].symbol->kind != SYMBOL_MODULE;
    }
    *place = is_found ? displacement_of(inference, rest, 0) : *place;
    return is_found && place->offset == (int32_t)place->offset;
}

static void add_global(struct inference *inference, struct candidates *found,
                       const struct debug_global *global, struct displacement place) {
    const struct debug_type *type = read_debug_type(inference->file, global->type);
    struct data_name name = {LASTING_NAME,
                             debug_name(inference->file, global->id, &inference->scratch)};
    name = type && element_of(type) ? name_of_items(name, &inference->scratch) : name;
    add_candidate(found, (struct candidate){type, place, name, .is_sure = true, .is_global = true});
}

/* In `table[i - 1]`, the constant points into the global before the table. So the address itself
 * must tell, unless it is fixed or the type has that stride. */
static void match_module(struct inference *inference, struct candidates *found,
                         struct displacement place) {
    const struct debug_global *global = debug_global_at(inference->file, (uint64_t)place.offset);
    const struct debug_global *next =
        debug_global_at(inference->file, (uint64_t)place.offset + *place.strides);
    if (next) {
        place.offset += (global == next ? 0 : (int64_t)*place.strides) - (int64_t)next->address;
        add_global(inference, found, next, place);
    }
}

static bool is_sure_at(const struct fact *fact, uint64_t code) {
    return fact->start <= code && code < fact->end;
}

static const struct debug_type *type_of_fact(const struct inference *inference,
                                             const struct fact *fact) {
    return fact->is_pointer ? read_pointee(inference->file, fact->type) : fact->type;
}

/* A variable from elsewhere in the function may be a cast that is made only on another path. So it
 * counts only if no variable here has a struct at that same address. */
static void match_facts(struct inference *inference, struct candidates *found,
                        const struct value *address, struct symbol *symbol, uint64_t code) {
    const struct value *structs[MOST_CANDIDATES];
    size_t struct_count = 0;
    bool is_shared = symbol->kind == SYMBOL_STACK || symbol->kind == SYMBOL_MODULE;
    for (int is_sure = 1; is_sure >= is_shared; is_sure--) {
        FOR_EACH(fact, notes_of(inference, symbol)->facts) {
            struct candidate candidate = {
                .name = fact->name, is_sure, .is_declared = is_sure || code == fact->end};
            bool is_taken = false;
            for (size_t i = 0; i < struct_count; i++) {
                is_taken |= structs[i] == fact->address;
            }
            if (is_sure_at(fact, code) != is_sure || (is_taken && !is_sure) ||
                !find_place(inference, address, fact->address, &candidate.place) ||
                !(candidate.type = type_of_fact(inference, fact))) {
                continue;
            }
            if (is_sure && !is_taken && struct_count < MOST_CANDIDATES &&
                is_users_struct(candidate.type)) {
                structs[struct_count++] = fact->address;
            }
            if (!is_shared || (uint64_t)candidate.place.offset < candidate.type->bytes) {
                add_candidate(found, candidate);
            }
        }
    }
}

/* From the facts alone. */
static struct candidates match(struct inference *inference, struct input address) {
    struct candidates found = {0};
    for (size_t i = 0; address.value && i < address.value->count; i++) {
        if (address.value->terms[i].factor == 1) {
            match_facts(
                inference, &found, address.value, address.value->terms[i].symbol,
                code_of(&inference->run, size_min(address.position, inference->run.count - 1)));
        }
    }
    return found;
}

static const struct candidates *resolve(struct inference *inference, struct input address,
                                        size_t depth);

static void follow_load(struct inference *inference, struct candidates *found,
                        const struct symbol *load, struct displacement place, size_t depth) {
    const struct candidate *source = best_candidate(
        resolve(inference, (struct input){load->operands[0], load->position}, depth + 1));
    struct candidate candidate = {.place = place, .is_sure = true};
    struct type_part leaf = source ? leaf_of_candidate(source, &candidate.name, &inference->scratch)
                                   : (struct type_part){0};
    if (source && !source->is_guess && is_pointer(leaf)) {
        candidate.type = read_pointee(inference->file, leaf.type);
        candidate.name = name_of_items(candidate.name, &inference->scratch);
        add_candidate(found, candidate);
    }
}

/* Keeps those that the other way has too, unless it has none. Ways to different offsets must be in
 * one array, or they may be casts to different types. */
static void agree(struct candidates *agreed, const struct candidates *way) {
    size_t kept = 0;
    for (size_t i = 0; way->count > 0 && i < agreed->count; i++) {
        struct candidate *own = &agreed->items[i];
        const struct candidate *nearest = NULL;
        for (const struct candidate *other = way->items; other < way->items + way->count; other++) {
            bool is_nearer = !nearest || other->place.offset == own->place.offset;
            nearest = is_nearer && is_same_type(other->type, own->type) ? other : nearest;
        }
        if (nearest) {
            add_strides(&own->place, &nearest->place, 1);
            add_stride(&own->place, nearest->place.offset - own->place.offset);
            own->name = text_equal(own->name.text, nearest->name.text)
                            ? own->name
                            : (struct data_name){NO_NAME};
            struct candidate from_other = *own;
            from_other.place.offset = nearest->place.offset;
            agreed->items[kept] = *own;
            kept += settle_candidate(&from_other).part.type != NULL;
        }
    }
    agreed->count = way->count > 0 ? kept : agreed->count;
}

static void follow_starts(struct inference *inference, struct candidates *found,
                          const struct recurrence *loop, const struct value *rest, size_t depth) {
    struct candidates agreed = {0};
    bool has_any = false, has_unknown_start = false;
    for (size_t i = 0; i < size_min(loop->starts.count + loop->passed.count, MOST_STARTS); i++) {
        bool is_start = i < loop->starts.count;
        struct input way =
            is_start ? loop->starts.items[i] : loop->passed.items[i - loop->starts.count];
        way.value = add_values(&inference->run, rest, 1, way.value);
        struct candidates on_way =
            is_start ? *resolve(inference, way, depth + 2) : match(inference, way);
        if (!has_any) {
            agreed = on_way;
        } else if (is_start) {
            agree(&agreed, &on_way);
        }
        has_any |= on_way.count > 0;
        has_unknown_start |= is_start && on_way.count == 0;
    }
    for (size_t i = 0; i < agreed.count; i++) {
        struct candidate candidate = agreed.items[i];
        candidate.name =
            has_unknown_start && candidate.is_global ? (struct data_name){NO_NAME} : candidate.name;
        candidate.is_declared = false;
        add_strides(&candidate.place, &loop->steps, 1);
        for (size_t j = 0; j < MOST_STRIDES; j++) {
            uint64_t step = loop->steps.strides[j];
            candidate.is_guess &= step == 0 || step % candidate.type->bytes != 0;
        }
        if (!loop->has_choice || !is_users_struct(candidate.type) ||
            settle_candidate(&candidate).is_exact) {
            add_candidate(found, candidate);
        }
    }
}

static void follow_symbol(struct inference *inference, struct candidates *found,
                          const struct value *address, struct symbol *symbol, size_t depth) {
    const struct value *alone = symbol_value(&inference->run, *symbol);
    struct displacement place = {0};
    if (!find_place(inference, address, alone, &place)) {
        return;
    }
    const struct debug_global *named =
        symbol->kind == SYMBOL_GLOBAL
            ? debug_global_named(inference->file, (uint32_t)symbol->number)
            : NULL;
    if (named) {
        add_global(inference, found, named, place);
    } else if (symbol->kind == SYMBOL_MODULE) {
        match_module(inference, found, place);
    } else if (symbol->kind == SYMBOL_LOADED) {
        follow_load(inference, found, symbol, place, depth);
    } else if (is_merged(symbol)) {
        follow_starts(inference, found, recurrence_of(inference, symbol),
                      add_values(&inference->run, address, -1, alone), depth);
    }
}

/* An address that is met again on the way, as in a list, has what has been found so far. */
static const struct candidates *resolve(struct inference *inference, struct input address,
                                        size_t depth) {
    static const struct candidates none;
    uint64_t key = digest_pair((uintptr_t)address.value, address.position);
    struct candidates *found = map_find(&inference->resolved, key);
    if (found || !address.value || depth > DEEPEST_CHAIN) {
        return found ? found : &none;
    }
    found =
        map_put(&inference->resolved, key, arena_allocate(&inference->scratch, 1, sizeof *found));
    *found = match(inference, address);
    for (size_t i = 0; i < address.value->count; i++) {
        if (address.value->terms[i].factor == 1) {
            follow_symbol(inference, found, address.value, address.value->terms[i].symbol, depth);
        }
    }
    return found;
}

/* --- The accesses. */

static size_t bytes_of_local(struct inference *inference, struct input address) {
    uint64_t code = code_of(&inference->run, address.position);
    size_t bytes = 0;
    for (size_t i = 0; i < address.value->count; i++) {
        struct symbol *symbol = address.value->terms[i].symbol;
        FOR_EACH(fact, notes_of(inference, symbol)->facts) {
            uint64_t offset = (uint64_t)address.value->constant - (uint64_t)fact->address->constant;
            if (symbol->kind == SYMBOL_STACK && !fact->is_pointer && offset < fact->type->bytes &&
                is_sure_at(fact, code)) {
                bytes = size_max(bytes, fact->type->bytes);
            }
        }
    }
    return bytes;
}

/* A compiler loads a pointer again after each store that may have changed it. */
static bool is_same_term(struct term a, struct term b) {
    return a.factor == b.factor &&
           (a.symbol == b.symbol ||
            (a.symbol->kind == SYMBOL_LOADED && b.symbol->kind == SYMBOL_LOADED &&
             *a.symbol->operands == *b.symbol->operands));
}

/* Whether the function uses the same place in another item, through the same pointer. */
static bool has_neighbour(const struct inference *inference, const struct value *address,
                          size_t bytes) {
    bool found = false;
    FOR_EACH(other, inference->operands) {
        const struct value *value = other->value;
        bool is_neighbour =
            value && value->constant != address->constant && value->count == address->count &&
            (int32_t)(value->constant - (uint64_t)address->constant) % (int64_t)bytes == 0;
        for (size_t i = 0; is_neighbour && i < value->count; i++) {
            is_neighbour = is_same_term(value->terms[i], address->terms[i]);
        }
        found |= is_neighbour;
    }
    return found;
}

static struct inferred_access infer_access(struct inference *inference, struct input address,
                                           struct arena *arena) {
    const struct effect *effect = &inference->run.effects[address.position];
    struct inferred_access access = {code_of(&inference->run, address.position),
                                     (effect->kind & EFFECT_KIND_MASK) == EFFECT_WRITE,
                                     is_on_stack(address.value) &&
                                         bytes_of_local(inference, address) < LEAST_LOCAL_ARRAY};
    const struct candidate *best =
        access.is_local ? NULL : best_candidate(resolve(inference, address, 0));
    if (!best || (best->is_guess && !has_neighbour(inference, address.value, best->type->bytes))) {
        return access;
    }
    struct settled_part settled = settle_candidate(best);
    struct data_name name;
    leaf_of_candidate(best, &name, &inference->scratch);
    access.part = settled.part;
    access.is_exact = settled.is_exact;
    /* Bytes that are read several at a time have been cast to something else. */
    access.is_weak = best->is_guess || (settled.part.type->bytes == 1 && effect->target > 1);
    access.array = is_users_struct(settled.part.type) ? NULL : arena_text(arena, name.text);
    access.function = name.function;
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        uint64_t stride = best->place.strides[i];
        access.stride = stride - 1 < access.stride - 1 ? stride : access.stride;
    }
    return access;
}

inferred_access_list infer_accesses(const struct debug_file *file, const struct effect *effects,
                                    size_t count, uint64_t address, struct arena *arena) {
    struct inference inference = {file};
    inference.run = (struct symbolic_run){&inference.scratch, effects, count, address};
    inference.variables =
        read_function_variables(file, code_of(&inference.run, 0), &inference.scratch);
    run_on_symbols(&inference.run);
    visit_states(&inference.run, learn_state, &inference);
    learn_results(&inference);
    inferred_access_list accesses = {
        arena_allocate(arena, inference.operands.count, sizeof *accesses.items)};
    FOR_EACH(operand, inference.operands) {
        accesses.items[accesses.count++] = infer_access(&inference, *operand, arena);
    }
    symbolic_run_free(&inference.run);
    map_free(&inference.known_facts);
    map_free(&inference.resolved);
    arena_free(&inference.scratch);
    return accesses;
}
