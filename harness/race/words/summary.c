#include "race/words/summary.h"

#include "base/storage.h"
#include "present/terminal.h"
#include "race/judge/threshold.h"
#include "race/judge/verdict.h"
#include "race/words/command_text.h"
#include "race/words/sweep_text.h"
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

/* --- What the summary says of the user's own code, below its rows. */

struct user_notes {
    const char *question;
    text_list notes;
};

static void add_note(struct user_notes *notes, struct sentence note, struct arena *arena) {
    if (*note.text) {
        add_if_new(arena, &notes->notes, arena_text(arena, note.text));
    }
}

/* Against the fastest of its rivals, in the summary's duel. */
static struct sentence compare_users_entry(const struct results *results,
                                           const struct duel_result *duel,
                                           const struct entry_result *yours, struct arena *arena) {
    struct sentence note = {{0}};
    struct ranking ranking = rank_entries(duel, arena);
    if (!has_sound_time(duel, yours) || ranking.timed < 2) {
        return note;
    }
    const struct entry_result *rival = ranking.entries[ranking.entries[0] == yours];
    const struct entry_result *slower = rival == ranking.entries[0] ? yours : rival;
    const struct entry_result *faster = slower == yours ? rival : yours;
    struct ratio ratio = speedup_over(duel, faster, slower);
    if (!is_shown_behind(duel, slower, faster)) {
        SAY(&note, "%s %s %s, its fastest rival.", yours->label,
            is_within_a_tie(ratio) ? "ties with" : "cannot be told apart from", rival->label);
    } else if (duel->cache_model) {
        struct explanation why = explain_gap(results->probe, duel, slower, faster);
        SAY(&note, "%s", describe_cause(duel, &why, arena).sentence);
    } else {
        SAY(&note, "%s is %s %s than %s, its fastest rival.", yours->label,
            format_factor(ratio.estimate).text, faster == yours ? "faster" : "slower",
            rival->label);
    }
    return note;
}

/* Over all the duels of its pattern. */
static struct sentence tally_users_entry(const struct results *results, const char *pattern,
                                         const char *label) {
    struct sentence note = {{0}};
    size_t entered = 0, wins = 0, shared_leads = 0, losses = 0;
    const struct entry_result *untimed = NULL;
    FOR_EACH(duel, results->duels) {
        const struct entry_result *entry =
            text_equal(duel->pattern, pattern) ? entry_labelled(duel, label) : NULL;
        bool judged = has_sound_time(duel, entry) && count_timed_entries(duel) > 1;
        entered += entry != NULL;
        wins += judged && entry == winner_of(duel);
        shared_leads += judged && !winner_of(duel) && entry_contends(duel, entry);
        losses += judged && !entry_contends(duel, entry);
        if (entry && !entry_is_ok(entry) && (!untimed || untimed->status != STATUS_FAILED)) {
            untimed = entry;
        }
    }
    if (entered > 1 && wins + shared_leads + losses > 0) {
        SAY(&note, "Of %zu duels, %s wins %zu, shares the lead in %zu and loses %zu.%s", entered,
            label, wins, shared_leads, losses, untimed ? " " : "");
    }
    if (untimed) {
        SAY(&note, "%s %s%s: %s%s", label,
            untimed->status == STATUS_FAILED ? "failed" : "was skipped",
            wins + shared_leads + losses > 0 ? " in some" : "", reason_to_print(untimed),
            untimed->status == STATUS_FAILED ? "" : ".");
    }
    return note;
}

/* For the summary's duel: of the user's variants in a built-in pattern, or of a duel of theirs. */
static struct user_notes notes_on_variants(const struct results *results,
                                           const struct duel_result *duel, struct arena *arena) {
    struct user_notes notes = {0};
    text_list labels = {0};
    FOR_EACH(entry, duel->entries) {
        if (is_users(entry)) {
            *LIST_APPEND(arena, labels) = entry->label;
            add_note(&notes, compare_users_entry(results, duel, entry, arena), arena);
            add_note(&notes, tally_users_entry(results, duel->pattern, entry->label), arena);
        }
    }
    struct sentence question = {{0}};
    SAY(&question, "How %s ", labels.count > 1 ? "do" : "does");
    say_list(&question, &labels, " and ");
    SAY(&question, " compare?");
    notes.question = arena_text(arena, question.text);
    return notes;
}

/* The first failure of each case, or else its first skip. */
static void add_mishaps(struct user_notes *notes, const struct results *results,
                        const char *pattern, struct arena *arena) {
    static const enum status statuses[] = {STATUS_FAILED, STATUS_SKIPPED};
    text_list told = {0};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        FOR_EACH(duel, results->duels) {
            FOR_EACH(entry, duel->entries) {
                size_t known = told.count;
                if (text_equal(duel->pattern, pattern) && entry->status == statuses[i] &&
                    add_if_new(arena, &told, entry->label) == known) {
                    struct sentence note = {{0}};
                    SAY(&note, "%s %s at n=%s: %s%s", entry->label,
                        i == 0 ? "failed" : "was skipped", format_count(duel_size(duel)).text,
                        reason_to_print(entry), i == 0 ? "" : ".");
                    add_note(notes, note, arena);
                }
            }
        }
    }
}

static struct user_notes notes_on_cases(const struct results *results,
                                        const struct duel_result *duel, struct arena *arena) {
    struct user_notes notes = {text_or(duel->about.question, "Which case is the fastest?")};
    if (count_timed_entries(duel) != 2 && !is_inconclusive(duel)) {
        add_note(&notes, duel_verdict(duel), arena); /* of two, the second row says it */
    }
    FOR_EACH(sweep, results->sweeps) {
        if (sweep_has_duel(sweep, results, duel)) {
            text_list lead = describe_lead(sweep, arena);
            FOR_EACH(sentence, lead) {
                add_if_new(arena, &notes.notes, *sentence);
            }
        }
    }
    add_mishaps(&notes, results, duel->pattern, arena);
    FOR_EACH(entry, duel->entries) {
        if (entry->unverified) {
            add_if_new(arena, &notes.notes,
                       "An unverified case had no answers to compare, so it may be faster only "
                       "because it does less.");
        }
    }
    if (duel->about.user_struct) {
        FOR_EACH(warning, duel->about.user_struct->warnings) {
            add_if_new(arena, &notes.notes, arena_format(arena, "Warning: %s.", *warning));
        }
        FOR_EACH(sentence, duel->about.user_struct->left_out) {
            add_if_new(arena, &notes.notes, *sentence);
        }
        add_if_new(arena, &notes.notes, duel->advice);
    }
    return notes;
}

static struct user_notes notes_on_commands(const struct results *results,
                                           const struct duel_result *duel, struct arena *arena) {
    (void)results;
    struct user_notes notes = {arena_text(arena, duel->about.question)};
    struct sentence advice = advise_on_cures(duel);
    if (cure_to_adopt(duel)) {
        SAY(&advice, " To adopt it, set %s", text_or(cure_to_adopt(duel)->variables, ""));
    }
    add_note(&notes, *advice.text ? advice : duel_verdict(duel), arena);
    FOR_EACH(entry, duel->entries) {
        struct sentence mishap = {{0}};
        if (!entry_is_ok(entry)) {
            SAY(&mishap, "%s %s: %s.", entry->label,
                entry->status == STATUS_FAILED ? "failed" : "was skipped", reason_to_print(entry));
        }
        add_note(&notes, mishap, arena);
    }
    return notes;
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
    SAY(&words, "%s %s", format_count(duel_size(duel)).text,
        duel_size(duel) == 1 ? item_word(duel) : items_word(duel));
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

/* What is ahead of a cure that pays is explained against the cure, which adds to what the row above
 * has said. All else is explained against the first row. */
static void add_cause(struct summary_row *row, const struct results *results,
                      const struct lesson *lesson, struct arena *arena) {
    const struct duel_result *duel = lesson->duel;
    const struct entry_result *first = lesson->entries.items->entry;
    const struct entry_result *cure = entry_in_role(lesson, ROLE_CURE);
    bool is_ahead = is_shown_behind(duel, first, row->entry);
    bool adds =
        is_ahead && is_shown_behind(duel, first, cure) && is_shown_behind(duel, cure, row->entry);
    struct explanation why = explain_gap(results->probe, duel, adds ? cure : first, row->entry);
    if (adds && why.doubt != DOUBT_NONE) {
        adds = false;
        why = explain_gap(results->probe, duel, first, row->entry);
    }
    if (!is_ahead) {
        why = explain_gap(results->probe, duel, row->entry, first);
    }
    row->why = describe_cause(duel, &why, arena);
    struct sentence brief = {{0}};
    SAY(&brief, "%s%s", adds ? "also " : "",
        why.doubt == DOUBT_NONE ? cause_in_brief(&why, row->entry).text : "cause unknown");
    row->cause = arena_text(arena, brief.text);
}

static void add_factor(struct summary_row *row, const struct results *results,
                       const struct lesson *lesson, struct arena *arena) {
    const struct duel_result *duel = lesson->duel;
    const struct entry_result *first = lesson->entries.items->entry;
    bool is_ahead = is_shown_behind(duel, first, row->entry);
    row->factor = speedup_over(duel, row->entry, first);
    if (!is_ahead && !is_shown_behind(duel, row->entry, first)) {
        struct sentence words = {{0}};
        SAY(&words, "too noisy to call: %s", format_ratio(row->factor).text);
        row->factor_words = is_within_a_tie(row->factor) ? "a tie" : arena_text(arena, words.text);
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
        struct user_notes yours = (duel->commands     ? notes_on_commands
                                   : duel->about.file ? notes_on_cases
                                                      : notes_on_variants)(results, duel, arena);
        summary.question = yours.question;
        add_notes(&summary, yours.notes, arena);
    }
    FOR_EACH(sweep, results->sweeps) {
        if (!duel->about.file && text_equal(sweep->series.parameter, results->plan.crossover) &&
            sweep_has_duel(sweep, results, duel)) {
            add_notes(&summary, describe_lead(sweep, arena), arena);
        }
    }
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
