/* cacheduel compare: what changed between two results files. */
#include "base/failure.h"
#include "cli/command.h"
#include "cli/loaded_runs.h"
#include "profile/comparison_page.h"
#include "race/words/comparison.h"
#include "results/merge.h"
#include "results/reader.h"

#include <math.h>

static void print_origin(const char *role, const char *path, const struct results *results) {
    if (results->profile) {
        struct sentence program = {{0}};
        SAY(&program, "%s", text_or(results->profile->program, "a program"));
        text_make_printable(program.text);
        printf("%s: %s; a profile of %s\n", role, path, program.text);
        fflush(stdout);
        repeat_warnings(&results->warnings);
        return;
    }
    printf("%s: %s; %s; %s, commit %s\n", role, path, text_or(results->machine.cpu, ""),
           text_or(results->build.compiler, ""), text_or(results->build.commit, ""));
}

static enum exit_status apply_gates(struct gates gates, struct comparison_totals totals,
                                    bool has_profile, struct failure *failure) {
    if (totals.regressions > 0) {
        describe_failure(failure, "%zu %s", totals.regressions,
                         totals.regressions == 1 ? "regression" : "regressions");
        return EXIT_FAULT;
    }
    const char *lack = NULL;
    if (isfinite(gates.time_ratio) && totals.compared == 0) {
        lack = has_profile      ? "a profile's times are too noisy for that; use --fail-on-misses"
               : totals.spoiled ? "all that both files timed was spoiled"
                                : "nothing was timed in both files";
    } else if (isfinite(gates.miss_ratio) && totals.simulated == 0) {
        lack = totals.other_model ? "the files simulated different caches"
               : has_profile
                   ? "it takes two profiles, both of frames or both of a whole run"
                   : "no entry has simulated misses in both files; `cacheduel analyze` makes those";
    }
    describe_failure(failure, "cannot check for regressions: %s", text_or(lack, ""));
    return lack ? EXIT_USAGE : EXIT_DONE;
}

static bool load(struct results *results, const char *path, struct failure *failure) {
    bool loaded = results_load(results, path, failure);
    FOR_EACH(duel, results->duels) {
        forget_analysis_for_summary(duel);
    }
    return loaded;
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
    if (load(&old, paths[0], failure) && load(&fresh, paths[1], failure)) {
        print_origin("OLD", paths[0], &old);
        print_origin("NEW", paths[1], &fresh);
        bool has_profile = old.profile || fresh.profile;
        status =
            apply_gates(gates,
                        has_profile ? print_profile_comparison(old.profile, fresh.profile, gates)
                                    : print_comparison(&old, &fresh, gates),
                        has_profile, failure);
    }
    results_free(&old);
    results_free(&fresh);
    return status;
}

const struct command compare_command = {
    "compare",
    {.group = GROUP_RESULTS,
     .usage = "OLD NEW [OPTION...]",
     .summary = "Show what changed between two results files, beyond noise",
     .details = "With the --fail-on options, it can fail a CI job.",
     .example = "cacheduel compare old.json new.json --fail-on-regression 10",
     .page = "comparing.md"},
    ONLY(OPTION_FAIL_ON_REGRESSION) | ONLY(OPTION_FAIL_ON_MISSES) | ONLY(OPTION_FAIL_ON_VANISHED),
    compare,
};
