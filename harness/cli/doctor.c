/* cacheduel doctor: what can be measured here, what adds noise, and how to mend each. */
#include "build.h"
#include "cache_state.h"
#include "command.h"
#include "concerns.h"
#include "machine_json.h"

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
    putchar('\n');
}

static void print_machine(const struct rig *rig) {
    const struct topology *topology = &rig->topology;
    printf("Machine\n  %-15s %s; cores: %u, CPUs: %u, usable: %u\n", "processor",
           *topology->cpu_name ? topology->cpu_name : "unknown", topology->core_count,
           topology->cpu_count, topology->usable_cpus);
    printf("  %-15s CPU %d%s%s%s\n", "measures on", topology->cpu, *topology->core_kind ? ", " : "",
           topology->core_kind, rig->pins ? ", pinned" : ", not pinned");
    for (size_t i = 0; i < topology->cache_count; i++) {
        print_cache(&topology->caches[i]);
    }
    printf("  %-15s %s for a duel\n", "memory", format_bytes((double)rig->memory).text);
    printf("  %-15s %s\n", "tuned variants", isa_name(rig->cpu_features));
    printf("  %-15s %s\n", "cache=cold", eviction_method());
    printf("  %-15s %s\n", "huge pages", *rig->host.huge_pages ? rig->host.huge_pages : "unknown");
    printf("  %-15s %s %s\n", "build", this_build.compiler, this_build.flags);

    printf("\nCounters\n");
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        bool works = !rig->counters.obstacles[i].cause;
        printf("  %-15s %s%s\n", counter_names[i], works ? "from " : "missing",
               works ? rig->counters.events[i].name : "");
    }
}

static void print_concerns(const struct concerns *concerns) {
    printf("\n%s\n", concerns->count ? "Limits and noise"
                                     : "Nothing was found that limits or disturbs measuring.");
    for (const struct concern *concern = concerns->items;
         concern < concerns->items + concerns->count; concern++) {
        printf("  %s: %s\n    cure: %s\n", concern->serious ? "warning" : "note", concern->cause,
               concern->cure);
    }
}

static void print_json(const struct rig *rig, const struct concerns *concerns) {
    json_t *list = json_array();
    for (const struct concern *concern = concerns->items;
         concern < concerns->items + concerns->count; concern++) {
        json_array_append_new(list, json_pack("{sosssb}", "cause", text_or_null(concern->cause),
                                              "cure", concern->cure, "serious", concern->serious));
    }
    json_t *report = json_pack("{sosisoso}", "machine", machine_to_json(rig), "chosen_cpu",
                               rig->topology.cpu, "build", build_to_json(), "concerns", list);
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(report);
}

static enum exit_status doctor(struct options *options, struct failure *failure) {
    if (options->operands.count > 0) {
        describe_failure(failure, "doctor takes only options, not '%.80s'",
                         options->operands.items[0]);
        return EXIT_USAGE;
    }
    struct rig rig;
    struct rig_choices choices = options_rig_choices(options);
    bool ready = rig_set_up(&rig, &choices, failure);
    if (ready) {
        struct concerns concerns;
        rig_probe(&rig);
        find_concerns(&rig, &concerns);
        if (option_value(options, OPTION_JSON)) {
            print_json(&rig, &concerns);
        } else {
            print_machine(&rig);
            print_concerns(&concerns);
        }
    }
    rig_free(&rig);
    return ready ? EXIT_DONE : EXIT_USAGE;
}

const struct command doctor_command = {
    "doctor", "[OPTION...]", "Say what can be measured here, what adds noise, and how to mend each",
    MACHINE_OPTIONS | ONLY(OPTION_JSON), doctor};
