/* cacheduel compare: what changed between two results files. */
#include "cli/command.h"
#include "output/comparison.h"
#include "results/reader.h"

#include <math.h>

static void print_origin(const char *role, const char *path, const struct results *results) {
    printf("%s: %s; %s; %s, commit %s\n", role, path, text_or(results->machine.cpu, ""),
           text_or(results->build.compiler, ""), text_or(results->build.commit, ""));
}

static enum exit_status apply_gate(struct comparison_totals totals, struct failure *failure) {
    if (totals.regressions > 0) {
        describe_failure(failure, "%zu %s", totals.regressions,
                         totals.regressions == 1 ? "regression" : "regressions");
        return EXIT_FAULT;
    }
    if (totals.compared == 0) {
        describe_failure(failure, "%s, so no regression could show",
                         totals.spoiled ? "all that both files timed was spoiled"
                                        : "nothing was timed in both files");
        return EXIT_USAGE;
    }
    return EXIT_DONE;
}

static enum exit_status compare(struct options *options, struct failure *failure) {
    const char *const *paths = options->operands.items;
    const char *limit = option_value(options, OPTION_FAIL_ON_REGRESSION);
    double percent = INFINITY;
    if (options->operands.count != 2) {
        describe_failure(failure, "compare takes two results files: OLD and NEW");
        return EXIT_USAGE;
    }
    struct word number = word_from(limit);
    char *sign = strchr(number.text, '%');
    if (sign && !sign[1]) {
        *sign = '\0';
    }
    if (limit && (!parse_number(number.text, &percent) || percent < 0)) {
        describe_failure(failure, "--fail-on-regression takes a percentage such as 10, not '%.80s'",
                         limit);
        return EXIT_USAGE;
    }
    struct results old = {0};
    struct results fresh = {0};
    enum exit_status status = EXIT_USAGE;
    if (results_load(&old, paths[0], failure) && results_load(&fresh, paths[1], failure)) {
        print_origin("OLD", paths[0], &old);
        print_origin("NEW", paths[1], &fresh);
        struct comparison_totals totals = print_comparison(&old, &fresh, 1 + percent / 100);
        status = limit ? apply_gate(totals, failure) : EXIT_DONE;
    }
    results_free(&old);
    results_free(&fresh);
    return status;
}

const struct command compare_command = {"compare", "OLD NEW [OPTION...]",
                                        "Say what changed beyond noise between two results files",
                                        ONLY(OPTION_FAIL_ON_REGRESSION), compare};
