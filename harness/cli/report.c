/* cacheduel report: merges the files of each machine and build, and hands them to the Python
 * package that charts them. */
#include "catalog/kit.h"
#include "cli/command.h"
#include "cli/loaded_runs.h"
#include "output/report_input.h"
#include "platform/python.h"

#include <stdlib.h>

static enum exit_status report(struct options *options, struct failure *failure) {
    const struct names *files = &options->operands;
    const char *folder = option_value(options, OPTION_OUTPUT);
    if (files->count == 0 || !folder) {
        describe_failure(failure, "report takes one or more results files and -o DIR");
        return EXIT_USAGE;
    }
    if (text_equal(folder, "-")) {
        describe_failure(failure, "a report is a folder, and cannot go to standard output; "
                                  "`cacheduel export` prints results there");
        return EXIT_USAGE;
    }
    struct runs runs = {0};
    double budget = 0;
    bool loaded = parse_budget(option_value(options, OPTION_BUDGET), &budget, failure) &&
                  runs_load(&runs, files, budget, failure);
    if (loaded) {
        FOR_EACH(paths, runs.paths) {
            FOR_EACH(path, *paths) {
                *path = arena_text(&runs.arena, path_basename(*path));
            }
        }
        char *input = make_report_input(runs.results.items, runs.paths.items, runs.results.count);
        python_take_over(
            &(struct python_call){kit_path(KIT_PYTHON).text, "cacheduel_report", folder, input},
            failure);
        free(input);
    }
    runs_free(&runs);
    return loaded ? EXIT_FAULT : EXIT_USAGE;
}

const struct command report_command = {
    "report",
    {.group = GROUP_RESULTS,
     .usage = "FILE... -o DIR",
     .summary = "Write a web page with charts",
     .details = "The page is DIR/index.html, and the charts are also in DIR/charts. Files from "
                "several machines are compared side by side.",
     .example = "cacheduel report particles.json -o particles-report",
     .page = "report.md"},
    ONLY(OPTION_OUTPUT) | ONLY(OPTION_BUDGET),
    report,
};
