#include "profile/call_figures.h"

#include <math.h>

/* Of the cost or of the first level's misses. What has less counts for its caller. */
#define LEAST_SHARE 0.0005
enum { DEEPEST_CALL = 200 };

/* A line of a function, reached through the lines above it. */
struct branch {
    struct traffic traffic;
    const struct code_place *place;
    bool is_inlined, is_helper;
    struct branch *parent;
    struct count_sums sums;
    LIST_OF(struct branch *) branches;
};

struct branching {
    const struct profile_builder *builder;
    struct arena scratch;
    struct hash_map known;
    struct branch root, **of_node;
    call_row_list rows;
};

static struct branch *branch_for(struct branching *branching, struct branch *caller,
                                 const struct inline_chain *chain) {
    struct branch *parent = chain->outer ? branch_for(branching, caller, chain->outer) : caller;
    /* GCC splits a function into a part that it inlines, and a part that this calls. */
    if (parent->place &&
        key_of_place(parent->place, BY_FUNCTION) == key_of_place(chain->place, BY_FUNCTION)) {
        parent = parent->parent;
    }
    uint64_t key = digest_pair((uintptr_t)parent + !chain->outer, (uintptr_t)chain->place);
    struct branch *branch = map_find(&branching->known, key);
    if (!branch) {
        branch =
            map_put(&branching->known, key, arena_allocate(&branching->scratch, 1, sizeof *branch));
        *branch = (struct branch){
            .place = chain->place, chain->outer, chain->blamed != chain->place, parent};
        *LIST_APPEND(&branching->scratch, parent->branches) = branch;
    }
    return branch;
}

static struct branch *branch_of_node(struct branching *branching, uint32_t number) {
    const struct call_node *node = &branching->builder->attribution->calls.nodes.items[number];
    if (!branching->of_node[number]) {
        branching->of_node[number] =
            branch_for(branching, branch_of_node(branching, node->parent), node->call);
    }
    return branching->of_node[number];
}

static int most_costly_branch_first(const void *left, const void *right) {
    return most_costly_first(*(struct branch *const *)left, *(struct branch *const *)right);
}

static bool is_notable(const struct traffic *part, const struct traffic *whole) {
    return count_at(&part->misses, 0) > LEAST_SHARE * count_at(&whole->misses, 0) ||
           total_miss_cost(part) > LEAST_SHARE * total_miss_cost(whole);
}

static void add_rows(struct branching *branching, struct branch *parent, size_t depth) {
    struct arena *arena = branching->builder->arena;
    FOR_EACH(branch, parent->branches) {
        (*branch)->traffic = traffic_of_counts(branching->builder, &(*branch)->sums);
        (*branch)->traffic.accesses = (*branch)->traffic.line_use = NAN;
    }
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it is a list of pointers
    LIST_SORT(parent->branches, most_costly_branch_first);
    FOR_EACH(each, parent->branches) {
        struct branch *branch = *each;
        if (depth < DEEPEST_CALL && is_notable(&branch->traffic, &branching->root.traffic)) {
            *LIST_APPEND(arena, branching->rows) =
                (struct call_row){branch->traffic, line_of_place(branching->builder, branch->place),
                                  depth, branch->is_inlined, branch->is_helper};
            add_rows(branching, branch, depth + 1);
        }
    }
}

call_row_list describe_calls(const struct profile_builder *builder) {
    const struct call_tree *tree = &builder->attribution->calls;
    struct branching branching = {builder};
    branching.of_node =
        arena_allocate(&branching.scratch, tree->nodes.count, sizeof(struct branch *));
    *branching.of_node = &branching.root;
    FOR_EACH(each, builder->attribution->tallies.calls) {
        const struct call_tally *tally = *each;
        struct branch *caller =
            branch_of_node(&branching, node_without_recursion(tree, tally->node, tally->chain));
        for (struct branch *branch = branch_for(&branching, caller, tally->chain); branch;
             branch = branch->parent) {
            add_counts(&branch->sums, tally->total);
        }
    }
    branching.root.traffic = traffic_of_counts(builder, &branching.root.sums);
    add_rows(&branching, &branching.root, 0);
    map_free(&branching.known);
    arena_free(&branching.scratch);
    return branching.rows;
}
