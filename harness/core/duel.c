#include "duel.h"

#include <math.h>
#include <stdarg.h>

struct duel *duel_create(const struct rig *rig, const struct trial *trial,
                         const struct variant_list *variants, size_t baseline) {
    struct duel *duel = must_allocate(1, sizeof *duel);
    duel->trial = *trial;
    duel->by_wall_clock = trial_by_wall_clock(trial);
    duel->count = variants->count;
    duel->baseline = baseline;
    duel->best = duel->winner = NO_ENTRY;
    for (size_t i = 0; i < duel->count; i++) {
        struct entry *entry = &duel->entries[i];
        entry->variant = variants->variants[i];
        for (size_t counter = 0; counter < COUNTER_COUNT; counter++) {
            entry->counters[counter] = NAN;
        }
        size_t ordinal = 1;
        for (size_t earlier = 0; earlier < i; earlier++) {
            ordinal += variants->variants[earlier] == entry->variant;
        }
        text_append(entry->label.text, sizeof entry->label.text, "%s", entry->variant->name);
        if (ordinal > 1) {
            text_append(entry->label.text, sizeof entry->label.text, "#%zu", ordinal);
        }

        const char *bar = barred_from(trial->workload, trial->scenario, entry->variant);
        const struct addition *addition = addition_of(entry->variant);
        if (addition && *addition->defect.message) {
            entry_drop(entry, STATUS_FAILED, "%s", addition->defect.message);
        } else if (entry->variant->missing) {
            entry_drop(entry, STATUS_SKIPPED, "not built: %s", entry->variant->missing);
        } else if (bar) {
            entry_drop(entry, STATUS_SKIPPED, "%s", bar);
        } else if (trial_threads(trial) > rig->topology.usable_cpus) {
            entry_drop(entry, STATUS_SKIPPED,
                       "threads=%zu needs as many CPUs, and this process may use %u",
                       trial_threads(trial), rig->topology.usable_cpus);
        } else if (entry->variant->cpu_features & ~rig->cpu_features) {
            entry_drop(entry, STATUS_SKIPPED, "it needs %s, which %s",
                       isa_name(entry->variant->cpu_features),
                       rig->isa_chosen ? "--isa rules out" : "this processor lacks");
        }
    }
    return duel;
}

void entry_drop(struct entry *entry, enum status status, const char *format, ...) {
    entry->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry->reason.message, sizeof entry->reason.message, format, arguments);
    va_end(arguments);
}

void entry_fail(struct entry *entry, const struct trial *trial, const char *command,
                const char *reason) {
    char *message = entry->reason.message;
    entry_drop(entry, STATUS_FAILED, "%s. To repeat it: cacheduel %s", reason, command);
    trial_append_selectors(trial, message, MESSAGE_SIZE);
    text_append(message, MESSAGE_SIZE, " --variant");
    text_append_argument(message, MESSAGE_SIZE, entry->variant->name);
    if (addition_of(entry->variant)) {
        text_append(message, MESSAGE_SIZE, " --add");
        text_append_argument(message, MESSAGE_SIZE,
                             path_basename(addition_of(entry->variant)->path));
    }
    if (builds_of(entry->variant).count > 1) {
        text_append(message, MESSAGE_SIZE, " --isa %s", isa_name(entry->variant->cpu_features));
    }
}

size_t duel_count_with(const struct duel *duel, enum status status) {
    size_t count = 0;
    for (size_t i = 0; i < duel->count; i++) {
        count += duel->entries[i].status == status;
    }
    return count;
}
