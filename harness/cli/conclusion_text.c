#include "conclusion_text.h"

#include "conclusions.h"

#include <math.h>

struct sentence {
    char text[SENTENCE_SIZE];
    const char *parameter;
};

#define SAY(sentence, ...) text_append((sentence)->text, SENTENCE_SIZE, __VA_ARGS__)

static struct word format_value(const char *parameter, const json_t *value) {
    return text_equal(parameter, "n") ? format_count(json_number_value(value))
                                      : format_setting(value);
}

static void say_list(struct sentence *sentence, const json_t *items, const char *conjunction) {
    size_t count = json_array_size(items);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(items, i);
        const char *separator = i + 1 == count ? conjunction : ", ";
        SAY(sentence, "%s%s", i ? separator : "",
            json_is_string(item) ? json_string_value(item)
                                 : format_value(sentence->parameter, item).text);
    }
}

static void say_where(struct sentence *sentence, const json_t *values) {
    const json_t *last = json_array_get(values, json_array_size(values) - 1);
    if (json_array_size(values) > 1 && json_is_number(last)) {
        SAY(sentence, " from %s=%s to %s", sentence->parameter,
            format_value(sentence->parameter, json_array_get(values, 0)).text,
            format_value(sentence->parameter, last).text);
    } else {
        SAY(sentence, " at %s=", sentence->parameter);
        say_list(sentence, values, " and ");
    }
}

static json_t *describe_range(const char *parameter, const json_t *range, bool alone) {
    struct sentence sentence = {"", parameter};
    const json_t *contenders = json_object_get(range, "contenders");
    if (*text_at(range, "winner")) {
        SAY(&sentence, "%s wins%s", text_at(range, "winner"), alone ? " throughout," : "");
    } else if (json_array_size(contenders) == 1) {
        say_list(&sentence, contenders, "");
        SAY(&sentence, " had no rival");
    } else {
        SAY(&sentence, "Unresolved %s ", json_array_size(contenders) == 2 ? "between" : "among");
        say_list(&sentence, contenders, " and ");
    }
    say_where(&sentence, json_object_get(range, "values"));
    SAY(&sentence, ".");
    return text_or_null(sentence.text);
}

static json_t *describe_crossover(const char *parameter, const json_t *crossover, bool of_a_pair) {
    struct sentence sentence = {"", parameter};
    struct word low = format_value(parameter, json_object_get(crossover, "low"));
    struct word high = format_value(parameter, json_object_get(crossover, "high"));
    SAY(&sentence, "%s", of_a_pair ? "" : "The lead passes from ");
    say_list(&sentence, json_object_get(crossover, "from"), " or ");
    SAY(&sentence, "%s", of_a_pair ? " beats " : " to ");
    say_list(&sentence, json_object_get(crossover, "to"), " or ");
    if (of_a_pair) {
        SAY(&sentence, " at %s=%s, and loses to it at %s", parameter, low.text, high.text);
    } else {
        SAY(&sentence, " between %s=%s and %s", parameter, low.text, high.text);
    }
    if (json_array_size(json_object_get(crossover, "not_timed")) > 0) {
        SAY(&sentence, ", one of which has no time for ");
        say_list(&sentence, json_object_get(crossover, "not_timed"), " or ");
    }
    if (json_array_size(json_object_get(crossover, "unresolved")) > 0) {
        SAY(&sentence, "; in between, noise or a lead of under 3%% leaves it unresolved");
        say_where(&sentence, json_object_get(crossover, "unresolved"));
    }
    SAY(&sentence, ".");
    return text_or_null(sentence.text);
}

static void word_sweep(json_t *sweep) {
    const char *parameter = text_at(sweep, "parameter");
    const json_t *ranges = json_object_get(sweep, "ranges");
    const json_t *crossovers = json_object_get(sweep, "crossovers");
    const json_t *pairs = json_object_get(sweep, "baseline_crossovers");
    json_t *sentences = json_array();
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        json_array_append_new(sentences, describe_range(parameter, json_array_get(ranges, i),
                                                        json_array_size(ranges) == 1));
    }
    for (size_t i = 0; i < json_array_size(crossovers); i++) {
        json_array_append_new(sentences,
                              describe_crossover(parameter, json_array_get(crossovers, i), false));
    }
    put(sweep, "verdict", json_copy(sentences));
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        if (!is_among(json_array_get(pairs, i), crossovers)) {
            json_array_append_new(sentences,
                                  describe_crossover(parameter, json_array_get(pairs, i), true));
        }
    }
    put(sweep, "sentences", sentences);
}

static void put_title(json_t *series, const char *topic) {
    struct sentence title = {""};
    SAY(&title, "%s, %s, %s", text_at(series, "pattern"), text_at(series, "scenario"), topic);
    const char *separator = ", at ";
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(json_object_get(series, "fixed"), key, value) {
        SAY(&title, "%s%s=%s", separator, key, format_value(key, value).text);
        separator = ", ";
    }
    put(series, "title", text_or_null(title.text));
}

static void word_capacity(json_t *capacity) {
    double fits = number_at(capacity, "fits");
    double exceeds = number_at(capacity, "exceeds");
    double estimate = number_at(capacity, "estimate");
    struct sentence text = {""};
    if (!isnan(estimate)) {
        SAY(&text, "about %s [%s, %s]", format_count(estimate).text, format_count(fits).text,
            format_count(exceeds).text);
    } else if (!isnan(fits) && !isnan(exceeds)) {
        SAY(&text, "[%s, %s]", format_count(fits).text, format_count(exceeds).text);
    } else if (!isnan(fits)) {
        SAY(&text, "at least %s", format_count(fits).text);
    } else if (!isnan(exceeds)) {
        SAY(&text, "under %s", format_count(exceeds).text);
    } else {
        SAY(&text, "not measured");
    }
    put(capacity, "text", json_string(text.text));
}

static void word_budget(json_t *budget, const json_t *results) {
    const json_t *first = json_array_get(json_object_get(budget, "duels"), 0);
    const json_t *duel =
        json_array_get(json_object_get(results, "duels"), (size_t)json_integer_value(first));
    struct sentence topic = {""};
    SAY(&topic, "%s that fit in %g ms", item_word(duel, "items"),
        number_at(results, "budget_ns") / 1e6);
    put_title(budget, topic.text);
    const json_t *entries = json_object_get(budget, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        word_capacity(json_object_get(json_array_get(entries, i), "typical"));
        word_capacity(json_object_get(json_array_get(entries, i), "p99"));
    }
}

void word_conclusions(json_t *results, double budget) {
    if (budget > 0) {
        put(results, "budget_ns", figure_or_null(budget * 1e9));
    }
    draw_conclusions(results);
    const json_t *sweeps = json_object_get(results, "sweeps");
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        json_t *sweep = json_array_get(sweeps, i);
        struct sentence topic = {""};
        SAY(&topic, "by %s", text_at(sweep, "parameter"));
        put_title(sweep, topic.text);
        word_sweep(sweep);
    }
    const json_t *budgets = json_object_get(results, "budgets");
    for (size_t i = 0; i < json_array_size(budgets); i++) {
        word_budget(json_array_get(budgets, i), results);
    }
}

void budget_text_make(struct table_text *text, const json_t *budget) {
    static const char *const keys[] = {"typical", "p99"};
    const json_t *entries = json_object_get(budget, "entries");
    table_text_start(text, "variant", json_array_size(entries));
    text_append(text->title, SENTENCE_SIZE, "%s", text_at(budget, "title"));
    text_append(text->subtitle, SENTENCE_SIZE,
                "In brackets: the last measured size that fits, and the first that does not");
    text->column_count = COUNT_OF(keys);
    for (size_t c = 0; c < COUNT_OF(keys); c++) {
        text_append(text->headings[c].text, sizeof text->headings->text, "%s frame", keys[c]);
        for (size_t r = 0; r < text->row_count; r++) {
            const json_t *entry = json_array_get(entries, r);
            text->rows[r].label = text_at(entry, "label");
            text_append(text->rows[r].cells[c].text, sizeof text->rows->cells->text, "%s",
                        text_at(json_object_get(entry, keys[c]), "text"));
        }
    }
}
