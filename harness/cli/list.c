/* cacheduel list: patterns, variants, scenarios and parameters. */
#include "command.h"
#include "duel_json.h"
#include "verdict_text.h"

static json_t *variant_to_json(const struct workload *workload, const struct cd_variant *variant) {
    json_t *builds = json_array();
    struct variant_list list = builds_of(variant);
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(builds, json_string(isa_name(list.variants[i]->cpu_features)));
    }
    json_t *scenarios = json_array();
    for (const struct scenario *s = workload->scenarios;
         s < workload->scenarios + workload->scenario_count; s++) {
        if (!s->edge_cases && !barred_from(workload, s, variant)) {
            json_array_append_new(scenarios, json_string(s->name));
        }
    }
    return json_pack("{sosssososososo}", "name", text_or_null(variant->name), "kind",
                     kind_name(variant->kind), "summary", text_or_null(variant->summary), "isas",
                     builds, "scenarios", scenarios, "library", text_or_null(variant->library),
                     "missing", text_or_null(variant->missing));
}

static json_t *describe_parameter(const struct parameter *parameter) {
    static const char *const types[] = {[PARAMETER_REAL] = "number",
                                        [PARAMETER_INTEGER] = "integer",
                                        [PARAMETER_CHOICE] = "choice"};
    json_t *object = json_pack("{ssssssso}", "name", parameter->name, "summary", parameter->summary,
                               "type", types[parameter->type], "default",
                               parameter_to_json(parameter, parameter->standard));
    if (parameter->type == PARAMETER_CHOICE) {
        put(object, "choices", choices_to_json(parameter));
    } else {
        put(object, "min", parameter_to_json(parameter, parameter->least));
        put(object, "max", parameter_to_json(parameter, parameter->most));
    }
    return object;
}

static json_t *pattern_to_json(const struct workload *workload, const struct rig *rig) {
    json_t *pattern =
        json_pack("{sssssssbs[]s[]s[]s[]s[]}", "name", workload->name, "summary", workload->summary,
                  "item", workload->item, "takes_trace", workload->replay_header != NULL,
                  "variants", "scenarios", "checks", "parameters", "sizes");
    struct variant_list variants = variants_of(workload, rig->cpu_features);
    for (size_t i = 0; i < variants.count; i++) {
        json_array_append_new(json_object_get(pattern, "variants"),
                              variant_to_json(workload, variants.variants[i]));
    }
    for (const struct scenario *s = workload->scenarios;
         s < workload->scenarios + workload->scenario_count; s++) {
        json_array_append_new(json_object_get(pattern, s->edge_cases ? "checks" : "scenarios"),
                              json_pack("{ssss}", "name", s->name, "summary", s->summary));
    }
    for (size_t i = 0; i < parameter_count(workload); i++) {
        json_array_append_new(json_object_get(pattern, "parameters"),
                              describe_parameter(parameter_at(workload, i)));
    }
    struct sizes sizes = default_sizes(rig->preset, workload, &rig->topology);
    for (size_t i = 0; i < sizes.count; i++) {
        json_array_append_new(json_object_get(pattern, "sizes"),
                              json_integer((json_int_t)sizes.values[i]));
    }
    return pattern;
}

static void print_range(const json_t *parameter) {
    const json_t *choices = json_object_get(parameter, "choices");
    printf("    %-18s ", "");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        printf("%s%s", i ? ", " : "", json_string_value(json_array_get(choices, i)));
    }
    if (!choices) {
        printf("%g to %g", number_at(parameter, "min"), number_at(parameter, "max"));
    }
    printf("; default %s\n", format_setting(json_object_get(parameter, "default")).text);
}

static void print_pattern(const json_t *pattern) {
    static const char *const sections[] = {"variants", "scenarios", "checks", "parameters"};
    printf("%s: %s\n", text_at(pattern, "name"), text_at(pattern, "summary"));
    for (size_t s = 0; s < COUNT_OF(sections); s++) {
        const json_t *items = json_object_get(pattern, sections[s]);
        printf("  %s\n", sections[s]);
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            const char *kind = text_at(item, "kind");
            const char *remark = text_at(item, *text_at(item, "missing") ? "missing" : "library");
            printf("    %-18s %s%s%s%s%s\n", text_at(item, "name"), kind, *kind ? ": " : "",
                   text_at(item, "summary"), *remark ? "; " : "", remark);
            if (json_object_get(item, "default")) {
                print_range(item);
            }
        }
    }
    const json_t *sizes = json_object_get(pattern, "sizes");
    printf("  sizes here\n    ");
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        printf("%s%s", i ? "  " : "",
               format_count(json_number_value(json_array_get(sizes, i))).text);
    }
    printf("\n\n");
}

static enum exit_status list(struct options *options, struct failure *failure) {
    struct rig rig;
    struct rig_choices choices = options_rig_choices(options);
    struct selectors selectors = options_selectors(options);
    struct selection selection;
    if (!rig_set_up(&rig, &choices, failure) ||
        !selection_make(&selection, &selectors, NULL, false, failure)) {
        rig_free(&rig);
        return EXIT_USAGE;
    }
    json_t *patterns = json_array();
    for (size_t i = 0; i < selection.workload_count; i++) {
        json_array_append_new(patterns, pattern_to_json(selection.workloads[i], &rig));
    }
    json_t *listing = json_pack("{so}", "patterns", patterns);
    if (option_value(options, OPTION_JSON)) {
        json_dumpf(listing, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        for (size_t i = 0; i < json_array_size(patterns); i++) {
            print_pattern(json_array_get(patterns, i));
        }
    }
    json_decref(listing);
    rig_free(&rig);
    return EXIT_DONE;
}

const struct command list_command = {
    "list", "[PATTERN...] [OPTION...]",
    "List patterns, variants, scenarios, parameters and default sizes",
    MACHINE_OPTIONS | ONLY(OPTION_JSON), list};
