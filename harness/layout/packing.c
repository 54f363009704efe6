#include "layout/packing.h"

#include <math.h>
#include <string.h>

/* A nested struct up to this size stays whole, though not all of it is used. */
enum { SMALL_STRUCT_BYTES = 16 };
enum { LEAST_COLD_BYTES = 3 * sizeof(void *) };

#define OFTEN 0.2  /* of a system's visits */
#define SELDOM 0.1 /* of the items, in a frame */
#define LEAST_GAIN_OF_PADDING 1.03

/* A visit touches only an element or two of a large array, and those are seldom in the line of
 * the fields around it. */
enum field_class { WHOLLY_USED, PARTLY_USED, UNUSED };

struct ranked_field {
    const struct item_field *field;
    enum field_class use;
    unsigned rank;
    int heat; /* rises by 1 as its touches grow fourfold */
};

typedef LIST_OF(struct ranked_field) ranked_list;

struct packing {
    const struct grouping *grouping;
    const struct cost_model *model;
    const struct systems_file *file;
    struct arena *arena;
    size_t systems[SYSTEM_LIMIT]; /* the busiest first */
};

static void sort_systems(struct packing *packing) {
    const struct system_usage *systems = packing->model->usage->systems;
    for (size_t s = 0; s < packing->model->usage->system_count; s++) {
        size_t place = s;
        for (; place > 0 &&
               systems[packing->systems[place - 1]].visits_per_item < systems[s].visits_per_item;
             place--) {
            packing->systems[place] = packing->systems[place - 1];
        }
        packing->systems[place] = s;
    }
}

/* The place in a Gray code of the systems that use it often, so that a field which two systems
 * share comes between those that each has to itself. */
static struct ranked_field rank_field(const struct packing *packing,
                                      const struct item_field *field) {
    const struct usage *usage = packing->model->usage;
    struct ranked_field ranked = {field};
    double total = 0, bytes = 0;
    for (size_t s = 0; s < usage->system_count; s++) {
        const struct system_usage *system = &usage->systems[packing->systems[s]];
        struct leaf_usage used = usage_of_field(system, field);
        ranked.rank = ranked.rank << 1 | ((ranked.rank & 1) ^ (used.touches >= OFTEN));
        total += used.touches * system->visits_per_item;
        bytes = fmax(bytes, used.bytes);
    }
    ranked.heat = ilogb(fmax(total, 1e-30) * 1e30) / 2;
    ranked.use = bytes == 0                                              ? UNUSED
                 : (double)field->bytes > 2 * bytes + SMALL_STRUCT_BYTES ? PARTLY_USED
                                                                         : WHOLLY_USED;
    return ranked;
}

static bool stays_whole(const struct packing *packing, const struct item_field *field,
                        bool in_blocks) {
    const uint16_t *groups = &packing->grouping->of_leaf[field->first_leaf];
    bool together = field->parent != NULL;
    for (size_t i = 1; i < field->leaf_count; i++) {
        together &= groups[i] == groups[0];
    }
    return field->children.count == 0 ||
           (together && !in_blocks &&
            (field->bytes <= SMALL_STRUCT_BYTES || is_used_alike(packing->model->usage, field)));
}

static void collect(const struct packing *packing, const struct item_field *field, size_t group,
                    bool in_blocks, ranked_list *fields) {
    if (!stays_whole(packing, field, in_blocks)) {
        FOR_EACH(child, field->children) {
            collect(packing, *child, group, in_blocks, fields);
        }
    } else if (packing->grouping->of_leaf[field->first_leaf] == group) {
        *LIST_APPEND(packing->arena, *fields) = rank_field(packing, field);
    }
}

static int by_alignment(const void *left, const void *right) {
    const struct item_field *a = ((const struct ranked_field *)left)->field;
    const struct item_field *b = ((const struct ranked_field *)right)->field;
    return a->alignment != b->alignment ? (a->alignment < b->alignment ? 1 : -1)
                                        : (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_use(const void *left, const void *right) {
    const struct ranked_field *a = left;
    const struct ranked_field *b = right;
    int order = (int)a->use - (int)b->use;
    order = order ? order : (int)b->rank - (int)a->rank;
    order = order ? order : b->heat - a->heat;
    return order ? order : by_alignment(left, right);
}

/* Each goes into the first hole that it fits, after those that the array starts with. */
static struct layout_array place_in_order(const ranked_list *fields, struct layout_array start,
                                          struct arena *arena) {
    struct layout_array array = {.bytes = start.bytes, .lanes = start.lanes};
    size_t alignment = 1, lanes = start.lanes;
    FOR_EACH(placed, start.fields) {
        *LIST_APPEND(arena, array.fields) = *placed;
        alignment = size_max(alignment, placed->field->alignment);
    }
    FOR_EACH(ranked, *fields) {
        const struct item_field *field = ranked->field;
        size_t index = start.fields.count, offset = round_up(start.bytes, field->alignment);
        for (; index < array.fields.count &&
               offset + field->bytes * lanes > array.fields.items[index].offset;
             index++) {
            const struct placed_field *before = &array.fields.items[index];
            offset = round_up(before->offset + before->field->bytes * lanes, field->alignment);
        }
        LIST_APPEND(arena, array.fields);
        memmove(array.fields.items + index + 1, array.fields.items + index,
                (array.fields.count - 1 - index) * sizeof *array.fields.items);
        array.fields.items[index] = (struct placed_field){field, offset};
        array.bytes = size_max(array.bytes, offset + field->bytes * lanes);
        alignment = size_max(alignment, field->alignment);
    }
    array.bytes = round_up(array.bytes, alignment);
    return array;
}

static void pad_if_it_pays(struct layout_array *array, const struct cost_model *model) {
    struct array_contents contents = {0};
    FOR_EACH(placed, array->fields) {
        for (size_t i = 0; i < placed->field->leaf_count; i++) {
            add_leaf_to(&contents, model, placed->field->first_leaf + i, 1);
        }
    }
    size_t padded = padded_stride(array->bytes);
    if (array->lanes == 1 && LEAST_GAIN_OF_PADDING * cost_at_stride(&contents, model, padded) <
                                 cost_at_stride(&contents, model, array->bytes)) {
        array->padding = padded - array->bytes;
        array->bytes = padded;
        array->padded_to = size_min(padded, LINE_BYTES);
    }
}

/* Within one line the order matters less than the size. */
static struct layout_array pack_array(const struct packing *packing, ranked_list fields,
                                      struct layout_array start) {
    LIST_SORT(fields, by_alignment);
    struct layout_array smallest = place_in_order(&fields, start, packing->arena);
    LIST_SORT(fields, by_use);
    struct layout_array array = place_in_order(&fields, start, packing->arena);
    return smallest.bytes < array.bytes && smallest.bytes <= LINE_BYTES ? smallest : array;
}

static double touches_of(const struct layout_array *array, const struct usage *usage,
                         size_t *busiest) {
    double total = 0, most = 0;
    for (size_t s = 0; s < usage->system_count; s++) {
        double share = 0, sum = 0;
        FOR_EACH(placed, array->fields) {
            double touches = usage_of_field(&usage->systems[s], placed->field).touches;
            share = fmax(share, touches);
            sum += touches;
        }
        total += share * usage->systems[s].visits_per_item;
        *busiest = sum > most ? s : *busiest;
        most = fmax(most, sum);
    }
    return total;
}

static void add_in_order(struct item_layout *layout, struct layout_array array,
                         const struct packing *packing) {
    const struct usage *usage = packing->model->usage;
    size_t ignored = 0, place = layout->arrays.count;
    double touches = touches_of(&array, usage, &ignored);
    LIST_APPEND(packing->arena, layout->arrays);
    for (; place > 0 && touches_of(&layout->arrays.items[place - 1], usage, &ignored) < touches;
         place--) {
        layout->arrays.items[place] = layout->arrays.items[place - 1];
    }
    layout->arrays.items[place] = array;
}

static const char *name_for(const struct item_layout *layout, size_t index,
                            const struct packing *packing) {
    const struct layout_array *array = &layout->arrays.items[index];
    if (array->lanes > 1) {
        return "blocks";
    }
    if (array->fields.count == 1) {
        return array->fields.items->field->identifier;
    }
    if (layout->arrays.count <= 2) {
        return layout->arrays.count == 1 ? "items" : index == 0 ? "hot" : "cold";
    }
    size_t busiest = 0;
    return touches_of(array, packing->model->usage, &busiest) == 0
               ? "cold"
               : arena_format(packing->arena, "for_%s", packing->file->systems.items[busiest].name);
}

struct item_layout pack_layout(const struct grouping *grouping, bool has_blocks,
                               const struct cost_model *model, const struct systems_file *file,
                               struct arena *arena) {
    struct packing packing = {grouping, model, file, arena};
    sort_systems(&packing);
    struct item_layout layout = {.kind = LAYOUT_GENERATED};
    for (size_t group = 0; group <= model->item->leaves.count; group++) {
        bool in_blocks = has_blocks && group == 0;
        ranked_list fields = {0};
        collect(&packing, &model->item->root, group, in_blocks, &fields);
        if (fields.count > 0) {
            struct layout_array array = pack_array(
                &packing, fields, (struct layout_array){.lanes = in_blocks ? BLOCK_LANES : 1});
            pad_if_it_pays(&array, model);
            add_in_order(&layout, array, &packing);
        }
    }
    text_list taken = {0}; /* by the other members of the struct that holds the arrays */
    claim_identifier("count", &taken, arena);
    claim_identifier("memory", &taken, arena);
    for (size_t i = 0; i < layout.arrays.count; i++) {
        layout.arrays.items[i].name =
            claim_identifier(name_for(&layout, i, &packing), &taken, arena);
    }
    return layout;
}

/* --- Layouts in which an item stays one object. */

static double touches_of_field(const struct usage *usage, const struct item_field *field) {
    double most = 0;
    for (size_t i = 0; i < field->leaf_count; i++) {
        most = fmax(most, touches_per_item(usage, field->first_leaf + i));
    }
    return most;
}

/* Members that cannot move keep their order, and come first. */
static struct layout_array place_fixed_members(const struct item *item, struct arena *arena) {
    struct layout_array array = {.lanes = 1};
    FOR_EACH(child, item->root.children) {
        if (!(*child)->is_movable) {
            size_t offset = round_up(array.bytes, (*child)->alignment);
            *LIST_APPEND(arena, array.fields) = (struct placed_field){*child, offset};
            array.bytes = offset + (*child)->bytes;
        }
    }
    return array;
}

/* Members with fewer touches than `least_touches` go behind a pointer, unless only the struct's own
 * constructor can set them. */
static struct item_layout redefine(const struct cost_model *model, const struct systems_file *file,
                                   double least_touches, struct arena *arena) {
    static const struct debug_type pointer_type = {DEBUG_POINTER, .bytes = sizeof(void *),
                                                   .alignment = sizeof(void *)};
    struct packing packing = {NULL, model, file, arena};
    sort_systems(&packing);
    ranked_list hot = {0}, cold = {0};
    FOR_EACH(child, model->item->root.children) {
        bool is_cold = touches_of_field(model->usage, *child) < least_touches &&
                       has_value(*child) && !is_const_type((*child)->type);
        ranked_list *list = is_cold ? &cold : &hot;
        if ((*child)->is_movable) {
            *LIST_APPEND(arena, *list) = rank_field(&packing, *child);
        }
    }
    struct item_layout layout = {.kind = LAYOUT_REDEFINED};
    struct layout_array cold_part = pack_array(&packing, cold, (struct layout_array){.lanes = 1});
    if (least_touches > 0 ? cold_part.bytes < LEAST_COLD_BYTES : hot.count < 2) {
        return layout;
    }
    struct item_field *pointer = NULL;
    if (cold.count > 0) {
        pointer = arena_allocate(arena, 1, sizeof *pointer);
        *pointer = (struct item_field){
            "cold",         "cold",
            "cold",         &pointer_type,
            SIZE_MAX,       sizeof(void *),
            sizeof(void *), .parent = model->item->root.children.items[0]->parent};
        *LIST_APPEND(arena, hot) = (struct ranked_field){pointer, UNUSED};
    }
    struct layout_array *items = LIST_APPEND(arena, layout.arrays);
    *items = pack_array(&packing, hot, place_fixed_members(model->item, arena));
    items->name = "items";
    items->cold_pointer = pointer;
    if (!file->is_on_heap) {
        pad_if_it_pays(items, model);
    }
    if (pointer) {
        cold_part.name = "cold";
        *LIST_APPEND(arena, layout.arrays) = cold_part;
    }
    return layout;
}

struct item_layout reordered_layout(const struct cost_model *model, const struct systems_file *file,
                                    struct arena *arena) {
    return redefine(model, file, 0, arena);
}

struct item_layout split_layout(const struct cost_model *model, const struct systems_file *file,
                                struct arena *arena) {
    double most = touches_of_field(model->usage, &model->item->root);
    return redefine(model, file, SELDOM * fmin(most, 1), arena);
}

struct item_layout declared_layout(const struct item *item, struct arena *arena) {
    struct item_layout layout = {"declared", "the struct as it is", LAYOUT_DECLARED};
    struct layout_array *array = LIST_APPEND(arena, layout.arrays);
    *array = (struct layout_array){"items", .bytes = item->root.bytes, .lanes = 1};
    *LIST_APPEND(arena, array->fields) = (struct placed_field){&item->root};
    return layout;
}

struct item_layout probe_layout(const struct item *item, struct arena *arena) {
    struct item_layout layout = {"probe", "", LAYOUT_PROBE};
    struct layout_array *array = LIST_APPEND(arena, layout.arrays);
    *array = (struct layout_array){"items", .lanes = 1};
    FOR_EACH(leaf, item->leaves) {
        if ((*leaf)->is_named) {
            *LIST_APPEND(arena, array->fields) = (struct placed_field){*leaf};
        }
    }
    return layout;
}
