/* The tables for the records of origin.h. */
#include "results/format_tables.h"

static const struct field plan_summary_fields[] = {
    FIELD(plan_summary, command, text),         FIELD(plan_summary, preset, text),
    FIELD(plan_summary, arguments, LIST(text)), FIELD(plan_summary, duels, integer),
    FIELD(plan_summary, digest, text),          FIELD(plan_summary, crossover, text),
};
const struct type plan_summary_type = {RECORD(plan_summary, plan_summary_fields)};

static const struct field cache_summary_fields[] = {
    FIELD(cache_summary, name, text),
    FIELD(cache_summary, level, count),
    FIELD(cache_summary, bytes, count),
    FIELD(cache_summary, line_bytes, count),
    FIELD(cache_summary, ways, count),
    FIELD(cache_summary, shared_by, count),
    FIELD(cache_summary, effective_bytes, count),
};
static const struct type cache_summary = {RECORD(cache_summary, cache_summary_fields)};

static const struct field counter_event_names_fields[] = {
    COUNTER_FIELDS(counter_event_names, names, text),
};
static const struct type counter_event_names = {
    RECORD(counter_event_names, counter_event_names_fields)};

static const struct field machine_summary_fields[] = {
    FIELD(machine_summary, cpu, text),
    FIELD(machine_summary, architecture, text),
    FIELD(machine_summary, isa, text),
    FIELD(machine_summary, cores, count),
    FIELD(machine_summary, logical_cpus, count),
    FIELD(machine_summary, core_kinds, count),
    FIELD(machine_summary, memory_bytes, count),
    FIELD(machine_summary, pinned_cpu, cpu_number),
    FIELD(machine_summary, pinned_core_kind, text),
    FIELD(machine_summary, caches, LIST(cache_summary)),
    FIELD(machine_summary, caches_from, text),
    FIELD(machine_summary, kernel, text),
    FIELD(machine_summary, governor, text),
    FIELD(machine_summary, turbo, flag_or_null),
    FIELD(machine_summary, huge_pages, text),
    RENAMED(machine_summary, "virtual", virtualized, flag_or_null),
    FIELD(machine_summary, eviction, text),
    FIELD(machine_summary, counter_events, counter_event_names),
};
const struct type machine_type = {RECORD(machine_summary, machine_summary_fields)};

static const struct field build_summary_fields[] = {
    FIELD(build_summary, version, text),
    FIELD(build_summary, commit, text),
    FIELD(build_summary, digest, text),
    FIELD(build_summary, compiler, text),
    FIELD(build_summary, flags, text),
    FIELD(build_summary, peer_flags, text),
    FIELD(build_summary, type, text),
    FIELD(build_summary, sanitizer, text),
    FIELD(build_summary, fit_for_timing, flag_or_null),
    FIELD(build_summary, google_benchmark, text),
    FIELD(build_summary, hwloc, text),
};
const struct type build_type = {RECORD(build_summary, build_summary_fields)};
