/* cacheduel compare: what changed between two results files. */
#include "change.h"
#include "command.h"
#include "compare_warnings.h"
#include "merge.h"
#include "verdict_text.h"

#include <math.h>

/* A first frame can cost several later ones, and it is the first that is held to the limit. */
#define FIRST_FRAME_FACTOR 4
#define DRIFT_WORTH_A_WARNING 1.15

struct comparison {
    const json_t *old, *fresh;
    bool same_machine;
    double tolerated; /* new time over old */
    size_t pairs;     /* of entries that were timed in both */
    size_t slower, faster, regressions;
    double widest_drift;
    const json_t *titled; /* the duel whose title was printed last */
};

static void start_line(struct comparison *comparison, const json_t *duel, const json_t *entry) {
    if (comparison->titled != duel) {
        char title[SENTENCE_SIZE] = "";
        write_title(title, duel);
        printf("\n%s\n", title);
        comparison->titled = duel;
    }
    printf("  %s%s", entry ? entry_label(entry) : "", entry ? ": " : "");
}

static void end_line(struct comparison *comparison, bool regressed) {
    comparison->regressions += regressed && isfinite(comparison->tolerated);
    puts(regressed && isfinite(comparison->tolerated) ? "; a regression" : "");
}

static void print_change(struct comparison *comparison, const json_t *duel, const json_t *old,
                         const json_t *fresh, struct change change) {
    bool slower = change.corrected > 1;
    *(slower ? &comparison->slower : &comparison->faster) += 1;
    start_line(comparison, duel, old);
    printf("%s, %+.0f%%: from %s to %s µs a frame", slower ? "slower" : "faster",
           100 * (change.corrected - 1), format_figure(number_at(old, "ns_per_frame") / 1e3).text,
           format_figure(number_at(fresh, "ns_per_frame") / 1e3).text);
    if (fabs(log(change.measured / change.corrected)) >= 0.01) {
        printf(", while the machine drifted by %+.0f%%",
               100 * (change.measured / change.corrected - 1));
    }
    end_line(comparison, change.corrected > comparison->tolerated);
}

static void print_absence(struct comparison *comparison, const json_t *duel, const json_t *timed,
                          const json_t *untimed, const char *file) {
    start_line(comparison, duel, timed);
    printf("timed only in %s", file);
    if (*text_at(untimed, "reason")) {
        printf("; %s in the other: %s", text_at(untimed, "status"), text_at(untimed, "reason"));
    }
}

/* It fails now, or is skipped for a frame that it used to be far within. */
static bool has_dropped_out(const json_t *old, const json_t *fresh, const json_t *new_duel) {
    return text_equal(text_at(fresh, "status"), "failed") ||
           (text_starts_with(text_at(fresh, "reason"), "too slow") &&
            number_at(new_duel, "frame_limit_ns") >
                FIRST_FRAME_FACTOR * number_at(old, "ns_per_frame"));
}

static void compare_duel(struct comparison *comparison, const json_t *old_duel,
                         const json_t *new_duel) {
    struct drift drift = drift_between(old_duel, new_duel, comparison->same_machine);
    comparison->widest_drift = fmax(comparison->widest_drift, drift.widest);
    const json_t *entries = json_object_get(old_duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *old = json_array_get(entries, i);
        const json_t *fresh = entry_labelled(new_duel, entry_label(old));
        if (entry_was_timed(old) && entry_was_timed(fresh)) {
            struct change change =
                change_between(old_duel, old, new_duel, fresh, drift, comparison->pairs);
            if (change.beyond_noise) {
                print_change(comparison, old_duel, old, fresh, change);
            }
        } else if (entry_was_timed(old)) {
            print_absence(comparison, old_duel, old, fresh, "OLD");
            end_line(comparison, has_dropped_out(old, fresh, new_duel));
        }
    }
    entries = json_object_get(new_duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *fresh = json_array_get(entries, i);
        const json_t *old = entry_labelled(old_duel, entry_label(fresh));
        if (entry_was_timed(fresh) && !entry_was_timed(old)) {
            print_absence(comparison, old_duel, fresh, old, "NEW");
            end_line(comparison, false);
        }
    }
}

static size_t count_pairs(const json_t *old, const json_t *fresh) {
    const json_t *duels = json_object_get(old, "duels");
    size_t pairs = 0;
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *twin = same_trial_in(fresh, json_array_get(duels, d));
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        for (size_t e = 0; e < json_array_size(entries); e++) {
            const json_t *entry = json_array_get(entries, e);
            pairs +=
                entry_was_timed(entry) && entry_was_timed(entry_labelled(twin, entry_label(entry)));
        }
    }
    return pairs;
}

static void compare_duels(struct comparison *comparison) {
    const json_t *duels = json_object_get(comparison->old, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        const json_t *twin = same_trial_in(comparison->fresh, json_array_get(duels, i));
        if (twin) {
            compare_duel(comparison, json_array_get(duels, i), twin);
        } else {
            start_line(comparison, json_array_get(duels, i), NULL);
            puts("only in OLD");
        }
    }
    duels = json_object_get(comparison->fresh, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        if (!same_trial_in(comparison->old, json_array_get(duels, i))) {
            start_line(comparison, json_array_get(duels, i), NULL);
            puts("only in NEW");
        }
    }
}

static void print_origin(const char *role, const char *path, const json_t *results) {
    const json_t *build = json_object_get(results, "build");
    printf("%s: %s; %s; %s, commit %s\n", role, path,
           text_at(json_object_get(results, "machine"), "cpu"), text_at(build, "compiler"),
           text_at(build, "commit"));
}

static enum exit_status compare_files(struct comparison *comparison, struct failure *failure) {
    const char *difference = machine_difference(comparison->old, comparison->fresh);
    comparison->same_machine = !difference || text_equal(difference, "kernel");
    comparison->pairs = count_pairs(comparison->old, comparison->fresh);
    compare_duels(comparison);
    printf("\nTimed in both: %zu. Slower: %zu. Faster: %zu. Within noise: %zu.\n",
           comparison->pairs, comparison->slower, comparison->faster,
           comparison->pairs - comparison->slower - comparison->faster);
    fflush(stdout);
    warn_of_differences(comparison->old, comparison->fresh);
    if (exp(comparison->widest_drift) > DRIFT_WORTH_A_WARNING) {
        fprintf(stderr,
                "Warning: the machine's own speed differed by up to %.0f%% between the runs, which "
                "can hide a change of that size.\n",
                100 * (exp(comparison->widest_drift) - 1));
    }
    if (comparison->regressions > 0) {
        describe_failure(failure, "%zu %s", comparison->regressions,
                         comparison->regressions == 1 ? "regression" : "regressions");
        return EXIT_FAULT;
    }
    if (comparison->pairs == 0 && isfinite(comparison->tolerated)) {
        describe_failure(failure, "nothing was timed in both files, so no regression could show");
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
    if (limit && (!parse_number(limit, &percent) || percent < 0)) {
        describe_failure(failure, "--fail-on-regression takes a percentage such as 10, not '%.80s'",
                         limit);
        return EXIT_USAGE;
    }
    json_t *old = results_load(paths[0], failure);
    json_t *fresh = old ? results_load(paths[1], failure) : NULL;
    enum exit_status status = EXIT_USAGE;
    if (fresh) {
        print_origin("OLD", paths[0], old);
        print_origin("NEW", paths[1], fresh);
        status = compare_files(&(struct comparison){old, fresh, .tolerated = 1 + percent / 100},
                               failure);
    }
    json_decref(old);
    json_decref(fresh);
    return status;
}

const struct command compare_command = {"compare", "OLD NEW [OPTION...]",
                                        "Say what changed beyond noise between two results files",
                                        ONLY(OPTION_FAIL_ON_REGRESSION), compare};
