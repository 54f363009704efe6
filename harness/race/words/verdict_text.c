#include "race/words/verdict_text.h"

#include "race/judge/verdict.h"

#include <assert.h>
#include <math.h>

struct sentence describe_winning_rule(void) {
    struct sentence rule = {{0}};
    SAY(&rule,
        "A variant wins if it leads every rival by over %s, with 95%% confidence. Variants tie if "
        "they are closer than that, with the same confidence. A confidence interval covers the "
        "noise within its duel, and the drift of the machine that was measured during the run.",
        percent_or_dash(WINNING_RATIO - 1).text);
    return rule;
}

const char *item_word(const struct duel_result *duel) {
    return text_or(duel->about.item, "item");
}

const char *items_word(const struct duel_result *duel) {
    return text_or(duel->about.items, "items");
}

const char *word_for_size(const struct duel_result *duel) {
    return duel_size(duel) == 1 ? item_word(duel) : items_word(duel);
}

/* NULL unless all that have an allocator have the same. */
static const char *shared_allocator(const struct duel_result *duel) {
    const char *shared = NULL;
    FOR_EACH(entry, duel->entries) {
        if (shared && entry->allocator && text_differs(shared, entry->allocator)) {
            return NULL;
        }
        shared = shared ? shared : entry->allocator;
    }
    return shared;
}

struct sentence duel_title(const struct duel_result *duel) {
    struct sentence title = {{0}};
    if (duel->commands) {
        SAY(&title, "%s, by %s", duel->pattern, text_or(duel->about.scenario, "time"));
        if (duel->processes > 0) {
            SAY(&title, ", in %zu round%s", duel->processes, duel->processes == 1 ? "" : "s");
        }
        return title;
    }
    SAY(&title, "%s, %s", duel->pattern, duel->scenario);
    if (duel->recording.name) {
        SAY(&title, " %s, up to ", duel->recording.name);
    } else {
        SAY(&title, ", ");
    }
    SAY(&title, "%s %s", format_count(duel_size(duel)).text, word_for_size(duel));
    FOR_EACH(setting, duel->params) {
        if (text_equal(setting->name, "heap") && shared_allocator(duel)) {
            SAY(&title, ", heap of %s", shared_allocator(duel));
        } else if (text_equal(setting->name, "heap") || text_equal(setting->name, "cache")) {
            SAY(&title, ", %s %s", format_setting(setting->value).text, setting->name);
        } else if (!text_equal(setting->name, "n")) {
            SAY(&title, ", %s=%s", setting->name, format_setting(setting->value).text);
        }
    }
    return title;
}

struct word format_ratio(struct ratio ratio) {
    return format_word("%s× [%s, %s]", figure_or_dash(ratio.estimate).text,
                       figure_or_dash(ratio.low).text, figure_or_dash(ratio.high).text);
}

text_list contender_labels(const struct duel_result *duel, struct arena *arena) {
    text_list labels = {0};
    struct ranking ranking = rank_entries(duel, arena);
    for (size_t i = 0; i < ranking.timed; i++) {
        if (entry_contends(duel, ranking.entries[i])) {
            *LIST_APPEND(arena, labels) = ranking.entries[i]->label;
        }
    }
    return labels;
}

enum { MOST_LEADS_NAMED = 3 };

static void say_why_undecided(struct sentence *verdict, const struct duel_result *duel,
                              struct ranking ranking, struct arena *arena) {
    if (outcome_of(duel) == OUTCOME_TIE) {
        text_list contenders = contender_labels(duel, arena);
        SAY(verdict, "Tie: ");
        say_list(verdict, &contenders, " and ");
        SAY(verdict, " are within %s.", percent_or_dash(WINNING_RATIO - 1).text);
        return;
    }
    SAY(verdict, "Too noisy to call: %s leads", ranking.entries[0]->label);
    size_t rivals = 0;
    double least_lead = INFINITY;
    for (size_t i = 1; i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        if (entry_contends(duel, entry)) {
            least_lead = fmin(least_lead, entry->behind_best.low);
            if (rivals++ < MOST_LEADS_NAMED) {
                SAY(verdict, "%s %s by %s", rivals > 1 ? ", and" : "", entry->label,
                    format_ratio(entry->behind_best).text);
            }
        }
    }
    if (rivals > MOST_LEADS_NAMED) {
        SAY(verdict, ", with %zu more in the running", rivals - MOST_LEADS_NAMED);
    }
    if (least_lead > WINNING_RATIO) {
        SAY(verdict, ", but the lead varies too much between %s",
            duel->commands ? "rounds" : "processes");
    } else if (least_lead > 1) {
        SAY(verdict, ", and a win needs a confident lead of %s",
            percent_or_dash(WINNING_RATIO - 1).text);
    }
    SAY(verdict, ".");
    if (duel->commands && ranking.timed == 2) {
        SAY(verdict, " They differ by at most %.0f%%; a longer --time may decide it.",
            ceil(100 * (ranking.entries[1]->behind_best.high - 1)));
    }
}

static void say_both_results(struct sentence *verdict, struct ranking ranking) {
    const struct entry_result *flattered = NULL, *better = NULL;
    for (size_t i = 0; i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        double ns = entry->fresh_ns_per_frame;
        flattered = ns > (flattered ? flattered->fresh_ns_per_frame : 0) ? entry : flattered;
        better = ns < (better ? better->fresh_ns_per_frame : INFINITY) ? entry : better;
    }
    SAY(verdict, "No verdict: " REPEATS_INPUT_WORDS ".");
    if (flattered && better) {
        SAY(verdict, " Repeated, %s takes %s and %s takes %s.", flattered->label,
            format_time(flattered->ns_per_frame).text, better->label,
            format_time(better->ns_per_frame).text);
        SAY(verdict, " On fresh input they take %s and %s, so %s is %s faster.",
            format_time(flattered->fresh_ns_per_frame).text,
            format_time(better->fresh_ns_per_frame).text, better->label,
            format_factor(flattered->fresh_ns_per_frame / better->fresh_ns_per_frame).text);
    }
    SAY(verdict, " In `prepare`, refill or shuffle the input with cd_random, as much as your game "
                 "changes it in a frame. Move any work that is done only once into `create`.");
}

struct sentence duel_verdict(const struct duel_result *duel) {
    struct sentence verdict = {{0}};
    struct arena arena = {0};
    struct ranking ranking = rank_entries(duel, &arena);
    const struct entry_result *const *ranked = ranking.entries;
    if (ranking.timed == 0) {
        SAY(&verdict, "%s",
            duel->clock == NOT_TIMED && !duel->commands ? "Simulated, not timed."
                                                        : "Nothing was timed.");
    } else if (duel->spoiled) {
        SAY(&verdict, "No verdict: " SPOILED_WORDS ".");
    } else if (duel->repeats_input) {
        say_both_results(&verdict, ranking);
    } else if (ranking.timed == 1) {
        SAY(&verdict, "No winner: %s had no rival.", ranked[0]->label);
    } else if (winner_of(duel) && isnan(ranked[1]->behind_best.estimate)) {
        SAY(&verdict, "%s wins.", ranked[0]->label);
    } else if (winner_of(duel)) {
        SAY(&verdict, "%s wins, %s faster than %s.", ranked[0]->label,
            format_ratio(ranked[1]->behind_best).text, ranked[1]->label);
    } else {
        say_why_undecided(&verdict, duel, ranking, &arena);
    }
    arena_free(&arena);
    return verdict;
}

const char *why_no_winner(const struct duel_result *duel) {
    static const char *const words[] = {[OUTCOME_NONE] = "not timed",
                                        [OUTCOME_WIN] = NULL,
                                        [OUTCOME_TIE] = "tie",
                                        [OUTCOME_TOO_NOISY] = "too noisy",
                                        [OUTCOME_NO_RIVAL] = "no rival",
                                        [OUTCOME_SPOILED] = "spoiled",
                                        [OUTCOME_REPEATS_INPUT] = "repeated input"};
    return words[outcome_of(duel)];
}

struct tally {
    text_list winners; /* in the order of their first wins */
    index_list wins;
    size_t timed, undecided;
    const struct duel_result *first, *last_timed;
};

static struct tally tally_winners(const struct results *results, const struct duel_result *member,
                                  struct arena *arena) {
    struct tally tally = {0};
    FOR_EACH(duel, results->duels) {
        if (!is_same_scenario(duel, member) || (duel->narrows && duel != member)) {
            continue;
        }
        tally.first = tally.first ? tally.first : duel;
        if (count_timed_entries(duel) == 0) {
            continue;
        }
        tally.timed++;
        tally.last_timed = duel;
        if (!winner_of(duel)) {
            tally.undecided++;
            continue;
        }
        size_t index = add_if_new(arena, &tally.winners, winner_of(duel)->label);
        (*(index < tally.wins.count ? &tally.wins.items[index] : LIST_APPEND(arena, tally.wins)))++;
    }
    return tally;
}

/* Most first. It leaves the wins zero. */
static void say_wins(struct sentence *sentence, struct tally *tally) {
    size_t *wins = tally->wins.items;
    for (size_t said = 0; said < tally->wins.count; said++) {
        size_t most = 0;
        for (size_t i = 1; i < tally->wins.count; i++) {
            most = wins[i] > wins[most] ? i : most;
        }
        SAY(sentence, "%s%s wins %zu", said ? "; " : "", tally->winners.items[most], wins[most]);
        wins[most] = 0;
    }
    if (tally->undecided > 0) {
        SAY(sentence, "; %zu %s no winner", tally->undecided,
            tally->undecided == 1 ? "has" : "have");
    }
}

struct sentence scenario_verdict(const struct results *results, const struct duel_result *member) {
    struct sentence verdict = {{0}};
    struct arena arena = {0};
    struct tally tally = tally_winners(results, member, &arena);
    assert(tally.first);
    if (tally.winners.count == 0 && tally.timed <= 1) {
        verdict = duel_verdict(tally.last_timed ? tally.last_timed : tally.first);
    } else if (tally.winners.count == 0) {
        SAY(&verdict, "No duel has a winner.");
    } else if (tally.winners.count == 1 && tally.undecided == 0) {
        SAY(&verdict, "%s wins%s.", tally.winners.items[0], tally.timed > 1 ? " every duel" : "");
    } else {
        SAY(&verdict, "Of %zu duels, ", tally.timed);
        say_wins(&verdict, &tally);
        SAY(&verdict, ".");
    }
    arena_free(&arena);
    return verdict;
}

/* The toolchain is named already, but an unverified entry must say so. */
static struct word name_of(const struct entry_result *entry) {
    return format_word("%s%s", entry->variant, entry->unverified ? " (unverified)" : "");
}

static text_list names_of(const struct duel_result *duel, const text_list *variants,
                          struct arena *arena) {
    text_list names = {0};
    FOR_EACH(variant, *variants) {
        const struct entry_result *entry = duel->entries.items;
        while (!text_equal(entry->variant, *variant)) {
            entry++;
        }
        *LIST_APPEND(arena, names) = arena_text(arena, name_of(entry).text);
    }
    return names;
}

static struct sentence describe_one(const struct duel_result *duel,
                                    const struct toolchain_verdict *verdict, struct arena *arena) {
    struct sentence sentence = {{0}};
    SAY(&sentence, "Under %s, ", verdict->toolchain);
    if (verdict->outcome == OUTCOME_WIN) {
        SAY(&sentence, "%s wins, %s faster than %s", name_of(verdict->leader).text,
            format_factor(speedup_over(duel, verdict->leader, verdict->runner_up).estimate).text,
            name_of(verdict->runner_up).text);
    } else if (verdict->runner_up) {
        text_list contenders = names_of(duel, &verdict->contenders, arena);
        say_list(&sentence, &contenders, " and ");
        SAY(&sentence, "%s", verdict->outcome == OUTCOME_TIE ? " tie" : " are too close to call");
    } else if (verdict->leader) {
        SAY(&sentence, "%s had no rival", name_of(verdict->leader).text);
    } else {
        SAY(&sentence, "nothing was timed");
    }
    if (verdict->leader && verdict->untimed.count > 0) {
        SAY(&sentence, "; there is no time for ");
        say_list(&sentence, &verdict->untimed, " or ");
    }
    SAY(&sentence, ".");
    return sentence;
}

text_list describe_toolchains(const struct duel_result *duel, struct arena *arena) {
    static const char *const answers[] = {
        [TOOLCHAINS_AGREE] = "The verdict holds under each toolchain: the same variants tie.",
        [TOOLCHAINS_FLIP] = "The verdict does not hold under each toolchain: the winner changes.",
        [TOOLCHAINS_WEAKEN] =
            "The verdict does not hold under each toolchain: a lead becomes a tie.",
        [TOOLCHAINS_UNPROVEN] =
            "The times do not show whether the verdict holds under each toolchain."};
    text_list sentences = {0};
    struct toolchain_verdicts verdicts = judge_toolchains(duel, arena);
    if (verdicts.each.count == 1) {
        struct sentence sentence = {{0}};
        SAY(&sentence, "Built with %s.", verdicts.each.items->toolchain);
        *LIST_APPEND(arena, sentences) = arena_text(arena, sentence.text);
    } else if (verdicts.agreement != TOOLCHAINS_UNTIMED) {
        bool has_one_winner =
            verdicts.agreement == TOOLCHAINS_AGREE && verdicts.each.items->outcome == OUTCOME_WIN;
        *LIST_APPEND(arena, sentences) =
            has_one_winner ? arena_format(arena, "The verdict holds under each toolchain: %s wins.",
                                          name_of(verdicts.each.items->leader).text)
                           : answers[verdicts.agreement];
        FOR_EACH(verdict, verdicts.each) {
            *LIST_APPEND(arena, sentences) =
                arena_text(arena, describe_one(duel, verdict, arena).text);
        }
    }
    return sentences;
}

const char *describe_toolchains_elsewhere(const struct results *results,
                                          const struct duel_result *duel, struct arena *arena) {
    size_t others = 0;
    size_t counts[TOOLCHAINS_UNTIMED + 1] = {0};
    FOR_EACH(other, results->duels) {
        if (other != duel && text_equal(other->pattern, duel->pattern)) {
            struct toolchain_verdicts verdicts = judge_toolchains(other, arena);
            bool compares = verdicts.each.count > 1 && verdicts.agreement != TOOLCHAINS_UNTIMED;
            counts[verdicts.agreement] += compares;
            others += compares;
        }
    }
    struct sentence sentence = {{0}};
    if (others > 0) {
        SAY(&sentence,
            "Of %zu other duel%s, the verdict holds under each toolchain in %zu, depends on the "
            "toolchain in %zu, and is undecided in %zu.",
            others, others == 1 ? "" : "s", counts[TOOLCHAINS_AGREE],
            counts[TOOLCHAINS_FLIP] + counts[TOOLCHAINS_WEAKEN], counts[TOOLCHAINS_UNPROVEN]);
    }
    return arena_text(arena, sentence.text);
}
