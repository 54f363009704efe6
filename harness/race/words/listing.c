#include "race/words/listing.h"

#include "race/catalog/catalog.h"
#include "race/duel.h"
#include "results/encoder.h"

static void print_variants(const struct workload *workload, uint32_t cpu_features) {
    struct variant_list list = variants_of(workload, cpu_features);
    puts("  variants");
    for (size_t i = 0; i < list.count; i++) {
        const struct cd_variant *variant = list.variants[i];
        const char *remark = text_or(variant->missing, text_or(variant->library, ""));
        printf("    %-18s %s: %s%s%s\n", variant->name, kind_name(variant->kind),
               text_or(variant->summary, ""), *remark ? "; " : "", remark);
    }
}

static void print_scenarios(const struct workload *workload, bool edge_cases) {
    const char *heading = edge_cases ? "  checks\n" : "  scenarios\n";
    for (size_t i = 0; i < workload->scenario_count; i++) {
        const struct scenario *scenario = &workload->scenarios[i];
        if (scenario->edge_cases == edge_cases) {
            printf("%s    %-18s %s\n", heading, scenario->name, scenario->summary);
            heading = "";
        }
    }
}

static void print_parameter(const struct parameter *parameter) {
    printf("    %-18s %s\n    %-18s ", parameter->name, parameter->summary, "");
    if (parameter->type == PARAMETER_CHOICE) {
        for (size_t i = 0; parameter->choices[i]; i++) {
            printf("%s%s", i ? ", " : "", parameter->choices[i]);
        }
    } else {
        printf("%g to %g", parameter->least, parameter->most);
    }
    printf("; default %s\n",
           format_setting(describe_value(parameter, parameter->default_value)).text);
}

void print_listing(const struct listing *listing) {
    for (size_t p = 0; p < listing->selection->workload_count; p++) {
        const struct workload *workload = listing->selection->workloads[p];
        printf("%s: %s\n", workload->name, workload->summary);
        print_variants(workload, listing->cpu_features);
        print_scenarios(workload, false);
        print_scenarios(workload, true);
        puts("  parameters");
        for (size_t i = 0; i < parameter_count(workload); i++) {
            print_parameter(parameter_at(workload, i));
        }
        struct sizes sizes = default_sizes(listing->preset, workload, listing->topology);
        printf("  sizes here\n    ");
        for (size_t i = 0; i < sizes.count; i++) {
            printf("%s%s", i ? "  " : "", format_count((double)sizes.values[i]).text);
        }
        printf("\n\n");
    }
}

static json_t *encode_variant(const struct workload *workload, const struct cd_variant *variant) {
    json_t *builds = json_array();
    struct variant_list list = builds_of(variant);
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(builds, json_string(isa_name(list.variants[i]->cpu_features)));
    }
    json_t *scenarios = json_array();
    for (const struct scenario *s = workload->scenarios;
         s < workload->scenarios + workload->scenario_count; s++) {
        if (!s->edge_cases && !excluded_from(workload, s, variant)) {
            json_array_append_new(scenarios, json_string(s->name));
        }
    }
    return json_pack("{sosssososososososo}", "name", encode_text(variant->name), "kind",
                     kind_name(variant->kind), "summary", encode_text(variant->summary), "phrase",
                     encode_text(variant->phrase), "loses", encode_text(variant->loses), "isas",
                     builds, "scenarios", scenarios, "library", encode_text(variant->library),
                     "missing", encode_text(variant->missing));
}

static json_t *encode_value(const struct parameter *parameter, double value) {
    struct setting_value described = describe_value(parameter, value);
    return encode(&setting_value_type, &described);
}

static json_t *encode_parameter(const struct parameter *parameter) {
    static const char *const types[] = {[PARAMETER_REAL] = "number",
                                        [PARAMETER_INTEGER] = "integer",
                                        [PARAMETER_CHOICE] = "choice"};
    json_t *object = json_pack("{ssssssso}", "name", parameter->name, "summary", parameter->summary,
                               "type", types[parameter->type], "default",
                               encode_value(parameter, parameter->default_value));
    if (parameter->type == PARAMETER_CHOICE) {
        json_t *choices = json_array();
        for (size_t i = 0; parameter->choices[i]; i++) {
            json_array_append_new(choices, json_string(parameter->choices[i]));
        }
        set_member(object, "choices", choices);
    } else {
        set_member(object, "min", encode_value(parameter, parameter->least));
        set_member(object, "max", encode_value(parameter, parameter->most));
    }
    return object;
}

static json_t *encode_pattern(const struct workload *workload, const struct listing *listing) {
    json_t *pattern = json_pack(
        "{sssssosososssbs[]s[]s[]s[]s[]}", "name", workload->name, "summary", workload->summary,
        "question", encode_text(workload->question), "plain", encode_text(workload->plain), "cure",
        encode_text(workload->cure), "item", workload->item, "takes_trace",
        workload->replay_header != NULL, "variants", "scenarios", "checks", "parameters", "sizes");
    struct variant_list variants = variants_of(workload, listing->cpu_features);
    for (size_t i = 0; i < variants.count; i++) {
        json_array_append_new(json_object_get(pattern, "variants"),
                              encode_variant(workload, variants.variants[i]));
    }
    for (const struct scenario *s = workload->scenarios;
         s < workload->scenarios + workload->scenario_count; s++) {
        json_array_append_new(json_object_get(pattern, s->edge_cases ? "checks" : "scenarios"),
                              json_pack("{ssss}", "name", s->name, "summary", s->summary));
    }
    for (size_t i = 0; i < parameter_count(workload); i++) {
        json_array_append_new(json_object_get(pattern, "parameters"),
                              encode_parameter(parameter_at(workload, i)));
    }
    struct sizes sizes = default_sizes(listing->preset, workload, listing->topology);
    for (size_t i = 0; i < sizes.count; i++) {
        json_array_append_new(json_object_get(pattern, "sizes"),
                              json_integer((json_int_t)sizes.values[i]));
    }
    return pattern;
}

void print_listing_json(const struct listing *listing) {
    json_t *patterns = json_array();
    for (size_t i = 0; i < listing->selection->workload_count; i++) {
        json_array_append_new(patterns, encode_pattern(listing->selection->workloads[i], listing));
    }
    print_json(json_pack("{so}", "patterns", patterns));
}
