#include "output/toolchain_text.h"

#include "output/verdict_text.h"
#include "stats/toolchain_verdict.h"
#include "stats/verdict.h"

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
        [VERDICT_HOLDS] = "The verdict holds under each toolchain: the same variants tie.",
        [VERDICT_FLIPS] = "The verdict does not hold under each toolchain: the winner changes.",
        [VERDICT_WEAKENS] = "The verdict does not hold under each toolchain: a lead becomes a tie.",
        [VERDICT_UNPROVEN] =
            "The times do not show whether the verdict holds under each toolchain."};
    text_list sentences = {0};
    struct toolchain_verdicts verdicts = judge_toolchains(duel, arena);
    if (verdicts.each.count == 1) {
        struct sentence sentence = {{0}};
        SAY(&sentence, "Built with %s.", verdicts.each.items->toolchain);
        *LIST_APPEND(arena, sentences) = arena_text(arena, sentence.text);
    } else if (verdicts.agreement != VERDICT_NONE) {
        bool has_one_winner =
            verdicts.agreement == VERDICT_HOLDS && verdicts.each.items->outcome == OUTCOME_WIN;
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
    size_t counts[VERDICT_NONE + 1] = {0};
    FOR_EACH(other, results->duels) {
        if (other != duel && text_equal(other->pattern, duel->pattern)) {
            struct toolchain_verdicts verdicts = judge_toolchains(other, arena);
            bool compares = verdicts.each.count > 1 && verdicts.agreement != VERDICT_NONE;
            counts[verdicts.agreement] += compares;
            others += compares;
        }
    }
    struct sentence sentence = {{0}};
    if (others > 0) {
        SAY(&sentence,
            "Of %zu other duel%s, the verdict holds under each toolchain in %zu, depends on the "
            "toolchain in %zu, and is undecided in %zu.",
            others, others == 1 ? "" : "s", counts[VERDICT_HOLDS],
            counts[VERDICT_FLIPS] + counts[VERDICT_WEAKENS], counts[VERDICT_UNPROVEN]);
    }
    return arena_text(arena, sentence.text);
}
