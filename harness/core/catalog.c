#include "catalog.h"

static const struct {
    const char *name;
    uint32_t features;
} instruction_sets[] = {{"portable", 0}, {"avx2", CD_CPU_AVX2}, {"neon", CD_CPU_NEON}};

static struct addition additions[ADDITION_LIMIT];
static size_t addition_count;

struct addition *catalog_add(void) {
    return addition_count < ADDITION_LIMIT ? &additions[addition_count++] : NULL;
}

const struct addition *catalog_addition(size_t index) {
    return index < addition_count ? &additions[index] : NULL;
}

const struct addition *addition_of(const struct cd_variant *variant) {
    for (size_t i = 0; i < addition_count; i++) {
        if (variant == &additions[i].variant) {
            return &additions[i];
        }
    }
    return NULL;
}

bool find_workload(const char *name, const struct workload **workload, struct failure *failure) {
    struct choices choices = {0};
    for (size_t i = 0; catalog_workloads[i]; i++) {
        choices_add(&choices, catalog_workloads[i]->name);
    }
    size_t index = 0;
    if (!choose(&choices, "pattern", name, &index, failure)) {
        return false;
    }
    *workload = catalog_workloads[index];
    return true;
}

struct variant_list variants_of(const struct workload *workload, uint32_t features) {
    struct variant_list list = {0};
    for (const struct cd_variant *const *build = catalog_variants; *build; build++) {
        if (!text_equal((*build)->pattern, workload->name)) {
            continue;
        }
        if (list.count == 0 || !text_equal(list.variants[list.count - 1]->name, (*build)->name)) {
            list.variants[list.count++] = *build;
        } else if (((*build)->cpu_features & ~features) == 0) {
            list.variants[list.count - 1] = *build;
        }
    }
    for (size_t i = 0; i < addition_count; i++) {
        if (text_equal(additions[i].variant.pattern, workload->name)) {
            list.variants[list.count++] = &additions[i].variant;
        }
    }
    return list;
}

struct variant_list builds_of(const struct cd_variant *variant) {
    struct variant_list list = {{variant}, addition_of(variant) != NULL};
    for (const struct cd_variant *const *build = catalog_variants; *build; build++) {
        if (text_equal((*build)->pattern, variant->pattern) &&
            text_equal((*build)->name, variant->name)) {
            list.variants[list.count++] = *build;
        }
    }
    return list;
}

const char *barred_from(const struct workload *workload, const struct scenario *scenario,
                        const struct cd_variant *variant) {
    return workload->bars && !variant->missing ? workload->bars(variant, scenario) : NULL;
}

const char *kind_name(enum cd_kind kind) {
    static const char *const names[] = {
        [CD_TEXTBOOK] = "textbook", [CD_TUNED] = "tuned", [CD_PEER] = "peer", [CD_USER] = "user"};
    return names[(size_t)kind < COUNT_OF(names) ? kind : CD_USER];
}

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
