/* cacheduel doctor: what can be measured here, what adds noise, and how to mend each. */
#include "cli/session.h"
#include "race/machine/diagnostics.h"

static enum exit_status doctor(struct options *options, struct failure *failure) {
    struct session session = {0};
    bool ready = check_no_operands(options, "doctor", failure) &&
                 session_open_machine(&session, options, failure);
    if (ready) {
        const struct preset *preset = session.plan.limits.preset;
        struct arena arena = {0};
        environment_try_out(&session.environment);
        warning_list warnings = find_diagnostics(&session.environment, preset->name,
                                                 preset->largest_working_set, &arena);
        (option_value(options, OPTION_JSON) ? print_diagnosis_json
                                            : print_diagnosis)(&session.environment, &warnings);
        arena_free(&arena);
    }
    session_close(&session);
    return ready ? EXIT_DONE : EXIT_USAGE;
}

const struct command doctor_command = {
    "doctor",
    {.group = GROUP_MACHINE,
     .usage = "[OPTION...]",
     .summary = "Show what limits or disturbs measurements here, and how to fix it",
     .example = "cacheduel doctor",
     .page = "running.md"},
    MACHINE_OPTIONS | ONLY(OPTION_JSON),
    doctor,
};
