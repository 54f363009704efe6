#include "race/machine/environment.h"

#include "base/os/module.h"
#include "base/text.h"
#include "cache/geometry.h"
#include "race/catalog/catalog.h"
#include "race/machine/build.h"

#include <limits.h>

static bool choose_isa(struct environment *environment, const char *name, struct failure *failure) {
    uint32_t available = environment->identity.features;
    environment->cpu_features = available;

    if (name && !parse_isa(name, &environment->cpu_features, failure)) {
        return false;
    }
    return (environment->cpu_features & ~available) == 0 ||
           FAIL(failure, "this processor lacks %s", name);
}

bool environment_set_up(struct environment *environment, const struct machine_choices *choices,
                        struct failure *failure) {
    *environment = (struct environment){
        .choices = *choices, .identity = cpu_identify(), .memory = available_memory() / 10 * 8};
    double cpu = ANY_CPU;
    if (choices->cpu && (!parse_count(choices->cpu, &cpu) || cpu > INT_MAX)) {
        return FAIL(failure, "--cpu takes the number of one CPU, not '%.80s'", choices->cpu);
    }
    if (!choose_isa(environment, choices->isa, failure) ||
        !topology_load(&environment->topology, choices->topology, (int)cpu, failure)) {
        return false;
    }
    environment->host = host_describe(environment->topology.cpu);
    return !choices->caches || apply_cache_spec(&environment->topology, choices->caches, failure);
}

void environment_try_out(struct environment *environment) {
    const struct topology *topology = &environment->topology;
    struct counter_target target = {.identity = environment->identity,
                                    .cpu = topology->cpu,
                                    .last_cache_level = last_cache_of(topology).level,
                                    .event_sources = EVENT_SOURCE_FOLDER};
    struct counter_event events[COUNTER_COUNT];
    choose_counter_events(&target, events);
    environment->pins = topology_pin_to(topology, topology->cpu);
    counter_plan_make(&environment->counters, events);
    if (environment->pins) {
        topology_unpin(topology); /* so that supervising does not disturb the measured core */
    }
}

void environment_free(struct environment *environment) {
    topology_free(&environment->topology);
}

const char *eviction_method(void) {
    return text_or(cpu_flush_instruction(), "buffer sweep");
}

static struct cache_summary describe_cache(const struct cache *cache, struct arena *arena) {
    size_t ways = cache->ways > 0 ? (size_t)cache->ways : 0;
    if (cache->ways == FULLY_ASSOCIATIVE && cache->line_bytes) {
        ways = cache->bytes / cache->line_bytes;
    }
    return (struct cache_summary){.name = arena_text(arena, format_word("L%u", cache->level).text),
                                  .level = cache->level,
                                  .bytes = cache->bytes,
                                  .line_bytes = cache->line_bytes,
                                  .ways = ways,
                                  .shared_by = cache->shared_by,
                                  .effective_bytes = cache->effective_bytes};
}

static const char *source_of_caches(const struct environment *environment) {
    if (environment->choices.caches) {
        return "by hand";
    }
    return environment->topology.is_this_machine ? "this machine" : "another machine";
}

struct machine_summary describe_machine(const struct environment *environment,
                                        struct arena *arena) {
    const struct topology *topology = &environment->topology;
    const struct host *host = &environment->host;
    const struct cpu_identity *identity = &environment->identity;
    bool knows_hypervisors = identity->vendor == VENDOR_INTEL || identity->vendor == VENDOR_AMD;
    struct machine_summary machine = {
        .cpu = arena_text(arena, topology->cpu_name),
        .architecture = arena_text(arena, host->architecture),
        .isa = isa_name(environment->cpu_features),
        .cores = topology->core_count,
        .logical_cpus = topology->cpu_count,
        .core_kinds = topology->kind_count,
        .memory_bytes = topology->memory_bytes,
        .pinned_cpu = environment->pins ? topology->cpu : NOT_PINNED,
        .pinned_core_kind = arena_text(arena, topology->kind->name),
        .caches_from = source_of_caches(environment),
        .kernel = arena_text(arena, host->kernel),
        .governor = arena_text(arena, host->governor),
        .huge_pages = arena_text(arena, host->huge_pages),
        .eviction = eviction_method(),
        .turbo = host->turbo,
        .virtualized = knows_hypervisors ? switch_from(identity->virtualized) : SWITCH_UNKNOWN,
    };
    for (size_t i = 0; i < topology->cache_count; i++) {
        *LIST_APPEND(arena, machine.caches) = describe_cache(&topology->caches[i], arena);
    }
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        if (environment->counters.errors[i] == COUNTER_WORKS) {
            machine.counter_events.names[i] =
                arena_text(arena, environment->counters.events[i].name);
        }
    }
    return machine;
}

const char *digest_this_build(struct arena *arena) {
    uint64_t digest = file_digest(program_path().text);
    return digest ? arena_text(arena, format_digest(digest).text) : NULL;
}

struct build_summary describe_build(const struct environment *environment, struct arena *arena) {
    struct build_flags flags = build_flags_for(isa_name(environment->cpu_features));
    return (struct build_summary){
        .version = this_build.version,
        .commit = text_equal(this_build.commit, "unknown") ? NULL : this_build.commit,
        .digest = digest_this_build(arena),
        .compiler = this_build.compiler,
        .flags = arena_text(arena, flags.variants),
        .peer_flags = arena_text(arena, flags.peers),
        .type = this_build.type,
        .sanitizer = arena_text(arena, this_build.sanitizer),
        .fit_for_timing = switch_from(build_is_fit_for_timing()),
        .google_benchmark = this_build.benchmark_version,
        .hwloc = arena_text(arena, topology_library_version()),
    };
}
