#include "profile/values.h"

#include "base/storage.h"

#include <assert.h>

/* Each pass can find what one more level of loops changes. */
enum { MOST_PASSES = 32 };

typedef LIST_OF(struct flow_block *) block_list;

struct flow_block {
    size_t first, end; /* positions */
    block_list predecessors, successors;
    size_t rank; /* in reverse postorder, from 1; 0 if it is never reached */
    bool is_seen, has_run;
    struct state start, last;
    bool varies[OUTLINE_REGISTERS + MOST_SLOTS]; /* in a loop that comes back here */
};

/* --- Values. */

static const struct value *intern_value(struct symbolic_run *run, const struct value *value) {
    uint64_t key = scramble((uint64_t)value->constant);
    for (size_t i = 0; i < value->count; i++) {
        key = digest_pair(key + value->terms[i].symbol->serial, (uint64_t)value->terms[i].factor);
    }
    const struct value *known = map_find(&run->values, key);
    return known ? known : map_put(&run->values, key, arena_copy(run->arena, value, sizeof *value));
}

const struct value *constant_value(struct symbolic_run *run, int64_t constant) {
    return intern_value(run, &(struct value){constant});
}

const struct value *symbol_value(struct symbolic_run *run, struct symbol symbol) {
    uint64_t key = digest_word(digest_pair(symbol.kind, symbol.number), symbol.position);
    key =
        digest_word(digest_word(key, (uintptr_t)symbol.operands[0]), (uintptr_t)symbol.operands[1]);
    const struct value *known = map_find(&run->symbols, key);
    if (known) {
        return known;
    }
    symbol.serial = run->symbols.count;
    struct value alone = {0, 1, {{arena_copy(run->arena, &symbol, sizeof symbol), 1}}};
    return map_put(&run->symbols, key, (void *)intern_value(run, &alone));
}

/* Sums wrap around, as in the processor. */
static int64_t add_product(int64_t left, int64_t factor, int64_t right) {
    return (int64_t)((uint64_t)left + (uint64_t)factor * (uint64_t)right);
}

const struct value *add_values(struct symbolic_run *run, const struct value *left, int64_t factor,
                               const struct value *right) {
    if (!left || !right) {
        return NULL;
    }
    struct value sum = {add_product(left->constant, factor, right->constant)};
    const struct term *a = left->terms, *b = right->terms;
    const struct term *end_of_a = a + left->count, *end_of_b = b + right->count;
    while (a < end_of_a || b < end_of_b) {
        bool takes_a = a < end_of_a && (b == end_of_b || a->symbol->serial <= b->symbol->serial);
        bool takes_b = b < end_of_b && (!takes_a || a->symbol == b->symbol);
        struct term term = {takes_a ? a->symbol : b->symbol,
                            add_product(takes_a ? a->factor : 0, factor, takes_b ? b->factor : 0)};
        a += takes_a;
        b += takes_b;
        if (term.factor != 0 && (sum.count == MOST_TERMS || term.factor != (int32_t)term.factor)) {
            return NULL;
        }
        if (term.factor != 0) {
            sum.terms[sum.count++] = term;
        }
    }
    return intern_value(run, &sum);
}

const struct value *multiply_values(struct symbolic_run *run, const struct value *left,
                                    const struct value *right) {
    const struct value *zero = constant_value(run, 0);
    return left && left->count == 0     ? add_values(run, zero, left->constant, right)
           : right && right->count == 0 ? add_values(run, zero, right->constant, left)
                                        : NULL;
}

bool is_on_stack(const struct value *address) {
    bool found = false;
    for (size_t i = 0; address && i < address->count; i++) {
        found |= address->terms[i].symbol->kind == SYMBOL_STACK && address->terms[i].factor == 1;
    }
    return found;
}

const struct value *value_at_entry(struct symbolic_run *run, unsigned number) {
    bool is_stack = number == run->effects->base;
    return symbol_value(run, (struct symbol){is_stack ? SYMBOL_STACK : SYMBOL_ARGUMENT, 0, number});
}

/* The same from one pass to the next. */
static const struct value *some_number(struct symbolic_run *run, size_t position) {
    return symbol_value(run, (struct symbol){SYMBOL_NUMBER, position});
}

/* What is known of an index is only what it is a multiple of. */
static const struct value *multiple_like(struct symbolic_run *run, size_t position,
                                         const struct value *value) {
    if (!value || value->count == 0 || value->constant != (int32_t)value->constant) {
        return value;
    }
    uint64_t divisor = (uint64_t)llabs(value->constant);
    for (size_t i = 0; i < value->count; i++) {
        divisor = greatest_common_divisor(divisor, (uint64_t)llabs(value->terms[i].factor));
    }
    return multiply_values(run, constant_value(run, (int64_t)divisor), some_number(run, position));
}

/* --- Effects. */

static enum effect_kind kind_at(const struct symbolic_run *run, size_t position) {
    return run->effects[position].kind & EFFECT_KIND_MASK;
}

const struct value *sum_of_effect(struct symbolic_run *run, size_t position,
                                  const struct state *state) {
    const struct effect *effect = &run->effects[position];
    const struct value *sum = constant_value(run, effect->constant);
    if (effect->kind & CONSTANT_IS_NAME) {
        sum = symbol_value(run, (struct symbol){SYMBOL_GLOBAL, 0, (uint32_t)effect->constant});
    } else if (effect->kind & CONSTANT_IS_ADDRESS) {
        uint64_t member =
            run->address + position * sizeof *effect + offsetof(struct effect, constant);
        sum = add_values(run, symbol_value(run, (struct symbol){SYMBOL_MODULE}), 1,
                         constant_value(run, (int64_t)member + effect->constant));
    }
    sum = effect->base ? add_values(run, sum, 1, state->of[effect->base]) : sum;
    return effect->index ? add_values(run, sum, effect->scale, state->of[effect->index]) : sum;
}

/* 0 unless it is known as a slot. */
static size_t slot_at(const struct symbolic_run *run, const struct value *address) {
    for (size_t i = 0; i < run->slots.count; i++) {
        if (run->slots.items[i] == address) {
            return OUTLINE_REGISTERS + i;
        }
    }
    return 0;
}

const struct value *loaded_value(struct symbolic_run *run, size_t position,
                                 const struct state *state, const struct value *address) {
    const struct value *stored = is_on_stack(address) ? state->of[slot_at(run, address)] : NULL;
    return stored || !address
               ? stored
               : symbol_value(run, (struct symbol){SYMBOL_LOADED, position, 0, {address}});
}

static void store(struct symbolic_run *run, struct state *state, const struct value *address,
                  int64_t bytes, const struct value *value) {
    if (!is_on_stack(address) || address->count > 1) {
        return;
    }
    for (size_t i = 0; i < run->slots.count; i++) {
        const struct value *slot = run->slots.items[i];
        if (slot->terms->symbol == address->terms->symbol &&
            (uint64_t)slot->constant - (uint64_t)address->constant + 7 < (uint64_t)bytes + 7) {
            state->of[OUTLINE_REGISTERS + i] = NULL;
        }
    }
    if (value && !slot_at(run, address) && run->slots.count < MOST_SLOTS) {
        *LIST_APPEND(run->arena, run->slots) = address;
    }
    state->of[slot_at(run, address)] = value;
    state->of[0] = NULL;
}

/* The function that is called may fill in a pointer that is null, or whose address it is given.
 * Other registers than its results keep their values: a compiler uses them again only if they do.
 */
static void forget_at_call(const struct symbolic_run *run, struct state *state) {
    for (size_t i = 1; i < OUTLINE_REGISTERS; i++) {
        if (i != run->effects->base && is_on_stack(state->of[i])) {
            state->of[slot_at(run, state->of[i])] = NULL;
        }
    }
    for (size_t i = OUTLINE_REGISTERS; i < OUTLINE_REGISTERS + run->slots.count; i++) {
        if (state->of[i] && state->of[i]->count == 0 && state->of[i]->constant == 0) {
            state->of[i] = NULL;
        }
    }
}

static const struct value *result_of(struct symbolic_run *run, size_t position,
                                     const struct state *state) {
    const struct effect *effect = &run->effects[position];
    const struct value *left = state->of[effect->base], *right = state->of[effect->index];
    switch (kind_at(run, position)) {
    case EFFECT_SUM:
        return sum_of_effect(run, position, state);
    case EFFECT_NARROW:
        return multiple_like(run, position, sum_of_effect(run, position, state));
    case EFFECT_PRODUCT:
        return multiply_values(run, left, right);
    case EFFECT_EITHER:
        return symbol_value(run, (struct symbol){SYMBOL_EITHER, position, 0, {left, right}});
    case EFFECT_LOAD:
        return loaded_value(run, position, state, sum_of_effect(run, position, state));
    case EFFECT_CALL:
        return symbol_value(run, (struct symbol){SYMBOL_RESULT, position});
    default:
        return NULL;
    }
}

static void apply_effect(struct symbolic_run *run, size_t position, struct state *state) {
    const struct effect *effect = &run->effects[position];
    enum effect_kind kind = kind_at(run, position);
    if (kind == EFFECT_STORE) {
        store(run, state, sum_of_effect(run, position, state), 8, state->of[effect->target]);
    } else if (kind == EFFECT_OVERWRITE) {
        store(run, state, sum_of_effect(run, position, state), effect->target, NULL);
    } else if (kind >= EFFECT_SUM && kind <= EFFECT_CALL && effect->target) {
        if (kind == EFFECT_CALL) {
            forget_at_call(run, state);
        }
        const struct value *result = result_of(run, position, state);
        if (effect->target == run->effects->base && !(is_on_stack(result) && result->count == 1)) {
            result = symbol_value(run, (struct symbol){SYMBOL_STACK, position});
        }
        state->of[effect->target] = result ? result : some_number(run, position);
    }
}

/* --- The flow of control. All computed jumps go through one block, which has no effects. */

static void connect(struct symbolic_run *run, struct flow_block *from, struct flow_block *to) {
    if (to) {
        *LIST_APPEND(run->arena, from->successors) = to;
        *LIST_APPEND(run->arena, to->predecessors) = from;
    }
}

static bool starts_block(const struct symbolic_run *run, size_t position) {
    return position == 0 || kind_at(run, position) == EFFECT_LABEL ||
           kind_at(run, position - 1) >= EFFECT_BRANCH;
}

static void find_blocks(struct symbolic_run *run) {
    size_t count = 1;
    for (size_t i = 0; i < run->count; i++) {
        count += starts_block(run, i);
    }
    run->blocks.items = arena_allocate(run->arena, count, sizeof *run->blocks.items);
    run->block_at = arena_allocate(run->arena, run->count, sizeof(struct flow_block *));
    struct flow_block *switchboard = &run->blocks.items[count - 1];
    struct hash_map labels = {0};
    for (size_t i = 0; i < run->count; i++) {
        if (starts_block(run, i)) {
            run->blocks.items[run->blocks.count++].first = i;
        }
        run->block_at[i] = &run->blocks.items[run->blocks.count - 1];
        run->block_at[i]->end = i + 1;
        if (kind_at(run, i) == EFFECT_LABEL) {
            map_put(&labels, (uint64_t)run->effects[i].constant, run->block_at[i]);
            connect(run, switchboard, run->effects[i].target ? run->block_at[i] : NULL);
        }
    }
    FOR_EACH(block, run->blocks) {
        enum effect_kind last = kind_at(run, block->end - 1);
        if (last == EFFECT_BRANCH || last == EFFECT_JUMP) {
            connect(run, block, map_find(&labels, (uint64_t)run->effects[block->end - 1].constant));
        }
        connect(run, block,
                last == EFFECT_COMPUTED_JUMP                       ? switchboard
                : last <= EFFECT_BRANCH && block + 1 < switchboard ? block + 1
                                                                   : NULL);
    }
    map_free(&labels);
}

static block_list in_reverse_postorder(struct symbolic_run *run) {
    size_t room = run->blocks.count + 1, next = room, depth = 1;
    struct flow_block **order = arena_allocate(run->arena, room, sizeof(struct flow_block *));
    struct visit {
        struct flow_block *block;
        size_t successor;
    } *path = arena_allocate(run->arena, room, sizeof *path);
    path->block = run->blocks.items;
    while (depth > 0) {
        struct visit *top = &path[depth - 1];
        top->block->is_seen = true;
        if (top->successor == top->block->successors.count) {
            top->block->rank = next;
            order[--next] = path[--depth].block;
        } else if (!top->block->successors.items[top->successor++]->is_seen) {
            path[depth++] = (struct visit){top->block->successors.items[top->successor - 1]};
        }
    }
    return (block_list){order + next, room - next};
}

static size_t variable_count(const struct symbolic_run *run) {
    return OUTLINE_REGISTERS + run->slots.count;
}

static void join_predecessors(struct symbolic_run *run, struct flow_block *block) {
    for (size_t i = 1; i < variable_count(run); i++) {
        const struct value *value = NULL;
        bool differs = false;
        FOR_EACH(other, block->predecessors) {
            const struct value *given =
                (*other)->rank > 0 && (*other)->rank < block->rank ? (*other)->last.of[i] : NULL;
            differs |= value && given && given != value;
            value = value ? value : given;
        }
        if (value && i != run->effects->base && (differs || block->varies[i])) {
            size_t position = block->end > 0 ? block->first : run->count;
            value = symbol_value(run, (struct symbol){SYMBOL_JOINED, position, i});
        }
        block->start.of[i] = value;
    }
}

/* Returns whether it has found that a loop changes something more. */
static bool run_block(struct symbolic_run *run, struct flow_block *block) {
    if (block != run->blocks.items) {
        join_predecessors(run, block);
    }
    block->last = block->start;
    for (size_t i = block->first; i < block->end; i++) {
        apply_effect(run, i, &block->last);
    }
    bool has_news = false;
    FOR_EACH(next, block->successors) {
        for (size_t i = 1; (*next)->rank <= block->rank && i < variable_count(run); i++) {
            const struct value *before = (*next)->start.of[i], *after = block->last.of[i];
            if (before && after && before != after && !(*next)->varies[i]) {
                (*next)->varies[i] = has_news = true;
            }
        }
    }
    return has_news;
}

void run_on_symbols(struct symbolic_run *run) {
    assert(run->count > 0);
    find_blocks(run);
    block_list order = in_reverse_postorder(run);
    for (unsigned i = 1; i < OUTLINE_REGISTERS; i++) {
        run->blocks.items->start.of[i] = value_at_entry(run, i);
    }
    bool has_news = true;
    for (size_t pass = 0; has_news && pass < MOST_PASSES; pass++) {
        has_news = false;
        FOR_EACH(block, order) {
            has_news |= run_block(run, *block);
        }
    }
    FOR_EACH(block, order) {
        (*block)->has_run = !has_news;
    }
}

void symbolic_run_free(struct symbolic_run *run) {
    map_free(&run->symbols);
    map_free(&run->values);
}

void visit_states(struct symbolic_run *run,
                  void (*visit)(void *context, size_t position, const struct state *state,
                                bool starts_block),
                  void *context) {
    FOR_EACH(block, run->blocks) {
        struct state state = block->start;
        for (size_t i = block->first; block->has_run && i < block->end; i++) {
            visit(context, i, &state, i == block->first);
            apply_effect(run, i, &state);
        }
    }
}

input_list inputs_of(struct symbolic_run *run, const struct symbol *symbol) {
    input_list inputs = {0};
    for (size_t i = 0; symbol->kind == SYMBOL_EITHER && i < 2; i++) {
        if (symbol->operands[i]) {
            *LIST_APPEND(run->arena, inputs) =
                (struct input){symbol->operands[i], symbol->position};
        }
    }
    if (symbol->kind == SYMBOL_JOINED) {
        const struct flow_block *block = symbol->position < run->count
                                             ? run->block_at[symbol->position]
                                             : &run->blocks.items[run->blocks.count];
        FOR_EACH(other, block->predecessors) {
            const struct value *value = (*other)->last.of[symbol->number];
            if (value) {
                *LIST_APPEND(run->arena, inputs) =
                    (struct input){value, (*other)->end > 0 ? (*other)->end - 1 : symbol->position};
            }
        }
    }
    return inputs;
}
