#include "race/catalog/catalog.h"

#include "base/storage.h"
#include "patterns/trial.h"
#include "variant.h"

#include <assert.h>
#include <ctype.h>

static const struct {
    const char *name;
    uint32_t features;
} instruction_sets[] = {{"portable", 0},
                        {"avx2", CD_CPU_AVX2},
                        {"avx512", CD_CPU_AVX2 | CD_CPU_AVX512},
                        {"neon", CD_CPU_NEON}};

const char *isa_name(uint32_t features) {
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++) {
        if (instruction_sets[i].features == features) {
            return instruction_sets[i].name;
        }
    }
    return "an unknown instruction set";
}

bool parse_isa(const char *name, uint32_t *features, struct failure *failure) {
    struct choices choices = {0};
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++) {
        choices_add(&choices, instruction_sets[i].name);
    }
    size_t index = 0;
    if (!choose(&choices, "instruction set", name, &index, failure)) {
        return false;
    }
    *features = instruction_sets[index].features;
    return true;
}

enum { LONGEST_NAME = 40 };

static const struct workload *patterns[PATTERN_LIMIT];
static const struct cd_variant *variants[PATTERN_LIMIT * ENTRY_LIMIT + PLUGIN_LIMIT];
static struct plugin plugins[PLUGIN_LIMIT];
static size_t pattern_count, variant_count, plugin_count;

struct arena *catalog_arena(void) {
    static struct arena arena;
    return &arena;
}

bool check_identifier(const char *what, const char *name, struct failure *failure) {
    bool valid = *name && strlen(name) <= LONGEST_NAME && !isdigit((unsigned char)*name);
    for (const char *c = name; *c; c++) {
        valid &= isalnum((unsigned char)*c) || *c == '_';
    }
    return valid ||
           FAIL(failure, "a %s's name is a C identifier of up to %d characters, not '%.80s'", what,
                LONGEST_NAME, name);
}

static bool is_complete(const struct workload *workload) {
    return workload->summary && workload->item && workload->items && workload->item_bytes > 0 &&
           workload->scenario_count > 0 && workload->make_world && workload->free_world &&
           workload->open && workload->prepare && workload->play && workload->observe &&
           workload->close && (workload->replay || !workload->replay_header);
}

bool catalog_add_pattern(const struct workload *workload, struct failure *failure) {
    if (!check_identifier("pattern", workload->name, failure)) {
        return false;
    }
    if (find_pattern(workload->name, &(const struct workload *){NULL}, &(struct failure){{0}})) {
        return FAIL(failure, "there is a pattern called %s already", workload->name);
    }
    if (!is_complete(workload)) {
        return FAIL(failure, "the pattern %s lacks a description, a size, a scenario or a function",
                    workload->name);
    }
    if (parameter_count(workload) > PARAMETER_LIMIT) {
        return FAIL(failure,
                    "the pattern %s has over %d parameters, counting those that every pattern has",
                    workload->name, PARAMETER_LIMIT);
    }
    if (pattern_count == PATTERN_LIMIT) {
        return FAIL(failure, "there can be at most %d patterns", PATTERN_LIMIT);
    }
    patterns[pattern_count++] = workload;
    return true;
}

static bool is_same_variant(const struct cd_variant *a, const struct cd_variant *b) {
    return text_equal(a->pattern, b->pattern) && text_equal(a->name, b->name);
}

static bool is_rebuild(const struct cd_variant *variant) {
    return plugin_of(variant) && plugin_of(variant)->is_rebuild;
}

bool check_variant_name(const struct workload *workload, const char *name,
                        struct failure *failure) {
    return check_identifier("variant", name, failure) &&
           (builds_of(&(struct cd_variant){.pattern = workload->name, .name = name}).count == 0 ||
            FAIL(failure, "%s has a variant called %s already; choose another name", workload->name,
                 name));
}

bool catalog_add_variant(const struct cd_variant *variant, struct failure *failure) {
    const struct workload *workload = NULL;
    const struct cd_variant *last = variant_count ? variants[variant_count - 1] : NULL;
    bool is_another_build = last && is_same_variant(last, variant) && variant->kind != CD_USER;
    if (!find_pattern(variant->pattern, &workload, failure) ||
        !(is_another_build || check_variant_name(workload, variant->name, failure))) {
        return false;
    }
    size_t builds = 0;
    for (size_t i = 0; i < variant_count; i++) {
        builds += text_equal(variants[i]->pattern, workload->name) && !is_rebuild(variants[i]);
    }
    if (builds == ENTRY_LIMIT) {
        return FAIL(failure, "%s can have at most %d builds of variants", workload->name,
                    ENTRY_LIMIT);
    }
    variants[variant_count++] = variant;
    return true;
}

bool catalog_add_plugin(const struct plugin *plugin, bool may_rebuild, struct failure *failure) {
    if (plugin_count == PLUGIN_LIMIT) {
        return FAIL(failure, "at most %d builds of variants can be added", PLUGIN_LIMIT);
    }
    struct plugin *copy = &plugins[plugin_count];
    *copy = *plugin;
    copy->variant.name = copy->name.text;
    copy->variant.kind = plugin->library->path ? CD_USER : copy->variant.kind;
    copy->is_rebuild = may_rebuild && builds_of(&copy->variant).count > 0;
    if (copy->is_rebuild) {
        variants[variant_count++] = &copy->variant;
    } else if (!catalog_add_variant(&copy->variant, failure)) {
        return false;
    }
    plugin_count++;
    return true;
}

const struct workload *catalog_pattern(size_t index) {
    return index < pattern_count ? patterns[index] : NULL;
}

const struct cd_variant *catalog_variant(size_t index) {
    return index < variant_count ? variants[index] : NULL;
}

const struct plugin *catalog_plugin(size_t index) {
    return index < plugin_count ? &plugins[index] : NULL;
}

size_t index_of_variant(const struct cd_variant *variant) {
    size_t index = 0;
    while (index < variant_count && variants[index] != variant) {
        index++;
    }
    assert(index < variant_count);
    return index;
}

const struct plugin *plugin_of(const struct cd_variant *variant) {
    size_t index = ((uintptr_t)variant - (uintptr_t)plugins) / sizeof *plugins;
    return index < plugin_count ? &plugins[index] : NULL;
}

const struct library *library_of(const struct cd_variant *variant) {
    static const struct library this_program;
    return plugin_of(variant) ? plugin_of(variant)->library : &this_program;
}

struct reason defect_of(const struct cd_variant *variant) {
    return plugin_of(variant) ? plugin_of(variant)->defect : (struct reason){REASON_NONE};
}

bool is_trusted(const struct cd_variant *variant) {
    return variant->kind != CD_USER;
}

bool is_added(const struct cd_variant *variant) {
    return library_of(variant)->path;
}

const struct cd_variant *added_variant(size_t index) {
    for (size_t i = 0; i < plugin_count; i++) {
        if (plugins[i].library->path && index-- == 0) {
            return &plugins[i].variant;
        }
    }
    return NULL;
}

const struct toolchain *toolchain_of(const struct cd_variant *variant) {
    return library_of(variant)->recipe.options.toolchain;
}

bool find_pattern(const char *name, const struct workload **workload, struct failure *failure) {
    struct choices choices = {0};
    for (size_t i = 0; i < pattern_count; i++) {
        choices_add(&choices, patterns[i]->name);
    }
    size_t index = 0;
    if (!choose(&choices, "pattern", name, &index, failure)) {
        return false;
    }
    *workload = patterns[index];
    return true;
}

struct variant_list variants_of(const struct workload *workload, uint32_t features) {
    struct variant_list list = {0};
    for (size_t i = 0; i < variant_count; i++) {
        if (!text_equal(variants[i]->pattern, workload->name) || is_rebuild(variants[i])) {
            continue;
        }
        if (list.count == 0 || !is_same_variant(list.variants[list.count - 1], variants[i])) {
            list.variants[list.count++] = variants[i];
        } else if ((variants[i]->cpu_features & ~features) == 0) {
            list.variants[list.count - 1] = variants[i];
        }
    }
    return list;
}

struct variant_list builds_of(const struct cd_variant *variant) {
    struct variant_list list = {0};
    for (size_t i = 0; i < variant_count; i++) {
        if (is_same_variant(variants[i], variant) && !is_rebuild(variants[i])) {
            list.variants[list.count++] = variants[i];
        }
    }
    return list;
}

struct variant_list toolchain_builds_of(const struct cd_variant *variant) {
    struct variant_list list = {0};
    for (size_t i = 0; i < variant_count; i++) {
        if (is_same_variant(variants[i], variant) && toolchain_of(variants[i])) {
            list.variants[list.count++] = variants[i];
        }
    }
    return list;
}

const char *excluded_from(const struct workload *workload, const struct scenario *scenario,
                          const struct cd_variant *variant) {
    return workload->exclusion && variant->operations && !variant->missing
               ? workload->exclusion(variant, scenario)
               : NULL;
}

struct word name_of_build(const struct cd_variant *variant) {
    const struct toolchain *toolchain = toolchain_of(variant);
    return toolchain && *toolchain->tag.text
               ? format_word("%s@%s", variant->name, toolchain->tag.text)
               : word_from(variant->name);
}

const char *kind_name(enum cd_kind kind) {
    static const char *const names[] = {
        [CD_TEXTBOOK] = "textbook", [CD_TUNED] = "tuned", [CD_PEER] = "peer", [CD_USER] = "user"};
    return names[(size_t)kind < COUNT_OF(names) ? kind : CD_USER];
}
