#include "layout/simulation.h"

#include "cachesim/model.h"
#include "common/random.h"

#include <math.h>

enum { MOST_ITEMS_SIMULATED = 16384, LEAST_ITEMS_SIMULATED = 512, ACCESSES_IN_A_FRAME = 120000 };
enum { WAYS = 8, LEAST_CACHE_BYTES = 4 << 10, CACHE_COUNT = 3 };

static const double item_counts[SITUATION_COUNT / 2] = {4e3, 50e3, 1e6};

/* What a miss costs beyond a hit, where misses overlap as they do in a loop. */
static const struct {
    double bytes, streamed_ns, scattered_ns;
} caches[CACHE_COUNT] = {{32 << 10, 0.5, 1}, {1 << 20, 0.6, 3}, {16 << 20, 2.5, 12}};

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

static void play_system(const struct simulation *simulation, const struct system_usage *system,
                        struct model *model, struct random *random) {
    struct tapped_access accesses[LEAF_LIMIT];
    size_t visits = (size_t)(system->visits_per_item * (double)simulation->items);
    for (size_t visit = 0; visit < visits; visit++) {
        size_t index = system->is_random ? random_below(random, simulation->items) : visit;
        const struct visit_kind *kind = draw_kind(system, random);
        size_t count = 0;
        for (size_t i = 0; i < simulation->item->leaves.count; i++) {
            if (has_leaf(&kind->leaves, i)) {
                const struct leaf_place *place = &simulation->places[i];
                accesses[count++] = (struct tapped_access){
                    place->start + index * place->stride,
                    .bytes = (uint16_t)fmin(fmax(system->leaves[i].bytes, 1), TAP_LONGEST)};
            }
        }
        model_feed(model, accesses, count);
    }
}

/* Fewer items are played than are meant, in caches that are as much smaller. */
static double cost_of_misses(const struct simulation *simulation, double items_meant) {
    struct geometry geometry = {.level_count = CACHE_COUNT, .tlb = {0, 1, WAYS, SMALL_PAGE}};
    for (unsigned i = 0; i < CACHE_COUNT; i++) {
        double bytes =
            fmax(caches[i].bytes * (double)simulation->items / items_meant, LEAST_CACHE_BYTES);
        geometry.levels[i] =
            (struct cache_shape){i + 1, (size_t)bytes / WAYS / LINE_BYTES, WAYS, LINE_BYTES};
    }
    struct profile *profile = must_allocate(1, sizeof *profile);
    struct model *model = model_create(&geometry, profile);
    for (size_t i = simulation->layout->arrays.count; i-- > 0;) { /* the most used last */
        model_place(model, start_of_array(simulation, i),
                    simulation->items * simulation->layout->arrays.items[i].bytes, PLACE_KNOWN);
    }
    struct random random = random_stream(1, "visits");
    for (size_t frame = 0; frame < 2; frame++) {
        model_start_counting(model); /* so that only the last counts */
        model_begin_frame(model);
        for (size_t s = 0; s < simulation->usage->system_count; s++) {
            play_system(simulation, &simulation->usage->systems[s], model, &random);
        }
    }
    model_finish(model);
    double ns = 0;
    for (size_t i = 0; i < CACHE_COUNT; i++) {
        const struct level_tally *level = &profile->levels[i];
        double streamed = (double)level->by_pattern[STREAMED];
        ns += streamed * caches[i].streamed_ns +
              ((double)level->misses - streamed) * caches[i].scattered_ns;
    }
    free(profile);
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

struct simulated_costs simulate_layout(const struct item_layout *layout, const struct item *item,
                                       const struct usage *usage) {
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
