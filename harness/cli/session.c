#include "session.h"

#include "child.h"
#include "stopwatch.h"

bool session_open(struct session *session, const struct options *options, enum purpose purpose,
                  struct failure *failure) {
    *session = (struct session){0};
    struct rig_choices choices = options_rig_choices(options);
    struct selectors selectors = options_selectors(options);
    struct selection selection;
    const char *trace = option_value(options, OPTION_TRACE);
    if (!rig_set_up(&session->rig, &choices, failure) ||
        !selection_make(&selection, &selectors, trace ? &session->trace : NULL,
                        purpose == FOR_TIMING, failure) ||
        (trace && !trace_load(&session->trace, trace, failure))) {
        return false;
    }
    if (!trace && selection.sizes.count == 0) {
        session->rig.default_sizes = true;
        session->rig.memory = size_min(session->rig.memory, session->rig.preset->memory);
    }
    return plan_make(&session->plan, &selection, &session->rig, purpose, failure);
}

void session_close(struct session *session) {
    plan_free(&session->plan);
    trace_free(&session->trace);
    rig_free(&session->rig);
}

bool start_timing(struct failure *failure) {
    return stopwatch_start_up() ||
           FAIL(failure, "Google Benchmark does not run; unset any BENCHMARK_* variables");
}

enum exit_status status_when_aborted(void) {
    return interrupted() ? EXIT_INTERRUPTED : EXIT_FAULT;
}
