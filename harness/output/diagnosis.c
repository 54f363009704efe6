#include "output/diagnosis.h"

#include "catalog/isa.h"
#include "common/text.h"
#include "machine/build.h"
#include "machine/description.h"
#include "results/encoder.h"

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
