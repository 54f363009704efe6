#include "profile/starters.h"

#include "present/sentence.h"
#include "profile/advice/visits.h"

#include <string.h>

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
        return source->kind == DEBUG_TYPEDEF ? source->full_name : NULL;
    }
    return is_cpp || !text_equal(bare->name, bare->full_name)
               ? bare->full_name
               : arena_format(arena, "struct %s", bare->name);
}

static bool add_starter(starter_list *starters, const struct attribution *attribution,
                        const char *name, struct results *results) {
    struct arena *arena = &results->arena;
    FOR_EACH(row, results->profile->types) {
        const struct data_type *type =
            text_equal(row->name, name) ? type_named(attribution, row) : NULL;
        if (!type) {
            continue;
        }
        struct type_origin origin = origin_of_type(type->source, arena);
        struct program_model model = {row, spelling_of(type->source, origin.is_cpp, arena), origin,
                                      model_systems(attribution, type, arena),
                                      results->profile->frames > 0};
        struct layout_starter starter;
        if (write_layout_starter(&starter, &model, arena)) {
            *LIST_APPEND(arena, *starters) = starter;
            return true;
        }
    }
    return false;
}

starter_list make_starters(const struct attribution *attribution, const struct names *wanted,
                           struct results *results) {
    starter_list starters = {0};
    FOR_EACH(finding, results->profile->findings) {
        bool moves_members = finding->cure == CURE_REORDER || finding->cure == CURE_SPLIT ||
                             finding->cure == CURE_KEEP_OUT_OF_LINE;
        if (moves_members && finding->type && !names_contain(wanted, finding->type)) {
            add_starter(&starters, attribution, finding->type, results);
        }
    }
    for (size_t i = 0; i < wanted->count; i++) {
        if (!add_starter(&starters, attribution, wanted->items[i], results)) {
            ADD_TEXT(&results->arena, results->warnings,
                     "there is no starter for %s: --starter takes a struct as the table of types "
                     "names it, whose accesses the profile has sampled",
                     wanted->items[i]);
        }
    }
    return starters;
}
