#include "race/catalog/traced_code.h"

#include "base/kit.h"
#include "cache/local_trace.h"
#include "race/catalog/catalog.h"

static struct traced_library libraries[1 + PLUGIN_LIMIT];
static size_t library_count;

static bool load_library(const char *path, const struct library *timed, struct failure *failure) {
    struct traced_library *library = &libraries[library_count++];
    *library = (struct traced_library){.built = file_change_time(path), .timed = timed};
    if (!module_load(&library->module, path, failure)) {
        return FAIL(failure, "cannot load the traced variants: %s", failure->text);
    }
    if (timed->path) {
        library->statics = find_static_data(&library->module);
    }
    return is_traced_module(&library->module) ||
           FAIL(failure, "%s is not a traced module", library->module.path);
}

bool traced_code_load_file(const char *file, const struct cd_variant *variant,
                           struct failure *failure) {
    return load_library(file, library_of(variant), failure);
}

static bool load_and_keep(const char *path, const struct library *timed, struct failure *failure) {
    struct traced_library *library = &libraries[library_count];
    if (!load_library(path, timed, failure)) {
        return false;
    }
    library->file = keep_open(path);
    library->lines = debug_file_open(library->module.path, &library->no_lines);
    return true;
}

bool traced_code_load(struct failure *failure) {
    struct arena arena = {0};
    LIST_OF(struct compilation) builds = {0};
    LIST_OF(const struct library *) timed = {0};
    for (size_t i = 0; catalog_plugin(i); i++) {
        const struct plugin *plugin = catalog_plugin(i);
        const struct library *library = plugin->library;
        bool is_new = timed.count == 0 || timed.items[timed.count - 1] != library;
        if (is_new && plugin->defect.code == REASON_NONE && library->recipe.sources.count > 0) {
            *LIST_APPEND(&arena, timed) = library;
            *LIST_APPEND(&arena, builds) = (struct compilation){&library->recipe, TRACED_LIBRARY};
        }
    }
    bool built = load_and_keep(kit_path(KIT_TRACED_VARIANTS).text, library_of(catalog_variant(0)),
                               failure) &&
                 compile_all(builds.items, builds.count, failure);
    bool loaded = built;
    for (size_t i = 0; built && i < builds.count; i++) {
        loaded = loaded && load_and_keep(builds.items[i].output.text, timed.items[i], failure);
        remove(builds.items[i].output.text);
    }
    arena_free(&arena);
    return loaded;
}

void traced_code_unload(void) {
    while (library_count > 0) {
        struct traced_library *library = &libraries[--library_count];
        debug_file_close(library->lines);
        module_unload(&library->module);
    }
}

const struct traced_library *traced_library_of(const struct cd_variant *variant) {
    for (size_t i = 0; i < library_count; i++) {
        if (libraries[i].timed == library_of(variant)) {
            return &libraries[i];
        }
    }
    return NULL;
}

const struct cd_variant *traced_build_of(const struct cd_variant *variant) {
    const struct traced_library *library = traced_library_of(variant);
    if (!library) {
        return NULL;
    }
    if (plugin_of(variant)) {
        const struct plugin *plugin = plugin_of(variant);
        /* A case is loaded afresh for each instance, and is no struct cd_variant. */
        return text_starts_with(plugin->symbol, "cd_case_")
                   ? variant
                   : module_symbol(&library->module, plugin->symbol);
    }
    char symbol[256] = "";
    text_append(symbol, sizeof symbol, "cd_variant_%s_%s", variant->pattern, variant->name);
    const struct cd_variant *portable = module_symbol(&library->module, symbol);
    text_append(symbol, sizeof symbol, "_%s", isa_name(variant->cpu_features));
    const struct cd_variant *same = module_symbol(&library->module, symbol);
    return same ? same : portable;
}
