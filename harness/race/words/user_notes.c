#include "race/words/user_notes.h"

#include "race/judge/lesson.h"
#include "race/judge/verdict.h"
#include "race/words/cause_text.h"
#include "race/words/command_text.h"
#include "race/words/sweep_text.h"
#include "race/words/verdict_text.h"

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

/* Of the user's variants in a built-in pattern. */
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
    notes.answer = notes.notes;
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

enum { MOST_NAMES_IN_A_QUESTION = 4 };

static const char *question_of(const struct duel_result *duel, struct arena *arena) {
    text_list labels = {0};
    FOR_EACH(entry, duel->entries) {
        *LIST_APPEND(arena, labels) = entry->label;
    }
    struct sentence question = {{0}};
    if (duel->about.question) {
        SAY(&question, "%s", duel->about.question);
    } else if (labels.count == 1) {
        SAY(&question, "How fast is %s?", *labels.items);
    } else if (labels.count > MOST_NAMES_IN_A_QUESTION) {
        SAY(&question, "Which %s is the fastest?", duel->commands ? "command" : "case");
    } else {
        SAY(&question, "Which is %s: ", labels.count == 2 ? "faster" : "the fastest");
        say_list(&question, &labels, " or ");
        SAY(&question, "?");
    }
    return arena_text(arena, question.text);
}

static void say_case(struct sentence *sentence, const struct entry_result *entry) {
    SAY(sentence, "%s", entry->label);
    if (entry->phrase || entry->summary) {
        SAY(sentence, " (%s)", text_or(entry->phrase, entry->summary));
    }
}

/* The winner against the baseline, which is what the user has now, or else against the runner-up.
 */
static struct sentence name_winning_case(const struct duel_result *duel, struct arena *arena) {
    struct sentence answer = {{0}};
    const struct entry_result *winner = winner_of(duel), *beaten = baseline_of(duel);
    SAY(&answer, "With %s %s", format_count(duel_size(duel)).text, word_for_size(duel));
    if (!winner) {
        SAY(&answer, ", there is no winner. %s", duel_verdict(duel).text);
        return answer;
    }
    beaten = beaten == winner ? rank_entries(duel, arena).entries[1] : beaten;
    SAY(&answer, ", ");
    say_case(&answer, winner);
    SAY(&answer, " wins. It is %s faster than ",
        format_factor(speedup_over(duel, winner, beaten).estimate).text);
    say_case(&answer, beaten);
    SAY(&answer, ".");
    return answer;
}

static struct user_notes notes_on_cases(const struct results *results,
                                        const struct duel_result *duel, struct arena *arena) {
    struct user_notes notes = {question_of(duel, arena)};
    add_if_new(arena, &notes.answer,
               text_or(duel->advice, arena_text(arena, name_winning_case(duel, arena).text)));
    if (count_timed_entries(duel) != 2 && !is_inconclusive(duel)) {
        add_note(&notes, duel_verdict(duel), arena); /* of two, the second row says it */
    }
    FOR_EACH(sweep, results->sweeps) {
        if (series_has_duel(&sweep->series, results, duel)) {
            text_list lead = describe_lead(sweep, arena);
            FOR_EACH(sentence, lead) {
                add_if_new(arena, &notes.notes, *sentence);
                if (!duel->advice) {
                    add_if_new(arena, &notes.answer, *sentence);
                }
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

static struct user_notes notes_on_commands(const struct duel_result *duel, struct arena *arena) {
    struct user_notes notes = {question_of(duel, arena)};
    struct sentence advice = advise_on_cures(duel);
    if (cure_to_adopt(duel)) {
        SAY(&advice, " To adopt it, set %s", text_or(cure_to_adopt(duel)->variables, ""));
    }
    add_note(&notes, *advice.text ? advice : duel_verdict(duel), arena);
    notes.answer = notes.notes; /* so far, only the verdict */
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

struct user_notes notes_on_users_code(const struct results *results, const struct duel_result *duel,
                                      struct arena *arena) {
    if (duel->commands) {
        return notes_on_commands(duel, arena);
    }
    return (duel->about.file ? notes_on_cases : notes_on_variants)(results, duel, arena);
}
