/* cacheduel compare: what changed between two results files. */
#include "cli/command.h"
#include "output/profile_comparison.h"
#include "results/reader.h"

#include <math.h>

static void print_origin(const char *role, const char *path, const struct results *results) {
    printf("%s: %s; %s; %s, commit %s\n", role, path, text_or(results->machine.cpu, ""),
           text_or(results->build.compiler, ""), text_or(results->build.commit, ""));
}

static enum exit_status apply_gates(struct gates gates, struct comparison_totals totals,
                                    struct failure *failure) {
    if (totals.regressions > 0) {
        describe_failure(failure, "%zu %s", totals.regressions,
                         totals.regressions == 1 ? "regression" : "regressions");
        return EXIT_FAULT;
    }
    const char *lack = NULL;
    if (isfinite(gates.time_ratio) && totals.compared == 0) {
        lack = totals.spoiled ? "all that both files timed was spoiled"
                              : "nothing was timed in both files";
    } else if (isfinite(gates.miss_ratio) && totals.simulated == 0) {
        lack = totals.other_model ? "the files simulated different caches"
                                  : "`cacheduel analyze` has simulated nothing in both files, and "
                                    "they are no two profiles of one kind";
    }
    describe_failure(failure, "%s, so no regression could show", text_or(lack, ""));
    return lack ? EXIT_USAGE : EXIT_DONE;
}

/* Infinity if the option was not given. */
static bool parse_gate(const struct options *options, enum option option, double *ratio,
                       struct failure *failure) {
    const char *limit = option_value(options, option);
    struct word percentage =
        format_word("%.40s%s", text_or(limit, ""), limit && strchr(limit, '%') ? "" : "%");
    double share = INFINITY;
    if (limit && (!parse_share(percentage.text, &share) || share < 0)) {
        return FAIL(failure, "%s takes a percentage such as 10, not '%.80s'", option_flag(option),
                    limit);
    }
    *ratio = 1 + share;
    return true;
}

static enum exit_status compare(struct options *options, struct failure *failure) {
    const char *const *paths = options->operands.items;
    if (options->operands.count != 2) {
        describe_failure(failure, "compare takes two results files: OLD and NEW");
        return EXIT_USAGE;
    }
    struct gates gates = {.vanished = option_value(options, OPTION_FAIL_ON_VANISHED)};
    if (!parse_gate(options, OPTION_FAIL_ON_REGRESSION, &gates.time_ratio, failure) ||
        !parse_gate(options, OPTION_FAIL_ON_MISSES, &gates.miss_ratio, failure)) {
        return EXIT_USAGE;
    }
    struct results old = {0};
    struct results fresh = {0};
    enum exit_status status = EXIT_USAGE;
    if (results_load(&old, paths[0], failure) && results_load(&fresh, paths[1], failure)) {
        print_origin("OLD", paths[0], &old);
        print_origin("NEW", paths[1], &fresh);
        status = apply_gates(gates,
                             old.profile || fresh.profile
                                 ? print_profile_comparison(old.profile, fresh.profile, gates)
                                 : print_comparison(&old, &fresh, gates),
                             failure);
    }
    results_free(&old);
    results_free(&fresh);
    return status;
}

const struct command compare_command = {
    "compare", "OLD NEW [OPTION...]", "Say what changed beyond noise between two results files",
    ONLY(OPTION_FAIL_ON_REGRESSION) | ONLY(OPTION_FAIL_ON_MISSES) | ONLY(OPTION_FAIL_ON_VANISHED),
    compare};
