#include "race/catalog/manifest.h"

#include "race/catalog/plugins.h"
#include "race/catalog/user_patterns.h"
#include "results/struct_results.h"

struct pattern_manifest manifest_of_pattern(const struct workload *workload) {
    struct pattern_manifest manifest = {
        word_from(workload->name), .parameter_count = workload->parameter_count,
        .growth = workload->growth, .is_threaded = workload->scenarios->threaded,
        .has_layouts = workload->user_struct != NULL};
    for (size_t i = 0; i < workload->parameter_count; i++) {
        manifest.parameters[i] = word_from(workload->parameters[i].name);
    }
    return manifest;
}

const struct workload *load_pattern(const struct pattern_manifest *manifest) {
    static const struct struct_result undescribed;
    struct failure failure;
    const struct workload *known = NULL;
    if ((catalog_pattern(0) || add_builtins(&failure)) &&
        find_pattern(manifest->name.text, &known, &failure)) {
        return known;
    }
    struct user_pattern *pattern = user_pattern_for_case(
        &(struct cd_declaration){.pattern = manifest->name.text}, "", &failure);
    for (size_t i = 0; i < manifest->parameter_count; i++) {
        pattern->parameters[i].name = manifest->parameters[i].text;
    }
    pattern->workload.parameter_count = manifest->parameter_count;
    pattern->workload.growth = manifest->growth;
    pattern->workload.user_struct = manifest->has_layouts ? &undescribed : NULL;
    pattern->scenario.threaded = manifest->is_threaded;
    return &pattern->workload;
}

struct variant_manifest manifest_of_variant(const struct cd_variant *variant) {
    const struct plugin *plugin = plugin_of(variant);
    if (!plugin) {
        return (struct variant_manifest){.index = index_of_variant(variant)};
    }
    struct variant_manifest manifest = {.is_added = is_added(variant),
                                        .calls_malloc = plugin->library->calls_malloc,
                                        .has_fast_math = plugin->library->recipe.has_fast_math};
    SAY(&manifest.file, "%s", plugin->library->file);
    text_append(manifest.symbol, sizeof manifest.symbol, "%s", plugin->symbol);
    return manifest;
}

static const struct library *load_library(const struct variant_manifest *manifest,
                                          struct failure *failure) {
    const char *file = manifest->file.text;
    for (size_t i = 0; catalog_plugin(i); i++) {
        if (text_equal(catalog_plugin(i)->library->file, file)) {
            return catalog_plugin(i)->library;
        }
    }
    struct library *library = arena_allocate(catalog_arena(), 1, sizeof *library);
    *library = (struct library){.path = manifest->is_added ? file : NULL,
                                .recipe.has_fast_math = manifest->has_fast_math,
                                .file = file,
                                .calls_malloc = manifest->calls_malloc};
    /* By its own path while it has one, since it may look for other libraries beside itself. */
    if (!module_load(&library->module, path_resolve(manifest->file).text, failure)) {
        return NULL;
    }
    library->statics = library->path ? find_static_data(&library->module) : (struct static_data){0};
    return library;
}

const struct cd_variant *load_variant(const struct variant_manifest *manifest,
                                      struct failure *failure) {
    if (!*manifest->file.text) {
        return catalog_variant(manifest->index);
    }
    size_t index = 0;
    while (catalog_plugin(index)) {
        index++;
    }
    const struct library *library = load_library(manifest, failure);
    return library && add_symbol(library, manifest->symbol, failure)
               ? &catalog_plugin(index)->variant
               : NULL;
}
