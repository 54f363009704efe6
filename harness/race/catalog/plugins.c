#include "race/catalog/plugins.h"

#include "base/kit.h"
#include "present/terminal.h"
#include "race/catalog/compiler_config.h"
#include "race/catalog/user_patterns.h"
#include "race/warning.h"

#include <stdlib.h>

/* --- Adds to the catalog what a library declares with the macros of duel.h. */

#define CASE_PREFIX "cd_case_"
#define PARAMETER_PREFIX "cd_parameter_"
#define PATTERN_PREFIX "cd_pattern_"

struct declared {
    const char *symbol;
    const struct cd_declaration *declaration;
};

typedef LIST_OF(struct declared) declared_list;

static bool is_case(const struct declared *declared) {
    return text_starts_with(declared->symbol, CASE_PREFIX);
}

/* Cases first, since they make the pattern. Then as they stand in the source. */
static int compare_places(const void *left, const void *right) {
    const struct declared *a = left;
    const struct declared *b = right;
    const uint64_t keys[][2] = {{!is_case(a), !is_case(b)},
                                {(uintptr_t)a->declaration->file, (uintptr_t)b->declaration->file},
                                {a->declaration->place, b->declaration->place}};
    int order = 0;
    for (size_t i = 0; order == 0 && i < COUNT_OF(keys); i++) {
        order = compare_u64(&keys[i][0], &keys[i][1]);
    }
    return order;
}

static bool find_declarations(const struct library *library, declared_list *found,
                              struct failure *failure) {
    FOR_EACH(symbol, library->exports) {
        if (!text_starts_with(*symbol, CASE_PREFIX) &&
            !text_starts_with(*symbol, PARAMETER_PREFIX) &&
            !text_starts_with(*symbol, PATTERN_PREFIX)) {
            continue;
        }
        if (library->defect.code != REASON_NONE) {
            return FAIL(failure, "it %s; look at the constructors of its globals",
                        reason_message(&library->defect).text);
        }
        const struct cd_declaration *declaration = module_symbol(&library->module, *symbol);
        if (!declaration) {
            return FAIL(failure, "it does not export %s", *symbol);
        }
        if (declaration->abi_version != CD_ABI_VERSION) {
            return FAIL(failure, "%s", reason_plain_message(REASON_HEADER_MISMATCH));
        }
        *LIST_APPEND(catalog_arena(), *found) = (struct declared){*symbol, declaration};
    }
    LIST_SORT(*found, compare_places);
    return true;
}

static bool add_case(const struct library *library, const struct declared *declared,
                     const struct cd_case *functions, bool may_rebuild, struct failure *failure) {
    const struct cd_declaration *declaration = declared->declaration;
    if (!functions->frame) {
        return FAIL(failure, "the case %.80s has no .frame, which is the function that is timed",
                    declaration->name);
    }
    if (!check_identifier("case", declaration->name, failure) ||
        !user_pattern_for_case(declaration, library->path, failure)) {
        return false;
    }
    const char *summary = arena_text(catalog_arena(), functions->summary);
    struct plugin plugin = {
        .variant = {.pattern = declaration->pattern,
                    .operations = declaration,
                    .cpu_features = declaration->cpu_features,
                    .summary = summary,
                    .untraced = library->recipe.links_built_code
                                    ? "the accesses in the libraries that it links"
                                    : NULL,
                    .phrase = summary},
        .name = word_from(declaration->name),
        .library = library,
        .symbol = declared->symbol};
    return catalog_add_plugin(&plugin, may_rebuild, failure);
}

/* Adds the number of cases and other declarations to `count`. */
static bool add_cases(const struct library *library, bool may_rebuild, size_t *count,
                      struct failure *failure) {
    declared_list found = {0};
    bool added = find_declarations(library, &found, failure);
    for (size_t i = 0; added && i < found.count; i++) {
        const struct declared *declared = &found.items[i];
        const void *descriptor = declared->declaration;
        if (is_case(declared)) {
            added = add_case(library, declared, descriptor, may_rebuild, failure);
        } else if (text_starts_with(declared->symbol, PARAMETER_PREFIX)) {
            added = declare_parameter(descriptor, failure);
        } else {
            added = declare_pattern(descriptor, failure);
        }
    }
    *count += found.count;
    return added;
}

/* --- Loads libraries, and registers their variants. */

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

static bool add_variant(const struct library *library, const char *symbol, bool may_rebuild,
                        struct failure *failure) {
    struct plugin plugin = {.library = library, .symbol = symbol, .defect = library->defect};
    const struct workload *workload = NULL;
    if (!split_names(symbol, &workload, &plugin.name, failure)) {
        return false;
    }
    if (user_pattern_of(workload)) {
        return FAIL(failure, "%s is a duel of yours, so enter %s with CD_CASE, not CD_VARIANT",
                    workload->name, plugin.name.text);
    }
    if (library->module.handle) {
        const struct cd_variant *given = module_symbol(&library->module, symbol);
        if (!given) {
            return FAIL(failure, "it does not export %s", symbol);
        }
        if (given->abi_version == CD_ABI_VERSION) {
            plugin.variant = *given;
        } else {
            plugin.defect = (struct reason){REASON_HEADER_MISMATCH};
        }
    }
    plugin.variant.pattern = workload->name;
    plugin.variant.allocates_elsewhere |= library->path && library->calls_malloc;
    return catalog_add_plugin(&plugin, may_rebuild, failure);
}

bool add_symbol(const struct library *library, const char *symbol, struct failure *failure) {
    const void *descriptor = module_symbol(&library->module, symbol);
    struct declared declared = {symbol, descriptor};
    return descriptor && is_case(&declared)
               ? add_case(library, &declared, descriptor, true, failure)
               : add_variant(library, symbol, true, failure);
}

bool add_library(struct library *library, enum known_names known, struct failure *failure) {
    if (!library_open(library, catalog_arena(), failure)) {
        return false;
    }
    const char *name = text_or(library->path, "a toolchain's build");
    size_t count = 0;
    bool added = add_cases(library, known == REBUILD_KNOWN_NAMES, &count, failure);
    FOR_EACH(symbol, library->exports) {
        if (added && text_starts_with(*symbol, DESCRIPTOR_PREFIX)) {
            added = add_variant(library, *symbol, known == REBUILD_KNOWN_NAMES, failure);
            count++;
        }
    }
    if (!added) {
        return FAIL(failure, "%s: %s", name, failure->text);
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
        print_warning("%s", warning_message(&warning).text);
    }
    return true;
}

static bool add_source(struct recipe *recipe, const char *name, bool *needs_openmp,
                       struct failure *failure) {
    struct path path = kit_path(KIT_VARIANT_SOURCES);
    SAY(&path, "/%s", name);
    char *text = file_read(path.text, &(size_t){0}, failure);
    if (!text) {
        return false;
    }
    *needs_openmp |= strstr(text, "#pragma omp") != NULL;
    free(text);
    *LIST_APPEND(catalog_arena(), recipe->sources) =
        arena_copy(catalog_arena(), &path, sizeof path);
    return true;
}

bool add_rebuilds(const struct workload *workload, const struct names *named,
                  const struct compile_options *options, struct failure *failure) {
    static const char *openmp_flags[] = {"-fopenmp"};
    struct arena *arena = catalog_arena();
    text_list names = {0};
    struct variant_list variants = variants_of(workload, 0);
    for (size_t i = 0; i < variants.count; i++) {
        const struct cd_variant *variant = variants.variants[i];
        if (variant->kind <= CD_TUNED &&
            (named->count == 0 || names_contain(named, variant->name))) {
            *LIST_APPEND(arena, names) =
                arena_text(arena, format_word("%s/%s.c", workload->name, variant->name).text);
        }
    }
    if (names.count == 0) {
        return true;
    }
    split_words(KIT_SHARED_SOURCES, &names, arena);
    struct library *library = arena_allocate(arena, 1, sizeof *library);
    bool needs_openmp = false;
    FOR_EACH(name, names) {
        if (text_starts_with(*name, format_word("%s/", workload->name).text) &&
            !add_source(&library->recipe, *name, &needs_openmp, failure)) {
            return false;
        }
    }
    library->recipe.options = *options;
    library->recipe.options.flags = (struct names){openmp_flags, needs_openmp};
    return add_library(library, REBUILD_KNOWN_NAMES, failure);
}

bool load_own_copy(const struct cd_variant *variant, const char *file, struct module *module,
                   struct cd_variant *copy, struct failure *failure) {
    if (!module_load_copy(module, file, failure)) {
        return false;
    }
    copy->operations = module_symbol(module, plugin_of(variant)->symbol);
    return true;
}
