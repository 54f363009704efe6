#include "catalog/plugins.h"

#include "catalog/catalog.h"
#include "catalog/user_cases.h"
#include "results/warning.h"

#include <stdlib.h>

#define DESCRIPTOR_PREFIX "cd_variant_"

/* From the symbol, since a defective descriptor cannot be read. Both names may hold underscores, so
 * the longest pattern that fits is the one. */
static bool split_names(const char *symbol, const struct workload **workload, struct word *name,
                        struct failure *failure) {
    const char *names = symbol + strlen(DESCRIPTOR_PREFIX);
    size_t length = strcspn(names, "_");
    for (size_t i = 0; catalog_pattern(i); i++) {
        const char *pattern = catalog_pattern(i)->name;
        if (text_starts_with(names, pattern) && names[strlen(pattern)] == '_') {
            length = size_max(length, strlen(pattern));
        }
    }
    *name = word_from(names + length + (names[length] != '\0'));
    return find_pattern(format_word("%.*s", (int)length, names).text, workload, failure);
}

static void copy_descriptor(struct plugin *plugin, const struct cd_variant *given) {
    if (given->abi_version != CD_ABI_VERSION ||
        given->size < offsetof(struct cd_variant, summary)) {
        plugin->defect = (struct reason){REASON_HEADER_MISMATCH, .count = given->abi_version,
                                         .limit = CD_ABI_VERSION};
    } else {
        memcpy(&plugin->variant, given, size_min(given->size, sizeof *given));
    }
}

static bool add_variant(const struct library *library, const char *symbol, bool may_rebuild,
                        struct failure *failure) {
    struct plugin plugin = {
        .variant.operations = "", .library = library, .symbol = symbol, .defect = library->defect};
    const struct workload *workload = NULL;
    if (!split_names(symbol, &workload, &plugin.name, failure)) {
        return false;
    }
    if (workload->is_users) {
        return FAIL(failure, "%s is a duel of yours, so enter %s with CD_CASE, not CD_VARIANT",
                    workload->name, plugin.name.text);
    }
    if (library->module.handle) {
        const struct cd_variant *given = module_symbol(&library->module, symbol);
        if (!given) {
            return FAIL(failure, "it does not export %s", symbol);
        }
        copy_descriptor(&plugin, given);
    }
    plugin.variant.pattern = workload->name;
    plugin.variant.allocates_elsewhere |= library->path && library->calls_malloc;
    return catalog_add_plugin(&plugin, may_rebuild, failure);
}

bool add_library(struct library *library, enum known_names known, struct failure *failure) {
    if (!library_open(library, catalog_arena(), failure)) {
        return false;
    }
    const char *name = text_or(library->path, "a toolchain's build");
    size_t count = 0;
    bool added = add_cases(library, known == ARE_REBUILDS, &count, failure);
    FOR_EACH(symbol, library->exports) {
        if (added && text_starts_with(*symbol, DESCRIPTOR_PREFIX)) {
            added = add_variant(library, *symbol, known == ARE_REBUILDS, failure);
            count++;
        }
    }
    if (!added) {
        return FAIL(failure, "%s: %s", name, failure->message);
    }
    return count > 0 || FAIL(failure,
                             "%s has no variant and no case; end it with CD_VARIANT, CD_CASE or "
                             "CD_CLASS, as the files that `cacheduel new` writes do",
                             name);
}

static bool source_has(const char *path, const char *words) {
    char *text = file_read(path, &(size_t){0}, &(struct failure){{0}});
    bool found = text && strstr(text, words);
    free(text);
    return found;
}

bool check_source_encoding(const char *path, struct failure *failure) {
    size_t size = 0;
    char *text = file_read(path, &size, failure);
    if (!text) {
        return false;
    }
    bool is_wide = memchr(text, '\0', size_min(size, 8)) != NULL;
    free(text);
    return !is_wide ||
           FAIL(failure, "%s is saved as UTF-16, which GCC and Clang do not read; save it as UTF-8",
                path);
}

bool add_variants_from(const char *path, const struct compile_options *options,
                       enum known_names known, struct failure *failure) {
    if (file_kind_of(path) == FILE_ABSENT) {
        return FAIL(failure, "cannot add %s: there is no such file", path);
    }
    struct library *library = arena_allocate(catalog_arena(), 1, sizeof *library);
    library->path = path;
    if (is_source_file(path)) {
        library->recipe.options = *options;
        *LIST_APPEND(catalog_arena(), library->recipe.sources) = path;
        if (!check_source_encoding(path, failure)) {
            return false;
        }
    }
    if (!add_library(library, known, failure)) {
        return false;
    }
    if (is_source_file(path) && !library->calls_openmp && source_has(path, "pragma omp parallel")) {
        struct warning warning = warning_with_text(WARNING_OPENMP_IGNORED, path_basename(path));
        fprintf(stderr, "Warning: %s.\n", warning_message(&warning).text);
    }
    return true;
}
