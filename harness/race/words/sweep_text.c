#include "race/words/sweep_text.h"

#include "race/judge/lesson.h"
#include "race/judge/sweep.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

#include <assert.h>
#include <math.h>

/* "pool, frame, TOPIC, at heap=aged" */
static struct sentence series_title(const struct series_summary *series, const char *topic) {
    struct sentence title = {{0}};
    SAY(&title, "%s, %s, %s%s", series->pattern, series->scenario, topic,
        series->fixed.count ? ", at " : "");
    say_settings(&title, &series->fixed);
    return title;
}

static void say_where(struct sentence *sentence, const char *parameter,
                      const setting_value_list *values) {
    assert(values->count > 0);
    struct setting_value last = values->items[values->count - 1];
    if (values->count > 1 && !isnan(last.number)) {
        SAY(sentence, " from %s=%s to %s", parameter,
            format_value_of(parameter, values->items[0]).text,
            format_value_of(parameter, last).text);
        return;
    }
    SAY(sentence, " at %s=", parameter);
    for (size_t i = 0; i < values->count; i++) {
        const char *separator = i + 1 == values->count ? " and " : ", ";
        SAY(sentence, "%s%s", i ? separator : "",
            format_value_of(parameter, values->items[i]).text);
    }
}

static struct sentence describe_range(const char *parameter, const struct range *range,
                                      bool alone) {
    struct sentence sentence = {{0}};
    if (range->spoiled || range->repeats_input) {
        SAY(&sentence, "No verdict");
    } else if (range->winner) {
        SAY(&sentence, "%s wins%s", range->winner, alone ? " throughout," : "");
    } else if (range->contenders.count == 1) {
        SAY(&sentence, "%s had no rival", range->contenders.items[0]);
    } else {
        SAY(&sentence, "%s %s ", range->tie ? "A tie" : "Too noisy to call",
            range->contenders.count == 2 ? "between" : "among");
        say_list(&sentence, &range->contenders, " and ");
    }
    say_where(&sentence, parameter, &range->values);
    SAY(&sentence, "%s.",
        range->spoiled         ? ": " SPOILED_WORDS
        : range->repeats_input ? ": " REPEATS_INPUT_WORDS
                               : "");
    return sentence;
}

static struct sentence describe_crossover(const char *parameter, const struct crossover *crossover,
                                          bool of_a_pair) {
    struct sentence sentence = {{0}};
    struct word low = format_value_of(parameter, crossover->low);
    struct word high = format_value_of(parameter, crossover->high);
    SAY(&sentence, "%s", of_a_pair ? "" : "The lead passes from ");
    say_list(&sentence, &crossover->from, " or ");
    SAY(&sentence, "%s", of_a_pair ? " beats " : " to ");
    say_list(&sentence, &crossover->to, " or ");
    if (of_a_pair) {
        SAY(&sentence, " at %s=%s, and loses to it at %s", parameter, low.text, high.text);
    } else {
        SAY(&sentence, " between %s=%s and %s", parameter, low.text, high.text);
    }
    if (crossover->not_timed.count > 0) {
        SAY(&sentence, ", one of which has no time for ");
        say_list(&sentence, &crossover->not_timed, " or ");
    }
    if (crossover->unresolved.count > 0) {
        SAY(&sentence, "; in between, neither has a steady lead");
        say_where(&sentence, parameter, &crossover->unresolved);
    }
    SAY(&sentence, ".");
    return sentence;
}

bool series_has_duel(const struct series_summary *series, const struct results *results,
                     const struct duel_result *duel) {
    bool found = false;
    FOR_EACH(index, series->duels) {
        found |= &results->duels.items[*index] == duel;
    }
    return found;
}

text_list describe_lead(const struct sweep *sweep, struct arena *arena) {
    const char *parameter = sweep->series.parameter;
    text_list sentences = {0};
    FOR_EACH(range, sweep->ranges) {
        *LIST_APPEND(arena, sentences) =
            arena_text(arena, describe_range(parameter, range, sweep->ranges.count == 1).text);
    }
    FOR_EACH(crossover, sweep->crossovers) {
        *LIST_APPEND(arena, sentences) =
            arena_text(arena, describe_crossover(parameter, crossover, false).text);
    }
    return sentences;
}

/* Empty if the sweep has one baseline throughout. */
static struct sentence describe_baselines(const struct sweep *sweep,
                                          const struct results *results) {
    struct sentence sentence = {{0}};
    const char *parameter = sweep->series.parameter;
    const char *last = NULL;
    FOR_EACH(index, sweep->series.duels) {
        const struct duel_result *duel = &results->duels.items[*index];
        if (last && duel->baseline && !text_equal(duel->baseline, last)) {
            if (!*sentence.text) {
                SAY(&sentence,
                    "Speed-ups cannot be compared along this sweep, since the baseline was not "
                    "timed throughout. It is %s at first",
                    last);
            }
            SAY(&sentence, ", then %s from %s=%s", duel->baseline, parameter,
                format_value_of(parameter, setting_of(&duel->params, parameter)).text);
        }
        last = text_or(duel->baseline, last);
    }
    SAY(&sentence, "%s", *sentence.text ? "." : "");
    return sentence;
}

/* One that leads somewhere, the cure, or the user's own. */
static bool is_worth_choosing(const struct sweep *sweep, const struct duel_result *duel,
                              const char *label) {
    bool worth = text_equal(label, duel->about.cure) || is_users(entry_labelled(duel, label));
    FOR_EACH(range, sweep->ranges) {
        FOR_EACH(contender, range->contenders) {
            worth |= !range->spoiled && !range->repeats_input && text_equal(*contender, label);
        }
    }
    return worth;
}

/* Whoever names the variants, the baseline or a crossover wants to hear of all. */
static bool is_worth_saying(const struct crossover *crossover, const struct sweep *sweep,
                            const struct results *results) {
    bool asked = results->plan.crossover || has_argument(&results->plan, "--variant") ||
                 has_argument(&results->plan, "--baseline");
    const struct duel_result *duel = &results->duels.items[sweep->series.duels.items[0]];
    const char *from = crossover->from.items[0];
    return asked || is_worth_choosing(
                        sweep, duel,
                        entry_labelled(duel, from)->is_baseline ? crossover->to.items[0] : from);
}

struct sweep_text describe_sweep(const struct sweep *sweep, const struct results *results,
                                 struct arena *arena) {
    const char *parameter = sweep->series.parameter;
    struct sweep_text text = {series_title(&sweep->series, format_word("by %s", parameter).text),
                              describe_lead(sweep, arena)};
    FOR_EACH(crossover, sweep->baseline_crossovers) {
        if (!is_change_of_lead(sweep, crossover) && is_worth_saying(crossover, sweep, results)) {
            *LIST_APPEND(arena, text.sentences) =
                arena_text(arena, describe_crossover(parameter, crossover, true).text);
        }
    }
    struct sentence baselines = describe_baselines(sweep, results);
    if (*baselines.text) {
        *LIST_APPEND(arena, text.sentences) = arena_text(arena, baselines.text);
    }
    return text;
}

text_list sweep_verdict(const struct sweep *sweep, const struct results *results,
                        struct arena *arena) {
    const index_list *duels = &sweep->series.duels;
    const struct duel_result *last = &results->duels.items[duels->items[duels->count - 1]];
    text_list sentences = describe_lead(sweep, arena);
    if (text_equal(sweep->series.parameter, "n") && winner_of(last)) {
        struct sentence margin = {{0}};
        SAY(&margin, "At the largest, %s", duel_verdict(last).text);
        *LIST_APPEND(arena, sentences) = arena_text(arena, margin.text);
    }
    return sentences;
}

struct sentence budget_title(const struct budget *budget, const struct results *results) {
    const struct duel_result *first = &results->duels.items[budget->series.duels.items[0]];
    struct sentence topic = {{0}};
    SAY(&topic, "%s that fit in %g ms", items_word(first), results->budget_ns / 1e6);
    return series_title(&budget->series, topic.text);
}

static bool is_all_spoiled(const struct budget *budget, const struct results *results) {
    bool all = true;
    FOR_EACH(index, budget->series.duels) {
        all &= results->duels.items[*index].spoiled;
    }
    return all;
}

struct word describe_capacity(struct capacity capacity, const struct budget *budget,
                              const struct results *results) {
    struct word fits = format_count((double)capacity.fits);
    struct word exceeds = format_count((double)capacity.exceeds);
    if (capacity.estimate) {
        return format_word("about %s [%s, %s]", format_count((double)capacity.estimate).text,
                           fits.text, exceeds.text);
    }
    if (capacity.fits) {
        return capacity.exceeds ? format_word("[%s, %s]", fits.text, exceeds.text)
                                : format_word("at least %s", fits.text);
    }
    if (capacity.exceeds) {
        return format_word("under %s", exceeds.text);
    }
    return word_from(is_all_spoiled(budget, results) ? "spoiled" : "not measured");
}

void add_budget_table(struct page *page, const struct budget *budget,
                      const struct results *results) {
    page_add(page, (struct block){BLOCK_TABLES, .level = 3});
    struct table *table = page_add_table(page, "variant", budget->entries.count);
    table->title = budget_title(budget, results);
    table->heading = table->title.text;
    SAY(&table->subtitle,
        "In brackets: the last measured size that fits, and the first that does not");
    size_t typical = table_add_column(table, word_from("mean frame"));
    size_t p99 = table_add_column(table, word_from("p99 frame"));
    for (size_t i = 0; i < table->row_count; i++) {
        const struct entry_capacity *entry = &budget->entries.items[i];
        table->rows[i].label = entry->label;
        table->rows[i].cells[typical] = describe_capacity(entry->typical, budget, results);
        table->rows[i].cells[p99] = describe_capacity(entry->p99, budget, results);
    }
}
