#include "layout/study.h"

#include "layout/cold_uses.h"
#include "layout/description.h"
#include "layout/field_uses.h"
#include "layout/packing.h"
#include "layout/usage_trace.h"
#include "present/sentence.h"
#include "race/catalog/catalog.h"
#include "race/catalog/plugins.h"
#include "race/catalog/user_patterns.h"

#include <ctype.h>
#include <string.h>

#define HOLDER "cd_struct_holder"
enum { LONGEST_PATTERN_NAME = 24, USUAL_ITEM_COUNT = 100000 };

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
    const struct debug_type *type = type_of_global(study, HOLDER)->target;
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

static bool trace_layout(struct study *study, struct item_layout layout, size_t item_count,
                         struct failure *failure) {
    struct case_source source = {study->pattern, &study->item, &study->file, &study->globals};
    /* Every access of the source must stay. GCC's intrinsics need some optimisation. */
    struct compilation traced = {NULL, TRACED_LIBRARY,
                                 study->file.recipe.compiler.is_clang ? "-O0" : "-Og -fno-builtin"};
    if (!compile_layouts(&traced, &source, &layout, 1, failure)) {
        return false;
    }
    bool is_traced =
        trace_usage(&study->usage, &study->item,
                    (struct probe_build){&study->file, &layout, traced.output.text, item_count},
                    catalog_arena(), failure);
    remove(traced.output.text);
    return is_traced;
}

static bool pin_fields(struct study *study, struct failure *failure) {
    FOR_EACH(name, study->file.pins) {
        const struct item_field *field = field_member(&study->item.root, *name);
        if (!field) {
            return FAIL(failure, "CD_PIN(%s): %s has no such field", *name, study->item.name);
        }
        pin_field(&study->item, field);
        study->item.needs_whole =
            text_or(study->item.needs_whole,
                    arena_format(catalog_arena(), "CD_PIN keeps %s in place", *name));
    }
    return true;
}

/* Each step may find that the systems need whole items, which are then traced instead. */
static bool find_usage(struct study *study, size_t item_count, struct failure *failure) {
    struct arena *arena = catalog_arena();
    struct item *item = &study->item;
    if (!item->needs_whole && !find_field_uses(&study->file, item, arena, failure)) {
        return false;
    }
    if (!item->needs_whole) {
        mark_named_fields(&study->file, arena);
        item_choose_leaves(item, arena);
        struct item_layout probe = probe_layout(item, arena);
        if (probe.arrays.items->fields.count == 0) {
            item->needs_whole = "the systems reach all fields through pointers to the struct";
        } else if (!trace_layout(study, probe, item_count, failure)) {
            return false;
        }
    }
    if (item->needs_whole) {
        item_choose_leaves(item, arena);
        if (!trace_layout(study, declared_layout(item, arena), item_count, failure)) {
            return false;
        }
    }
    double touches = !item->needs_whole;
    for (size_t s = 0; s < study->usage.system_count; s++) {
        touches += usage_of_field(&study->usage.systems[s], &item->root).touches;
    }
    return touches > 0 || FAIL(failure, "no system uses a field of %s", item->name);
}

static size_t largest_size(const struct selectors *selectors) {
    struct selection selection;
    selection_make(&selection, &(struct selectors){.sizes = selectors->sizes}, NULL, false,
                   &(struct failure){{0}});
    double largest = selection.sizes.count > 0 ? 0 : USUAL_ITEM_COUNT;
    for (size_t i = 0; i < selection.sizes.count; i++) {
        largest = selection.sizes.values[i] > largest ? selection.sizes.values[i] : largest;
    }
    return (size_t)largest;
}

const struct item_layout *layout_named(const struct study *study, const char *name) {
    const struct item_layout *layout = study->choice.layouts.items;
    while (!text_equal(layout->name, name)) {
        layout++;
    }
    return layout;
}

/* The reference is always built. If --variant names no layout, all are, for the message. */
static bool choose_builds(struct study *study, const struct names *variants,
                          struct failure *failure) {
    size_t known = 0;
    FOR_EACH(layout, study->choice.layouts) {
        known += names_contain(variants, layout->name);
        if (layout->kind == LAYOUT_DECLARED || names_contain(variants, layout->name)) {
            *LIST_APPEND(catalog_arena(), study->built) = *layout;
        }
    }
    study->built = known > 0 ? study->built : study->choice.layouts;
    FOR_EACH(absent, study->choice.absent) {
        for (size_t i = 0; i < variants->count; i++) {
            if (text_matches(variants->items[i], absent->names)) {
                return FAIL(failure, "--variant %s: t%.*s", variants->items[i],
                            (int)strlen(absent->sentence) - 2, absent->sentence + 1);
            }
        }
    }
    return true;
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
        describe_struct(&study->item, &study->usage, &study->file, &study->choice, arena);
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
    if (!recipe_complete(&file->recipe, catalog_arena(), failure)) {
        return false;
    }
    if (is_cpp_file(path)) { /* a system stands for code that the class would let in */
        *LIST_APPEND(catalog_arena(), file->recipe.flags) = "-fno-access-control";
    }
    if (is_cpp_file(path) && !file->recipe.compiler.is_clang) {
        /* So that a member which a constructor does not set stays zero in every layout. */
        *LIST_APPEND(catalog_arena(), file->recipe.flags) = "-fno-lifetime-dse";
    }
    return systems_file_read(file, catalog_arena(), failure);
}

static bool add_study(const char *path, const struct compile_options *options,
                      const struct selectors *selectors, struct failure *failure) {
    struct arena *arena = catalog_arena();
    struct study *study = arena_allocate(arena, 1, sizeof *study);
    struct systems_file *file = &study->file;
    study->pattern = pattern_for(path);
    *LIST_APPEND(arena, studies) = study;
    if (!start_file(file, path, options, failure) || !read_struct(study, failure) ||
        !pin_fields(study, failure) || !find_usage(study, largest_size(selectors), failure)) {
        return false;
    }
    file->definition = find_definition(file->tokens, &study->item, arena);
    study->source = find_in_source(&file->definition, &study->item, arena);
    mark_movable_members(&file->definition, &study->source, &study->item);
    return choose_layouts(&study->choice, &study->item, &study->usage, file, arena, failure) &&
           choose_builds(study, &selectors->variants, failure) &&
           add_cases_of(study, file, REFUSE_KNOWN_NAMES, failure) &&
           describe_pattern(study, failure);
}

/* The layouts stay those of the first toolchain, but another has other text. */
static bool add_toolchain(struct study *study, const struct compile_options *options,
                          struct failure *failure) {
    struct arena *arena = catalog_arena();
    struct systems_file *file = arena_allocate(arena, 1, sizeof *file);
    struct item *item = &study->item;
    if (!start_file(file, study->file.recipe.sources.items[0], options, failure) ||
        (!item->needs_whole && !find_field_uses(file, item, arena, failure))) {
        return false;
    }
    file->definition = find_definition(file->tokens, item, arena);
    FOR_EACH(layout, study->built) {
        if (layout->kind == LAYOUT_REDEFINED &&
            find_cold_uses(file, layout, arena, failure) != TRIAL_COMPILES) {
            return FAIL(failure, "cannot compile the systems for the layout %s: %s", layout->name,
                        failure->text);
        }
    }
    return add_cases_of(study, file, REBUILD_KNOWN_NAMES, failure);
}

bool add_layouts_from(const char *path, const struct compile_options *options,
                      const struct selectors *selectors, struct failure *failure) {
    FOR_EACH(study, studies) {
        if ((*study)->file.recipe.sources.items[0] == path) {
            return add_toolchain(*study, options, failure);
        }
    }
    return add_study(path, options, selectors, failure);
}
