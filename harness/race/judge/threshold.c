#include "race/judge/threshold.h"

#include "base/storage.h"
#include "race/judge/series.h"
#include "race/judge/verdict.h"
#include "results/merge.h"

#include <math.h>

#define WIDEST_SAFE_GAP 10.0
/* A smaller gain may be gone in another run. Which one applies depends on the noise. */
#define CLEAR_GAIN 1.25
#define CLEAR_GAIN_IN_NOISE 2.0
/* By which another size must be smaller to be worth a try. */
#define OTHER_SIZE_RATIO 4.0

struct ratio gain_in(const struct duel_result *duel) {
    return speedup_over(duel, entry_labelled(duel, duel->about.cure),
                        entry_labelled(duel, duel->about.plain));
}

enum payoff payoff_in(const struct duel_result *duel) {
    const struct entry_result *plain = entry_labelled(duel, duel->about.plain);
    const struct entry_result *cure = entry_labelled(duel, duel->about.cure);
    if (!has_sound_time(duel, plain) || !has_sound_time(duel, cure)) {
        return PAYOFF_UNKNOWN;
    }
    if (is_shown_behind(duel, plain, cure)) {
        return PAYS;
    }
    return gain_in(duel).estimate < WINNING_RATIO ? DOES_NOT_PAY : PAYOFF_UNKNOWN;
}

static bool pays_clearly(const struct duel_result *duel) {
    return payoff_in(duel) == PAYS && gain_in(duel).estimate >= CLEAR_GAIN;
}

/* The cure and the plain way need not drift together, even where their times are close. So a gain
 * must exceed the whole width of the interval that the lesson's duel has. */
static double least_steady_gain(const struct duel_result *start) {
    struct ratio gain = gain_in(start);
    return fmin(fmax(gain.high / gain.low, CLEAR_GAIN), CLEAR_GAIN_IN_NOISE);
}

bool lies_along(const struct duel_result *duel, const struct duel_result *other,
                const char *parameter) {
    return is_same_scenario(duel, other) && duel->seed == other->seed &&
           is_same_recording(&duel->recording, &other->recording) &&
           settings_equal(&duel->params, &other->params, parameter) &&
           has_sound_time(duel, entry_labelled(duel, duel->about.plain)) &&
           has_sound_time(duel, entry_labelled(duel, duel->about.cure));
}

static int by_position(const void *left, const void *right) {
    const struct point *a = left;
    const struct point *b = right;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return compare_u64(&a->index, &b->index);
}

/* A position is the distance from the lesson's duel towards the limit. */
static struct series series_towards_limit(const struct results *results,
                                          const struct duel_result *start, struct arena *arena) {
    struct series series = {start->about.threshold};
    double from = setting_of(&start->params, series.parameter).number;
    FOR_EACH(duel, results->duels) {
        struct setting_value value = setting_of(&duel->params, series.parameter);
        double distance =
            start->about.threshold_limit < from ? from - value.number : value.number - from;
        if (distance >= 0 && lies_along(duel, start, series.parameter)) {
            *LIST_APPEND(arena, series.points) =
                (struct point){duel, (size_t)(duel - results->duels.items), value, distance};
        }
    }
    LIST_SORT(series.points, by_position);
    return series;
}

bool derive_threshold(const struct results *results, const struct lesson *lesson,
                      struct threshold *threshold, struct arena *arena) {
    if (!lesson->duel->about.threshold || !entry_in_role(lesson, ROLE_PLAIN) ||
        !entry_in_role(lesson, ROLE_CURE)) {
        return false;
    }
    struct series series = series_towards_limit(results, lesson->duel, arena);
    if (series.points.count == 0) {
        return false;
    }
    *threshold = (struct threshold){summarize_series(&series, arena), NAN, NAN};
    double clearly_pays = NAN;
    for (size_t i = 0; i < series.points.count && isnan(threshold->stops); i++) {
        const struct point *point = &series.points.items[i];
        enum payoff payoff = payoff_in(point->duel);
        if (payoff == PAYS) {
            threshold->pays = point->value.number;
            bool is_steady = gain_in(point->duel).estimate >= least_steady_gain(lesson->duel);
            clearly_pays = isnan(clearly_pays) || is_steady ? threshold->pays : clearly_pays;
        } else if (payoff == DOES_NOT_PAY && point->value.number != threshold->pays) {
            threshold->stops = point->value.number;
            threshold->pays = clearly_pays; /* so the range takes in all of a slow fade */
        }
    }
    return true;
}

static double value_at(const struct results *results, const struct threshold *threshold,
                       size_t point) {
    const struct series_summary *series = &threshold->series;
    return setting_of(&results->duels.items[series->duels.items[point]].params, series->parameter)
        .number;
}

double last_value_raced(const struct results *results, const struct threshold *threshold) {
    return value_at(results, threshold, threshold->series.duels.count - 1);
}

struct bracket widest_gap(const struct results *results, const struct threshold *threshold,
                          struct bracket whole) {
    struct bracket widest = {1, 1};
    for (size_t i = 1; i < threshold->series.duels.count; i++) {
        struct bracket gap =
            bracket_of(value_at(results, threshold, i - 1), value_at(results, threshold, i));
        bool is_inside = whole.low <= gap.low && gap.low < gap.high && gap.high <= whole.high;
        if (is_inside && width_of(gap) > width_of(widest)) {
            widest = gap;
        }
    }
    return widest;
}

bool find_unraced_gap(const struct results *results, const struct threshold *threshold,
                      struct bracket *gap) {
    if (isnan(threshold->pays) || !isnan(threshold->stops) ||
        text_equal(threshold->series.parameter, "n")) {
        return false;
    }
    *gap = widest_gap(results, threshold, (struct bracket){-INFINITY, INFINITY});
    return width_of(*gap) > WIDEST_SAFE_GAP;
}

static const struct duel_result *start_of(const struct results *results,
                                          const struct threshold *threshold) {
    return &results->duels.items[threshold->series.duels.items[0]];
}

const struct duel_result *find_other_size(const struct results *results,
                                          const struct threshold *threshold) {
    const struct duel_result *start = start_of(results, threshold);
    const struct duel_result *found = NULL;
    if (isnan(threshold->pays + threshold->stops) || text_equal(threshold->series.parameter, "n")) {
        return NULL;
    }
    FOR_EACH(duel, results->duels) {
        if (lies_along(duel, start, "n") && pays_clearly(duel) &&
            OTHER_SIZE_RATIO * duel_size(duel) <= duel_size(start) &&
            (!found || duel_size(duel) > duel_size(found))) {
            found = duel;
        }
    }
    return found;
}

struct size_check check_other_size(const struct results *results,
                                   const struct threshold *threshold) {
    const char *parameter = threshold->series.parameter;
    const struct duel_result *other = find_other_size(results, threshold);
    struct size_check check = {0};
    FOR_EACH(duel, results->duels) {
        if (other && lies_along(duel, other, parameter)) {
            double value = setting_of(&duel->params, parameter).number;
            check.at_pays = value == threshold->pays ? duel : check.at_pays;
            check.at_stops = value == threshold->stops ? duel : check.at_stops;
        }
    }
    check.differing = check.at_stops && pays_clearly(check.at_stops)              ? check.at_stops
                      : check.at_pays && payoff_in(check.at_pays) == DOES_NOT_PAY ? check.at_pays
                                                                                  : NULL;
    return check;
}

const struct threshold *threshold_of(const struct results *results, const char *pattern) {
    FOR_EACH(threshold, results->thresholds) {
        if (text_equal(threshold->series.pattern, pattern)) {
            return threshold;
        }
    }
    return NULL;
}
