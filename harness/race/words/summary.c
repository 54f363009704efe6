#include "race/words/summary.h"

#include "base/storage.h"
#include "present/terminal.h"
#include "race/judge/threshold.h"
#include "race/judge/verdict.h"
#include "race/words/sweep_text.h"
#include "race/words/user_notes.h"
#include "race/words/verdict_text.h"

#include <assert.h>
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

/* Empty if only one value was tried, and at one size. */
static struct sentence describe_threshold(const struct threshold *threshold,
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
        const struct duel_result *furthest =
            &results->duels.items[series->duels.items[series->duels.count - 1]];
        if (payoff_in(furthest) == PAYS && gain_in(furthest).estimate > NOTABLE_RATIO) {
            SAY(&sentence, " It pays again at ");
            double value = last_value_raced(results, threshold);
            say_values(&sentence, start, parameter, value, value);
            SAY(&sentence, ", where ");
            say_gain(&sentence, furthest);
            SAY(&sentence, ".");
        }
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
    struct size_check check = check_other_size(results, threshold);
    const struct duel_result *smaller = is_size ? NULL : find_smaller_gain(results, start);
    if (check.differing) {
        SAY(&sentence, " That depends on the size: with %s %s, ",
            format_count(duel_size(check.differing)).text, items_word(start));
        say_gain(&sentence, check.differing);
        double value = setting_of(&check.differing->params, parameter).number;
        SAY(&sentence, " at %s=%s.", parameter, format_value(parameter, value).text);
    } else if (check.at_pays && check.at_stops) {
        SAY(&sentence, " The range is about the same with %s %s.",
            format_count(duel_size(check.at_pays)).text, items_word(start));
    } else if (smaller) {
        SAY(&sentence, "%sWith %s %s, ", *sentence.text ? " " : "",
            format_count(duel_size(smaller)).text, items_word(smaller));
        say_gain(&sentence, smaller);
        SAY(&sentence, ".");
    }
    return sentence;
}

/* Of the plain way's frame. */
#define NOTABLE_SHARE_OF_FRAME 0.05

/* Empty unless the cure gains in one phase of the frame, and loses in another. */
static struct sentence describe_trade(const struct lesson *lesson) {
    struct sentence sentence = {{0}};
    const struct entry_result *plain = entry_in_role(lesson, ROLE_PLAIN);
    const struct entry_result *cure = entry_in_role(lesson, ROLE_CURE);
    if (!plain || !cure || is_inconclusive(lesson->duel)) {
        return sentence;
    }
    struct named_figure gain = {NULL, NOTABLE_SHARE_OF_FRAME * plain->ns_per_frame}, loss = gain;
    FOR_EACH(phase, cure->phase_ns) {
        double saved = phase_ns_of(plain, phase->name) - phase->value;
        gain = saved > gain.value ? (struct named_figure){phase->name, saved} : gain;
        loss = -saved > loss.value ? (struct named_figure){phase->name, -saved} : loss;
    }
    if (gain.name && loss.name) {
        SAY(&sentence, "The textbook cure saves %s in the phase %s, but costs %s more in %s.",
            format_time(gain.value).text, gain.name, format_time(loss.value).text, loss.name);
    }
    return sentence;
}

/* What the best of our variants adds to the cure, or that tuning adds nothing. */
static struct sentence describe_tuning(const struct lesson *lesson, const struct results *results) {
    struct sentence sentence = {{0}};
    const struct duel_result *duel = lesson->duel;
    const struct entry_result *best = entry_in_role(lesson, ROLE_BEST);
    const struct entry_result *cure = entry_in_role(lesson, ROLE_CURE);
    if (lesson->tuned_in_vain && !is_inconclusive(duel)) {
        SAY(&sentence, "The tuned variant %s is not measurably faster than %s here.",
            lesson->tuned_in_vain->label, lesson->as_fast_untuned->label);
    } else if (duel->cache_model && is_shown_behind(duel, cure, best)) {
        struct explanation why = explain_gap(results->probe, duel, cure, best);
        if (why.doubt == DOUBT_NONE) {
            SAY(&sentence, "%s is %s faster than the textbook cure: %s.", best->label,
                format_factor(speedup_over(duel, best, cure).estimate).text,
                cause_in_brief(&why, best).text);
        }
    }
    return sentence;
}

/* NULL if the duel is in none. */
static const struct budget *budget_along(const struct results *results,
                                         const struct duel_result *duel) {
    FOR_EACH(budget, results->budgets) {
        if (series_has_duel(&budget->series, results, duel)) {
            return budget;
        }
    }
    return NULL;
}

/* Of the fastest entry and of the first. Empty if no budget was asked for. */
static struct sentence describe_budget(const struct lesson *lesson, const struct results *results,
                                       struct arena *arena) {
    struct sentence sentence = {{0}};
    const struct budget *budget = budget_along(results, lesson->duel);
    const struct entry_result *shown[] = {rank_entries(lesson->duel, arena).entries[0],
                                          lesson->entries.items->entry};
    for (size_t i = 0; budget && i < (shown[0] == shown[1] ? 1 : 2); i++) {
        FOR_EACH(entry, budget->entries) {
            if (text_equal(entry->label, shown[i]->label)) {
                SAY(&sentence, "%s %s with %s",
                    *sentence.text
                        ? ", and"
                        : arena_format(arena, "The number of %s that fit in %g ms is",
                                       items_word(lesson->duel), results->budget_ns / 1e6),
                    describe_capacity(entry->typical, budget, results).text, entry->label);
            }
        }
    }
    SAY(&sentence, "%s", *sentence.text ? "." : "");
    if (*sentence.text && budget->series.duels.count == 1) {
        SAY(&sentence, " For an estimate, give --n several sizes, or leave it out.");
    }
    return sentence;
}

/* --- The rows of each pattern, and their lines on the terminal. */

static const char *role_words(const struct featured_entry *featured, const struct lesson *lesson) {
    static const char *const words[] = {[ROLE_PLAIN] = "Plain way",
                                        [ROLE_CURE] = "Textbook",
                                        [ROLE_LIBRARY] = "Library",
                                        [ROLE_BEST] = "Our best",
                                        [ROLE_YOURS] = "Yours"};
    if (featured->role != ROLE_OTHER) {
        return words[featured->role];
    }
    return featured == lesson->entries.items ? "Baseline" : "Rival";
}

static bool is_swept(const struct results *results, const struct duel_result *duel,
                     const char *parameter) {
    bool swept = false;
    FOR_EACH(other, results->duels) {
        swept |= is_same_scenario(duel, other) &&
                 settings_equal(&duel->params, &other->params, parameter) &&
                 !settings_equal(&duel->params, &other->params, NULL);
    }
    return swept;
}

/* The size, the threshold's parameter, and whatever else the user chose or the run varies. */
static const char *describe_setting(const struct results *results, const struct duel_result *duel,
                                    struct arena *arena) {
    if (duel->commands) {
        return duel->clock == TIMED_BY_FIGURE ? "the figure that it prints" : "a whole run";
    }
    struct sentence words = {{0}};
    SAY(&words, "%s %s", format_count(duel_size(duel)).text, word_for_size(duel));
    const struct duel_result *first = results->duels.items;
    while (!text_equal(first->pattern, duel->pattern)) {
        first++;
    }
    if (duel->recording.name) {
        SAY(&words, " of %s", duel->recording.name);
    } else if (!is_same_scenario(duel, first) || has_argument(&results->plan, "--scenario")) {
        SAY(&words, ", scenario %s", duel->scenario);
    }
    FOR_EACH(setting, duel->params) {
        bool matters = text_equal(setting->name, duel->about.threshold) ||
                       has_argument(&results->plan, format_word("%s=", setting->name).text) ||
                       is_swept(results, duel, setting->name) ||
                       !values_equal(setting->value, setting_of(&first->params, setting->name));
        if (matters && !text_equal(setting->name, "n")) {
            SAY(&words, ", %s=%s", setting->name, format_setting(setting->value).text);
        }
    }
    return arena_text(arena, words.text);
}

static void add_cause(struct summary_row *row, const struct results *results,
                      const struct lesson *lesson, struct arena *arena) {
    const struct duel_result *duel = lesson->duel;
    const struct entry_result *first = lesson->entries.items->entry;
    struct explanation why = is_shown_behind(duel, first, row->entry)
                                 ? explain_gap(results->probe, duel, first, row->entry)
                                 : explain_gap(results->probe, duel, row->entry, first);
    row->why = describe_cause(duel, &why, arena);
    row->cause = arena_text(arena, why.doubt == DOUBT_NONE ? cause_in_brief(&why, row->entry).text
                                                           : "cause unknown");
}

static void add_factor(struct summary_row *row, const struct results *results,
                       const struct lesson *lesson, struct arena *arena) {
    const struct duel_result *duel = lesson->duel;
    const struct entry_result *first = lesson->entries.items->entry;
    bool is_ahead = is_shown_behind(duel, first, row->entry);
    row->factor = speedup_over(duel, row->entry, first);
    if (!is_ahead && !is_shown_behind(duel, row->entry, first)) {
        struct sentence words = {{0}};
        SAY(&words, "%s: %s",
            row->factor.low > WINNING_RATIO        ? "probably faster"
            : row->factor.high < 1 / WINNING_RATIO ? "probably slower"
                                                   : "too noisy to call",
            format_ratio(row->factor).text);
        row->is_too_noisy = !is_within_a_tie(row->factor);
        row->factor_words = row->is_too_noisy ? arena_text(arena, words.text) : "a tie";
        return;
    }
    double estimate = row->factor.estimate;
    row->factor_words = arena_text(
        arena, format_word("%s %s", format_factor(is_ahead ? estimate : 1 / estimate).text,
                           is_ahead ? "faster" : "slower")
                   .text);
    if (duel->cache_model) {
        add_cause(row, results, lesson, arena);
    }
}

static void add_summary_note(struct pattern_summary *summary, struct sentence note,
                             struct arena *arena) {
    if (*note.text) {
        *LIST_APPEND(arena, summary->notes) = arena_text(arena, note.text);
    }
}

static void add_notes(struct pattern_summary *summary, text_list notes, struct arena *arena) {
    FOR_EACH(note, notes) {
        *LIST_APPEND(arena, summary->notes) = *note;
    }
}

static struct pattern_summary summarize(const struct results *results, const struct lesson *lesson,
                                        struct arena *arena) {
    const struct duel_result *duel = lesson->duel;
    struct pattern_summary summary = {duel, arena_text(arena, duel->about.question),
                                      describe_setting(results, duel, arena)};
    FOR_EACH(featured, lesson->entries) {
        const struct entry_result *entry = featured->entry;
        struct summary_row row = {entry,
                                  featured->role,
                                  role_words(featured, lesson),
                                  arena_text(arena, text_or(entry->phrase, entry->summary)),
                                  arena_text(arena, format_time(entry->ns_per_frame).text),
                                  {NAN, NAN, NAN}};
        if (featured != lesson->entries.items && !is_inconclusive(duel)) {
            add_factor(&row, results, lesson, arena);
        }
        *LIST_APPEND(arena, summary.rows) = row;
    }
    if (is_inconclusive(duel)) {
        add_summary_note(&summary, duel_verdict(duel), arena);
    }
    const struct threshold *threshold = threshold_of(results, duel->pattern);
    bool is_yours = races_a_users_entry(duel);
    add_notes(&summary, describe_toolchains(duel, arena), arena);
    const char *elsewhere = describe_toolchains_elsewhere(results, duel, arena);
    add_notes(&summary, (text_list){&elsewhere, elsewhere != NULL}, arena);
    if (is_yours) {
        struct user_notes yours = notes_on_users_code(results, duel, arena);
        summary.question = yours.question;
        summary.answer = yours.answer;
        add_notes(&summary, yours.notes, arena);
    }
    FOR_EACH(sweep, results->sweeps) {
        if (!duel->about.file && text_equal(sweep->series.parameter, results->plan.crossover) &&
            series_has_duel(&sweep->series, results, duel)) {
            add_notes(&summary, describe_lead(sweep, arena), arena);
        }
    }
    add_summary_note(&summary, describe_budget(lesson, results, arena), arena);
    add_summary_note(&summary, describe_tuning(lesson, results), arena);
    add_summary_note(&summary, describe_trade(lesson), arena);
    if (threshold && (!is_yours || threshold->series.duels.count > 1)) {
        add_summary_note(&summary, describe_threshold(threshold, results), arena);
    }
    return summary;
}

summary_list summarize_patterns(const struct results *results, struct arena *arena) {
    assert(results->has_conclusions);
    summary_list summaries = {0};
    lesson_list lessons = find_lessons(results, arena);
    FOR_EACH(lesson, lessons) {
        struct pattern_summary summary = summarize(results, lesson, arena);
        *LIST_APPEND(arena, summaries) = summary;
    }
    return summaries;
}

/* More are set without blank lines between them, so that all fit on a screen. */
enum { MOST_SPACED_PATTERNS = 6 };
enum { ROLE_WIDTH = 9, TIME_WIDTH = 7, LONGEST_PHRASE = 48 };

static struct sentence name_of(const struct summary_row *row) {
    struct sentence name = {{0}};
    if (row->phrase && text_width(row->phrase) <= LONGEST_PHRASE) {
        SAY(&name, "%s (%s)", row->phrase, row->entry->label);
    } else {
        SAY(&name, "%s", row->entry->label);
    }
    return name;
}

static int padding_for(const char *text, size_t width) {
    return (int)(width - size_min(width, text_width(text)));
}

static void print_pattern(const struct pattern_summary *summary) {
    printf("%s%s%s%s%s\n", in_style(BOLD), summary->duel->pattern, summary->question ? ": " : "",
           text_or(summary->question, ""), in_style(PLAIN));
    size_t width = 0;
    FOR_EACH(row, summary->rows) {
        width = size_max(width, text_width(name_of(row).text));
    }
    FOR_EACH(row, summary->rows) {
        struct sentence name = name_of(row);
        printf("  %-*s  %s%*s  %*s%s", ROLE_WIDTH, row->role_words, name.text,
               padding_for(name.text, width), "", padding_for(row->time, TIME_WIDTH), "",
               row->time);
        if (row == summary->rows.items) {
            printf("  for %s", summary->setting);
        } else if (row->factor_words) {
            printf("  %s%s%s", row->factor_words, row->cause ? ": " : "", text_or(row->cause, ""));
        }
        putchar('\n');
    }
    FOR_EACH(note, summary->notes) {
        print_wrapped(*note, 2);
    }
}

bool print_summary(const struct results *results, const char *analyze_command) {
    struct arena arena = {0};
    summary_list summaries = summarize_patterns(results, &arena);
    bool analyzed = false;
    bool has_gaps = false;
    FOR_EACH(summary, summaries) {
        analyzed |= summary->duel->cache_model != NULL;
        has_gaps |= summary->rows.count > 1 && !summary->duel->commands;
    }
    if (has_only_commands(results) && summaries.count > 0) {
        puts("Summary: the time of each command, and its speed-up over the first.");
    } else if (summaries.count > 0) {
        printf("Summary: the time of a frame, and the speed-up over each pattern's first row.%s\n",
               analyzed ? " Causes come from a simulation." : "");
    }
    FOR_EACH(summary, summaries) {
        if (summary == summaries.items || summaries.count <= MOST_SPACED_PATTERNS) {
            putchar('\n');
        }
        print_pattern(summary);
    }
    if (has_gaps && !analyzed) {
        printf("\nFor the causes: %s\n", analyze_command);
    }
    fflush(stdout);
    arena_free(&arena);
    return summaries.count > 0;
}
