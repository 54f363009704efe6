#include "traced_code.h"

#include "kit.h"

static bool load(struct traced_code *code, const char *path, const char *source,
                 struct failure *failure) {
    struct traced_library *library = &code->libraries[code->count++];
    library->source = source;
    if (!module_load(&library->module, path, failure)) {
        return FAIL(failure, "cannot load the traced variants: %s", failure->message);
    }
    library->tap = module_symbol(&library->module, TAP_SYMBOL);
    library->lines = source_lines_open(&library->module, &library->no_lines);
    return library->tap || FAIL(failure, "%s is not a traced module", library->module.path);
}

bool traced_code_load(struct traced_code *code, const struct recipe *recipe,
                      struct failure *failure) {
    bool loaded = load(code, kit_path(KIT_TRACED_VARIANTS).text, NULL, failure);
    for (size_t i = 0; loaded && catalog_addition(i); i++) {
        const struct addition *addition = catalog_addition(i);
        if (*addition->defect.message || !is_source_file(addition->path) ||
            traced_library_of(code, &addition->variant)) {
            continue;
        }
        struct path library;
        if (!compile_variant(addition->path, recipe, true, &library, failure)) {
            return false;
        }
        loaded = load(code, library.text, addition->path, failure);
        remove(library.text);
    }
    return loaded;
}

void traced_code_free(struct traced_code *code) {
    for (size_t i = 0; i < code->count; i++) {
        source_lines_close(code->libraries[i].lines);
        module_unload(&code->libraries[i].module);
    }
}

const struct traced_library *traced_library_of(const struct traced_code *code,
                                               const struct cd_variant *variant) {
    const struct addition *addition = addition_of(variant);
    for (size_t i = 0; i < code->count; i++) {
        if (code->libraries[i].source == (addition ? addition->path : NULL)) {
            return &code->libraries[i];
        }
    }
    return NULL;
}

const struct cd_variant *traced_build_of(const struct traced_code *code,
                                         const struct cd_variant *variant) {
    const struct traced_library *library = traced_library_of(code, variant);
    if (!library) {
        return NULL;
    }
    char symbol[256] = "";
    text_append(symbol, sizeof symbol, "cd_variant_%s_%s", variant->pattern, variant->name);
    const struct cd_variant *portable = module_symbol(&library->module, symbol);
    text_append(symbol, sizeof symbol, "_%s", isa_name(variant->cpu_features));
    const struct cd_variant *same =
        library->source ? NULL : module_symbol(&library->module, symbol);
    return same ? same : portable;
}
