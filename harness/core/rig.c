#include "rig.h"

#include "build.h"
#include "cache_spec.h"
#include "catalog.h"
#include "memory_limit.h"
#include "trial.h"

#include <limits.h>
#include <math.h>

enum { HANG_SECONDS = 5, LARGE_ITEM_BYTES = 128 };

static bool choose_isa(struct rig *rig, const char *name, struct failure *failure) {
    uint32_t available = rig->identity.features;
    rig->cpu_features = available;
    rig->isa_chosen = name != NULL;
    if (name && !parse_isa(name, &rig->cpu_features, failure)) {
        return false;
    }
    return (rig->cpu_features & ~available) == 0 || FAIL(failure, "this processor lacks %s", name);
}

bool parse_budget(const char *text, double *seconds, struct failure *failure) {
    return !text || (parse_duration(text, seconds) && *seconds >= 1e-9 && *seconds <= 3600) ||
           FAIL(failure, "--budget takes the time of a frame, such as 2ms or 500us, not '%.80s'",
                text);
}

bool rig_set_up(struct rig *rig, const struct rig_choices *choices, struct failure *failure) {
    *rig = (struct rig){
        .choices = *choices, .identity = cpu_identify(), .memory = available_memory() / 10 * 8};
    double cpu = ANY_CPU;
    if (choices->cpu && (!parse_count(choices->cpu, &cpu) || cpu > INT_MAX)) {
        return FAIL(failure, "--cpu takes the number of one CPU, not '%.80s'", choices->cpu);
    }
    if (choices->frame_limit &&
        (!parse_duration(choices->frame_limit, &rig->frame_limit) || rig->frame_limit <= 0)) {
        return FAIL(failure, "--frame-limit takes a time such as 500ms or 5s, not '%.80s'",
                    choices->frame_limit);
    }
    if (!parse_budget(choices->budget, &rig->budget, failure) ||
        !find_preset(choices->preset, &rig->preset, failure) ||
        !choose_isa(rig, choices->isa, failure) ||
        !topology_load(&rig->topology, choices->topology, (int)cpu, failure)) {
        return false;
    }
    rig->host = host_describe(rig->topology.cpu);
    return !choices->caches || apply_cache_spec(&rig->topology, choices->caches, failure);
}

void rig_probe(struct rig *rig) {
    const struct topology *topology = &rig->topology;
    struct counter_target target = {
        .identity = rig->identity,
        .cpu = topology->cpu,
        .last_cache_level =
            topology->cache_count ? topology->caches[topology->cache_count - 1].level : 0,
        .event_sources = EVENT_SOURCE_FOLDER};
    struct counter_event events[COUNTER_COUNT];
    choose_counter_events(&target, events);
    rig->pins = topology_pin_to(topology, topology->cpu);
    counter_plan_make(&rig->counters, events);
    if (rig->pins) {
        topology_unpin(topology); /* so that supervising does not disturb the measured core */
    }
}

void rig_free(struct rig *rig) {
    topology_free(&rig->topology);
}

static double slowdown_of_build(void) {
    return build_is_fit_for_timing() ? 1 : 5;
}

double rig_frame_limit(const struct rig *rig, const struct trial *trial) {
    const struct preset *preset = rig->preset;
    double limit =
        preset->frame_base + preset->frame_per_item * (double)trial->n *
                                 fmax(1, (double)trial_item_bytes(trial) / LARGE_ITEM_BYTES);
    if (rig->default_sizes) {
        limit =
            fmin(limit, fmin(preset->frame_cap, preset->sample_cap / (double)trial_cycle(trial)));
    }
    return rig->frame_limit > 0 ? rig->frame_limit : limit * slowdown_of_build();
}

double rig_hang_limit(const struct rig *rig, const struct trial *trial) {
    double bytes = (double)(trial->n * trial_item_bytes(trial));
    double seconds =
        HANG_SECONDS + 4 * rig_frame_limit(rig, trial) + 5e-8 * bytes * slowdown_of_build();
    return seconds * (double)trial_threads(trial);
}

size_t rig_last_cache(const struct rig *rig) {
    const struct topology *topology = &rig->topology;
    return topology->cache_count ? topology->caches[topology->cache_count - 1].bytes : 0;
}
