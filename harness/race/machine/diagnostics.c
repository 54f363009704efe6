#include "race/machine/diagnostics.h"

#include "base/text.h"
#include "race/catalog/catalog.h"
#include "race/machine/build.h"
#include "results/encoder.h"

struct diagnosis {
    const struct environment *environment;
    struct arena *arena;
    warning_list found;
};

static void warn_if(bool condition, struct diagnosis *diagnosis, struct warning warning) {
    if (condition) {
        *LIST_APPEND(diagnosis->arena, diagnosis->found) = warning;
    }
}

/* One warning for each cause, naming all the counters that it stops. */
static void find_missing_counters(struct diagnosis *diagnosis) {
    const enum counter_error *errors = diagnosis->environment->counters.errors;
    for (size_t first = 0; first < COUNTER_COUNT; first++) {
        struct warning warning = {WARNING_NO_COUNTER, .counter_error = errors[first]};
        bool told = false;
        for (size_t i = 0; i < COUNTER_COUNT; i++) {
            if (errors[i] == errors[first]) {
                SAY(&warning, "%s%s", *warning.text ? ", " : "", counter_names[i]);
                told |= i < first;
            }
        }
        warn_if(errors[first] != COUNTER_WORKS && !told, diagnosis, warning);
    }
}

/* Few would want the slower cores, but other fast ones may well be those that a game runs on. */
static void find_other_kinds_of_core(struct diagnosis *diagnosis) {
    const struct topology *topology = &diagnosis->environment->topology;
    struct warning warning = {WARNING_HYBRID_CORES, .count = (double)topology->kind_count,
                              .cpu = topology->cpu};
    SAY(&warning, "%s", topology->kind->name);
    for (size_t i = 0; i < topology->kind_count; i++) {
        const struct core_kind *kind = &topology->kinds[i];
        if (kind == topology->kind) {
            continue;
        }
        warning.code = kind->is_fastest ? WARNING_OTHER_FAST_CORES : warning.code;
        text_append(warning.advice, sizeof warning.advice, "%s%s for %s",
                    *warning.advice ? ", or " : "",
                    kind->cpu == ANY_CPU
                        ? format_word("`taskset -c %.40s`", describe_cpus(kind->cpus).text).text
                        : format_word("--cpu %d", kind->cpu).text,
                    kind->name);
    }
    warn_if(topology->kind_count > 1, diagnosis, warning);
}

static void find_gaps_in_topology(struct diagnosis *diagnosis, const char *preset_name,
                                  size_t largest_working_set) {
    const struct topology *topology = &diagnosis->environment->topology;
    warn_if(!topology->is_this_machine, diagnosis, (struct warning){WARNING_FOREIGN_TOPOLOGY});
    warn_if(topology->is_this_machine && !diagnosis->environment->pins, diagnosis,
            (struct warning){WARNING_NOT_PINNED, .cpu = topology->cpu});

    size_t last_cache = effective_bytes(last_cache_of(topology));
    struct warning too_small = warning_with_text(WARNING_PRESET_TOO_SMALL, preset_name);
    too_small.bytes = (double)largest_working_set;
    too_small.cache_bytes = (double)last_cache;
    warn_if(last_cache == 0, diagnosis, (struct warning){WARNING_UNKNOWN_CACHES});
    warn_if(2 * last_cache > largest_working_set, diagnosis, too_small);

    size_t reported = last_cache_of(topology).bytes;
    warn_if(last_cache < reported, diagnosis,
            (struct warning){WARNING_SMALLER_CACHE, .bytes = (double)last_cache,
                             .cache_bytes = (double)reported});

    find_other_kinds_of_core(diagnosis);
    warn_if(topology->threads_on_core > 1, diagnosis,
            (struct warning){WARNING_SMT, .cpu = topology->cpu});
}

static void find_noise(struct diagnosis *diagnosis) {
    const struct environment *environment = diagnosis->environment;
    const struct host *host = &environment->host;
    double cpus = environment->topology.cpu_count;
    warn_if(host->load > cpus, diagnosis,
            (struct warning){WARNING_BUSY_MACHINE, .count = host->load, .cpus = cpus});
    warn_if(*host->governor && !text_equal(host->governor, "performance"), diagnosis,
            warning_with_text(WARNING_GOVERNOR, host->governor));
    warn_if(host->turbo == SWITCH_ON, diagnosis, (struct warning){WARNING_TURBO});
    warn_if(environment->identity.virtualized, diagnosis,
            (struct warning){WARNING_VIRTUAL_MACHINE});
}

warning_list find_diagnostics(const struct environment *environment, const char *preset_name,
                              size_t largest_working_set, struct arena *arena) {
    struct diagnosis diagnosis = {environment, arena};
    warn_if(!this_build.optimized, &diagnosis, (struct warning){WARNING_DEBUG_BUILD});
    warn_if(this_build.instrumented, &diagnosis, (struct warning){WARNING_INSTRUMENTED_BUILD});
    find_missing_counters(&diagnosis);
    find_gaps_in_topology(&diagnosis, preset_name, largest_working_set);
    find_noise(&diagnosis);
    return diagnosis.found;
}

static void print_cache(const struct cache *cache) {
    printf("  L%-14u %s", cache->level, format_bytes((double)cache->bytes).text);
    if (cache->ways > 0) {
        printf(", %d-way", cache->ways);
    } else if (cache->ways == FULLY_ASSOCIATIVE) {
        printf(", fully associative");
    }
    if (cache->line_bytes) {
        printf(", %u-byte lines", cache->line_bytes);
    }
    if (cache->shared_by > 1) {
        printf(", shared by %u CPUs", cache->shared_by);
    }
    if (cache->effective_bytes) {
        printf("; about %s is usable", format_bytes((double)cache->effective_bytes).text);
    }
    putchar('\n');
}

static void print_machine(const struct environment *environment) {
    const struct topology *topology = &environment->topology;
    printf("Machine\n  %-15s %s; cores: %u, CPUs: %u, usable: %u\n", "processor",
           text_or(topology->cpu_name, "unknown"), topology->core_count, topology->cpu_count,
           topology->usable_cpus);
    for (size_t i = 0; topology->kind_count > 1 && i < topology->kind_count; i++) {
        printf("  %-15s %s: CPUs %s\n", i ? "" : "kinds of core", topology->kinds[i].name,
               describe_cpus(topology->kinds[i].cpus).text);
    }
    printf("  %-15s CPU %d%s%s%s\n", "measures on", topology->cpu,
           *topology->kind->name ? ", " : "", topology->kind->name,
           environment->pins ? ", pinned" : ", not pinned");
    for (size_t i = 0; i < topology->cache_count; i++) {
        print_cache(&topology->caches[i]);
    }
    printf("  %-15s %s for a duel\n", "memory", format_bytes((double)environment->memory).text);
    printf("  %-15s %s\n", "instruction set", isa_name(environment->cpu_features));
    printf("  %-15s %s\n", "cache=cold", eviction_method());
    printf("  %-15s %s\n", "huge pages", text_or(environment->host.huge_pages, "unknown"));
    printf("  %-15s %s %s\n", "build", this_build.compiler,
           build_flags_for(isa_name(environment->cpu_features)).variants);
}

void print_diagnosis(const struct environment *environment, const warning_list *warnings) {
    print_machine(environment);
    printf("\nCounters\n");
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        bool works = environment->counters.errors[i] == COUNTER_WORKS;
        printf("  %-15s %s%s\n", counter_names[i], works ? "from " : "missing",
               works ? environment->counters.events[i].name : "");
    }
    printf("\n%s\n", warnings->count ? "Limits and noise"
                                     : "Nothing was found that limits or disturbs measurements.");
    FOR_EACH(warning, *warnings) {
        printf("  %s: %s\n    fix: %s\n", warning_is_serious(warning) ? "warning" : "note",
               warning_cause(warning).text, warning_cure(warning).text);
    }
}

void print_diagnosis_json(const struct environment *environment, const warning_list *warnings) {
    json_t *concerns = json_array();
    FOR_EACH(warning, *warnings) {
        json_array_append_new(concerns, json_pack("{sososb}", "cause",
                                                  encode_text(warning_cause(warning).text), "cure",
                                                  encode_text(warning_cure(warning).text),
                                                  "serious", warning_is_serious(warning)));
    }
    struct arena arena = {0};
    struct machine_summary machine = describe_machine(environment, &arena);
    struct build_summary build = describe_build(environment, &arena);
    print_json(json_pack("{sosisoso}", "machine", encode(&machine_type, &machine), "chosen_cpu",
                         environment->topology.cpu, "build", encode(&build_type, &build),
                         "concerns", concerns));
    arena_free(&arena);
}
