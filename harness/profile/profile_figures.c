#include "profile/profile_figures.h"

#include "analyze/cache_figures.h"
#include "platform/path.h"
#include "profile/sharing_figures.h"
#include "profile/source_excerpts.h"
#include "profile/type_figures.h"
#include "results/results.h"
#include "stats/miss_cost.h"

#include <math.h>

enum { MOST_UNTRACED_NAMES = 5 };

static code_row_list describe_code(const struct figuring *figuring, enum group_kind kind) {
    code_row_list rows = {0};
    FOR_EACH(group, figuring->simulator->tallies.groups[kind]) {
        const struct code_place *place = (*group)->example.place;
        const char *name = kind == BY_ZONE     ? (*group)->example.zone
                           : kind == BY_SYMBOL ? place->symbol
                                               : place->function;
        struct code_row row = {traffic_of_group(figuring, *group),
                               arena_text(figuring->arena, name),
                               arena_text(figuring->arena, place->file), place->line};
        if (row.traffic.accesses > 0) {
            *LIST_APPEND(figuring->arena, rows) = row;
        }
    }
    LIST_SORT(rows, most_costly_first);
    rows.count = kind == BY_ZONE && rows.count == 1 && !rows.items->name ? 0 : rows.count;
    return rows;
}

static void add_allocations(struct profile_result *profile, const struct figuring *figuring) {
    FOR_EACH(group, figuring->simulator->tallies.groups[BY_ORIGIN]) {
        subgroup_list lines = split_group(figuring, *group, BY_LINE);
        if (lines.count == 0) {
            continue;
        }
        const struct access_kind *typical =
            &split_group(figuring, *group, BY_TYPE).items->example->key.kind;
        const struct data_type *type =
            typical->type && typical->type->value ? typical->type->value : typical->type;
        *LIST_APPEND(figuring->arena, profile->allocations) =
            (struct allocation_row){traffic_of_group(figuring, *group),
                                    arena_text(figuring->arena, typical->origin->name),
                                    typical->origin->kind,
                                    arena_text(figuring->arena, type ? type->name : NULL),
                                    typical->origin->most_blocks,
                                    typical->origin->most_bytes,
                                    line_of_place(figuring, typical->origin->place),
                                    line_of_place(figuring, lines.items->example->key.kind.place)};
    }
    LIST_SORT(profile->allocations, most_costly_first);
}

static void add_types(struct profile_result *profile, const struct figuring *figuring) {
    double untyped = 0;
    FOR_EACH(group, figuring->simulator->tallies.groups[BY_TYPE]) {
        struct traffic traffic = traffic_of_group(figuring, *group);
        if (!(*group)->example.type) {
            untyped = count_at(&traffic.misses, 0);
        } else if (traffic.accesses > 0) {
            *LIST_APPEND(figuring->arena, profile->types) = describe_type(figuring, *group);
        }
    }
    profile->untyped_share = round_figure(untyped / count_at(&profile->traffic.misses, 0));
    LIST_SORT(profile->types, most_costly_first);
}

static struct untraced_code find_untraced(const struct code_map *code, struct arena *arena) {
    struct untraced_code untraced = {0};
    FOR_EACH(library, code->loaded_libraries) {
        struct path path = {{0}};
        text_append(path.text, PATH_SIZE, "%s", *library);
        path = path_resolve(path);
        const char *name = path_basename(*library);
        bool is_left_out = text_starts_with(name, "linux-vdso") || text_starts_with(name, "ld-");
        FOR_EACH(module, code->modules) {
            is_left_out |= text_equal(module->name, path_basename(path.text));
        }
        if (!is_left_out) {
            add_if_new(arena, &untraced.libraries, text_or(arena_text(arena, name), "?"));
        }
    }
    FOR_EACH(module, code->modules) {
        text_list names = module->debug ? untraced_functions(module->debug, arena) : (text_list){0};
        for (size_t i = 0; i < names.count && untraced.functions.count < MOST_UNTRACED_NAMES; i++) {
            add_if_new(arena, &untraced.functions, names.items[i]);
        }
        untraced.function_count += names.count;
        untraced.constants |= module->debug && was_traced_by_gcc(module->debug);
    }
    return untraced;
}

struct profile_result *describe_profile(const struct simulator *simulator, struct arena *arena) {
    const struct figuring figuring = {simulator, arena};
    if (simulator->tallies.groups[BY_PROGRAM].count == 0) {
        return NULL;
    }
    const struct group *program = *simulator->tallies.groups[BY_PROGRAM].items;
    struct profile_result *profile = arena_allocate(arena, 1, sizeof *profile);
    profile->threads = simulator->cores.count;
    profile->cache_model = describe_geometry(&simulator->cores.geometry, arena);
    profile->traffic = traffic_of_group(&figuring, program);
    for (size_t i = 0; i < profile->cache_model->levels.count; i++) {
        *LIST_APPEND(arena, profile->levels) = (struct level_total){
            profile->cache_model->levels.items[i].name, count_at(&profile->traffic.misses, i),
            count_at(&profile->traffic.scattered, i)};
    }
    profile->untraced = find_untraced(&simulator->code, arena);
    profile->functions = describe_code(&figuring, BY_FUNCTION);
    profile->symbols = describe_code(&figuring, BY_SYMBOL);
    profile->lines = describe_code(&figuring, BY_LINE);
    profile->zones = describe_code(&figuring, BY_ZONE);
    add_allocations(profile, &figuring);
    add_types(profile, &figuring);
    add_sharing(profile, &figuring);
    add_source_excerpts(profile, &figuring, program);
    return profile->traffic.accesses > 0 ? profile : NULL;
}
