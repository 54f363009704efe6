#include "profile/call_tree.h"

#include "base/text.h"

/* Past this, a call counts for its caller. */
enum { MOST_NODES = 1 << 18 };

void call_tree_start(struct call_tree *tree, struct code_map *code) {
    tree->code = code;
    LIST_APPEND(code->arena, tree->nodes);
    LIST_APPEND(code->arena, tree->zone_names);
    while (tree->nestings.count <= OUTERMOST_CONTEXT.nesting) {
        LIST_APPEND(code->arena, tree->nestings);
    }
}

void call_tree_free(struct call_tree *tree) {
    map_free(&tree->pages);
    map_free(&tree->children);
    map_free(&tree->zones);
    map_free(&tree->zones_by_line);
    map_free(&tree->inner_nestings);
    slabs_free(&tree->slabs);
}

/* For maps that hold numbers from 1. */
static uint32_t find_number(const struct hash_map *map, uint64_t key) {
    return (uint32_t)(uintptr_t)map_find(map, key);
}

static uint32_t put_number(struct hash_map *map, uint64_t key, size_t number) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds the number itself
    map_put(map, key, (void *)number);
    return (uint32_t)number;
}

/* A recursive function opens a zone within itself, and each end leaves one level. */
static uint16_t nesting_within(struct call_tree *tree, uint16_t outer, uint16_t zone) {
    uint64_t key = (uint64_t)outer << 16 | zone;
    uint32_t inner = find_number(&tree->inner_nestings, key);
    if (!inner && tree->nestings.count <= UINT16_MAX) {
        inner = put_number(&tree->inner_nestings, key, tree->nestings.count);
        *LIST_APPEND(tree->code->arena, tree->nestings) = (struct zone_nesting){outer, zone};
    }
    return inner ? (uint16_t)inner : outer;
}

/* --- Calls. */

static struct call_context *context_at(struct call_tree *tree, struct call_cursor *cursor,
                                       uint64_t address) {
    cursor->page = map_find(&tree->pages, address / SMALL_PAGE);
    if (!cursor->page) {
        cursor->page = map_put(&tree->pages, address / SMALL_PAGE,
                               slab_allocate(&tree->slabs, sizeof *cursor->page));
        cursor->page->key = address / SMALL_PAGE;
    }
    return &cursor->page->contexts[address % SMALL_PAGE / sizeof(uint64_t)];
}

struct call_cursor new_call_cursor(struct call_tree *tree) {
    struct call_cursor cursor = {OUTERMOST_CONTEXT};
    *context_at(tree, &cursor, 0) = cursor.context;
    return cursor;
}

void forget_contexts(struct call_tree *tree) {
    for (size_t i = 0; i < tree->pages.capacity; i++) {
        struct stack_page *page = tree->pages.entries[i].value;
        if (page) {
            memset(page->contexts, 0, sizeof page->contexts);
        }
    }
}

void forget_calls(struct call_tree *tree) {
    memset(tree->recent, 0, sizeof tree->recent);
}

uint32_t node_without_recursion(const struct call_tree *tree, uint32_t node,
                                const struct inline_chain *code) {
    for (uint32_t at = node; at > 0; at = tree->nodes.items[at].parent) {
        if (tree->nodes.items[at].call->function == code->function) {
            return tree->nodes.items[at].parent;
        }
    }
    return node;
}

static uint32_t child_for(struct call_tree *tree, uint32_t node, const struct inline_chain *call) {
    uint32_t child = find_number(&tree->children, digest_pair((uintptr_t)call, node));
    if (child || tree->nodes.count == MOST_NODES) {
        return child ? child : node;
    }
    uint32_t parent = node_without_recursion(tree, node, call);
    if (parent != node) {
        child = child_for(tree, parent, call);
    } else {
        child = (uint32_t)tree->nodes.count;
        *LIST_APPEND(tree->code->arena, tree->nodes) = (struct call_node){parent, call};
    }
    return child ? put_number(&tree->children, digest_pair((uintptr_t)call, node), child) : 0;
}

/* A return to code that was running before tracing began leads out of all known calls. */
void follow_mark(struct call_tree *tree, struct call_cursor *cursor, const uint64_t *mark) {
    struct call_context *saved = context_at(tree, cursor, address_in_record(mark));
    if (*mark & RETURN_BIT) {
        cursor->context.node = 0;
        cursor->context = saved->nesting ? *saved : cursor->context;
        return;
    }
    *saved = cursor->context;
    uint64_t key = key_of_call(saved->node, mark);
    struct recent_call *recent = &tree->recent[key >> (64 - RECENT_CALL_BITS)];
    if (recent->key == key) {
        cursor->context.node = recent->child;
        return;
    }
    const struct inline_chain *call =
        chain_of_call(tree->code, (note_bits_in_record(mark) & ADDRESS_MASK) - CALL_MARK);
    cursor->context.node = child_for(tree, saved->node, call);
    uint16_t zone = zone_of_code(tree, call, saved->zone);
    if (zone != saved->zone) {
        cursor->context.nesting = nesting_within(tree, saved->nesting, zone);
        cursor->context.zone = tree->nestings.items[cursor->context.nesting].zone;
    }
    if (!call->zone_line) {
        *recent = (struct recent_call){key, cursor->context.node};
    }
}

/* --- Zones. */

uint16_t zone_named(struct call_tree *tree, const char *name, uint64_t code) {
    bool is_full = tree->zone_names.count > ZONE_LIMIT;
    uint32_t zone = find_number(&tree->zones, digest_text(0, name));
    if (!zone && tree->zone_names.count <= ZONE_LIMIT + 1) {
        *LIST_APPEND(tree->code->arena, tree->zone_names) =
            is_full ? "(further zones)" : text_or(arena_text(tree->code->arena, name), "(unnamed)");
        zone = put_number(&tree->zones, digest_text(0, name), tree->zone_names.count - 1);
    }
    zone = zone ? zone : ZONE_LIMIT + 1;
    const struct code_place *place = chain_of_code(tree->code, code)->place;
    return (uint16_t)put_number(&tree->zones_by_line, key_of_line(place->path, place->line), zone);
}

uint16_t zone_of_code(const struct call_tree *tree, const struct inline_chain *code,
                      uint16_t zone) {
    uint32_t own = code->zone_line ? find_number(&tree->zones_by_line, code->zone_line) : 0;
    return own ? (uint16_t)own : zone;
}

/* Also for when the call that says so has returned. */
static void change_nesting(struct call_tree *tree, struct call_cursor *cursor, uint16_t nesting,
                           uint64_t stack) {
    struct call_context *saved = context_at(tree, cursor, stack);
    saved->nesting = cursor->context.nesting = nesting;
    saved->zone = cursor->context.zone = tree->nestings.items[nesting].zone;
}

void enter_zone(struct call_tree *tree, struct call_cursor *cursor, uint16_t zone, uint64_t stack) {
    uint16_t callers = context_at(tree, cursor, stack)->nesting;
    change_nesting(tree, cursor,
                   nesting_within(tree, callers ? callers : cursor->context.nesting, zone), stack);
}

/* A coroutine may end a zone that is not open in the code that has resumed it. */
void leave_zone(struct call_tree *tree, struct call_cursor *cursor, uint16_t zone, uint64_t stack) {
    if (cursor->context.zone == zone) {
        change_nesting(tree, cursor, tree->nestings.items[cursor->context.nesting].outer, stack);
    }
}
