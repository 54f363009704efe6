/* cacheduel report: hands results files to the Python package that charts them. */
#include "command.h"
#include "python.h"

#include <stdlib.h>

static enum exit_status report(struct options *options, struct failure *failure) {
    const struct names *files = &options->operands;
    const char *folder = option_value(options, OPTION_OUTPUT);
    if (files->count == 0 || !folder) {
        describe_failure(failure, "report takes one or more results files and -o DIR");
        return EXIT_USAGE;
    }
    const char **arguments = must_allocate(1 + files->count, sizeof *arguments);
    arguments[0] = folder;
    memcpy(arguments + 1, files->items, files->count * sizeof *arguments);
    python_take_over("matplotlib, jinja2", SCRIPTS_FOLDER, "cacheduel_report", arguments,
                     1 + files->count, failure);
    free(arguments);
    return EXIT_FAULT;
}

const struct command report_command = {
    "report", "FILE... -o DIR", "Chart results files, as DIR/index.html with PNG and SVG charts",
    ONLY(OPTION_OUTPUT), report};
