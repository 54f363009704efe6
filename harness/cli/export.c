/* cacheduel export: a results file in another format. */
#include "cache/costs.h"
#include "cli/command.h"
#include "cli/loaded_runs.h"
#include "layout/recommendation.h"
#include "profile/exports.h"
#include "profile/page.h"
#include "race/words/exports.h"
#include "race/words/pages.h"
#include "results/reader.h"
#include "results/results.h"

static const struct {
    const char *name;
    void (*print)(const struct results *results), (*print_profile)(const struct results *results);
} formats[] = {{"csv", export_csv, export_profile_csv},
               {"markdown", export_markdown, export_profile_markdown},
               {"gbench", export_gbench, NULL},
               {"callgrind", NULL, export_callgrind},
               {"folded", NULL, export_folded_stacks}};

static enum exit_status export_file(struct options *options, struct failure *failure) {
    const char *format = option_value(options, OPTION_FORMAT);
    if (options->operands.count != 1 || !format) {
        describe_failure(failure, "export takes one results file and --format csv, markdown, "
                                  "gbench, callgrind or folded");
        return EXIT_USAGE;
    }
    double budget = 0;
    if (!parse_budget(option_value(options, OPTION_BUDGET), &budget, failure)) {
        return EXIT_USAGE;
    }
    if (budget > 0 && !text_equal(format, "markdown")) {
        describe_failure(
            failure,
            "--budget needs --format markdown, since only that format has the budget tables");
        return EXIT_USAGE;
    }
    struct choices choices = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        choices_add(&choices, formats[i].name);
    }
    size_t index = 0;
    struct results results;
    if (!choose(&choices, "format", format, &index, failure) ||
        !results_load(&results, options->operands.items[0], failure)) {
        return EXIT_USAGE;
    }
    void (*print)(const struct results *) =
        results.profile ? formats[index].print_profile : formats[index].print;
    if (!print) {
        describe_failure(failure, "--format %s is for %s, and %s holds none", format,
                         results.profile ? "timings" : "a profile", options->operands.items[0]);
        results_free(&results);
        return EXIT_USAGE;
    }
    warn_if_unfinished(&results, options->operands.items[0]);
    if (print == export_markdown) {
        mark_labels(&results); /* the others have a field for it */
    }
    set_budget(&results, budget);
    draw_conclusions_with_advice(&results);
    if (results.profile) {
        price_profile(results.profile, results.probe);
    }
    print(&results);
    results_free(&results);
    return EXIT_DONE;
}

const struct command export_command = {
    "export",
    {.group = GROUP_RESULTS,
     .usage = "FILE --format csv|markdown|gbench|callgrind|folded",
     .summary = "Print a results file as CSV, as Markdown or for another tool",
     .example = "cacheduel export particles.json --format csv",
     .page = "results.md"},
    ONLY(OPTION_FORMAT) | ONLY(OPTION_BUDGET),
    export_file,
};
