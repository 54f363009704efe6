/* Follows the calls and zones of each thread, from the marks in its stream.
 *
 * There is no stack of calls. A call leaves the caller's context at the address of its stack
 * pointer, and the return finds it there. So fibers, longjmp and exceptions need nothing more. */
#ifndef HARNESS_PROFILE_CALL_TREE_H
#define HARNESS_PROFILE_CALL_TREE_H

#include "base/storage.h"
#include "base/trace_format.h"
#include "cache/slabs.h"
#include "profile/code_map.h"

enum { ZONE_LIMIT = 256, RECENT_CALL_BITS = 13 };

/* The calls that have led to the code, and the zones that are open around it. */
struct call_context {
    uint32_t node;    /* 0 outside all calls */
    uint16_t nesting; /* of zones; 0 if the context is unknown */
    uint16_t zone;    /* the innermost; 0 outside all */
};

#define OUTERMOST_CONTEXT ((struct call_context){0, 1})

/* A recursive call has the node of the outermost call from its function. */
struct call_node {
    uint32_t parent;
    const struct inline_chain *call;
};

struct zone_nesting {
    uint16_t outer, zone;
};

struct stack_page {
    uint64_t key;
    struct call_context contexts[SMALL_PAGE / sizeof(uint64_t)];
};

/* One for each thread. */
struct call_cursor {
    struct call_context context;
    struct stack_page *page;
};

/* It starts as zeros. */
struct call_tree {
    struct code_map *code;
    LIST_OF(struct call_node) nodes;
    LIST_OF(struct zone_nesting) nestings;
    text_list zone_names;
    struct hash_map pages, children, zones, zones_by_line, inner_nestings;
    struct slabs slabs;

    struct recent_call {
        uint64_t key;
        uint32_t child;
    } recent[1 << RECENT_CALL_BITS];
};

void call_tree_start(struct call_tree *tree, struct code_map *code);
void call_tree_free(struct call_tree *tree);

struct call_cursor new_call_cursor(struct call_tree *tree);

/* Once tracing has been off, or other code has been loaded. No earlier cursor lasts. */
void forget_contexts(struct call_tree *tree);
void forget_calls(struct call_tree *tree);

static inline uint64_t key_of_call(uint32_t node, const uint64_t *mark) {
    return (note_bits_in_record(mark) << 16 ^ node) * GOLDEN_STEP;
}

/* False if the mark needs follow_mark, as when the zone changes. It has no branch to mispredict. */
static inline bool follow_usual_mark(struct call_tree *tree, struct call_cursor *cursor,
                                     const uint64_t *mark) {
    uint64_t address = address_in_record(mark), key = key_of_call(cursor->context.node, mark);
    struct call_context *saved = &cursor->page->contexts[address % SMALL_PAGE / sizeof(uint64_t)];
    const struct recent_call *call = &tree->recent[key >> (64 - RECENT_CALL_BITS)];
    uint64_t is_return = -(uint64_t)((*mark & RETURN_BIT) != 0);
    uint64_t difference = ((saved->nesting ^ cursor->context.nesting) & is_return) |
                          ((call->key ^ key) & ~is_return) |
                          (cursor->page->key ^ address / SMALL_PAGE);
    if (__builtin_expect(difference != 0, false)) {
        return false;
    }
    struct call_context caller = cursor->context;
    caller.node ^= (caller.node ^ saved->node) & (uint32_t)is_return;
    *saved = caller;
    cursor->context.node = call->child ^ ((call->child ^ caller.node) & (uint32_t)is_return);
    return true;
}

void follow_mark(struct call_tree *tree, struct call_cursor *cursor, const uint64_t *mark);

/* The node that code of that function runs in, if the context has `node`. */
uint32_t node_without_recursion(const struct call_tree *tree, uint32_t node,
                                const struct inline_chain *code);

/* From 1. `code` is the address of the call that names it. */
uint16_t zone_named(struct call_tree *tree, const char *name, uint64_t code);

/* The zone that the code is in, if the context has `zone`. */
uint16_t zone_of_code(const struct call_tree *tree, const struct inline_chain *code, uint16_t zone);

/* The function whose stack pointer is `stack` has called to say so. */
void enter_zone(struct call_tree *tree, struct call_cursor *cursor, uint16_t zone, uint64_t stack);
void leave_zone(struct call_tree *tree, struct call_cursor *cursor, uint16_t zone, uint64_t stack);

#endif
