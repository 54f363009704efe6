#include "machine_json.h"

#include "build.h"
#include "cache_state.h"
#include "catalog.h"
#include "module.h"

static json_t *cache_to_json(const struct cache *cache) {
    size_t ways = cache->ways > 0 ? (size_t)cache->ways : 0;
    if (cache->ways == FULLY_ASSOCIATIVE && cache->line_bytes) {
        ways = cache->bytes / cache->line_bytes;
    }
    return json_pack("{sosisosososo}", "name", json_sprintf("L%u", cache->level), "level",
                     (int)cache->level, "bytes", count_or_null(cache->bytes), "line_bytes",
                     count_or_null(cache->line_bytes), "ways", count_or_null(ways), "shared_by",
                     count_or_null(cache->shared_by));
}

static const char *source_of_caches(const struct rig *rig) {
    if (rig->choices.caches) {
        return "by hand";
    }
    return rig->topology.is_this_machine ? "this machine" : "another machine";
}

json_t *machine_to_json(const struct rig *rig) {
    const struct topology *topology = &rig->topology;
    const struct host *host = &rig->host;
    json_t *caches = json_array();
    for (size_t i = 0; i < topology->cache_count; i++) {
        json_array_append_new(caches, cache_to_json(&topology->caches[i]));
    }
    json_t *events = json_object();
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        put(events, counter_names[i],
            text_or_null(rig->counters.obstacles[i].cause ? NULL : rig->counters.events[i].name));
    }
    json_t *object = json_object();
    put(object, "cpu", text_or_null(topology->cpu_name));
    put(object, "architecture", text_or_null(host->architecture));
    put(object, "isa", json_string(isa_name(rig->cpu_features)));
    put(object, "cores", count_or_null(topology->core_count));
    put(object, "logical_cpus", count_or_null(topology->cpu_count));
    put(object, "core_kinds", count_or_null(topology->core_kinds));
    put(object, "memory_bytes", count_or_null(topology->memory_bytes));
    put(object, "pinned_cpu", rig->pins ? json_integer(topology->cpu) : json_null());
    put(object, "pinned_core_kind", text_or_null(topology->core_kind));
    put(object, "caches", caches);
    put(object, "caches_from", json_string(source_of_caches(rig)));
    put(object, "kernel", text_or_null(host->kernel));
    put(object, "governor", text_or_null(host->governor.text));
    put(object, "turbo",
        host->turbo == SWITCH_UNKNOWN ? json_null() : json_boolean(host->turbo == SWITCH_ON));
    put(object, "huge_pages", text_or_null(host->huge_pages));
    bool knows_hypervisors =
        rig->identity.vendor == VENDOR_INTEL || rig->identity.vendor == VENDOR_AMD;
    put(object, "virtual",
        knows_hypervisors ? json_boolean(rig->identity.virtualized) : json_null());
    put(object, "eviction", json_string(eviction_method()));
    put(object, "counter_events", events);
    return object;
}

json_t *build_to_json(void) {
    uint64_t digest = file_digest(program_path().text);
    json_t *object = json_object();
    put(object, "version", text_or_null(this_build.version));
    put(object, "commit",
        text_or_null(text_equal(this_build.commit, "unknown") ? NULL : this_build.commit));
    put(object, "digest", text_or_null(digest ? format_digest(digest).text : NULL));
    put(object, "compiler", text_or_null(this_build.compiler));
    put(object, "flags", text_or_null(this_build.flags));
    put(object, "type", text_or_null(this_build.type));
    put(object, "sanitizer", text_or_null(this_build.sanitizer));
    put(object, "fit_for_timing", json_boolean(build_is_fit_for_timing()));
    put(object, "google_benchmark", text_or_null(this_build.benchmark_version));
    put(object, "hwloc", text_or_null(topology_library_version()));
    return object;
}
