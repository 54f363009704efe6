#include "duel_json.h"

#include "duel_warnings.h"
#include "trace.h"

#include <math.h>

json_t *parameter_to_json(const struct parameter *parameter, double value) {
    if (parameter->type == PARAMETER_CHOICE) {
        return json_string(parameter->choices[(size_t)value]);
    }
    return parameter->type == PARAMETER_INTEGER ? json_integer((json_int_t)value)
                                                : json_real(value);
}

json_t *choices_to_json(const struct parameter *parameter) {
    json_t *choices = json_array();
    for (size_t i = 0; parameter->choices[i]; i++) {
        json_array_append_new(choices, json_string(parameter->choices[i]));
    }
    return choices;
}

static json_t *interval_to_json(struct interval interval) {
    return json_pack("{sososo}", "estimate", figure_or_null(interval.estimate), "low",
                     figure_or_null(interval.low), "high", figure_or_null(interval.high));
}

static json_t *figures_to_json(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, figure_or_null(values[i]));
    }
    return array;
}

static json_t *samples_to_json(const struct duel *duel, const struct entry *entry) {
    json_t *processes = json_array();
    for (size_t i = 0; entry->status == STATUS_OK && i < duel->processes; i++) {
        const struct samples *samples = &entry->samples[i];
        json_array_append_new(processes,
                              json_pack("{sososo}", "cpu_ns",
                                        figures_to_json(samples->cpu_ns, entry->schedule.rounds),
                                        "wall_ns",
                                        figures_to_json(samples->wall_ns, entry->schedule.rounds),
                                        "stopwatch_ns", figure_or_null(samples->stopwatch_ns)));
    }
    return processes;
}

static void put_counters(json_t *object, json_t *unmeasured, const struct entry *entry, bool timed,
                         const struct rig *rig) {
    json_t *counters = json_object();
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        put(counters, counter_names[i], figure_or_null(timed ? entry->counters[i] : NAN));
        if (timed && isnan(entry->counters[i])) {
            const char *cause = rig->counters.obstacles[i].cause;
            put(unmeasured, counter_names[i],
                json_string(cause ? cause : "the kernel gave it no counter during this duel"));
        }
    }
    put(object, "counters", counters);
}

static void put_frame_times(json_t *object, json_t *unmeasured, const struct entry *entry,
                            bool timed) {
    struct frame_times times = timed ? entry->frame_times : summarize_takes(NULL, 0);
    put(object, "frame_ns",
        json_pack("{sosososo}", "p50", figure_or_null(times.p50), "p99", figure_or_null(times.p99),
                  "max", figure_or_null(times.max), "frames", count_or_null(times.frames)));
    if (timed && isnan(times.p99)) {
        put(unmeasured, "frame_ns",
            json_sprintf("too few frames: p50 and max take %d, and p99 takes %d; a run of fewer "
                         "duels, or with a --budget that this frame fits, times more",
                         FRAMES_FOR_A_MEDIAN, FRAMES_FOR_P99));
    } else if (!timed && entry->status == STATUS_OK) {
        put(unmeasured, "frame_ns", json_string("frames were not timed one by one"));
    }
}

static json_t *source_to_json(const struct addition *addition) {
    return addition ? json_pack("{soss}", "name", text_or_null(path_basename(addition->path)),
                                "digest", format_digest(addition->digest).text)
                    : json_null();
}

static json_t *entry_to_json(const struct duel *duel, const struct entry *entry,
                             const struct rig *rig) {
    bool ok = entry->status == STATUS_OK;
    bool timed = ok && duel->processes > 0;
    double ns_per_frame = timed ? entry->ns_per_frame : NAN;
    json_t *object = json_object();
    put(object, "variant", text_or_null(entry->variant->name));
    put(object, "label", text_or_null(entry->label.text));
    put(object, "kind", json_string(kind_name(entry->variant->kind)));
    put(object, "summary", text_or_null(entry->variant->summary));
    put(object, "library", text_or_null(entry->variant->library));
    put(object, "source", source_to_json(addition_of(entry->variant)));
    put(object, "isa", json_string(isa_name(entry->variant->cpu_features)));
    put(object, "status", json_string(status_name(entry->status)));
    put(object, "reason", text_or_null(entry->reason.message));
    put(object, "digest",
        text_or_null(entry->has_digest ? format_digest(entry->digest).text : NULL));
    put(object, "ns_per_frame", figure_or_null(ns_per_frame));
    put(object, "ns_per_item", figure_or_null(ns_per_frame / trial_items_per_frame(&duel->trial)));
    put(object, "speedup", timed ? interval_to_json(entry->speedup) : json_null());
    put(object, "behind_best", timed ? interval_to_json(entry->behind_best) : json_null());
    put(object, "contender", json_boolean(entry->contends));
    put(object, "bytes", count_or_null(ok ? entry->appetite.bytes : 0));
    put(object, "peak_bytes",
        count_or_null(ok && !entry->variant->allocates_elsewhere ? entry->appetite.heap.peak_bytes
                                                                 : 0));
    put(object, "frames_per_sample", count_or_null(ok ? entry->schedule.frames : 0));
    put(object, "warm_up_frames", count_or_null(ok ? entry->schedule.warm_up_frames : 0));
    put(object, "samples", samples_to_json(duel, entry));
    put(object, "cache", json_null());
    put(object, "limit", json_null());

    json_t *work = json_object();
    for (size_t i = 0; ok && i < entry->appetite.gauges.count; i++) {
        put(work, entry->appetite.gauges.names[i],
            figure_or_null(entry->appetite.gauges.values[i]));
    }
    put(object, "work", work);

    json_t *unmeasured = json_object();
    put_frame_times(object, unmeasured, entry, timed);
    put_counters(object, unmeasured, entry, timed, rig);
    if (ok && !timed) {
        put(unmeasured, "ns_per_frame", json_string("analyze neither times nor counts events"));
    }
    if (ok) {
        put(unmeasured, "cache", json_string("no cache was simulated"));
        put(unmeasured, "limit", json_string("it takes a timing, a cache analysis and a probe"));
    }
    if (ok && entry->appetite.bytes == 0) {
        put(unmeasured, "bytes",
            json_string(
                "its memory is not from the given allocator, and malloc shows too little of it"));
    }
    if (ok && entry->variant->allocates_elsewhere) {
        put(unmeasured, "peak_bytes",
            json_string("some of its memory is not from the given allocator"));
    }
    put(object, "unmeasured", unmeasured);
    return object;
}

/* Null where nothing was pinned. */
static json_t *cpus_to_json(const struct duel *duel, const struct rig *rig, json_t *warnings) {
    size_t threads = trial_threads(&duel->trial);
    if (!rig->pins || duel->processes == 0) {
        return json_null();
    }
    int cpus[THREAD_LIMIT];
    size_t cores = topology_choose_cpus(&rig->topology, cpus, threads);
    if (cores < threads) {
        json_array_append_new(warnings,
                              json_sprintf("%zu threads share %zu cores", threads, cores));
    }
    json_t *list = json_array();
    for (size_t i = 0; i < threads; i++) {
        json_array_append_new(list, json_integer(cpus[i]));
    }
    return list;
}

static void append_option(char *command, size_t size, const char *flag, const char *value) {
    if (value) {
        text_append(command, size, " %s", flag);
        text_append_argument(command, size, value);
    }
}

static json_t *command_to_json(const struct duel *duel, const struct rig *rig, const char *verb) {
    char command[4096] = "";
    text_append(command, sizeof command, "cacheduel %s", verb);
    char variants[2048] = "";
    trial_append_selectors(&duel->trial, command, sizeof command);
    for (size_t i = 0; i < duel->count; i++) {
        text_append(variants, sizeof variants, "%s%s", i ? "," : "",
                    duel->entries[i].variant->name);
    }
    append_option(command, sizeof command, "--variant", variants);
    const char *added = NULL; /* those of one file stand together */
    for (size_t i = 0; catalog_addition(i); i++) {
        const struct addition *addition = catalog_addition(i);
        if (addition->path != added &&
            text_equal(addition->variant.pattern, duel->trial.workload->name)) {
            added = addition->path;
            append_option(command, sizeof command, "--add", path_basename(added));
        }
    }
    if (duel->baseline != NO_ENTRY && duel->baseline != 0) {
        append_option(command, sizeof command, "--baseline",
                      duel->entries[duel->baseline].variant->name);
    }
    if (rig->isa_chosen) {
        text_append(command, sizeof command, " --isa %s", isa_name(rig->cpu_features));
    }
    if (rig->frame_limit > 0) {
        text_append(command, sizeof command, " --frame-limit %gs", rig->frame_limit);
    }
    append_option(command, sizeof command, "--topology",
                  rig->choices.topology ? path_basename(rig->choices.topology) : NULL);
    append_option(command, sizeof command, "--caches", rig->choices.caches);
    append_option(command, sizeof command, "--tlb", rig->choices.tlb);
    text_append(command, sizeof command, " --preset %s", rig->preset->name);
    return text_or_null(command);
}

static void put_trial(json_t *object, const struct trial *trial) {
    const struct workload *workload = trial->workload;
    json_t *params = json_pack("{sI}", "n", (json_int_t)trial->n);
    json_t *choices = json_object();
    for (size_t i = 0; i < parameter_count(workload); i++) {
        const struct parameter *parameter = parameter_at(workload, i);
        if (trial_uses(trial, i)) {
            put(params, parameter->name, parameter_to_json(parameter, trial->values[i]));
        }
        if (parameter->type == PARAMETER_CHOICE) {
            put(choices, parameter->name, choices_to_json(parameter));
        }
    }
    const struct trace *trace = trial->trace;
    put(object, "pattern", json_string(workload->name));
    put(object, "scenario", json_string(trial->scenario->name));
    put(object, "params", params);
    put(object, "seed", json_integer((json_int_t)trial->seed));
    put(object, "trace",
        trace ? json_pack("{sosssIsI}", "name", text_or_null(trace->name), "digest",
                          format_digest(trace->digest).text, "frames",
                          (json_int_t)trace->frame_count, "rows", (json_int_t)trace->row_count)
              : json_null());
    put(object, "about",
        json_pack("{ssssssssso}", "pattern", workload->summary, "scenario",
                  trial->scenario->summary, "item", workload->item, "items", workload->items,
                  "choices", choices));
    put(object, "items_per_frame", json_real(trial_items_per_frame(trial)));
    put(object, "nominal_item_bytes", json_integer((json_int_t)trial_item_bytes(trial)));
}

static json_t *yardsticks_to_json(const struct duel *duel) {
    json_t *times = json_object();
    for (size_t i = 0; i < YARDSTICK_COUNT; i++) {
        double logs = 0;
        for (size_t process = 0; process < duel->processes; process++) {
            logs += log(duel->conditions[process].yardstick_ns[i]);
        }
        double ns = exp(logs / (double)duel->processes);
        put(times, yardsticks[i].name, figure_or_null(ns));
    }
    return times;
}

static json_t *name_of(const struct duel *duel, size_t index) {
    return text_or_null(index == NO_ENTRY ? NULL : duel->entries[index].variant->name);
}

json_t *duel_to_json(const struct duel *duel, const struct rig *rig, const char *command) {
    json_t *entries = json_array();
    json_t *contenders = json_array();
    for (size_t i = 0; i < duel->count; i++) {
        json_t *entry = entry_to_json(duel, &duel->entries[i], rig);
        put(entry, "is_baseline", json_boolean(i == duel->baseline));
        json_array_append_new(entries, entry);
        if (duel->entries[i].contends) {
            json_array_append_new(contenders, name_of(duel, i));
        }
    }
    json_t *object = json_object();
    put_trial(object, &duel->trial);
    put(object, "command", command_to_json(duel, rig, command));
    put(object, "verification",
        json_pack("{sosIsoso}", "reference",
                  text_or_null(duel->reference ? duel->reference->name : NULL), "frames",
                  (json_int_t)duel->frames_verified, "count", count_or_null(duel->tally), "of",
                  text_or_null(duel->tallied)));
    put(object, "clock", json_string(duel->by_wall_clock ? "wall" : "cpu"));
    put(object, "processes", json_integer((json_int_t)duel->processes));
    put(object, "yardstick_ns", yardsticks_to_json(duel));
    put(object, "frame_limit_ns", figure_or_null(rig_frame_limit(rig, &duel->trial) * 1e9));
    put(object, "baseline", name_of(duel, duel->baseline));
    put(object, "winner", name_of(duel, duel->winner));
    put(object, "contenders", contenders);
    json_t *warnings = duel_warnings_to_json(duel);
    put(object, "cpus", cpus_to_json(duel, rig, warnings));
    put(object, "warnings", warnings);
    put(object, "cache_model", json_null());
    put(object, "entries", entries);
    return object;
}
