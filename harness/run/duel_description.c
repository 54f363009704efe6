#include "run/duel_description.h"

#include "catalog/isa.h"
#include "input/recording.h"
#include "workloads/trial.h"

#include <math.h>

struct setting_value describe_value(const struct parameter *parameter, double value) {
    if (parameter->type == PARAMETER_CHOICE) {
        return (struct setting_value){parameter->choices[(size_t)value], NAN};
    }
    return (struct setting_value){.number = value, .whole = parameter->type == PARAMETER_INTEGER};
}

static void describe_parameters(struct duel_result *duel, const struct trial *trial,
                                struct arena *arena) {
    struct trial by_default =
        trial_make(trial->workload, trial->scenario, trial->seed, trial->recording);
    *LIST_APPEND(arena, duel->params) =
        (struct setting){"n", {.number = (double)trial->n, .whole = true}};
    for (size_t i = 0; i < parameter_count(trial->workload); i++) {
        const struct parameter *parameter = parameter_at(trial->workload, i);
        if (trial_uses(trial, i)) {
            *LIST_APPEND(arena, duel->params) =
                (struct setting){parameter->name, describe_value(parameter, trial->values[i])};
        }
        if (trial_uses(trial, i) && trial->values[i] != by_default.values[i]) {
            *LIST_APPEND(arena, duel->about.changed) = parameter->name;
        }
        if (parameter->type == PARAMETER_CHOICE) {
            struct choice_order *order = LIST_APPEND(arena, duel->about.choices);
            order->name = parameter->name;
            for (size_t k = 0; parameter->choices[k]; k++) {
                *LIST_APPEND(arena, order->choices) = parameter->choices[k];
            }
        }
    }
}

static void describe_lesson(struct duel_result *duel, const struct workload *workload,
                            struct arena *arena) {
    struct duel_about *about = &duel->about;
    about->question = workload->question;
    about->file = workload->file;
    about->user_struct = workload->user_struct;
    about->plain = workload->plain;
    about->cure = workload->cure;
    about->threshold = workload->threshold;
    about->threshold_limit = workload->threshold ? workload->threshold_limit : NAN;
    LIST_RESET(about->parameters);
    FOR_EACH(setting, duel->params) {
        size_t index = parameter_index(workload, setting->name);
        const char *meaning =
            index < parameter_count(workload) ? parameter_at(workload, index)->summary : NULL;
        if (text_equal(setting->name, "n")) {
            meaning = arena_text(arena, format_word("the number of %s", workload->items).text);
        }
        *LIST_APPEND(arena, about->parameters) = (struct parameter_meaning){setting->name, meaning};
    }
}

static void add_phrases(struct duel_result *duel, const struct workload *workload) {
    struct variant_list known = variants_of(workload, 0);
    FOR_EACH(entry, duel->entries) {
        for (size_t i = 0; i < known.count && !entry->phrase && !entry->source.name; i++) {
            entry->phrase = text_equal(known.variants[i]->name, entry->variant)
                                ? known.variants[i]->phrase
                                : NULL;
        }
    }
}

void complete_descriptions(struct results *results) {
    FOR_EACH(duel, results->duels) {
        const struct workload *workload = NULL;
        if (duel->about.parameters.count == 0 &&
            find_pattern(duel->pattern, &workload, &(struct failure){{0}})) {
            describe_lesson(duel, workload, &results->arena);
            add_phrases(duel, workload);
        }
    }
}

struct duel_result describe_trial(const struct trial *trial, struct arena *arena) {
    const struct workload *workload = trial->workload;
    const struct recording *recording = trial->recording;
    struct duel_result duel = blank_duel();
    duel.pattern = workload->name;
    duel.scenario = trial->scenario->name;
    duel.seed = trial->seed;
    duel.about = (struct duel_about){workload->summary, trial->scenario->summary, workload->item,
                                     workload->items};
    duel.items_per_frame = trial_items_per_frame(trial);
    duel.nominal_item_bytes = trial_item_bytes(trial);
    describe_parameters(&duel, trial, arena);
    describe_lesson(&duel, workload, arena);
    if (recording) {
        duel.recording =
            (struct recording_summary){arena_text(arena, recording->name),
                                       arena_text(arena, format_digest(recording->digest).text),
                                       recording->frame_count, recording->row_count};
    }
    return duel;
}

struct entry_result describe_variant(const struct cd_variant *variant, const char *label,
                                     struct arena *arena) {
    const struct plugin *plugin = plugin_of(variant);
    struct entry_result entry = blank_entry();
    entry.variant = variant->name;
    entry.label = arena_text(arena, label);
    entry.kind = kind_name(variant->kind);
    entry.phrase = arena_text(arena, variant->phrase);
    entry.summary = arena_text(arena, variant->summary);
    entry.loses = arena_text(arena, variant->loses);
    entry.library = arena_text(arena, variant->library);
    entry.isa = isa_name(variant->cpu_features);
    if (plugin) {
        const struct library *library = plugin->library;
        entry.compiler = arena_text(arena, library->recipe.compiler.name.text);
        entry.flags = library->recipe.published_flags;
        entry.toolchain = toolchain_of(variant) ? toolchain_of(variant)->description : NULL;
    }
    if (plugin && is_added(variant)) {
        entry.source =
            (struct source_file){arena_text(arena, path_basename(plugin->library->path)),
                                 arena_text(arena, format_digest(plugin->library->digest).text)};
    }
    return entry;
}
