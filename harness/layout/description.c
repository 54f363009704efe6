#include "layout/description.h"

#include "present/sentence.h"
#include "results/results.h"

#define STEADY_WORK_RATIO 1.5

struct describing {
    struct struct_result result;
    const struct usage *usage;
    const struct systems_file *file;
    bool splits_fields;
    struct arena *arena;
};

static void add_field(struct describing *describing, const struct item_field *field) {
    struct arena *arena = describing->arena;
    if (!field->parent || !is_used_alike(describing->usage, field)) {
        FOR_EACH(child, field->children) {
            add_field(describing, *child);
        }
        return;
    }
    struct field_result described = {
        field_title(field, arena),
        is_bit_field_run(field) ? "bits"
                                : type_title(field->type, is_in_cpp(describing->file), arena),
        field->offset, field->bytes,
        describing->splits_fields ? arena_text(arena, why_kept_whole(field, arena)) : NULL};
    for (size_t s = 0; s < describing->usage->system_count; s++) {
        struct leaf_usage usage = usage_of_field(&describing->usage->systems[s], field);
        if (usage.touches > 0) {
            *LIST_APPEND(arena, described.uses) = (struct field_use_result){
                describing->file->systems.items[s].name, round_figure(usage.touches),
                round_figure(usage.reads), round_figure(usage.writes)};
        }
    }
    *LIST_APPEND(arena, describing->result.fields) = described;
}

static void add_layout(struct describing *describing, const struct item_layout *layout) {
    struct arena *arena = describing->arena;
    struct layout_result described = {layout->name, .keeps_addresses = keeps_items_whole(layout)};
    FOR_EACH(array, layout->arrays) {
        struct array_result *added = LIST_APPEND(arena, described.arrays);
        *added = (struct array_result){array->name, array->bytes, array->lanes};
        FOR_EACH(placed, array->fields) {
            if (placed->field->parent) {
                *LIST_APPEND(arena, added->fields) = field_title(placed->field, arena);
                continue;
            }
            FOR_EACH(child, placed->field->children) {
                *LIST_APPEND(arena, added->fields) = field_title(*child, arena);
            }
        }
    }
    *LIST_APPEND(arena, describing->result.layouts) = described;
}

/* Whole items are the smallest change, then fewer arrays, and blocks are the largest. Of equals,
 * the plainer name. */
static size_t size_of_change(const struct item_layout *layout) {
    size_t size = 2 * layout->arrays.count + text_starts_with(layout->name, "grouped") +
                  (keeps_items_whole(layout) ? 0 : 3);
    FOR_EACH(array, layout->arrays) {
        size += array->lanes > 1 ? 2 * LEAF_LIMIT : 0;
    }
    return size;
}

static void add_layouts(struct describing *describing, const layout_list *layouts) {
    for (size_t size = 0; describing->result.layouts.count < layouts->count; size++) {
        FOR_EACH(layout, *layouts) {
            if (size_of_change(layout) == size) {
                add_layout(describing, layout);
            }
        }
    }
}

static void add_system(struct describing *describing, const struct system *system,
                       const struct system_usage *usage) {
    *LIST_APPEND(describing->arena, describing->result.systems) =
        (struct system_result){system->name, system_kind_names[system->kind],
                               round_figure(usage->share), round_figure(usage->visits_per_item)};
    if (!usage->has_effect) {
        ADD_TEXT(
            describing->arena, describing->result.warnings,
            "%s changes nothing, so the compiler may remove it. If it only reads, add its results "
            "to a global",
            system->name);
    }
    if (usage->later_work > STEADY_WORK_RATIO || usage->later_work < 1 / STEADY_WORK_RATIO) {
        ADD_TEXT(
            describing->arena, describing->result.warnings,
            "after thousands of frames, %s takes other branches and uses far %s fields than at "
            "first. A fast layout plays more frames than a slow one, so this verdict may be "
            "unfair. Keep the values that it tests in their range, for example by wrapping or "
            "resetting them",
            system->name, usage->later_work > 1 ? "more" : "fewer");
    }
}

struct struct_result describe_struct(const struct item *item, const struct usage *usage,
                                     const struct systems_file *file,
                                     const struct layout_choice *choice, struct arena *arena) {
    struct describing describing = {{item->name, item->root.bytes,
                                     .pointing_field = item->pointing ? item->pointing->path : NULL,
                                     .is_on_heap = file->is_on_heap, .is_model = file->is_model},
                                    usage,
                                    file,
                                    !item->needs_whole,
                                    arena};
    add_field(&describing, &item->root);
    add_layouts(&describing, &choice->layouts);
    FOR_EACH(absent, choice->absent) {
        *LIST_APPEND(arena, describing.result.left_out) = absent->sentence;
    }
    if (file->fill_end == 0 && !file->is_model) {
        ADD_TEXT(arena, describing.result.warnings,
                 "the file has no CD_FILL, so all items start alike, and the systems may "
                 "take other branches than in your game");
    }
    for (size_t s = 0; s < file->systems.count; s++) {
        add_system(&describing, &file->systems.items[s], &usage->systems[s]);
    }
    for (size_t i = 0; i < item->leaves.count && !file->recipe.has_fast_math; i++) {
        if (has_leaf(&usage->denormal_leaves, i)) {
            ADD_TEXT(
                arena, describing.result.warnings,
                "%s decays into denormal floats, which are slow on many processors. A fast layout "
                "plays more frames than a slow one, so set small values to 0",
                item->leaves.items[i]->path);
            break;
        }
    }
    return describing.result;
}
