#include "race/words/agreement_text.h"

#include "present/sentence.h"
#include "race/judge/agreement.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

/* --- The words for the verdicts of several machines or builds, side by side. */

/* How many verdicts hold, how many flip, and how many are undecided. */
static struct sentence summarize_agreement(const matched_duels_list *all) {
    size_t holding = 0;
    size_t holding_in_part = 0;
    size_t flipping = 0;
    FOR_EACH(matched, *all) {
        holding += matched->agreement == VERDICT_HOLDS;
        holding_in_part += matched->agreement == VERDICT_HOLDS_WHERE_IT_RAN;
        flipping += matched->agreement == VERDICT_FLIPS;
    }
    struct sentence summary = {{0}};
    SAY(&summary, "Verdicts that hold on all: %zu of %zu. Verdicts that flip: %zu.", holding,
        all->count, flipping);
    if (holding_in_part > 0) {
        SAY(&summary, " Verdicts that hold where they ran: %zu.", holding_in_part);
    }
    SAY(&summary, " Undecided: %zu.", all->count - holding - holding_in_part - flipping);
    return summary;
}

static struct sentence matched_duels_title(const struct matched_duels *matched, size_t run_count) {
    const struct duel_result *anchor = matched->anchor;
    struct sentence title = {{0}};
    SAY(&title, "%s, %s%s%s%s", anchor->pattern, anchor->scenario,
        anchor->recording.name ? " " : "", text_or(anchor->recording.name, ""),
        matched->settings.count ? ", " : "");
    say_settings(&title, &matched->settings);
    if (matched->match == SAME_SIZE) {
        SAY(&title, ", n=%s", format_count(duel_size(anchor)).text);
    } else if (matched->match != NEAR_SIZE) {
        SAY(&title, ", %s %s", matched->match == WITHIN_CACHE ? "within" : "past",
            text_or(matched->cache, ""));
    }
    const char *separator = ", n=";
    for (size_t run = 0; matched->names_sizes && run < run_count; run++) {
        if (matched->duels[run]) {
            SAY(&title, "%s%s", separator, format_count(duel_size(matched->duels[run])).text);
            separator = " / ";
        }
    }
    return title;
}

static const char *agreement_name(enum agreement agreement) {
    static const char *const names[] = {
        [VERDICT_FLIPS] = "flips",
        [VERDICT_HOLDS] = "holds",
        [VERDICT_HOLDS_WHERE_IT_RAN] = "holds where it ran",
        [VERDICT_UNRESOLVED] = "unresolved",
        [VERDICT_OTHER_RIVALS] = "other rivals",
    };
    return names[agreement];
}

/* "flips", "holds" or "undecided" */
static const char *agreement_group(enum agreement agreement) {
    if (agreement == VERDICT_HOLDS || agreement == VERDICT_HOLDS_WHERE_IT_RAN) {
        return "holds";
    }
    return agreement == VERDICT_FLIPS ? "flips" : "undecided";
}

/* Who leads in one run's duel, which may be NULL. */
static struct sentence describe_leaders(const struct duel_result *duel) {
    struct sentence leaders = {{0}};
    const struct entry_result *winner = duel ? winner_of(duel) : NULL;
    if (winner) {
        SAY(&leaders, "%s", winner->label);
        return leaders;
    }
    if (!duel || is_inconclusive(duel)) {
        SAY(&leaders, "%s", duel ? why_no_winner(duel) : "not run");
        return leaders;
    }
    struct arena arena = {0};
    text_list labels = contender_labels(duel, &arena);
    FOR_EACH(label, labels) {
        SAY(&leaders, "%s%s", label == labels.items ? "" : " or ", *label);
    }
    arena_free(&arena);
    return leaders;
}

static bool leads_in_any_run(const char *label, const struct matched_duels *matched,
                             size_t run_count) {
    for (size_t run = 0; run < run_count; run++) {
        const struct duel_result *duel = matched->duels[run];
        if (duel && !is_inconclusive(duel) && entry_contends(duel, entry_labelled(duel, label))) {
            return true;
        }
    }
    return false;
}

static void say_lead_over(struct sentence *margin, const struct entry_result *rival,
                          const char *separator) {
    SAY(margin, "%s%s× faster than %s", separator, figure_or_dash(rival->behind_best.estimate).text,
        rival->label);
}

/* The size of one run's duel, and how far behind there the leaders of the other runs are. If they
 * are not behind, it gives the winner's lead over the runner-up. */
static struct sentence describe_margin(const struct matched_duels *matched, size_t run,
                                       size_t run_count) {
    struct sentence margin = {{0}};
    const struct duel_result *duel = matched->duels[run];
    if (!duel) {
        return margin;
    }
    SAY(&margin, "at n=%s", format_count(duel_size(duel)).text);
    struct arena arena = {0};
    struct ranking ranking = rank_entries(duel, &arena);
    size_t rivals = 0;
    for (size_t i = 1; i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        if (!entry_contends(duel, entry) && leads_in_any_run(entry->label, matched, run_count)) {
            say_lead_over(&margin, entry, rivals++ ? ", and " : ", ");
        }
    }
    if (rivals == 0 && ranking.timed > 1 && winner_of(duel)) {
        say_lead_over(&margin, ranking.entries[1], ", ");
    }
    arena_free(&arena);
    return margin;
}

/* --- The part of the report's input that sets several machines or builds side by side. */

static json_t *words_for_cell(const struct matched_duels *matched, const struct results *runs,
                              size_t run, size_t run_count) {
    const struct duel_result *duel = matched->duels[run];
    return json_pack("{sososbso}", "duel",
                     duel ? json_integer(duel - runs[run].duels.items) : json_null(), "leaders",
                     encode_text(describe_leaders(duel).text), "wins", duel && winner_of(duel),
                     "margin", encode_text(describe_margin(matched, run, run_count).text));
}

static json_t *words_for_match(const struct matched_duels *matched, const struct results *runs,
                               size_t run_count) {
    json_t *cells = json_array();
    for (size_t run = 0; run < run_count; run++) {
        json_array_append_new(cells, words_for_cell(matched, runs, run, run_count));
    }
    return json_pack("{sossssso}", "title",
                     encode_text(matched_duels_title(matched, run_count).text), "outcome",
                     agreement_name(matched->agreement), "group",
                     agreement_group(matched->agreement), "cells", cells);
}

json_t *words_side_by_side(const struct results *runs, size_t count, struct arena *arena) {
    matched_duels_list all = count > 1 ? match_duels(runs, count, arena) : (matched_duels_list){0};
    json_t *rows = json_array();
    FOR_EACH(matched, all) {
        json_array_append_new(rows, words_for_match(matched, runs, count));
    }
    return json_pack("{ssso}", "summary", summarize_agreement(&all).text, "rows", rows);
}
