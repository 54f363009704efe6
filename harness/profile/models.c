#include "profile/models.h"

#include "cache/costs.h"
#include "profile/advice/visits.h"

static const struct data_type *type_named(const struct attribution *attribution,
                                          const struct type_row *row) {
    FOR_EACH(group, attribution->tallies.groups[BY_TYPE]) {
        const struct data_type *own = (*group)->example.type;
        for (const struct data_type *type = own; type;
             type = type == own->family ? NULL : own->family) {
            if (type->source && text_equal(type->name, row->name) &&
                type->fields.count == row->fields.count && type->fields.count > 1) {
                return type;
            }
        }
    }
    return NULL;
}

/* NULL if code cannot name it. */
static const char *spelling_of(const struct debug_type *source, bool is_cpp, struct arena *arena) {
    const struct debug_type *bare = bare_type(source);
    if (!bare->name) {
        return arena_text(arena, source->kind == DEBUG_TYPEDEF ? source->full_name : NULL);
    }
    return is_cpp || !text_equal(bare->name, bare->full_name)
               ? arena_text(arena, bare->full_name)
               : arena_format(arena, "struct %s", bare->name);
}

/* A race sees what a replay cannot: that denser items would stay in a nearer cache. */
static bool is_costly_without_cure(const struct type_row *row,
                                   const struct profile_result *profile) {
    return profile->findings.count == 0 && has_costly_misses(profile) &&
           share_of_cost(&row->traffic, profile) > 0.5 && row->traffic.line_use < 0.5 && !row->base;
}

static bool has_members_to_move(const struct type_row *row, const struct profile_result *profile) {
    bool found = false;
    FOR_EACH(finding, profile->findings) {
        found |= text_equal(finding->type, row->name) &&
                 (finding->cure == CURE_REORDER || finding->cure == CURE_SPLIT ||
                  finding->cure == CURE_KEEP_OUT_OF_LINE);
    }
    return found;
}

model_list model_structs(const struct attribution *attribution,
                         const struct profile_result *profile, const struct names *wanted,
                         struct arena *arena) {
    model_list models = {0};
    FOR_EACH(row, profile->types) {
        bool is_wanted = has_members_to_move(row, profile) || is_costly_without_cure(row, profile);
        for (size_t i = 0; i < wanted->count; i++) {
            is_wanted |= is_type_called(row, wanted->items[i]);
        }
        const struct data_type *type = is_wanted ? type_named(attribution, row) : NULL;
        modelled_system_list systems =
            type ? model_systems(attribution, type, arena) : (modelled_system_list){0};
        if (systems.count > 0) {
            struct type_origin origin = origin_of_type(type->source, arena);
            *LIST_APPEND(arena, models) =
                (struct program_model){row, spelling_of(type->source, origin.is_cpp, arena), origin,
                                       systems, profile->frames > 0};
        }
    }
    return models;
}
