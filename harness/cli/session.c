#include "cli/session.h"

#include "layout/study.h"
#include "patterns/trace/recording_reader.h"
#include "present/terminal.h"
#include "race/catalog/plugins.h"
#include "race/duel.h"
#include "race/machine/probe.h"
#include "race/machine/stopwatch.h"
#include "race/worker/case_survey.h"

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
    const struct selectors selectors = options_selectors(options);
    bool added = parse_toolchains(&plan->toolchains, &options->given[OPTION_TOOLCHAIN],
                                  catalog_arena(), failure);
    for (size_t i = 0; added && i < files->count; i++) {
        size_t builds = is_source_file(files->items[i]) ? size_max(plan->toolchains.count, 1) : 1;
        for (size_t build = 0; added && build < builds; build++) {
            struct compile_options compiling = options_for(plan, build);
            compiling.flags = options->given[OPTION_CFLAGS];
            added = is_systems_file(files->items[i])
                        ? add_layouts_from(files->items[i], &compiling, &selectors, failure)
                        : add_variants_from(files->items[i], &compiling,
                                            build == 0 ? REFUSE_KNOWN_NAMES : REBUILD_KNOWN_NAMES,
                                            failure);
        }
    }
    return added;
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
        print_warning("%s", warning_message(&warning).text);
    }
    pattern->scenario.threaded |= chooses_threads(selection->selectors);
    if (variants_of(&pattern->workload, 0).count == 1 && plan->toolchains.count < 2) {
        warning = warning_with_text(WARNING_LONE_CASE, pattern->workload.name);
        print_warning("%s", warning_message(&warning).text);
    }
}

bool prepare_selection(const struct plan *plan, const struct selection *selection,
                       bool uses_default_sizes, struct failure *failure) {
    for (size_t i = 0; i < selection->workload_count; i++) {
        const struct workload *workload = selection->workloads[i];
        if (user_pattern_of(workload)) {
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

static bool load_recording(struct recording *recording, const struct options *options,
                           struct failure *failure) {
    bool loaded = recording_load(recording, option_value(options, OPTION_TRACE),
                                 options_recording_format(options), failure);
    if (loaded) {
        fprintf(stderr, "Trace: %s.\n", recording_describe(recording).text);
    }
    return loaded && share_recording(recording, failure);
}

static bool check_recording(const struct plan *plan, struct failure *failure) {
    for (size_t i = 0; i < plan->count; i++) {
        const struct trial *trial = &plan_at(plan, i)->trial;
        if (trial->recording && trial->workload->check_recording &&
            !trial->workload->check_recording(trial, failure)) {
            return false;
        }
    }
    return true;
}

static void warn_of_recording(const struct plan *plan) {
    struct arena arena = {0};
    text_list messages = {0};
    for (size_t i = 0; i < plan->count; i++) {
        add_recording_warnings(&messages, &plan_at(plan, i)->trial, &arena);
    }
    FOR_EACH(message, messages) {
        print_warning("%s", *message);
    }
    arena_free(&arena);
}

bool session_open_machine(struct session *session, const struct options *options,
                          struct failure *failure) {
    struct machine_choices machine = options_machine_choices(options);
    struct limit_choices limits = options_limit_choices(options);
    session->plan.environment = &session->environment;
    if (!parse_limits(&session->plan.limits, &limits, failure) ||
        !environment_set_up(&session->environment, &machine, failure)) {
        return false;
    }
    if (session->earlier) {
        adopt_effective_cache(&session->environment, session->earlier);
    } else if (!session->needs_no_cache_sizes) {
        recall_effective_cache(&session->environment);
    }
    return true;
}

bool session_open(struct session *session, const struct options *options, enum purpose purpose,
                  struct failure *failure) {
    struct selectors selectors = options_selectors(options);
    struct selection selection;
    const char *recording = option_value(options, OPTION_TRACE);
    for (enum option option = 0; !recording && option < OPTION_COUNT; option++) {
        if (TRACE_FORMAT_OPTIONS & ONLY(option) && option_value(options, option)) {
            return FAIL(failure, "%s needs --trace", option_flag(option));
        }
    }
    if (!session_open_machine(session, options, failure) ||
        !add_user_files(&session->plan, options, failure) ||
        !selection_make(&selection, &selectors, recording ? &session->recording : NULL,
                        purpose == FOR_TIMING, failure) ||
        (recording && !load_recording(&session->recording, options, failure)) ||
        !prepare_selection(&session->plan, &selection, purpose == FOR_TIMING, failure) ||
        !plan_duels(&session->plan, &selection, purpose, failure) ||
        !check_recording(&session->plan, failure)) {
        return false;
    }
    warn_of_recording(&session->plan);
    return true;
}

void session_close(struct session *session) {
    plan_free(&session->plan);
    recording_free(&session->recording);
    environment_free(&session->environment);
}

bool start_timing(struct failure *failure) {
    return stopwatch_start_up() ||
           FAIL(failure, "Google Benchmark does not run; unset any BENCHMARK_* variables");
}

enum exit_status status_when_aborted(void) {
    return interrupted() ? EXIT_INTERRUPTED : EXIT_FAULT;
}
