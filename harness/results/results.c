#include "results/results.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

struct setting_value setting_of(const setting_list *settings, const char *name) {
    FOR_EACH(setting, *settings) {
        if (text_equal(setting->name, name)) {
            return setting->value;
        }
    }
    return (struct setting_value){.number = NAN};
}

bool values_equal(struct setting_value a, struct setting_value b) {
    if (a.choice || b.choice) {
        return text_equal(a.choice, b.choice);
    }
    return a.number == b.number || (isnan(a.number) && isnan(b.number));
}

static bool all_are_in(const setting_list *some, const setting_list *others, const char *ignored) {
    FOR_EACH(setting, *some) {
        if (!text_equal(setting->name, ignored) &&
            !values_equal(setting->value, setting_of(others, setting->name))) {
            return false;
        }
    }
    return true;
}

bool settings_equal(const setting_list *a, const setting_list *b, const char *ignored) {
    return all_are_in(a, b, ignored) && all_are_in(b, a, ignored);
}

struct word format_setting(struct setting_value value) {
    return value.choice || isnan(value.number) ? word_from(value.choice)
                                               : format_word("%.15g", value.number);
}

void results_free(struct results *results) {
    arena_free(&results->arena);
    arena_free(&results->conclusions_arena);
    *results = (struct results){0};
}

bool has_only_commands(const struct results *results) {
    bool only = results->duels.count > 0;
    FOR_EACH(duel, results->duels) {
        only &= duel->commands != NULL;
    }
    return only;
}

void set_budget(struct results *results, double seconds) {
    assert(seconds >= 0);
    results->budget_ns = seconds > 0 ? round_figure(seconds * 1e9) : results->budget_ns;
}

double round_figure(double value) {
    return isfinite(value) ? strtod(format_word("%.7g", value).text, NULL) : NAN;
}

struct entry_result blank_entry(void) {
    struct entry_result entry = {.rounding = NAN,
                                 .ns_per_frame = NAN,
                                 .ns_per_item = NAN,
                                 .fresh_ns_per_frame = NAN,
                                 .speedup = {NAN, NAN, NAN},
                                 .behind_best = {NAN, NAN, NAN},
                                 .frame_ns = {NAN, NAN, NAN}};
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        entry.counters.per_frame[i] = NAN;
    }
    return entry;
}

struct duel_result blank_duel(void) {
    struct duel_result duel = {.about.threshold_limit = NAN,
                               .items_per_frame = NAN,
                               .verification.tolerance = NAN,
                               .drift = NAN,
                               .frame_limit_ns = NAN};
    for (size_t i = 0; i < CALIBRATION_LOOPS; i++) {
        duel.calibration.ns[i] = NAN;
    }
    return duel;
}

const char *reason_to_print(const struct entry_result *entry) {
    return text_or(entry->reason_with_paths, text_or(entry->reason, ""));
}

bool entry_is_ok(const struct entry_result *entry) {
    return entry && entry->status == STATUS_OK;
}

bool entry_was_timed(const struct entry_result *entry) {
    return entry_is_ok(entry) && entry->ns_per_frame > 0;
}

bool entry_was_analyzed(const struct entry_result *entry) {
    return entry && entry->cache;
}

struct entry_result *entry_labelled(const struct duel_result *duel, const char *label) {
    for (size_t i = 0; duel && i < duel->entries.count; i++) {
        if (text_equal(duel->entries.items[i].label, label)) {
            return &duel->entries.items[i];
        }
    }
    return NULL;
}

const struct entry_result *baseline_of(const struct duel_result *duel) {
    const struct entry_result *baseline = NULL;
    FOR_EACH(entry, duel->entries) {
        baseline = entry->is_baseline || (!baseline && entry_is_ok(entry)) ? entry : baseline;
    }
    return baseline;
}

bool is_inconclusive(const struct duel_result *duel) {
    return duel->spoiled || duel->repeats_input;
}

bool has_sound_time(const struct duel_result *duel, const struct entry_result *entry) {
    return entry_was_timed(entry) && !is_inconclusive(duel);
}

bool is_same_scenario(const struct duel_result *a, const struct duel_result *b) {
    return text_equal(a->pattern, b->pattern) && text_equal(a->scenario, b->scenario) &&
           !text_differs(a->recording.name, b->recording.name);
}

double duel_size(const struct duel_result *duel) {
    return setting_of(&duel->params, "n").number;
}

size_t count_entries(const struct duel_result *duel, enum status status) {
    size_t count = 0;
    FOR_EACH(entry, duel->entries) {
        count += entry->status == status;
    }
    return count;
}

bool has_killed_entry(const struct duel_result *duel) {
    bool found = false;
    FOR_EACH(entry, duel->entries) {
        found |= entry->reason_kind == KIND_KILLED;
    }
    return found;
}

size_t count_timed_entries(const struct duel_result *duel) {
    size_t count = 0;
    FOR_EACH(entry, duel->entries) {
        count += entry_was_timed(entry);
    }
    return count;
}

size_t count_shared_processes(const struct duel_result *duel) {
    size_t shared = duel->processes;
    FOR_EACH(entry, duel->entries) {
        shared =
            entry_is_ok(entry) && entry->samples.count < shared ? entry->samples.count : shared;
    }
    return shared;
}

const number_list *times_by_clock(const struct process_samples *samples, enum duel_clock clock) {
    return clock == TIMED_BY_FIGURE ? &samples->figure_ns
           : clock == TIMED_BY_WALL ? &samples->wall_ns
                                    : &samples->cpu_ns;
}

const number_list *judged_times(const struct duel_result *duel,
                                const struct process_samples *samples) {
    return times_by_clock(samples, duel->clock);
}

double work_of(const struct entry_result *entry, const char *name) {
    FOR_EACH(figure, entry->work) {
        if (text_equal(figure->name, name)) {
            return figure->value;
        }
    }
    return NAN;
}

double phase_ns_of(const struct entry_result *entry, const char *name) {
    FOR_EACH(phase, entry->phase_ns) {
        if (text_equal(phase->name, name)) {
            return phase->value;
        }
    }
    return NAN;
}

text_list toolchains_in(const struct duel_result *duel, struct arena *arena) {
    text_list toolchains = {0};
    FOR_EACH(entry, duel->entries) {
        if (entry->toolchain) {
            add_if_new(arena, &toolchains, entry->toolchain);
        }
    }
    return toolchains;
}

const char *marked_label(const struct entry_result *entry, struct arena *arena) {
    struct sentence label = {{0}};
    SAY(&label, "%s (unverified)", text_or(entry->label, ""));
    return entry->unverified ? arena_text(arena, label.text) : entry->label;
}

struct duel_result marked_duel(const struct duel_result *duel, struct arena *arena) {
    struct duel_result marked = *duel;
    LIST_RESET(marked.entries);
    FOR_EACH(entry, duel->entries) {
        struct entry_result *copy = LIST_APPEND(arena, marked.entries);
        *copy = *entry;
        copy->label = marked_label(entry, arena);
        marked.baseline = entry->is_baseline ? copy->label : marked.baseline;
    }
    return marked;
}

struct results marked_results(const struct results *results) {
    struct results marked = *results;
    marked.arena = marked.conclusions_arena = (struct arena){0};
    LIST_RESET(marked.duels);
    FOR_EACH(duel, results->duels) {
        *LIST_APPEND(&marked.arena, marked.duels) = *duel;
    }
    mark_labels(&marked);
    return marked;
}

void mark_labels(struct results *results) {
    FOR_EACH(duel, results->duels) {
        *duel = marked_duel(duel, &results->arena);
    }
}
