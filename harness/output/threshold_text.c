#include "output/threshold_text.h"

#include "output/verdict_text.h"
#include "stats/threshold.h"

#include <math.h>

const char *meaning_of(const struct duel_result *duel, const char *parameter) {
    FOR_EACH(known, duel->about.parameters) {
        if (text_equal(known->name, parameter)) {
            return known->meaning;
        }
    }
    return NULL;
}

static struct word format_value(const char *parameter, double value) {
    return format_value_of(parameter, (struct setting_value){.number = value});
}

/* "8 to 16 units", or "churn=0.3 to 0.5". */
static void say_values(struct sentence *sentence, const struct duel_result *duel,
                       const char *parameter, double a, double b) {
    bool is_size = text_equal(parameter, "n");
    SAY(sentence, "%s%s%s", is_size ? "" : parameter, is_size ? "" : "=",
        format_value(parameter, fmin(a, b)).text);
    if (a != b) {
        SAY(sentence, " to %s", format_value(parameter, fmax(a, b)).text);
    }
    if (is_size) {
        SAY(sentence, " %s", items_word(duel));
    }
}

/* The largest size at which less than half is left of the gain, in logarithms; or NULL. */
static const struct duel_result *find_smaller_gain(const struct results *results,
                                                   const struct duel_result *start) {
    const struct duel_result *found = NULL;
    FOR_EACH(duel, results->duels) {
        if (lies_along(duel, start, "n") &&
            gain_in(duel).estimate < sqrt(gain_in(start).estimate) &&
            (!found || duel_size(duel) > duel_size(found))) {
            found = duel;
        }
    }
    return found;
}

static void say_gain(struct sentence *sentence, const struct duel_result *duel) {
    if (payoff_in(duel) == PAYS) {
        SAY(sentence, "it gains %s", format_factor(gain_in(duel).estimate).text);
    } else {
        SAY(sentence, "it has no measurable gain");
    }
}

struct sentence describe_threshold(const struct threshold *threshold,
                                   const struct results *results) {
    struct sentence sentence = {{0}};
    const struct series_summary *series = &threshold->series;
    const char *parameter = series->parameter;
    const struct duel_result *start = &results->duels.items[series->duels.items[0]];
    if (isnan(threshold->pays)) {
        SAY(&sentence, "The textbook cure is not measurably faster here.");
        return sentence;
    }
    const struct duel_result *last = start;
    FOR_EACH(index, series->duels) {
        const struct duel_result *duel = &results->duels.items[*index];
        last = setting_of(&duel->params, parameter).number == threshold->pays ? duel : last;
    }
    double from = setting_of(&start->params, parameter).number;
    bool is_size = text_equal(parameter, "n");
    struct sentence cure = {{0}};
    if (!is_size) {
        SAY(&cure, "With %s %s, ", format_count(duel_size(start)).text, items_word(start));
    }
    SAY(&cure, "%s textbook cure", is_size ? "The" : "the");
    struct sentence meaning = {{0}};
    if (!is_size && meaning_of(start, parameter)) {
        SAY(&meaning, " (%s)", meaning_of(start, parameter));
    }
    if (!isnan(threshold->stops)) {
        SAY(&sentence, "%s stops paying %s ", cure.text,
            threshold->stops < from ? "below" : "above");
        say_values(&sentence, start, parameter, threshold->pays, threshold->stops);
        SAY(&sentence, "%s.", meaning.text);
    } else if (threshold->pays != from) {
        SAY(&sentence, "%s still pays at ", cure.text);
        say_values(&sentence, start, parameter, threshold->pays, threshold->pays);
        SAY(&sentence, "%s, where ", meaning.text);
        say_gain(&sentence, last);
        SAY(&sentence, ".");
        struct bracket gap = {0};
        if (find_unraced_gap(results, threshold, &gap)) {
            SAY(&sentence, " It may not pay between %s and %s, where it was not raced.",
                format_value(parameter, gap.low).text, format_value(parameter, gap.high).text);
        }
    }
    const struct duel_result *smaller = is_size ? NULL : find_smaller_gain(results, start);
    if (smaller) {
        SAY(&sentence, "%sWith %s %s, ", *sentence.text ? " " : "",
            format_count(duel_size(smaller)).text, items_word(smaller));
        say_gain(&sentence, smaller);
        SAY(&sentence, ".");
    }
    return sentence;
}
