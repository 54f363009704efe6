#include "layout/candidates.h"

#include "catalog/catalog.h"
#include "layout/groupings.h"
#include "layout/packing.h"
#include "layout/simulation.h"

#include <math.h>

enum { GROUPINGS_RACED = 5, GROUPINGS_VARIED = 2, ARRAYS_VARIED = 4 };

static const struct cost_weights usual_weights = {.scattered_line = 4, .scalar_field = 0.2};
static const struct cost_weights weights_without_simd = {.scattered_line = 4};

/* No one weighting suits every size and every loop, so each gets a search. */
static const struct cost_weights searched_weights[] = {{4, 0.2}, {4, 0},   {1.5, 0.5}, {1.5, 0.1},
                                                       {1.5, 0}, {0.5, 0}, {4, 1},     {12, 0.2},
                                                       {12, 0},  {50, 0}};

struct chooser {
    struct cost_model model;
    const struct systems_file *file;
    struct arena *arena;
    layout_list *layouts;
};

struct candidate {
    struct item_layout layout;
    struct simulated_costs costs;
    bool races, was_found; /* by a search */
};

typedef LIST_OF(struct candidate) candidate_list;

static const struct cost_model *weighted(struct chooser *chooser, struct cost_weights weights) {
    chooser->model.weights = weights;
    return &chooser->model;
}

static struct item_layout pack(struct chooser *chooser, struct grouping grouping, bool has_blocks) {
    return pack_layout(&grouping, has_blocks, &chooser->model, chooser->file, chooser->arena);
}

static void enter(struct chooser *chooser, struct item_layout layout, const char *name,
                  const char *summary) {
    layout.name = name;
    layout.summary = summary;
    *LIST_APPEND(chooser->arena, *chooser->layouts) = layout;
}

/* Unless it is there already. */
static struct candidate *add_candidate(candidate_list *candidates, struct item_layout layout,
                                       const struct chooser *chooser) {
    FOR_EACH(known, *candidates) {
        if (layouts_group_alike(&known->layout, &layout, chooser->model.item)) {
            return known;
        }
    }
    struct candidate *added = LIST_APPEND(chooser->arena, *candidates);
    *added = (struct candidate){
        layout, simulate_layout(&layout, chooser->model.item, chooser->model.usage)};
    return added;
}

/* How far the best of it and, if asked for, of those that race is behind the best of all. That is
 * summed over the situations. Its own costs break a tie. */
static double regret_with(const struct candidate *candidate, const candidate_list *all,
                          bool with_racers) {
    double regret = 0;
    for (size_t i = 0; i < SITUATION_COUNT; i++) {
        double own = candidate->costs.in[i], chosen = own, best = own;
        FOR_EACH(other, *all) {
            best = fmin(best, other->costs.in[i]);
            chosen = with_racers && other->races ? fmin(chosen, other->costs.in[i]) : chosen;
        }
        regret += (chosen + 0.01 * own) / fmax(best, 1e-9);
    }
    return regret;
}

/* Two of the busiest arrays merged, or a field taken out of one. A compiler can make much better
 * or worse code of these than the model expects. */
static void add_neighbours(candidate_list *candidates, struct item_layout layout,
                           struct chooser *chooser) {
    const struct item *item = chooser->model.item;
    struct grouping grouping = {{0}};
    bool is_used[LEAF_LIMIT] = {0};
    for (size_t i = 0; i < item->leaves.count; i++) {
        size_t array = 0;
        find_placed(&layout, item->leaves.items[i], &array);
        grouping.of_leaf[i] = (uint16_t)array;
        is_used[array] |= touches_per_item(chooser->model.usage, i) > 0;
    }
    for (size_t a = 0; a < size_min(layout.arrays.count, ARRAYS_VARIED) && is_used[a]; a++) {
        const struct layout_array *array = &layout.arrays.items[a];
        const struct item_field *last = array->fields.items[array->fields.count - 1].field;
        for (size_t b = 0; b <= a; b++) {
            struct grouping changed = grouping;
            for (size_t i = 0; i < item->leaves.count; i++) {
                bool moves =
                    b < a ? grouping.of_leaf[i] == a : i - last->first_leaf < last->leaf_count;
                changed.of_leaf[i] =
                    moves ? (uint16_t)(b < a ? b : layout.arrays.count) : changed.of_leaf[i];
            }
            add_candidate(candidates, pack(chooser, changed, false), chooser)->was_found = true;
        }
    }
}

/* The first is the best on average. Each further one makes up most for those that race. */
static void enter_groupings(struct chooser *chooser, const struct item_layout *soa) {
    static const char *const names[GROUPINGS_RACED] = {"grouped", "grouped_2", "grouped_3",
                                                       "grouped_4", "grouped_5"};
    candidate_list candidates = {0};
    for (size_t i = 1; i < chooser->layouts->count; i++) {
        add_candidate(&candidates, chooser->layouts->items[i], chooser)->races = true;
    }
    add_candidate(&candidates, *soa, chooser)->races = true;
    for (size_t i = 0; i < COUNT_OF(searched_weights); i++) {
        struct grouping found = search_grouping(weighted(chooser, searched_weights[i]));
        add_candidate(&candidates, pack(chooser, found, false), chooser)->was_found = true;
    }
    for (size_t rank = 0; rank < GROUPINGS_RACED; rank++) {
        struct candidate *best = NULL;
        FOR_EACH(candidate, candidates) {
            if (candidate->was_found && (rank == 0 || !candidate->races) &&
                (!best || regret_with(candidate, &candidates, rank > 0) <
                              regret_with(best, &candidates, rank > 0))) {
                best = candidate;
            }
        }
        if (best) {
            best->races = true;
            size_t arrays = best->layout.arrays.count;
            enter(chooser, best->layout, names[rank],
                  arena_format(chooser->arena, "fields grouped by use, in %zu array%s", arrays,
                               arrays == 1 ? "" : "s"));
            if (rank < GROUPINGS_VARIED) {
                weighted(chooser, usual_weights);
                add_neighbours(&candidates, best->layout, chooser);
            }
        }
    }
}

static bool enter_own_grouping(struct chooser *chooser, const struct own_grouping *own,
                               struct failure *failure) {
    struct grouping grouping;
    FOR_EACH(layout, *chooser->layouts) {
        if (text_equal(layout->name, own->name) || text_starts_with(own->name, "grouped_")) {
            return FAIL(failure, "a generated layout has that name");
        }
    }
    if (!check_identifier("grouping", own->name, failure) ||
        !parse_grouping(&grouping, own->lists, chooser->model.item, chooser->arena, failure)) {
        return false;
    }
    enter(chooser, pack(chooser, grouping, false), own->name, "your own grouping");
    return true;
}

/* A field with more alignment than size cannot lie next to itself. */
static struct grouping without_overaligned(struct grouping hot_and_cold, const struct item *item) {
    for (size_t i = 0; i < item->leaves.count; i++) {
        hot_and_cold.of_leaf[i] |=
            item->leaves.items[i]->bytes % item->leaves.items[i]->alignment != 0;
    }
    return hot_and_cold;
}

bool choose_layouts(layout_list *layouts, const struct item *item, const struct usage *usage,
                    const struct systems_file *file, struct arena *arena, struct failure *failure) {
    struct chooser chooser = {{item, usage, weights_without_simd}, file, arena, layouts};
    *LIST_APPEND(arena, *layouts) = declared_layout(item, arena);
    enter(&chooser, pack(&chooser, (struct grouping){{0}}, false), "reordered",
          "its fields in a better order");
    struct grouping hot_and_cold = split_hot_from_cold(&chooser.model);
    enter(&chooser, pack(&chooser, hot_and_cold, false), "hot_cold",
          "hot fields apart from cold ones");
    struct grouping by_field = split_by_field(weighted(&chooser, usual_weights));
    weighted(&chooser, (struct cost_weights){0}); /* so that no field is padded */
    struct item_layout soa = pack(&chooser, by_field, false);
    enter_groupings(&chooser, &soa);
    weighted(&chooser, weights_without_simd);
    enter(&chooser, soa, "soa", "an array for each field");
    enter(&chooser, pack(&chooser, without_overaligned(hot_and_cold, item), true), "aosoa",
          arena_format(arena, "hot fields in blocks of %d items", BLOCK_LANES));
    FOR_EACH(own, file->groupings) {
        if (!enter_own_grouping(&chooser, own, failure)) {
            return FAIL(failure, "CD_GROUPING(%s): %s", own->name, failure->message);
        }
    }
    return true;
}
