/* Structs and the systems that use them, made up without a compiler or a trace. */
#ifndef TESTS_LAYOUT_INVENTED_STRUCT_H
#define TESTS_LAYOUT_INVENTED_STRUCT_H

#include "base/random.h"
#include "layout/array_cost.h"
#include "support.h"

static struct arena arena;

struct invented {
    struct item item;
    struct usage usage;
    struct systems_file file;
    struct cost_model model;
};

enum order { IN_ORDER, AT_RANDOM };

static inline struct debug_type *new_type(enum debug_kind kind, size_t bytes, size_t alignment) {
    struct debug_type type = {kind, .bytes = bytes, .alignment = alignment};
    return arena_copy(&arena, &type, sizeof type);
}

static inline void add_member(struct debug_type *record, const char *name,
                              const struct debug_type *type) {
    size_t offset = round_up(record->bytes, type->alignment);
    *LIST_APPEND(&arena, record->members) = (struct debug_member){name, type, 8 * offset};
    record->bytes = offset + type->bytes;
    record->alignment = size_max(record->alignment, type->alignment);
}

/* Its members are called a, b, c and so on. Each is aligned as far as its size allows, up to 8. */
static inline struct debug_type *record_of(const size_t *sizes, size_t count) {
    struct debug_type *record = new_type(DEBUG_STRUCT, 0, 1);
    for (size_t i = 0; i < count; i++) {
        size_t alignment = size_min(sizes[i] & -sizes[i], 8);
        add_member(record, arena_format(&arena, "%c", (int)('a' + i)),
                   new_type(DEBUG_UNSIGNED, sizes[i], alignment));
    }
    record->bytes = round_up(record->bytes, record->alignment);
    return record;
}

#define RECORD(...) record_of((const size_t[]){__VA_ARGS__}, COUNT_OF(((size_t[]){__VA_ARGS__})))

static inline struct invented *invent(const struct debug_type *record) {
    struct invented *it = arena_allocate(&arena, 1, sizeof *it);
    it->item.name = "Unit";
    assert_true(item_from_type(&it->item, record, false, &arena, &(struct failure){{0}}));
    FOR_EACH(child, it->item.root.children) {
        (*child)->is_named = true;
    }
    item_choose_leaves(&it->item, &arena);
    it->model = (struct cost_model){&it->item, &it->usage, {10, 0.01}};
    return it;
}

/* A `share` of its visits use the leaves that have a bit in `leaves`, and the others use none. */
static inline struct system_usage *add_system(struct invented *it, enum order order,
                                              uint64_t leaves, double share) {
    LIST_APPEND(&arena, it->file.systems)->name =
        arena_format(&arena, "s%zu", it->usage.system_count);
    struct system_usage *system = &it->usage.systems[it->usage.system_count++];
    system->share = system->visits_per_item = 1;
    system->is_random = order == AT_RANDOM;
    system->kinds[system->kind_count++] = (struct visit_kind){{{leaves}}, share};
    for (size_t i = 0; i < it->item.leaves.count; i++) {
        if (leaves >> i & 1) {
            system->leaves[i] =
                (struct leaf_usage){share, share, 0, (double)it->item.leaves.items[i]->bytes};
        }
    }
    return system;
}

/* Up to 12 leaves, of which the last two may be a nested struct, and up to three systems. */
static inline struct invented *invent_at_random(struct random *random) {
    static const size_t choices[] = {1, 1, 2, 3, 4, 4, 4, 8, 12, 16, 24, 100};
    size_t sizes[10], count = 1 + random_below(random, COUNT_OF(sizes));
    for (size_t i = 0; i < count; i++) {
        sizes[i] = choices[random_below(random, COUNT_OF(choices))];
    }
    struct debug_type *record = record_of(sizes, count);
    if (random_chance(random, 0.5)) {
        add_member(record, "nested", RECORD(4, 2));
    }
    struct invented *it = invent(record);
    for (size_t left = 1 + random_below(random, 3); left > 0; left--) {
        enum order order = random_chance(random, 0.5) ? AT_RANDOM : IN_ORDER;
        double share = random_chance(random, 0.7) ? 1 : 0.05;
        add_system(it, order, random_below(random, (size_t)1 << it->item.leaves.count), share);
    }
    return it;
}

static inline struct array_contents contents_of(const struct invented *it, uint64_t leaves) {
    struct array_contents contents = {0};
    for (size_t i = 0; i < it->item.leaves.count; i++) {
        if (leaves >> i & 1) {
            add_leaf_to(&contents, &it->model, i, 1);
        }
    }
    return contents;
}

#endif
