#include "output/listing.h"

#include "run/duel_description.h"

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
    puts(edge_cases ? "  checks" : "  scenarios");
    for (size_t i = 0; i < workload->scenario_count; i++) {
        const struct scenario *scenario = &workload->scenarios[i];
        if (scenario->edge_cases == edge_cases) {
            printf("    %-18s %s\n", scenario->name, scenario->summary);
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
        if (!workload->is_users) {
            print_scenarios(workload, true);
        }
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
