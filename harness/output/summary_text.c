#include "output/summary_text.h"

#include "output/sweep_text.h"
#include "output/threshold_text.h"
#include "output/toolchain_text.h"
#include "output/user_notes.h"
#include "output/verdict_text.h"
#include "stats/threshold.h"
#include "stats/verdict.h"

#include <math.h>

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

static void add_note(struct pattern_summary *summary, struct sentence note, struct arena *arena) {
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
        if (featured != lesson->entries.items && !duel->spoiled) {
            add_factor(&row, results, lesson, arena);
        }
        *LIST_APPEND(arena, summary.rows) = row;
    }
    if (duel->spoiled) {
        *LIST_APPEND(arena, summary.notes) = "No verdict: " SPOILED_WORDS ".";
    }
    const struct threshold *threshold = threshold_of(results, duel->pattern);
    bool is_yours = races_a_users_entry(duel);
    add_notes(&summary, describe_toolchains(duel, arena), arena);
    const char *elsewhere = describe_toolchains_elsewhere(results, duel, arena);
    add_notes(&summary, (text_list){&elsewhere, elsewhere != NULL}, arena);
    if (is_yours) {
        struct user_notes yours =
            (duel->about.file ? notes_on_cases : notes_on_variants)(results, duel, arena);
        summary.question = yours.question;
        add_notes(&summary, yours.notes, arena);
    }
    FOR_EACH(sweep, results->sweeps) {
        if (!duel->about.file && text_equal(sweep->series.parameter, results->plan.crossover) &&
            sweep_has_duel(sweep, results, duel)) {
            add_notes(&summary, describe_lead(sweep, arena), arena);
        }
    }
    if (threshold && (!is_yours || threshold->series.duels.count > 1)) {
        add_note(&summary, describe_threshold(threshold, results), arena);
    }
    return summary;
}

summary_list summarize_patterns(const struct results *results, struct arena *arena) {
    summary_list summaries = {0};
    lesson_list lessons = find_lessons(results, arena);
    FOR_EACH(lesson, lessons) {
        struct pattern_summary summary = summarize(results, lesson, arena);
        *LIST_APPEND(arena, summaries) = summary;
    }
    return summaries;
}
