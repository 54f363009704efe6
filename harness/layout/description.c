#include "layout/description.h"

#include "layout/c_types.h"
#include "results/results.h"
#include "results/warning.h"

#define STEADY_WORK_RATIO 1.5

struct describing {
    struct struct_result result;
    const struct usage *usage;
    const struct systems_file *file;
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
    bool is_bits = !field->member && bare_type(field->type)->kind == DEBUG_STRUCT;
    struct field_result described = {
        field_title(field, arena),
        is_bits ? "bits"
                : type_title(field->type, is_cpp_file(describing->file->recipe.sources.items[0]),
                             arena),
        field->offset, field->bytes, arena_text(arena, why_kept_whole(field, arena))};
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
    struct layout_result described = {layout->name};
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

/* Fewer arrays are a smaller change, and blocks are the largest. Of equals, the plainer name. */
static size_t size_of_change(const struct item_layout *layout) {
    size_t size = 2 * layout->arrays.count + text_starts_with(layout->name, "grouped");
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

static void warn(struct describing *describing, struct warning warning) {
    *LIST_APPEND(describing->arena, describing->result.warnings) =
        arena_text(describing->arena, warning_message(&warning).text);
}

static void add_system(struct describing *describing, const struct system *system,
                       const struct system_usage *usage) {
    static const char *const kinds[] = {"each", "some", "pairs"};
    *LIST_APPEND(describing->arena, describing->result.systems) =
        (struct system_result){system->name, kinds[system->picks], round_figure(usage->share),
                               round_figure(usage->visits_per_item)};
    if (!usage->has_effect) {
        warn(describing, warning_with_text(WARNING_IDLE_SYSTEM, system->name));
    }
    if (usage->later_work > STEADY_WORK_RATIO || usage->later_work < 1 / STEADY_WORK_RATIO) {
        struct warning warning = warning_with_text(WARNING_CHANGING_WORK, system->name);
        text_append(warning.advice, sizeof warning.advice,
                    usage->later_work > 1 ? "far more" : "far fewer");
        warn(describing, warning);
    }
}

struct struct_result describe_struct(const struct item *item, const struct usage *usage,
                                     const struct systems_file *file, const layout_list *layouts,
                                     struct arena *arena) {
    struct describing describing = {{item->name, item->root.bytes}, usage, file, arena};
    add_field(&describing, &item->root);
    add_layouts(&describing, layouts);
    if (file->fill_end == 0) {
        warn(&describing, (struct warning){WARNING_NO_FILL});
    }
    for (size_t s = 0; s < file->systems.count; s++) {
        add_system(&describing, &file->systems.items[s], &usage->systems[s]);
    }
    for (size_t i = 0; i < item->leaves.count && !file->recipe.has_fast_math; i++) {
        if (has_leaf(&usage->denormal_leaves, i)) {
            warn(&describing, warning_with_text(WARNING_DENORMALS, item->leaves.items[i]->path));
            break;
        }
    }
    return describing.result;
}
