#include "layout/study.h"

#include "catalog/catalog.h"
#include "catalog/plugins.h"
#include "catalog/user_patterns.h"
#include "layout/c_types.h"
#include "layout/description.h"
#include "layout/field_uses.h"
#include "layout/packing.h"
#include "layout/usage_trace.h"

#include <ctype.h>
#include <string.h>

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
                    failure->message);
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
        struct message error = first_error_in(builds[i].log);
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
    return add_cases_of(study, &study->file, ARE_MISTAKES, failure) &&
           describe_pattern(study, failure);
}

bool add_layouts_from(const char *path, const struct compile_options *options,
                      const struct names *variants, struct failure *failure) {
    FOR_EACH(study, studies) {
        if ((*study)->file.recipe.sources.items[0] == path) {
            struct systems_file *file = arena_allocate(catalog_arena(), 1, sizeof *file);
            return start_file(file, path, options, failure) &&
                   find_field_uses(file, &(*study)->item, catalog_arena(), failure) &&
                   add_cases_of(*study, file, ARE_REBUILDS, failure);
        }
    }
    return add_study(path, options, variants, failure);
}
