#include "race/words/duel_lines.h"

#include "present/terminal.h"
#include "race/judge/verdict.h"
#include "race/words/cause_text.h"
#include "race/words/verdict_text.h"

enum { MOST_TABLES = 6, TITLE_WIDTH = 48 };

bool prefers_lines(const struct plan *plan) {
    return plan->count > MOST_TABLES;
}

/* It names only the parameters that are not at their defaults. */
static void print_title(const struct duel_result *duel, const struct trial *trial) {
    struct trial usual = trial_make(trial->workload, trial->scenario, 0, trial->recording);
    struct sentence title = {{0}};
    SAY(&title, "%s, %s, %s %s", duel->pattern, duel->scenario, format_count(duel_size(duel)).text,
        word_for_size(duel));
    FOR_EACH(setting, duel->params) {
        size_t index = parameter_index(trial->workload, setting->name);
        if (index < parameter_count(trial->workload) &&
            trial->values[index] != usual.values[index]) {
            SAY(&title, ", %s=%s", setting->name, format_setting(setting->value).text);
        }
    }
    printf("%-*s  ", TITLE_WIDTH, title.text);
}

static void say_once(struct duel_lines *lines, const char *style, struct sentence sentence) {
    size_t known = lines->said.count;
    if (add_if_new(&lines->arena, &lines->said, arena_text(&lines->arena, sentence.text)) ==
        known) {
        printf("  %s%s%s\n", in_style(style), sentence.text, in_style(PLAIN));
    }
}

static void print_mishaps(struct duel_lines *lines, const struct duel_result *duel) {
    FOR_EACH(entry, duel->entries) {
        if (entry->status == STATUS_FAILED) {
            struct sentence failure = {{0}};
            SAY(&failure, "%s failed: %s", entry->label, reason_to_print(entry));
            say_once(lines, RED, failure);
        }
    }
    FOR_EACH(text, duel->warnings) {
        struct sentence warning = {{0}};
        SAY(&warning, "Warning: %s.", *text);
        say_once(lines, PLAIN, warning);
    }
    fflush(stdout);
}

void print_timed_line(struct duel_lines *lines, const struct duel_result *duel,
                      const struct trial *trial) {
    print_title(duel, trial);
    struct ranking ranking = rank_entries(duel, &lines->arena);
    if (winner_of(duel)) {
        printf("%s wins, %s faster than %s.\n", ranking.entries[0]->label,
               format_factor(ranking.entries[1]->behind_best.estimate).text,
               ranking.entries[1]->label);
    } else if (outcome_of(duel) == OUTCOME_TOO_NOISY) {
        struct sentence contenders = {{0}};
        text_list labels = contender_labels(duel, &lines->arena);
        say_list(&contenders, &labels, " or ");
        printf("Too noisy to call: %s.\n", contenders.text);
    } else {
        puts(duel_verdict(duel).text);
    }
    print_mishaps(lines, duel);
}

void print_analyzed_line(struct duel_lines *lines, const struct probe_result *probe,
                         const struct duel_result *duel, const struct trial *trial) {
    print_title(duel, trial);
    cause_text_list causes = describe_causes(probe, duel, &lines->arena);
    if (causes.count == 0) {
        puts("No gap to explain.");
    } else {
        const struct cause_text *first = causes.items;
        struct explanation why = explain_gap(probe, duel, entry_labelled(duel, first->slower),
                                             entry_labelled(duel, first->faster));
        printf("%s %s %s: %s.\n", first->faster, duel->clock == NOT_TIMED ? "should beat" : "beats",
               first->slower, text_or(cause_in_brief(&why, why.faster).text, "cause unknown"));
    }
    print_mishaps(lines, duel);
}

void duel_lines_free(struct duel_lines *lines) {
    arena_free(&lines->arena);
}
