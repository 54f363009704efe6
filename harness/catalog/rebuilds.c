#include "catalog/rebuilds.h"

#include "catalog/kit.h"
#include "catalog/kit_config.h"
#include "catalog/plugins.h"

#include <stdlib.h>

static bool add_source(struct recipe *recipe, const char *name, bool *needs_openmp,
                       struct failure *failure) {
    struct path path = kit_path(KIT_VARIANT_SOURCES);
    text_append(path.text, sizeof path.text, "/%s", name);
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
    return add_library(library, ARE_REBUILDS, failure);
}
