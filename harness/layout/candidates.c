#include "layout/candidates.h"

#include "base/random.h"
#include "cache/costs.h"
#include "cache/frame_study.h"
#include "layout/cold_uses.h"
#include "layout/groupings.h"
#include "layout/packing.h"
#include "race/catalog/catalog.h"

#include <math.h>

/* --- Plays the systems' visits on a layout through the cache model, to rank the groupings that a
 * search has found. The caches are typical ones, so that a layout's name means the same on every
 * machine. */

/* Few, many and very many items, each with and without SIMD where a layout allows it. */
enum { SITUATION_COUNT = 6 };

/* Rough nanoseconds for each item. They are never shown. */
struct simulated_costs {
    double in[SITUATION_COUNT];
};

enum { MOST_ITEMS_SIMULATED = 16384, LEAST_ITEMS_SIMULATED = 512, ACCESSES_IN_A_FRAME = 120000 };
enum { WAYS = 8, LEAST_CACHE_BYTES = 4 << 10, CACHE_COUNT = 3, LONGEST_USE = 256 };

static const double item_counts[SITUATION_COUNT / 2] = {4e3, 50e3, 1e6};

static const double cache_bytes[CACHE_COUNT] = {32 << 10, 1 << 20, 16 << 20};

#define SCALAR_FIELD_NS 0.25
#define SIMD_FIELD_NS 0.05
#define ARRAY_NS 0.03

struct leaf_place {
    size_t array;
    uint64_t start, stride;
};

struct simulation {
    const struct item_layout *layout;
    const struct item *item;
    const struct usage *usage;
    size_t items;
    struct leaf_place places[LEAF_LIMIT];
};

/* As in the generated code, each array takes an odd number of lines. */
static uint64_t start_of_array(const struct simulation *simulation, size_t index) {
    uint64_t lines = 0;
    for (size_t i = 0; i < index; i++) {
        lines +=
            divide_up(simulation->items * simulation->layout->arrays.items[i].bytes, LINE_BYTES) |
            1;
    }
    return lines * LINE_BYTES;
}

static void place_leaves(struct simulation *simulation) {
    for (size_t i = 0; i < simulation->item->leaves.count; i++) {
        const struct item_field *leaf = simulation->item->leaves.items[i];
        struct leaf_place *place = &simulation->places[i];
        const struct placed_field *placed = find_placed(simulation->layout, leaf, &place->array);
        place->stride = simulation->layout->arrays.items[place->array].bytes;
        place->start = start_of_array(simulation, place->array) + placed->offset + leaf->offset -
                       placed->field->offset;
    }
}

static const struct visit_kind *draw_kind(const struct system_usage *system,
                                          struct random *random) {
    double left = random_fraction(random);
    const struct visit_kind *kind = system->kinds;
    for (; kind + 1 < system->kinds + system->kind_count && left >= kind->share; kind++) {
        left -= kind->share;
    }
    return kind;
}

struct player {
    struct frame_study *study;
    struct miss_totals *totals;
    uint64_t last_line; /* of this visit, or 0 */
};

/* A line beside the last one arrives with it, and so costs no more than a streamed one. */
static void play_touch(void *context, struct touch *touch) {
    struct player *player = context;
    struct level_tally *levels = player->totals->levels;
    uint64_t line = touch->address / LINE_BYTES, before[CACHE_COUNT];
    for (size_t i = 0; i < CACHE_COUNT; i++) {
        before[i] = levels[i].by_pattern[UNFORESEEN];
    }
    study_touch(player->study, touch, 0);
    for (size_t i = 0; line + 1 - player->last_line <= 2 && i < CACHE_COUNT; i++) {
        levels[i].by_pattern[STREAMED] += levels[i].by_pattern[UNFORESEEN] - before[i];
    }
    player->last_line = line;
}

static void play_system(const struct simulation *simulation, const struct system_usage *system,
                        struct player *player, struct random *random) {
    struct trace_site *sites = must_allocate(simulation->item->leaves.count, sizeof *sites);
    size_t visits = (size_t)(system->visits_per_item * (double)simulation->items);
    for (size_t visit = 0; visit < visits; visit++) {
        size_t index = system->is_random ? random_below(random, simulation->items) : visit;
        const struct visit_kind *kind = draw_kind(system, random);
        player->last_line = 0;
        for (size_t i = 0; i < simulation->item->leaves.count; i++) {
            if (has_leaf(&kind->leaves, i)) {
                const struct leaf_place *place = &simulation->places[i];
                visit_range(&sites[i], (struct traced_access){0},
                            place->start + index * place->stride,
                            (uint64_t)fmin(fmax(system->leaves[i].bytes, 1), LONGEST_USE),
                            play_touch, player);
            }
        }
    }
    free(sites);
}

static double price_misses(const struct miss_totals *totals, const struct geometry *geometry) {
    struct arena arena = {0};
    struct cost_table table =
        make_cost_table(NULL, describe_geometry(geometry, &arena), (struct memory_use){0});
    struct sorted_misses misses[CACHE_COUNT + 1] = {{0}};
    for (size_t i = 0; i < CACHE_COUNT; i++) {
        const struct level_tally *level = &totals->levels[i];
        misses[i] = (struct sorted_misses){(double)level->misses,
                                           (double)(level->misses - level->by_pattern[STREAMED])};
    }
    double ns = 0;
    for (size_t i = 0; i < CACHE_COUNT; i++) {
        struct miss_cost cost = cost_of_level(&table, misses, i, NAN, NAN);
        ns += cost.streamed + cost.scattered;
    }
    arena_free(&arena);
    return ns;
}

/* Fewer items are played than are meant, in caches that are as much smaller. */
static double cost_of_misses(const struct simulation *simulation, double items_meant) {
    struct geometry geometry = {.level_count = CACHE_COUNT, .tlb = {0, 1, WAYS, SMALL_PAGE}};
    for (unsigned i = 0; i < CACHE_COUNT; i++) {
        double bytes =
            fmax(cache_bytes[i] * (double)simulation->items / items_meant, LEAST_CACHE_BYTES);
        geometry.levels[i] =
            (struct cache_shape){i + 1, (size_t)bytes / WAYS / LINE_BYTES, WAYS, LINE_BYTES};
    }
    struct miss_totals *totals = must_allocate(1, sizeof *totals);
    struct frame_study *study = study_create(&geometry, totals);
    for (size_t i = simulation->layout->arrays.count; i-- > 0;) { /* the most used last */
        study_place(study, start_of_array(simulation, i),
                    simulation->items * simulation->layout->arrays.items[i].bytes, PLACE_KNOWN);
    }
    struct random random = random_stream(1, "visits");
    for (size_t frame = 0; frame < 2; frame++) {
        study_start_counting(study); /* so that only the last counts */
        study_begin_frame(study);
        for (size_t s = 0; s < simulation->usage->system_count; s++) {
            play_system(simulation, &simulation->usage->systems[s], &(struct player){study, totals},
                        &random);
        }
    }
    study_finish(study);
    double ns = price_misses(totals, &geometry);
    free(totals);
    return ns / (double)simulation->items;
}

/* A loop can use SIMD if each field that it uses has an array to itself. */
static double cost_of_instructions(const struct simulation *simulation, bool uses_simd) {
    double ns = 0;
    for (size_t s = 0; s < simulation->usage->system_count; s++) {
        const struct system_usage *system = &simulation->usage->systems[s];
        bool has_simd = uses_simd && !system->is_random;
        double fields = 0, arrays[LEAF_LIMIT] = {0};
        for (size_t i = 0; i < simulation->item->leaves.count; i++) {
            const struct leaf_place *place = &simulation->places[i];
            double touches = system->leaves[i].touches;
            fields += touches;
            has_simd &= touches == 0 || place->stride == simulation->item->leaves.items[i]->bytes;
            ns += system->visits_per_item * ARRAY_NS * fmax(0, touches - arrays[place->array]);
            arrays[place->array] = fmax(arrays[place->array], touches);
        }
        ns += system->visits_per_item * fields * (has_simd ? SIMD_FIELD_NS : SCALAR_FIELD_NS);
    }
    return ns;
}

static struct simulated_costs simulate_layout(const struct item_layout *layout,
                                              const struct item *item, const struct usage *usage) {
    double accesses_per_item = 1;
    for (size_t i = 0; i < item->leaves.count; i++) {
        accesses_per_item += touches_per_item(usage, i);
    }
    double affordable = fmin(fmax(ACCESSES_IN_A_FRAME / accesses_per_item, LEAST_ITEMS_SIMULATED),
                             MOST_ITEMS_SIMULATED);
    struct simulated_costs costs;
    for (size_t i = 0; i < COUNT_OF(item_counts); i++) {
        struct simulation simulation = {layout, item, usage,
                                        (size_t)fmin(item_counts[i], affordable)};
        place_leaves(&simulation);
        double misses = cost_of_misses(&simulation, item_counts[i]);
        costs.in[2 * i] = misses + cost_of_instructions(&simulation, false);
        costs.in[2 * i + 1] = misses + cost_of_instructions(&simulation, true);
    }
    return costs;
}

/* --- Chooses the layouts that race. */

enum { GROUPINGS_RACED = 5, GROUPINGS_VARIED = 2, ARRAYS_VARIED = 4 };

static const struct cost_weights usual_weights = {.scattered_line = 4, .scalar_field = 0.2};
static const struct cost_weights weights_without_simd = {.scattered_line = 4};

/* No one weighting suits every size and every loop, so each gets a search. */
static const struct cost_weights searched_weights[] = {{4, 0.2}, {4, 0},   {1.5, 0.5}, {1.5, 0.1},
                                                       {1.5, 0}, {0.5, 0}, {4, 1},     {12, 0.2},
                                                       {12, 0},  {50, 0}};

struct chooser {
    struct cost_model model;
    struct systems_file *file;
    struct arena *arena;
    struct layout_choice *choice;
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
    *LIST_APPEND(chooser->arena, chooser->choice->layouts) = layout;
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
    FOR_EACH(layout, chooser->choice->layouts) {
        if (layout->kind != LAYOUT_DECLARED && !layout->arrays.items->cold_pointer) {
            add_candidate(&candidates, *layout, chooser)->races = true;
        }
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
    FOR_EACH(layout, chooser->choice->layouts) {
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

static void leave_out(struct chooser *chooser, const char *names, const char *sentence) {
    *LIST_APPEND(chooser->arena, chooser->choice->absent) =
        (struct absent_layouts){names, sentence};
}

/* `obstacle` is NULL if none is known. */
static bool enter_redefined(struct chooser *chooser, struct item_layout layout, const char *name,
                            const char *summary, const char *obstacle, struct failure *failure) {
    enum trial_outcome outcome =
        obstacle ? TRIAL_HAS_ERROR
                 : find_cold_uses(chooser->file, &layout, chooser->arena, failure);
    if (outcome == TRIAL_COMPILES) {
        enter(chooser, layout, name, summary);
    } else if (outcome == TRIAL_HAS_ERROR) {
        text_remove_folders(failure->text);
        obstacle = obstacle
                       ? obstacle
                       : arena_format(chooser->arena, "the code does not compile with it (%.200s)",
                                      failure->text);
        leave_out(
            chooser, name,
            arena_format(chooser->arena, "The layout %s does not race, since %s.", name, obstacle));
    }
    return outcome != TRIAL_FAILED;
}

static bool enter_whole_items(struct chooser *chooser, struct failure *failure) {
    struct arena *arena = chooser->arena;
    const char *bytewise = chooser->model.usage->handles_bytes.text;
    struct item_layout reordered = reordered_layout(&chooser->model, chooser->file, arena);
    struct item_layout split = split_layout(&chooser->model, chooser->file, arena);
    *LIST_APPEND(arena, chooser->choice->layouts) = declared_layout(chooser->model.item, arena);
    return enter_redefined(chooser, reordered, "reordered", "its fields in a better order",
                           reordered.arrays.count ? NULL : "none of its members can move",
                           failure) &&
           enter_redefined(
               chooser, split, "split", "seldom-used fields behind a pointer",
               !split.arrays.count ? "it would move too few bytes"
               : *bytewise
                   ? arena_format(arena, "%s clears or copies several fields at once", bytewise)
                   : NULL,
               failure);
}

bool choose_layouts(struct layout_choice *choice, const struct item *item,
                    const struct usage *usage, struct systems_file *file, struct arena *arena,
                    struct failure *failure) {
    struct chooser chooser = {{item, usage, weights_without_simd}, file, arena, choice};
    if (!enter_whole_items(&chooser, failure)) {
        return false;
    }
    if (item->needs_whole) {
        const char *names = "hot_cold grouped* soa aosoa";
        FOR_EACH(own, file->groupings) {
            names = arena_format(arena, "%s %s", names, own->name);
        }
        leave_out(&chooser, names,
                  arena_format(
                      arena, "The layouts with several arrays, such as soa, do not race, since %s.",
                      item->needs_whole));
        return true;
    }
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
            return FAIL(failure, "CD_GROUPING(%s): %s", own->name, failure->text);
        }
    }
    return true;
}
