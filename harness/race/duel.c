#include "race/duel.h"

#include "base/stand_in.h"
#include "patterns/trace/recording.h"
#include "race/plan/plan.h"

#include <math.h>
#include <stdlib.h>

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

static struct duel_result describe_trial(const struct trial *trial, struct arena *arena) {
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

static struct entry_result describe_variant(const struct cd_variant *variant, const char *label,
                                            struct arena *arena) {
    const struct library *library = library_of(variant);
    struct entry_result entry = blank_entry();
    entry.variant = variant->name;
    entry.label = arena_text(arena, label);
    entry.kind = kind_name(variant->kind);
    entry.phrase = arena_text(arena, variant->phrase);
    entry.summary = arena_text(arena, variant->summary);
    entry.loses = arena_text(arena, variant->loses);
    entry.library = arena_text(arena, variant->library);
    entry.isa = isa_name(variant->cpu_features);
    entry.compiler = arena_text(arena, library->recipe.compiler.name.text);
    entry.flags = library->recipe.published_flags;
    entry.toolchain = toolchain_of(variant) ? toolchain_of(variant)->description : NULL;
    if (library->path) {
        entry.source = (struct source_file){arena_text(arena, path_basename(library->path)),
                                            arena_text(arena, format_digest(library->digest).text)};
    }
    return entry;
}

struct collector {
    text_list *warnings;
    struct arena *arena;
};

static void warn_if(bool condition, struct collector collector, struct warning warning) {
    if (condition) {
        add_if_new(collector.arena, collector.warnings,
                   arena_text(collector.arena, warning_message(&warning).text));
    }
}

static void warn_of_count(size_t count, struct collector collector, enum warning_code code) {
    warn_if(count > 0, collector, (struct warning){code, .count = (double)count});
}

void add_recording_warnings(text_list *warnings, const struct trial *trial, struct arena *arena) {
    const struct recording *recording = trial->recording;
    if (!recording) {
        return;
    }
    struct collector collector = {warnings, arena};
    warn_of_count(recording->rows_without_position, collector, WARNING_ROWS_LEFT_OUT);
    warn_of_count(recording->cut_off_line, collector, WARNING_CUT_OFF);
    struct sentence found[WORKLOAD_WARNING_LIMIT] = {{{0}}};
    if (trial->workload->warn_of_recording) {
        trial->workload->warn_of_recording(trial, found);
    }
    for (size_t i = 0; i < WORKLOAD_WARNING_LIMIT; i++) {
        warn_if(*found[i].text, collector, warning_with_text(WARNING_FROM_WORKLOAD, found[i].text));
    }
}

/* --- The command lines that play a duel, or one entry of it, again. */

struct repetition_of_duel {
    const char *command; /* check, run or analyze */
    const struct plan *plan;
    const struct trial *trial;
    struct variant_list variants;
    const char *baseline; /* NULL for the first variant */
    size_t frames;        /* to check; 0 leaves it to the size */
};

enum { COMMAND_SIZE = 1 << 15 };

struct line {
    char text[COMMAND_SIZE];
    bool with_paths; /* or else with stand-ins for them, and for compiler flags */
    struct arena *arena;
};

static void append_option(struct line *line, const char *flag, const char *value) {
    if (value) {
        SAY(line, " %s", flag);
        SAY_ARGUMENT(line, value);
    }
}

static const char *path_for(const struct line *line, const char *path) {
    return path && !line->with_paths ? stand_in_for_folder_of(path, line->arena) : path;
}

static const char *flags_for(const struct line *line, const char *flags) {
    return line->with_paths ? flags : stand_in_for(flags, line->arena);
}

/* A name stands for its builds by all the toolchains. */
static void append_variants(struct line *line, const struct variant_list *list) {
    SAY(line, " --variant");
    for (size_t i = 0; i < list->count; i++) {
        const struct cd_variant *variant = list->variants[i];
        if (i == 0 || variant == toolchain_builds_of(variant).variants[0] ||
            !toolchain_of(variant)) {
            SAY(line, "%s%s", i ? "," : " ", variant->name);
        }
    }
}

static bool is_needed(const struct cd_variant *added, const struct repetition_of_duel *repetition) {
    /* Another file of a user's duel may have the reference, or a parameter. */
    const struct workload *workload = repetition->trial->workload;
    bool needed = workload->lacks_reference && text_equal(added->pattern, workload->name);
    for (size_t i = 0; i < repetition->variants.count; i++) {
        needed |= repetition->variants.variants[i] == added;
    }
    return needed;
}

static void append_builds(struct line *line, const struct repetition_of_duel *repetition) {
    struct choices added = {0};
    struct names flags = {0};
    for (size_t i = 0; added_variant(i); i++) {
        const struct library *library = library_of(added_variant(i));
        if (is_needed(added_variant(i), repetition)) {
            choices_add(&added, library->path);
            flags = library->recipe.options.flags.count > 0 ? library->recipe.options.flags : flags;
        }
    }
    for (size_t i = 0; i < added.count; i++) {
        append_option(line, "--add", path_for(line, added.names[i]));
    }
    for (size_t i = 0; i < flags.count; i++) {
        append_option(line, "--cflags", flags_for(line, flags.items[i]));
    }
    FOR_EACH(toolchain, repetition->plan->toolchains) {
        bool is_public = text_equal(toolchain->command, toolchain->description);
        append_option(line, "--toolchain",
                      is_public ? toolchain->command : flags_for(line, toolchain->command));
    }
}

/* What only the commands that time or simulate take. */
static void append_settings(struct line *line, const struct plan *plan) {
    const struct machine_choices *choices = &plan->environment->choices;
    append_option(line, "--topology", path_for(line, choices->topology));
    append_option(line, "--caches", choices->caches);
    append_option(line, "--tlb", choices->tlb);
    append_option(line, "--preset", plan->limits.preset->name);
}

static const char *repeat_command(const struct repetition_of_duel *repetition, bool with_paths,
                                  struct arena *arena) {
    assert(repetition->variants.count > 0);
    const struct plan *plan = repetition->plan;
    const struct cd_variant *first = repetition->variants.variants[0];
    bool checks = text_equal(repetition->command, "check");
    /* Left to itself, `check` plays every build. */
    const char *isa = checks && builds_of(first).count > 1 && !toolchain_of(first)
                          ? isa_name(first->cpu_features)
                          : plan->environment->choices.isa;
    struct line line = {.with_paths = with_paths, .arena = arena};
    SAY(&line, "cacheduel %s", repetition->command);
    const struct recording *recording = repetition->trial->recording;
    trial_append_selectors(repetition->trial, recording ? path_for(&line, recording->path) : NULL,
                           line.text, COMMAND_SIZE);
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

/* --- A duel from its start to its result. */

/* REASON_NONE if the variant can play the trial here. */
static struct reason find_obstacle(const struct duel *duel, const struct cd_variant *variant) {
    const struct environment *environment = duel->plan->environment;
    const struct trial *trial = &duel->trial;
    const char *exclusion = excluded_from(trial->workload, trial->scenario, variant);
    if (defect_of(variant).code != REASON_NONE) {
        return defect_of(variant);
    }
    if (variant->missing) {
        return reason_with_text(REASON_NOT_BUILT, variant->missing);
    }
    if (exclusion) {
        return reason_with_text(REASON_EXCLUDED, exclusion);
    }
    if (trial_threads(trial) > environment->topology.usable_cpus) {
        return (struct reason){REASON_TOO_FEW_CPUS, .count = (double)trial_threads(trial),
                               .limit = environment->topology.usable_cpus};
    }
    /* A user's case would get the threads of one runtime and their numbers from the other. */
    if (library_of(variant)->has_other_openmp &&
        (trial->workload->variants_are_unconfined ||
         (trial_threads(trial) > 1 &&
          (!trial->workload->uses_workers || trial->workload->uses_workers(variant))))) {
        return (struct reason){REASON_OTHER_OPENMP};
    }
    if (variant->cpu_features & ~environment->cpu_features) {
        return reason_with_text(environment->choices.isa ? REASON_ISA_RULED_OUT
                                                         : REASON_ISA_LACKING,
                                isa_name(variant->cpu_features));
    }
    return (struct reason){REASON_NONE};
}

/* Numbered from the second time that it is entered. */
static struct word label_of(const struct variant_list *variants, size_t index) {
    const struct cd_variant *variant = variants->variants[index];
    size_t ordinal = 1;
    for (size_t earlier = 0; earlier < index; earlier++) {
        ordinal += variants->variants[earlier] == variant;
    }
    struct word name = name_of_build(variant);
    return ordinal > 1 ? format_word("%.60s#%zu", name.text, ordinal) : name;
}

/* All else is compiled for the run's instruction set, or as the user's flags say. */
static void warn_of_other_isa(struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        const struct library *library = library_of(entry->variant);
        if (entry_is_ok(entry->result) && library->file && library->recipe.sources.count == 0 &&
            !duel->trial.workload->variants_are_unconfined &&
            entry->variant->cpu_features != duel->plan->environment->cpu_features) {
            struct warning warning = {WARNING_OTHER_ISA};
            SAY(&warning, "%s was built as %s code", entry->result->label, entry->result->isa);
            duel_warn(duel, &warning);
        }
    }
}

struct duel *duel_create(const struct plan *plan, const struct trial *trial,
                         const struct variant_list *variants) {
    struct duel *duel = must_allocate(1, sizeof *duel);
    struct arena *arena = &duel->arena;
    duel->plan = plan;
    duel->trial = *trial;
    duel->request = run_request_make(plan, trial);
    duel->result = describe_trial(trial, arena);
    duel->result.verification.tolerance = plan->limits.tolerance > 0 ? plan->limits.tolerance : NAN;
    duel->result.frame_limit_ns = round_figure(duel->request.frame_limit * 1e9);
    for (size_t i = 0; i < variants->count; i++) {
        *LIST_APPEND(arena, duel->result.entries) =
            describe_variant(variants->variants[i], label_of(variants, i).text, arena);
    }
    for (size_t i = 0; i < variants->count; i++) {
        struct entry *entry = LIST_APPEND(arena, duel->entries);
        *entry = (struct entry){variants->variants[i], &duel->result.entries.items[i]};
        struct reason obstacle = find_obstacle(duel, entry->variant);
        if (obstacle.code != REASON_NONE) {
            entry_drop(duel, entry, &obstacle, NULL);
        }
    }
    warn_of_other_isa(duel);
    add_recording_warnings(&duel->result.warnings, trial, arena);
    return duel;
}

void duel_free(struct duel *duel) {
    arena_free(&duel->arena);
    free(duel);
}

static void record_usage(struct duel *duel, const struct entry *entry) {
    const struct resource_usage *usage = &entry->usage;
    struct entry_result *result = entry->result;
    result->bytes = usage->bytes;
    if (usage->bytes == 0) {
        result->unmeasured.bytes = reason_plain_message(
            duel->trial.workload->variants_are_unconfined ? REASON_CASE_HOLDS_NOTHING
                                                          : REASON_BYTES_UNKNOWN);
    }
    if (entry->variant->allocates_elsewhere) {
        result->unmeasured.peak_bytes = reason_plain_message(REASON_PEAK_BYTES_UNKNOWN);
    } else {
        result->peak_bytes = usage->heap.peak_bytes;
        result->unmeasured.peak_bytes = result->peak_bytes ? NULL : result->unmeasured.bytes;
    }
    for (size_t i = 0; i < usage->gauges.count; i++) {
        *LIST_APPEND(&duel->arena, result->work) =
            (struct named_figure){arena_text(&duel->arena, usage->gauges.names[i].text),
                                  round_figure(usage->gauges.values[i])};
    }
}

static struct repetition_of_duel repetition_of(const struct duel *duel, const char *command) {
    struct repetition_of_duel repetition = {command, duel->plan, &duel->trial};
    FOR_EACH(entry, duel->entries) {
        repetition.variants.variants[repetition.variants.count++] = entry->variant;
    }
    repetition.baseline = duel->result.entries.items[0].is_baseline ? NULL : duel->result.baseline;
    return repetition;
}

void duel_finish(struct duel *duel, const char *command) {
    assert(!duel->result.command);
    struct repetition_of_duel repetition = repetition_of(duel, command);
    duel->result.command = repeat_command(&repetition, false, &duel->arena);
    FOR_EACH(entry, duel->entries) {
        struct entry_result *result = entry->result;
        if (entry_is_ok(result)) {
            record_usage(duel, entry);
            result->unmeasured.cache =
                result->cache ? NULL : reason_plain_message(REASON_NOT_SIMULATED);
            result->unmeasured.limit = reason_plain_message(REASON_NO_LIMIT);
        }
    }
}

static const char *with_command(struct duel *duel, const struct entry *entry, const char *reason,
                                const char *command, bool with_paths) {
    /* A fault that shows only in timing may need the entry's rivals. */
    struct repetition_of_duel repetition = repetition_of(duel, command);
    if (!text_equal(command, "run")) {
        repetition.variants = (struct variant_list){{entry->variant}, 1};
        repetition.frames = duel->frames_to_verify;
    }
    const char *line = repeat_command(&repetition, with_paths, &duel->arena);
    char *text = arena_format(&duel->arena, "%s. To repeat it: %s", reason, line);
    text_make_printable(text);
    return text;
}

void entry_drop(struct duel *duel, struct entry *entry, const struct reason *reason,
                const char *command) {
    assert(reason_status(reason) != STATUS_OK && !reason_aborts(reason));
    struct entry_result dropped =
        describe_variant(entry->variant, entry->result->label, &duel->arena);
    dropped.digest = entry->result->digest;
    dropped.status = reason_status(reason);
    dropped.reason_kind = reason_kind(reason);
    struct sentence message = reason_message(reason);
    dropped.reason = arena_text(&duel->arena, message.text);
    if (command && dropped.status == STATUS_FAILED && dropped.reason_kind != KIND_KILLED) {
        dropped.reason = with_command(duel, entry, message.text, command, false);
        dropped.reason_with_paths = with_command(duel, entry, message.text, command, true);
    }
    *entry->result = dropped;
}

void duel_warn(struct duel *duel, const struct warning *warning) {
    *LIST_APPEND(&duel->arena, duel->result.warnings) =
        arena_text(&duel->arena, warning_message(warning).text);
}
