#include "layout/study.h"

#include "layout/field_uses.h"
#include "layout/packing.h"
#include "layout/usage_trace.h"
#include "present/sentence.h"
#include "race/catalog/catalog.h"
#include "race/catalog/plugins.h"
#include "race/catalog/user_patterns.h"
#include "results/results.h"

#include <ctype.h>
#include <string.h>

/* --- The struct, its use and its layouts, as a results file keeps them. */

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

static void add_system(struct describing *describing, const struct system *system,
                       const struct system_usage *usage) {
    static const char *const kinds[] = {"each", "some", "pairs"};
    *LIST_APPEND(describing->arena, describing->result.systems) =
        (struct system_result){system->name, kinds[system->picks], round_figure(usage->share),
                               round_figure(usage->visits_per_item)};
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

static struct struct_result describe_struct(const struct item *item, const struct usage *usage,
                                            const struct systems_file *file,
                                            const layout_list *layouts, struct arena *arena) {
    struct describing describing = {{item->name, item->root.bytes}, usage, file, arena};
    add_field(&describing, &item->root);
    add_layouts(&describing, layouts);
    if (file->fill_end == 0) {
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

/* --- The steps from a struct to a duel. */

#define HOLDER "cd_struct_holder"
enum { LONGEST_PATTERN_NAME = 24 };

static LIST_OF(struct study *) studies;

const struct study *study_at(size_t index) {
    return index < studies.count ? studies.items[index] : NULL;
}

bool is_systems_file(const char *path) {
    char *text =
        is_source_file(path) ? file_read(path, &(size_t){0}, &(struct failure){{0}}) : NULL;
    const char *found = text ? strstr(text, "cacheduel/layout.h") : NULL;
    bool includes = false;
    for (; found && !includes; found = strstr(found + 1, "cacheduel/layout.h")) {
        const char *start = found;
        while (start > text &&
               (start[-1] == ' ' || start[-1] == '\t' || start[-1] == '<' || start[-1] == '"')) {
            start--;
        }
        includes = (size_t)(start - text) >= strlen("include") &&
                   text_starts_with(start - strlen("include"), "include");
    }
    free(text);
    return includes;
}

/* The file's name, as far as a pattern may be called so. */
static const char *pattern_for(const char *path) {
    const char *name = path_basename(path);
    struct word stem = format_word(
        "%.*s", (int)size_min((size_t)(strrchr(name, '.') - name), LONGEST_PATTERN_NAME), name);
    for (char *at = stem.text; *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) ? *at : '_');
    }
    bool is_free =
        check_identifier("pattern", stem.text, &(struct failure){{0}}) &&
        !find_pattern(stem.text, &(const struct workload *){NULL}, &(struct failure){{0}});
    return arena_format(catalog_arena(), "%s%s", is_free ? "" : "layout_", stem.text);
}

static const struct debug_type *type_of_global(const struct study *study, const char *name) {
    FOR_EACH(global, study->globals) {
        if (text_equal(global->name, name)) {
            return global->type;
        }
    }
    return NULL;
}

/* The user sees the compiler's messages from this build alone, which is of the file as it is. */
static bool read_struct(struct study *study, struct failure *failure) {
    const struct recipe *recipe = &study->file.recipe;
    struct compilation plain = {recipe, PLAIN_LIBRARY,
                                recipe->compiler.is_clang
                                    ? "-O0 -g -fno-lto -gno-split-dwarf -fstandalone-debug"
                                    : "-Og -g -fno-lto -gno-split-dwarf -fno-debug-types-section"};
    if (is_cpp_file(recipe->sources.items[0]) && !recipe->compiler.is_clang) {
        plain.flags = arena_format(catalog_arena(), "%s -femit-class-debug-always", plain.flags);
    }
    if (!compile_all(&plain, 1, failure)) {
        return false;
    }
    bool is_read = read_debug_variables(plain.output.text, HOLDER, "cd_", &study->globals,
                                        catalog_arena(), failure);
    remove(plain.output.text);
    if (!is_read) {
        return FAIL(failure, "cannot read the struct of %s: %s", recipe->sources.items[0],
                    failure->text);
    }
    const struct debug_type *type =
        bare_type(type_of_global(study, HOLDER))->members.items[1].type->target;
    const struct debug_type *destructor = type_of_global(study, "cd_destructor_plus_one");
    study->item.name = type_title(type, is_cpp_file(recipe->sources.items[0]), catalog_arena());
    return item_from_type(&study->item, type, destructor && destructor->bytes > 1, catalog_arena(),
                          failure);
}

/* An error in these would be in generated code, so only its first line is passed on. */
static bool compile_layouts(struct compilation *builds, const struct case_source *source,
                            const struct item_layout *layouts, size_t count,
                            struct failure *failure) {
    struct arena *arena = catalog_arena();
    for (size_t i = 0; i < count; i++) {
        struct recipe *recipe = arena_allocate(arena, 1, sizeof *recipe);
        struct path log;
        if (!generate_case(source, &layouts[i], recipe, arena, failure) ||
            !keep_in_memory("", 0, &log, failure)) {
            return false;
        }
        builds[i].recipe = recipe;
        builds[i].log = arena_text(arena, log.text);
    }
    if (compile_all(builds, count, failure)) {
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        struct sentence error = first_error_in(builds[i].log);
        if (*error.text) {
            return FAIL(failure, "cannot compile the systems for the layout %s: %.400s",
                        layouts[i].name, error.text);
        }
    }
    return false;
}

/* GCC reports no access to a global at a fixed offset, so the text has to tell. */
static void note_uses_of_globals(struct study *study) {
    FOR_EACH(global, study->globals) {
        const char *name =
            strrchr(global->name, ':') ? strrchr(global->name, ':') + 1 : global->name;
        for (size_t s = 0; s < study->file.systems.count; s++) {
            study->usage.systems[s].has_effect |=
                !text_starts_with(name, "cd_") && !is_const_type(global->type) &&
                may_use_name(&study->file, &study->file.systems.items[s], name);
        }
    }
}

static bool find_usage(struct study *study, struct failure *failure) {
    struct case_source source = {study->pattern, &study->item, &study->file, &study->globals,
                                 &study->usage};
    struct item_layout probe = probe_layout(&study->item, catalog_arena());
    if (probe.arrays.items->fields.count == 0) {
        return FAIL(failure, "no system uses a field of %s", study->item.name);
    }
    /* Every access of the source must stay. GCC's intrinsics need some optimisation. */
    struct compilation traced = {NULL, TRACED_LIBRARY,
                                 study->file.recipe.compiler.is_clang ? "-O0" : "-Og"};
    if (!compile_layouts(&traced, &source, &probe, 1, failure)) {
        return false;
    }
    bool is_traced = trace_usage(&study->usage, &source, &probe, traced.output.text, failure);
    remove(traced.output.text);
    note_uses_of_globals(study);
    return is_traced;
}

/* The reference is always built. If --variant names no layout, all are, for the message. */
static layout_list layouts_to_build(const struct study *study, const struct names *variants) {
    layout_list wanted = {0};
    size_t known = 0;
    FOR_EACH(layout, study->layouts) {
        known += names_contain(variants, layout->name);
        if (layout->kind == LAYOUT_DECLARED || names_contain(variants, layout->name)) {
            *LIST_APPEND(catalog_arena(), wanted) = *layout;
        }
    }
    return known > 0 ? wanted : study->layouts;
}

static bool add_cases_of(const struct study *study, const struct systems_file *file,
                         enum known_names known, struct failure *failure) {
    struct case_source source = {study->pattern, &study->item, file, &study->globals,
                                 &study->usage};
    size_t count = study->built.count;
    struct compilation *builds = must_allocate(count, sizeof *builds);
    bool built = compile_layouts(builds, &source, study->built.items, count, failure);
    bool added = built;
    for (size_t i = 0; built && i < count; i++) {
        struct library *library = arena_allocate(catalog_arena(), 1, sizeof *library);
        *library =
            (struct library){file->recipe.sources.items[0], *builds[i].recipe,
                             arena_text(catalog_arena(), keep_open(builds[i].output.text).text)};
        remove(builds[i].output.text);
        added = added && add_library(library, known, failure);
    }
    free(builds);
    return added;
}

static bool describe_pattern(struct study *study, struct failure *failure) {
    struct arena *arena = catalog_arena();
    const struct workload *workload = NULL;
    if (!find_pattern(study->pattern, &workload, failure)) {
        return false;
    }
    study->description =
        describe_struct(&study->item, &study->usage, &study->file, &study->layouts, arena);
    struct workload *described = &user_pattern_of(workload)->workload;
    described->user_struct = &study->description;
    described->summary = arena_format(arena, "the layouts of %s", study->item.name);
    described->question = arena_format(arena, "How should %s be laid out?", study->item.name);
    user_pattern_of(workload)->scenario.summary = "each system once";
    return true;
}

static bool start_file(struct systems_file *file, const char *path,
                       const struct compile_options *options, struct failure *failure) {
    file->recipe.options = *options;
    *LIST_APPEND(catalog_arena(), file->recipe.sources) = path;
    return recipe_complete(&file->recipe, catalog_arena(), failure) &&
           systems_file_read(file, catalog_arena(), failure);
}

static bool add_study(const char *path, const struct compile_options *options,
                      const struct names *variants, struct failure *failure) {
    struct arena *arena = catalog_arena();
    struct study *study = arena_allocate(arena, 1, sizeof *study);
    study->pattern = pattern_for(path);
    *LIST_APPEND(arena, studies) = study;
    if (!start_file(&study->file, path, options, failure) || !read_struct(study, failure) ||
        !find_field_uses(&study->file, &study->item, arena, failure)) {
        return false;
    }
    mark_named_fields(&study->file, arena);
    item_choose_leaves(&study->item, arena);
    if (!find_usage(study, failure) || !choose_layouts(&study->layouts, &study->item, &study->usage,
                                                       &study->file, arena, failure)) {
        return false;
    }
    study->built = layouts_to_build(study, variants);
    return add_cases_of(study, &study->file, REFUSE_KNOWN_NAMES, failure) &&
           describe_pattern(study, failure);
}

bool add_layouts_from(const char *path, const struct compile_options *options,
                      const struct names *variants, struct failure *failure) {
    FOR_EACH(study, studies) {
        if ((*study)->file.recipe.sources.items[0] == path) {
            struct systems_file *file = arena_allocate(catalog_arena(), 1, sizeof *file);
            return start_file(file, path, options, failure) &&
                   find_field_uses(file, &(*study)->item, catalog_arena(), failure) &&
                   add_cases_of(*study, file, REBUILD_KNOWN_NAMES, failure);
        }
    }
    return add_study(path, options, variants, failure);
}
