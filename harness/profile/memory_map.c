#include "profile/memory_map.h"

#include "base/storage.h"

#define LARGEST_BLOCK (UINT64_C(1) << 44)
enum { ARGUMENT_BYTES = 8 << 20, LARGEST_ARRAY_COOKIE = 64 };

static void count_block(const struct memory_block *block, ptrdiff_t change) {
    struct origin *origin = block->origin;
    origin->blocks += (size_t)change;
    origin->bytes += (size_t)change * block->bytes;
    origin->most_blocks = size_max(origin->most_blocks, origin->blocks);
    origin->most_bytes = size_max(origin->most_bytes, origin->bytes);
    if (origin->type) {
        count_items(origin->type, change, change * (ptrdiff_t)(block->bytes / origin->type->bytes));
    }
}

static void uncount_block(const struct memory_block *block) {
    count_block(block, -1);
}

static struct origin *intern_origin(struct memory_map *map, struct origin wanted) {
    uint64_t key =
        digest_word(wanted.place ? (uintptr_t)wanted.place : digest_text(wanted.kind, wanted.name),
                    (uintptr_t)wanted.type);
    struct origin *origin = map_find(&map->origins, key);
    if (!origin) {
        struct arena *arena = map->code->arena;
        wanted.name = wanted.place
                          ? arena_format(arena, "%s:%zu", wanted.place->file, wanted.place->line)
                          : wanted.name;
        origin = map_put(&map->origins, key, arena_copy(arena, &wanted, sizeof wanted));
    }
    return origin;
}

void memory_map_start(struct memory_map *map, struct code_map *code) {
    map->code = code;
    map->blocks.arena = map->watches.arena = code->arena;
    map->blocks.on_removal = map->watches.on_removal = uncount_block;
    map->unknown.origin = intern_origin(map, (struct origin){MEMORY_UNKNOWN, "other memory"});
    map->stack = intern_origin(map, (struct origin){MEMORY_STACK, "the stack"});
    map->static_data = intern_origin(map, (struct origin){MEMORY_STATIC, "other static data"});
}

void memory_map_free(struct memory_map *map) {
    block_map_free(&map->blocks);
    block_map_free(&map->watches);
    map_free(&map->origins);
    map_free(&map->watched_types);
}

static struct memory_block *add_counted(struct block_map *blocks, uint64_t start, uint64_t bytes,
                                        struct origin *origin) {
    struct memory_block *block = add_block(blocks, start, bytes);
    block->origin = origin;
    count_block(block, 1);
    return block;
}

void note_allocation(struct memory_map *map, uint64_t start, uint64_t bytes, uint64_t time,
                     const uint64_t *calls, size_t call_count) {
    const struct memory_block *other = block_at(&map->blocks, start);
    if (bytes == 0 || bytes > LARGEST_BLOCK || start >> 56 || (other && other->time > time)) {
        return;
    }
    struct origin origin = {MEMORY_HEAP, "allocated by code that is not traced"};
    for (size_t i = 0; i < call_count; i++) {
        const struct allocating_call *call = allocating_call_at(map->code, calls[i]);
        bool fits = call->type && (!call->is_guess || bytes == call->type->bytes ||
                                   bytes % call->type->bytes <= sizeof(size_t));
        origin.type = origin.type || !fits ? origin.type : call->type;
        origin.place = call->place ? call->place : origin.place;
        if (!call->place || call->is_site) {
            break;
        }
    }
    add_counted(&map->blocks, start, bytes, intern_origin(map, origin))->time = time;
}

void note_free(struct memory_map *map, uint64_t start, uint64_t time) {
    struct memory_block *block = block_at(&map->blocks, start);
    if (block && block->start == start && block->time <= time) {
        if (block->has_watches) {
            remove_blocks_in(&map->watches, start, block->bytes);
        }
        remove_block(&map->blocks, block);
    }
}

/* Globals join the map when they are first used. */
static struct memory_block *add_static_data(struct memory_map *map, uint64_t address) {
    const struct traced_module *module = module_at(map->code, address);
    if (!module || !module->debug) {
        return NULL;
    }
    const struct debug_global *global = debug_global_at(module->debug, address - module->bias);
    if (!global) {
        bool is_alone =
            address % 8 == 0 && !debug_global_at(module->debug, address + 7 - module->bias);
        return add_counted(&map->blocks, address, is_alone ? 8 : 1, map->static_data);
    }
    struct origin origin = {MEMORY_GLOBAL, debug_name(module->debug, global->id, map->code->arena),
                            .type = data_type_of(&map->code->types, module->debug, global->type)};
    return add_counted(&map->blocks, global->address + module->bias, global->bytes,
                       intern_origin(map, origin));
}

static struct memory_block *block_or_stack_at(struct memory_map *map, struct thread_stack *stack,
                                              uint64_t address) {
    struct memory_block *block = block_at(&map->blocks, address);
    if (block) {
        return block;
    }
    stack = address - stack->block.start < stack->block.bytes ? stack : map->main_stack;
    if (stack && address - stack->block.start < stack->block.bytes) {
        return address < stack->end_of_counted ? &stack->block : NULL;
    }
    block = add_static_data(map, address);
    return block ? block : &map->unknown;
}

static struct data_type *watched_type(struct memory_map *map, uint64_t variable) {
    const struct traced_module *module = module_at(map->code, variable);
    const struct debug_global *pointer =
        module && module->debug ? debug_global_at(module->debug, variable - module->bias) : NULL;
    struct data_type *type = map_find(&map->watched_types, (uintptr_t)pointer);
    if (pointer && !type) {
        debug_id pointee = debug_pointee(module->debug, pointer->type);
        type = data_type_of(&map->code->types, module->debug, pointee);
    }
    return type ? map_put(&map->watched_types, (uintptr_t)pointer, type) : NULL;
}

void note_watch(struct memory_map *map, struct thread_stack *stack, uint64_t start, uint64_t count,
                uint64_t variable) {
    struct data_type *type = watched_type(map, variable);
    struct memory_block *block = block_or_stack_at(map, stack, start);
    if (!type || !block || count == 0 || count > LARGEST_BLOCK / type->bytes || start >> 56) {
        return;
    }
    const struct origin *outer = block->origin;
    uint64_t bytes = count * type->bytes;
    bytes = block == &map->unknown ? bytes : size_min(bytes, block->start + block->bytes - start);
    struct origin *origin =
        intern_origin(map, (struct origin){outer->kind, outer->name, outer->place, type});
    if (origin != outer) {
        block->serial += !block->has_watches;
        block->has_watches = true;
        add_counted(&map->watches, start, bytes, origin);
    }
}

void note_stack(struct memory_map *map, struct thread_stack *stack, uint64_t top, uint64_t bytes) {
    bool is_main = !map->main_stack;
    map->main_stack = is_main ? stack : map->main_stack;
    *stack = (struct thread_stack){{top - bytes, bytes + (is_main ? ARGUMENT_BYTES : 0),
                                    stack->block.serial + 1, .origin = map->stack},
                                   is_main ? 0 : top};
}

static void descend(struct location *found, uint64_t address) {
    while (found->type->has_elements) {
        uint64_t offset = (address - found->start) % found->type->bytes;
        const struct data_field *field = &found->type->fields.items[field_at(found->type, offset)];
        if (!field->element || offset - field->offset >= field->bytes) {
            return;
        }
        found->type = field->element;
        found->start = address - offset + field->offset;
        found->bytes = field->bytes;
    }
}

struct location locate(struct memory_map *map, struct thread_stack *stack, uint64_t address) {
    const struct memory_block *block = block_or_stack_at(map, stack, address);
    const struct memory_block *watch =
        block && block->has_watches ? block_at(&map->watches, address) : NULL;
    block = watch ? watch : block;
    if (!block || block == &map->unknown || (block->origin == map->stack && !watch)) {
        /* A stack's size is a guess, and other memory may lie within it. */
        return (struct location){block, NULL, address - address % SMALL_PAGE, SMALL_PAGE,
                                 block && block != &map->unknown && !block->has_watches};
    }
    struct location found = {block, block->origin->type, block->start, block->bytes,
                             !block->has_watches};
    /* new[] keeps the count before items that have destructors. */
    size_t cookie = found.type && !watch && found.bytes != found.type->bytes
                        ? found.bytes % found.type->bytes
                        : 0;
    if (address - found.start < cookie || cookie > LARGEST_ARRAY_COOKIE) {
        return (struct location){block, NULL, address, 1};
    }
    found.start += cookie;
    found.bytes -= cookie;
    if (found.type) {
        descend(&found, address);
    }
    return found;
}
