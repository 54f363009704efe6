#include "cli/user_code.h"

#include "catalog/plugins.h"
#include "catalog/rebuilds.h"
#include "layout/study.h"
#include "run/case_survey.h"

static struct compile_options options_for(const struct plan *plan, size_t toolchain) {
    return (struct compile_options){
        .cpu_features = plan->environment->cpu_features,
        .isa_is_chosen = plan->environment->choices.isa != NULL,
        .toolchain = plan->toolchains.count > 0 ? &plan->toolchains.items[toolchain] : NULL};
}

bool add_user_files(struct plan *plan, const struct options *options, struct failure *failure) {
    const struct names *files = &options->given[OPTION_ADD];
    if (files->count == 0 && option_value(options, OPTION_CFLAGS)) {
        return FAIL(failure,
                    "--cflags needs --add; to build the built-in variants with other flags, "
                    "use --toolchain");
    }
    bool added = parse_toolchains(&plan->toolchains, &options->given[OPTION_TOOLCHAIN],
                                  catalog_arena(), failure);
    for (size_t i = 0; added && i < files->count; i++) {
        size_t builds = is_source_file(files->items[i]) ? size_max(plan->toolchains.count, 1) : 1;
        for (size_t build = 0; added && build < builds; build++) {
            struct compile_options compiling = options_for(plan, build);
            compiling.flags = options->given[OPTION_CFLAGS];
            added = is_systems_file(files->items[i])
                        ? add_layouts_from(files->items[i], &compiling,
                                           &options->given[OPTION_VARIANT], failure)
                        : add_variants_from(files->items[i], &compiling,
                                            build == 0 ? ARE_MISTAKES : ARE_REBUILDS, failure);
        }
    }
    return added;
}

static void print_warning(const struct warning *warning) {
    fprintf(stderr, "Warning: %s.\n", warning_message(warning).text);
}

static bool chooses_threads(const struct selectors *selectors) {
    bool chooses = text_equal(selectors->crossover, "threads");
    for (size_t i = 0; i < selectors->settings.count; i++) {
        chooses |= text_starts_with(selectors->settings.items[i], "threads=");
    }
    return chooses;
}

static void prepare_user_pattern(struct user_pattern *pattern, const struct plan *plan,
                                 const struct selection *selection, bool uses_default_sizes) {
    struct warning warning;
    if (survey_cases(pattern, plan, &warning) && uses_default_sizes &&
        selection->sizes.count == 0) {
        print_warning(&warning);
    }
    pattern->scenario.threaded |= chooses_threads(selection->selectors);
    if (variants_of(&pattern->workload, 0).count == 1 && plan->toolchains.count < 2) {
        warning = warning_with_text(WARNING_LONE_CASE, pattern->workload.name);
        print_warning(&warning);
    }
}

bool prepare_selection(const struct plan *plan, const struct selection *selection,
                       bool uses_default_sizes, struct failure *failure) {
    for (size_t i = 0; i < selection->workload_count; i++) {
        const struct workload *workload = selection->workloads[i];
        if (workload->is_users) {
            prepare_user_pattern(user_pattern_of(workload), plan, selection, uses_default_sizes);
        }
        for (size_t k = 0; k < plan->toolchains.count; k++) {
            struct compile_options compiling = options_for(plan, k);
            if (!add_rebuilds(workload, &selection->selectors->variants, &compiling, failure)) {
                return false;
            }
        }
    }
    return true;
}
