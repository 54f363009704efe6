/* Not for users: what `analyze` runs under Callgrind. */
#include "analyze/counted_run.h"
#include "catalog/plugins.h"
#include "cli/command.h"
#include "input/recording_reader.h"

static enum exit_status serve(struct options *options, struct failure *failure) {
    const char *folder = option_value(options, OPTION_OUTPUT);
    const char *trace = option_value(options, OPTION_TRACE);
    const struct names *libraries = &options->given[OPTION_ADD];
    struct recording recording = {0};
    bool going = folder || FAIL(failure, COUNTING_COMMAND " is a step of `cacheduel analyze`");
    for (size_t i = 0; going && i < libraries->count; i++) {
        going = add_variants_from(libraries->items[i], &(struct compile_options){0}, ARE_REBUILDS,
                                  failure);
    }
    going = going &&
            (!trace ||
             recording_load(&recording, trace, option_value(options, OPTION_COLUMNS), failure)) &&
            serve_counting_requests(folder, failure);
    recording_free(&recording);
    return going ? EXIT_DONE : EXIT_USAGE;
}

const struct command counting_command = {COUNTING_COMMAND,
                                         {.usage = "", .summary = "A step of `cacheduel analyze`"},
                                         ONLY(OPTION_OUTPUT) | ONLY(OPTION_ADD) |
                                             ONLY(OPTION_TRACE) | ONLY(OPTION_COLUMNS),
                                         serve};
