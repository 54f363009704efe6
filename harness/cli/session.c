#include "session.h"

#include "additions.h"
#include "child.h"
#include "stopwatch.h"

static void warn_of_trace(const struct plan *plan) {
    struct failure said[DOUBT_LIMIT] = {0};
    for (size_t i = 0; i < plan->count; i++) {
        struct failure doubts[DOUBT_LIMIT];
        for (size_t k = 0, count = trial_doubts(&plan_at(plan, i)->trial, doubts); k < count; k++) {
            if (!text_equal(doubts[k].message, said[k].message)) {
                fprintf(stderr, "Warning: %s.\n", doubts[k].message);
                said[k] = doubts[k];
            }
        }
    }
}

static bool add_variants(struct session *session, const struct options *options,
                         struct failure *failure) {
    const struct names *files = &options->given[OPTION_ADD];
    session->recipe = (struct recipe){options->given[OPTION_CFLAGS], session->rig.cpu_features};
    for (size_t i = 0; i < files->count; i++) {
        if (!add_variants_from(files->items[i], &session->recipe, failure)) {
            return false;
        }
    }
    return files->count > 0 || session->recipe.flags.count == 0 ||
           FAIL(failure, "--cflags goes with --add");
}

bool session_open(struct session *session, const struct options *options, enum purpose purpose,
                  struct failure *failure) {
    *session = (struct session){0};
    struct rig_choices choices = options_rig_choices(options);
    struct selectors selectors = options_selectors(options);
    struct selection selection;
    const char *trace = option_value(options, OPTION_TRACE);
    const char *columns = option_value(options, OPTION_COLUMNS);
    if (columns && !trace) {
        return FAIL(failure, "--columns goes with --trace");
    }
    if (!rig_set_up(&session->rig, &choices, failure) || !add_variants(session, options, failure) ||
        !selection_make(&selection, &selectors, trace ? &session->trace : NULL,
                        purpose == FOR_TIMING, failure) ||
        (trace && !trace_load(&session->trace, trace, columns, failure))) {
        return false;
    }
    if (!trace && selection.sizes.count == 0) {
        session->rig.default_sizes = true;
        session->rig.memory = size_min(session->rig.memory, session->rig.preset->memory);
    }
    if (!plan_make(&session->plan, &selection, &session->rig, purpose, failure)) {
        return false;
    }
    warn_of_trace(&session->plan);
    return true;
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
