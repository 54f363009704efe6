#include "run/duel.h"

#include "catalog/isa.h"
#include "run/duel_description.h"
#include "run/recording_warnings.h"
#include "run/repeat_command.h"

#include <math.h>
#include <stdlib.h>

/* REASON_NONE if the variant can play the trial here. */
static struct reason find_obstacle(const struct duel *duel, const struct cd_variant *variant) {
    const struct environment *environment = duel->plan->environment;
    const struct trial *trial = &duel->trial;
    const struct plugin *plugin = plugin_of(variant);
    const char *exclusion = excluded_from(trial->workload, trial->scenario, variant);
    if (plugin && plugin->defect.code != REASON_NONE) {
        return plugin->defect;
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
    if (plugin && plugin->library->has_other_openmp &&
        (trial->workload->is_users ||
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
        const struct plugin *plugin = plugin_of(entry->variant);
        if (entry_is_ok(entry->result) && plugin && plugin->library->recipe.sources.count == 0 &&
            !duel->trial.workload->is_users &&
            entry->variant->cpu_features != duel->plan->environment->cpu_features) {
            struct warning warning = warning_with_text(WARNING_OTHER_ISA, entry->result->label);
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
    release_world();
    arena_free(&duel->arena);
    free(duel);
}

static void record_usage(struct duel *duel, const struct entry *entry) {
    const struct resource_usage *usage = &entry->usage;
    struct entry_result *result = entry->result;
    result->bytes = usage->bytes;
    if (usage->bytes == 0) {
        result->unmeasured.bytes = reason_plain_message(
            duel->trial.workload->is_users ? REASON_CASE_HOLDS_NOTHING : REASON_BYTES_UNKNOWN);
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
    size_t size = MESSAGE_SIZE + strlen(line) + 32;
    char *text = arena_allocate(&duel->arena, size, 1);
    text_append(text, size, "%s. To repeat it: %s", reason, line);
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
    struct message message = reason_message(reason);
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
