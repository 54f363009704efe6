/* cacheduel list: patterns, variants, scenarios and parameters. */
#include "cli/session.h"
#include "race/words/listing.h"

static enum exit_status list(struct options *options, struct failure *failure) {
    struct session session = {0};
    struct selectors selectors = options_selectors(options);
    struct selection selection;
    bool ready = session_open_machine(&session, options, failure) &&
                 add_user_files(&session.plan, options, failure) &&
                 selection_make(&selection, &selectors, NULL, false, failure) &&
                 prepare_selection(&session.plan, &selection, true, failure);
    if (ready) {
        struct listing listing = {&selection, session.plan.limits.preset,
                                  &session.environment.topology, session.environment.cpu_features};
        (option_value(options, OPTION_JSON) ? print_listing_json : print_listing)(&listing);
    }
    session_close(&session);
    return ready ? EXIT_DONE : EXIT_USAGE;
}

const struct command list_command = {
    "list",
    {.group = GROUP_RACING,
     .usage = "[PATTERN...] [OPTION...]",
     .summary = "List the patterns, with their variants, scenarios, parameters and sizes",
     .example = "cacheduel list particles",
     .page = "patterns.md"},
    MACHINE_OPTIONS | ONLY(OPTION_ADD) | ONLY(OPTION_CFLAGS) | ONLY(OPTION_JSON),
    list,
};
