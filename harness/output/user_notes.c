#include "output/user_notes.h"

#include "output/cause_text.h"
#include "output/recommendation_text.h"
#include "output/sweep_text.h"
#include "output/verdict_text.h"
#include "stats/lesson.h"
#include "stats/verdict.h"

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

struct user_notes notes_on_variants(const struct results *results, const struct duel_result *duel,
                                    struct arena *arena) {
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

struct user_notes notes_on_cases(const struct results *results, const struct duel_result *duel,
                                 struct arena *arena) {
    struct user_notes notes = {text_or(duel->about.question, "Which case is the fastest?")};
    if (count_timed_entries(duel) != 2 && !duel->spoiled) {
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
        add_note(&notes, describe_recommendation(results, duel), arena);
    }
    return notes;
}
