#include "cli/session.h"

#include "cli/user_code.h"
#include "input/recording_reader.h"
#include "machine/effective_cache.h"
#include "plan/planning.h"
#include "run/recording_warnings.h"
#include "shim/stopwatch.h"

static bool load_recording(struct recording *recording, const char *path, const char *columns,
                           struct failure *failure) {
    bool loaded = recording_load(recording, path, columns, failure);
    if (loaded) {
        fprintf(stderr, "Trace: %s.\n", recording_describe(recording).text);
    }
    return loaded;
}

static void warn_of_recording(const struct plan *plan) {
    struct arena arena = {0};
    text_list messages = {0};
    for (size_t i = 0; i < plan->count; i++) {
        add_recording_warnings(&messages, &plan_at(plan, i)->trial, &arena);
    }
    FOR_EACH(message, messages) {
        fprintf(stderr, "Warning: %s.\n", *message);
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
    const char *columns = option_value(options, OPTION_COLUMNS);
    if (columns && !recording) {
        return FAIL(failure, "--columns needs --trace");
    }
    if (!session_open_machine(session, options, failure) ||
        !add_user_files(&session->plan, options, failure) ||
        !selection_make(&selection, &selectors, recording ? &session->recording : NULL,
                        purpose == FOR_TIMING, failure) ||
        (recording && !load_recording(&session->recording, recording, columns, failure)) ||
        !prepare_selection(&session->plan, &selection, purpose == FOR_TIMING, failure) ||
        !plan_duels(&session->plan, &selection, purpose, failure)) {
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
