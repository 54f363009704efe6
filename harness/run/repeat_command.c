#include "run/repeat_command.h"

#include "catalog/isa.h"

enum { COMMAND_SIZE = 1 << 15 };

struct line {
    char text[COMMAND_SIZE];
    bool with_paths;
};

static void append_option(struct line *line, const char *flag, const char *value) {
    if (value) {
        text_append(line->text, COMMAND_SIZE, " %s", flag);
        text_append_argument(line->text, COMMAND_SIZE, value);
    }
}

static void append_path(struct line *line, const char *flag, const char *path) {
    append_option(line, flag, path && !line->with_paths ? path_basename(path) : path);
}

/* A name stands for its builds by all the toolchains. */
static void append_variants(struct line *line, const struct variant_list *list) {
    text_append(line->text, COMMAND_SIZE, " --variant");
    for (size_t i = 0; i < list->count; i++) {
        const struct cd_variant *variant = list->variants[i];
        if (i == 0 || variant == toolchain_builds_of(variant).variants[0] ||
            !toolchain_of(variant)) {
            text_append(line->text, COMMAND_SIZE, "%s%s", i ? "," : " ", variant->name);
        }
    }
}

static bool is_needed(const struct plugin *plugin, const struct repetition_of_duel *repetition) {
    /* Another file of a user's duel may have the reference, or a parameter. */
    const struct workload *workload = repetition->trial->workload;
    bool needed = workload->is_users && text_equal(plugin->variant.pattern, workload->name);
    for (size_t i = 0; i < repetition->variants.count; i++) {
        needed |= repetition->variants.variants[i] == &plugin->variant;
    }
    return needed && is_added(&plugin->variant);
}

static void append_builds(struct line *line, const struct repetition_of_duel *repetition) {
    struct choices added = {0};
    struct names flags = {0};
    for (size_t i = 0; catalog_plugin(i); i++) {
        const struct library *library = catalog_plugin(i)->library;
        if (is_needed(catalog_plugin(i), repetition)) {
            choices_add(&added, library->path);
            flags = library->recipe.options.flags.count > 0 ? library->recipe.options.flags : flags;
        }
    }
    for (size_t i = 0; i < added.count; i++) {
        append_path(line, "--add", added.names[i]);
    }
    for (size_t i = 0; i < flags.count; i++) {
        append_option(line, "--cflags", line->with_paths ? flags.items[i] : "...");
    }
    FOR_EACH(toolchain, repetition->plan->toolchains) {
        append_option(line, "--toolchain",
                      line->with_paths ? toolchain->command : toolchain->description);
    }
}

/* What only the commands that time or simulate take. */
static void append_settings(struct line *line, const struct plan *plan) {
    const struct machine_choices *choices = &plan->environment->choices;
    append_path(line, "--topology", choices->topology);
    append_option(line, "--caches", choices->caches);
    append_option(line, "--tlb", choices->tlb);
    append_option(line, "--preset", plan->limits.preset->name);
}

const char *repeat_command(const struct repetition_of_duel *repetition, bool with_paths,
                           struct arena *arena) {
    assert(repetition->variants.count > 0);
    const struct plan *plan = repetition->plan;
    const struct cd_variant *first = repetition->variants.variants[0];
    bool checks = text_equal(repetition->command, "check");
    /* Left to itself, `check` plays every build. */
    const char *isa = checks && builds_of(first).count > 1 && !toolchain_of(first)
                          ? isa_name(first->cpu_features)
                          : plan->environment->choices.isa;
    struct line line = {.with_paths = with_paths};
    text_append(line.text, COMMAND_SIZE, "cacheduel %s", repetition->command);
    trial_append_selectors(repetition->trial, with_paths, line.text, COMMAND_SIZE);
    if (repetition->frames > 0) {
        append_option(&line, "--frames", format_word("%zu", repetition->frames).text);
    }
    append_variants(&line, &repetition->variants);
    append_builds(&line, repetition);
    if (plan->limits.tolerance > 0) {
        append_option(&line, "--tolerance", format_word("%g", plan->limits.tolerance).text);
    }
    append_option(&line, "--baseline", repetition->baseline);
    append_option(&line, "--isa", isa);
    if (plan->limits.frame_limit > 0) {
        append_option(&line, "--frame-limit", format_word("%gs", plan->limits.frame_limit).text);
    }
    if (!checks) {
        append_settings(&line, plan);
    }
    return arena_text(arena, line.text);
}
