#include "verify/cross_checks.h"

#include <math.h>

enum { TOLERABLE_SLOWNESS = 8 };

static double frame_seconds_of(const struct variant_run *run) {
    return run->transcript.reply->usage.play_seconds + run->transcript.reply->usage.prepare_seconds;
}

/* The two fastest built-in variants, or cases, that agree. Returns the time of the second, or
 * infinity. */
static double rank_cross_checks(struct variant_runs *runs, const struct variant_run *expected) {
    struct cross_check *best = runs->duel->cross_checks;
    best[0] = best[1] = (struct cross_check){NULL, INFINITY};
    bool all_are_users = runs->duel->trial.workload->is_users;
    FOR_EACH(run, runs->played) {
        if (runs_agree(run, expected) && (run->variant->kind != CD_USER || all_are_users) &&
            frame_seconds_of(run) < best[1].frame_seconds) {
            bool leads = frame_seconds_of(run) < best[0].frame_seconds;
            best[1] = best[0];
            best[!leads] = (struct cross_check){run->variant, frame_seconds_of(run)};
        }
    }
    return best[1].frame_seconds;
}

/* A cross-check plays as many frames as the entry did. If those at hand are far slower than the
 * fastest entry, the last two of our variants, which tend to be the fastest, are tried too. */
void choose_cross_checks(struct variant_runs *runs, const struct variant_run *expected) {
    const struct duel *duel = runs->duel;
    double fastest = INFINITY;
    FOR_EACH(run, runs->played) {
        fastest = runs_agree(run, expected) ? fmin(fastest, frame_seconds_of(run)) : fastest;
    }
    struct variant_list all =
        variants_of(duel->trial.workload, duel->plan->environment->cpu_features);
    for (size_t i = all.count, tried = 0;
         rank_cross_checks(runs, expected) > TOLERABLE_SLOWNESS * fastest && tried < 2 &&
         i-- > 0;) {
        if (can_stand_in(duel, all.variants[i])) {
            run_variant(runs, all.variants[i]);
            tried++;
        }
    }
}
