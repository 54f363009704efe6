#include "profile/memory_map.h"

#include "base/storage.h"
#include "profile/type_parts.h"

enum { LARGEST_ARRAY_COOKIE = 64, LINE_BYTES = 64 };
/* The rest of a larger object is painted when it is used. */
enum { FARTHEST_PAINT = 2048 };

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
        digest_pair(wanted.place ? (uintptr_t)wanted.place : digest_text(wanted.kind, wanted.name),
                    (uintptr_t)wanted.type);
    struct origin *origin = map_find(&map->origins, key);
    if (!origin) {
        struct arena *arena = map->code->arena;
        wanted.name = wanted.place
                          ? arena_format(arena, "%s:%zu", wanted.place->file, wanted.place->line)
                          : wanted.name;
        wanted.number = (uint32_t)map->numbered_origins.count + 1;
        origin = map_put(&map->origins, key, arena_copy(arena, &wanted, sizeof wanted));
        *LIST_APPEND(arena, map->numbered_origins) = origin;
    }
    return origin;
}

void memory_map_start(struct memory_map *map, struct code_map *code, unsigned line_shift) {
    map->code = code;
    labels_start(&map->labels, line_shift, code->arena);
    map->blocks.on_removal = map->watches.on_removal = map->stacks.on_removal = uncount_block;
    map->unknown = intern_origin(map, (struct origin){MEMORY_UNKNOWN, "other memory"});
    map->stack = intern_origin(map, (struct origin){MEMORY_STACK, "the stack"});
    map->locals =
        shape_of(&map->labels, map->stack, named_array(&code->types, "local variables", 1), true);
    map->static_data = intern_origin(map, (struct origin){MEMORY_STATIC, "other static data"});
}

void memory_map_free(struct memory_map *map) {
    block_map_free(&map->blocks);
    block_map_free(&map->watches);
    block_map_free(&map->stacks);
    labels_free(&map->labels);
    map_free(&map->origins);
}

static struct memory_block *add_counted(struct block_map *blocks, uint64_t start, uint64_t bytes,
                                        struct origin *origin) {
    struct memory_block *block = add_block(blocks, start, bytes);
    block->origin = origin;
    origin->latest_start = start;
    origin->latest_bytes = bytes;
    count_block(block, 1);
    return block;
}

struct origin *origin_of_calls(struct memory_map *map, const uint64_t *calls, size_t count,
                               size_t *needed) {
    struct origin origin = {MEMORY_HEAP, "allocated by code that is not traced"};
    *needed = 0;
    for (size_t i = 0; i < count && *needed == 0; i++) {
        const struct allocating_call *call = allocating_call_at(map->code, calls[i]);
        origin.type = origin.type ? origin.type : call->type;
        origin.place = call->place ? call->place : origin.place;
        *needed = !call->place || call->is_site ? i + 1 : 0;
    }
    return intern_origin(map, origin);
}

void note_allocation(struct memory_map *map, uint64_t start, uint64_t time, uint64_t bytes,
                     struct origin *origin) {
    const struct memory_block *other = time > 0 ? block_at(&map->blocks, start) : NULL;
    if (bytes > 0 && bytes <= LARGEST_BLOCK && !(other && other->time > time)) {
        add_counted(&map->blocks, start, bytes, origin)->time = time;
        clear_labels(&map->labels, start, bytes);
    }
}

void note_free(struct memory_map *map, uint64_t start, uint64_t time, uint64_t bytes) {
    struct memory_block *block = block_starting_at(&map->blocks, start);
    if (!block || block->time > time) {
        return;
    }
    const struct memory_block whole = *block;
    bytes = bytes > 0 ? size_min(bytes, whole.bytes) : whole.bytes;
    if (whole.has_watches) {
        remove_blocks_in(&map->watches, start, bytes);
    }
    clear_labels(&map->labels, start, whole.bytes);
    remove_block(&map->blocks, block);
    if (bytes < whole.bytes) {
        block = add_counted(&map->blocks, start + bytes, whole.bytes - bytes, whole.origin);
        block->time = whole.time;
        block->has_watches = whole.has_watches;
    }
}

void note_module(struct memory_map *map, uint64_t start, uint64_t bytes) {
    remove_blocks_in(&map->blocks, start, bytes);
    remove_blocks_in(&map->watches, start, bytes);
    clear_labels(&map->labels, start, bytes);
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
    struct arena *arena = map->code->arena;
    const struct debug_type *type = read_debug_type(module->debug, global->type);
    struct origin origin = {MEMORY_GLOBAL, debug_name(module->debug, global->id, arena),
                            .type = intern_type(&map->code->types, type)};
    if (origin.type && origin.type->fields.count == 0) {
        origin.type =
            named_array(&map->code->types,
                        arena_format(arena, "%s%s", origin.name, element_of(type) ? "[]" : ""),
                        origin.type->bytes);
    }
    return add_counted(&map->blocks, global->address + module->bias, global->bytes,
                       intern_origin(map, origin));
}

/* NULL in other memory. A stack's size is a guess, and other memory may lie within it. */
static struct memory_block *any_block_at(struct memory_map *map, uint64_t address) {
    struct memory_block *block = block_at(&map->blocks, address);
    block = block ? block : add_static_data(map, address);
    return block ? block : block_at(&map->stacks, address);
}

static struct data_type *watched_type(struct memory_map *map, uint64_t variable) {
    const struct traced_module *module = module_at(map->code, variable);
    const struct debug_global *pointer =
        module && module->debug ? debug_global_at(module->debug, variable - module->bias) : NULL;
    const struct debug_type *type = pointer ? read_debug_type(module->debug, pointer->type) : NULL;
    return type ? intern_type(&map->code->types, read_pointee(module->debug, type)) : NULL;
}

void note_watch(struct memory_map *map, uint64_t start, uint64_t count, uint64_t variable) {
    struct data_type *type = watched_type(map, variable);
    if (!type || count == 0 || count > LARGEST_BLOCK / type->bytes || start >> 56) {
        return;
    }
    struct memory_block *block = any_block_at(map, start);
    const struct origin *outer = block ? block->origin : map->unknown;
    uint64_t bytes =
        size_min(count * type->bytes, block ? block->start + block->bytes - start : SIZE_MAX);
    struct origin *origin =
        intern_origin(map, (struct origin){outer->kind, outer->name, outer->place, type});
    const struct memory_block *same = block_at(&map->watches, start);
    if (origin == outer || (same && same->start == start && same->bytes == bytes &&
                            same->origin == origin && same->serial == map->watches.serial)) {
        return;
    }
    for (const struct memory_block *old; (old = block_at(&map->watches, start)) ||
                                         (old = block_at(&map->watches, start + bytes - 1));) {
        clear_labels(&map->labels, old->start, old->bytes);
        remove_blocks_in(&map->watches, old->start, old->bytes);
    }
    remove_blocks_in(&map->watches, start, bytes);
    add_counted(&map->watches, start, bytes, origin);
    clear_labels(&map->labels, start, bytes);
    if (block) {
        block->has_watches = true;
    }
}

void note_stack(struct memory_map *map, uint64_t top, uint64_t bytes) {
    bytes = size_min(bytes, top);
    if (bytes > 0 && bytes <= LARGEST_BLOCK && top >> 56 == 0) {
        add_counted(&map->stacks, top - bytes, bytes, map->stack);
        clear_labels(&map->labels, top - bytes, bytes);
    }
}

static void descend(struct location *found, uint64_t address) {
    while (found->type->has_elements) {
        uint64_t offset = (address - found->start) % found->type->bytes;
        const struct data_field *field = element_at(found->type, offset);
        if (!field) {
            return;
        }
        found->type = field->element;
        found->start = address - offset + field->offset;
        found->from = size_max(found->from, found->start);
        found->to = size_min(found->to, found->start + field->bytes);
    }
}

/* Memory that may have other things within it is the same only as far as it is seen to be. */
static void narrow_down(struct memory_map *map, struct location *found, uint64_t address,
                        const struct memory_block *block) {
    uint64_t line = address - address % LINE_BYTES;
    const struct memory_block *neighbour =
        block && block->bytes <= LINE_BYTES ? NULL : block_in(&map->blocks, line, LINE_BYTES);
    bool is_inside = neighbour && neighbour != block && neighbour->start < found->to &&
                     neighbour->start + neighbour->bytes > found->from;
    bool is_mixed =
        is_inside || (map->watches.serial > 0 && block_in(&map->watches, line, LINE_BYTES));
    uint64_t span = is_mixed ? LABELLED_BYTES : LINE_BYTES;
    found->from = size_max(found->from, address - address % span);
    found->to = size_min(found->to, address - address % span + span);
}

struct location locate(struct memory_map *map, uint64_t address) {
    const struct memory_block *watch =
        map->watches.serial > 0 ? block_at(&map->watches, address) : NULL;
    const struct memory_block *block = watch ? watch : any_block_at(map, address);
    struct location found = {map->unknown, .to = UINT64_MAX};
    if (block) {
        /* The rest of a last word belongs to no other block of the heap. */
        size_t unit = block->origin->kind == MEMORY_HEAP && !watch ? LABELLED_BYTES : 1;
        found = (struct location){block->origin, block->origin->type, block->start, block->start,
                                  round_up(block->start + block->bytes, unit)};
    }
    if (!watch && (!block || block->has_watches || block->origin == map->stack)) {
        narrow_down(map, &found, address, block);
    }
    /* new[] keeps the count before items that have destructors. */
    size_t cookie = found.type && !watch && block->bytes != found.type->bytes
                        ? block->bytes % found.type->bytes
                        : 0;
    if (address - found.start < cookie || cookie > LARGEST_ARRAY_COOKIE) {
        found.to =
            cookie > LARGEST_ARRAY_COOKIE ? found.to : size_min(found.to, found.start + cookie);
        found.type = NULL;
    } else if (found.type) {
        found.start += cookie;
        found.from = size_max(found.from, found.start);
        descend(&found, address);
    }
    return found;
}

/* --- Labels. */

static uint32_t present_label(struct labels *labels, uint64_t address) {
    const struct label_page *page = label_page_at(labels, address);
    return label_in(labels_of_line(labels, page, address, labels->line_shift), address,
                    labels->line_shift);
}

uint32_t label_at(struct memory_map *map, uint64_t address) {
    uint32_t label = present_label(&map->labels, address);
    if (label) {
        return label;
    }
    struct location found = locate(map, address);
    const struct shape *shape = shape_of(&map->labels, found.origin, found.type, false);
    fill_in_labels(&map->labels, address,
                   &(struct labelled_range){shape, found.start, found.from, found.to});
    return present_label(&map->labels, address);
}

/* A block may end before its struct does, as when it has only one member of a union. */
void paint_object(struct memory_map *map, struct data_type *type, uint64_t start, uint64_t address,
                  size_t bytes) {
    const struct memory_block *block = any_block_at(map, address);
    uint64_t end = address + bytes - start <= type->bytes
                       ? start + type->bytes
                       : start + round_up(address + bytes - start, type->bytes);
    struct labelled_range range = {
        shape_of(&map->labels, block ? block->origin : map->unknown, type, false), start,
        size_max(start, address - FARTHEST_PAINT), size_min(end, address + FARTHEST_PAINT)};
    if (block && block->origin != map->static_data) {
        range.from = size_max(range.from, block->start);
        range.to = size_min(range.to, block->start + block->bytes);
    }
    range.from = size_min(range.from, address - address % LABELLED_BYTES);
    paint_labels(&map->labels, &range);
}

void paint_local(struct memory_map *map, uint64_t address, size_t bytes) {
    uint64_t word = address - address % LABELLED_BYTES;
    paint_labels(&map->labels, &(struct labelled_range){map->locals, word, word, address + bytes});
}
