#include "catalog/user_cases.h"

#include "catalog/catalog.h"
#include "catalog/user_patterns.h"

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
            struct reason mismatch = {REASON_HEADER_MISMATCH, .count = declaration->abi_version,
                                      .limit = CD_ABI_VERSION};
            return FAIL(failure, "%s", reason_message(&mismatch).text);
        }
        *LIST_APPEND(catalog_arena(), *found) = (struct declared){*symbol, declaration};
    }
    LIST_SORT(*found, compare_places);
    return true;
}

union descriptor {
    struct cd_case functions;
    struct cd_parameter_range range;
    struct cd_pattern about;
};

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
                    .operations_size = declaration->size,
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

bool add_cases(const struct library *library, bool may_rebuild, size_t *count,
               struct failure *failure) {
    declared_list found = {0};
    bool added = find_declarations(library, &found, failure);
    for (size_t i = 0; added && i < found.count; i++) {
        const struct declared *declared = &found.items[i];
        union descriptor descriptor;
        memset(&descriptor, 0, sizeof descriptor); /* for fields that are newer than the library */
        memcpy(&descriptor, declared->declaration,
               size_min(declared->declaration->size, sizeof descriptor));
        if (is_case(declared)) {
            added = add_case(library, declared, &descriptor.functions, may_rebuild, failure);
        } else if (text_starts_with(declared->symbol, PARAMETER_PREFIX)) {
            added = declare_parameter(&descriptor.range, failure);
        } else {
            added = declare_pattern(&descriptor.about, failure);
        }
    }
    *count += found.count;
    return added;
}
