#include "output/comparison.h"

#include "output/comparison_warnings.h"
#include "output/verdict_text.h"
#include "results/merge.h"
#include "stats/change.h"

#include <math.h>

#define DRIFT_WORTH_A_WARNING 1.15

struct comparison {
    const struct results *old, *fresh;
    bool same_machine;
    double tolerated;
    struct comparison_totals totals;
    size_t slower, faster;
    double widest_drift;
    const struct duel_result *titled; /* the duel whose title was printed last */
};

/* `label` is NULL for a line about the whole duel. */
static void start_line(struct comparison *comparison, const struct duel_result *duel,
                       const char *label) {
    if (comparison->titled != duel) {
        printf("\n%s\n", duel_title(duel).text);
        comparison->titled = duel;
    }
    printf("  %s%s", text_or(label, ""), label ? ": " : "");
}

static void end_line(struct comparison *comparison, bool regressed) {
    comparison->totals.regressions += regressed && isfinite(comparison->tolerated);
    puts(regressed && isfinite(comparison->tolerated) ? "; a regression" : "");
}

static void print_change(struct comparison *comparison, struct duel_pair duels, const char *label,
                         struct change change) {
    bool slower = change.corrected > 1;
    *(slower ? &comparison->slower : &comparison->faster) += 1;
    start_line(comparison, duels.old, label);
    bool drifted = fabs(log(change.measured / change.corrected)) >= 0.01;
    struct word verdict =
        format_word("%s, %+.0f%%", slower ? "slower" : "faster", 100 * (change.corrected - 1));
    printf("%s: from %s to %s µs a frame",
           drifted ? format_word("measured %+.0f%%", 100 * (change.measured - 1)).text
                   : verdict.text,
           format_figure(entry_labelled(duels.old, label)->ns_per_frame / 1e3).text,
           format_figure(entry_labelled(duels.fresh, label)->ns_per_frame / 1e3).text);
    if (drifted) {
        printf("; corrected for the machine's drift of %+.0f%%: %s",
               100 * (change.measured / change.corrected - 1), verdict.text);
    }
    end_line(comparison, change.corrected > comparison->tolerated);
}

static void print_absence(const char *file, const struct entry_result *untimed) {
    printf("timed only in %s", file);
    if (untimed && untimed->reason) {
        printf("; %s in the other: %s", status_name(untimed->status), untimed->reason);
    }
}

static void compare_duel(struct comparison *comparison, struct duel_pair duels) {
    struct drift drift = drift_between(duels, comparison->same_machine);
    if (duels.old->spoiled || duels.fresh->spoiled) {
        comparison->totals.spoiled++;
        start_line(comparison, duels.old, NULL);
        printf("not compared: " SPOILED_WORDS " in %s\n", !duels.fresh->spoiled ? "OLD"
                                                          : duels.old->spoiled  ? "both"
                                                                                : "NEW");
    } else {
        comparison->widest_drift = fmax(comparison->widest_drift, drift.widest);
    }
    FOR_EACH(old, duels.old->entries) {
        const struct entry_result *fresh = entry_labelled(duels.fresh, old->label);
        if (can_compare(duels, old->label)) {
            struct change change =
                change_between(duels, old->label, drift, comparison->totals.compared);
            if (change.beyond_noise) {
                print_change(comparison, duels, old->label, change);
            }
        } else if (entry_was_timed(old) && !entry_was_timed(fresh)) {
            start_line(comparison, duels.old, old->label);
            print_absence("OLD", fresh);
            end_line(comparison, has_dropped_out(duels, old));
        }
    }
    FOR_EACH(fresh, duels.fresh->entries) {
        const struct entry_result *old = entry_labelled(duels.old, fresh->label);
        if (entry_was_timed(fresh) && !entry_was_timed(old)) {
            start_line(comparison, duels.old, fresh->label);
            print_absence("NEW", old);
            end_line(comparison, false);
        }
    }
}

static size_t count_comparable(const struct results *old, const struct results *fresh) {
    size_t count = 0;
    FOR_EACH(duel, old->duels) {
        struct duel_pair duels = {duel, same_trial_in(fresh, duel)};
        FOR_EACH(entry, duel->entries) {
            count += duels.fresh && can_compare(duels, entry->label);
        }
    }
    return count;
}

static void compare_duels(struct comparison *comparison) {
    FOR_EACH(duel, comparison->old->duels) {
        struct duel_pair duels = {duel, same_trial_in(comparison->fresh, duel)};
        if (duels.fresh) {
            compare_duel(comparison, duels);
        } else {
            start_line(comparison, duel, NULL);
            puts("only in OLD");
        }
    }
    FOR_EACH(duel, comparison->fresh->duels) {
        if (!same_trial_in(comparison->old, duel)) {
            start_line(comparison, duel, NULL);
            puts("only in NEW");
        }
    }
}

struct comparison_totals print_comparison(const struct results *old, const struct results *fresh,
                                          double tolerated) {
    enum machine_difference difference = machine_difference(&old->machine, &fresh->machine);
    size_t compared = count_comparable(old, fresh);
    struct comparison comparison = {old,
                                    fresh,
                                    difference == SAME_MACHINE || difference == OTHER_KERNEL,
                                    tolerated,
                                    {compared}};
    compare_duels(&comparison);
    printf("\nTimed in both: %zu. Slower: %zu. Faster: %zu. Within noise: %zu.\n", compared,
           comparison.slower, comparison.faster, compared - comparison.slower - comparison.faster);
    fflush(stdout);
    warn_of_differences(old, fresh);
    if (exp(comparison.widest_drift) > DRIFT_WORTH_A_WARNING) {
        fprintf(stderr,
                "Warning: the machine's own speed differed by up to %.0f%% between the runs, which "
                "can hide a change of that size.\n",
                100 * (exp(comparison.widest_drift) - 1));
    }
    if (comparison.totals.spoiled > 0) {
        fprintf(stderr,
                "Warning: %zu spoiled duel%s not compared; stop other work, and run again.\n",
                comparison.totals.spoiled, comparison.totals.spoiled == 1 ? " was" : "s were");
    }
    return comparison.totals;
}
