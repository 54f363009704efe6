#include "race/words/report_summary.h"

#include "present/struct_picture.h"
#include "race/judge/threshold.h"
#include "race/words/cause_text.h"
#include "race/words/summary.h"

#include <math.h>

static json_t *encode_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *encode_index(const struct results *results, const struct duel_result *duel) {
    return json_integer(duel - results->duels.items);
}

static json_t *encode_cause(const struct cause_text *cause) {
    json_t *lines = json_array();
    FOR_EACH(line, cause->lines) {
        json_array_append_new(lines, json_pack("{sososo}", "place", encode_text(line->place),
                                               "text", encode_text(line->text), "share",
                                               encode_text(line->share)));
    }
    return json_pack("{sosososo}", "slower", encode_text(cause->slower), "faster",
                     encode_text(cause->faster), "sentence", encode_text(cause->sentence), "lines",
                     lines);
}

json_t *words_for_causes(const struct results *results, const struct duel_result *duel,
                         struct arena *arena) {
    json_t *array = json_array();
    cause_text_list causes = describe_causes(results->probe, duel, arena);
    FOR_EACH(cause, causes) {
        json_array_append_new(array, encode_cause(cause));
    }
    return array;
}

static json_t *encode_row(const struct summary_row *row) {
    static const char *const roles[] = {
        [ROLE_PLAIN] = "plain",     [ROLE_CURE] = "cure", [ROLE_OTHER] = "other",
        [ROLE_LIBRARY] = "library", [ROLE_BEST] = "best", [ROLE_YOURS] = "yours"};
    json_t *json = json_object();
    set_member(json, "role", encode_text(roles[row->role]));
    set_member(json, "role_words", encode_text(row->role_words));
    set_member(json, "label", encode_text(row->entry->label));
    set_member(json, "phrase", encode_text(row->phrase));
    set_member(json, "is_tagged",
               json_boolean(!text_equal(row->entry->label, row->entry->variant)));
    set_member(json, "time", encode_text(row->time));
    set_member(json, "factor", encode_number(row->factor.estimate));
    set_member(json, "low", encode_number(row->factor.low));
    set_member(json, "high", encode_number(row->factor.high));
    set_member(json, "factor_text", encode_text(row->factor_words));
    set_member(json, "is_too_noisy", json_boolean(row->is_too_noisy));
    set_member(json, "cause", encode_text(row->cause));
    set_member(json, "why", row->why.sentence ? encode_cause(&row->why) : json_null());
    return json;
}

static json_t *encode_threshold(const struct results *results, const struct duel_result *start) {
    const struct threshold *threshold = threshold_of(results, start->pattern);
    if (!threshold) {
        return json_null();
    }
    const char *parameter = threshold->series.parameter;
    json_t *points = json_array();
    FOR_EACH(index, threshold->series.duels) {
        const struct duel_result *duel = &results->duels.items[*index];
        struct ratio gain = gain_in(duel);
        json_t *point = json_object();
        set_member(point, "duel", encode_index(results, duel));
        set_member(point, "value", encode_number(setting_of(&duel->params, parameter).number));
        set_member(point, "estimate", encode_number(gain.estimate));
        set_member(point, "low", encode_number(gain.low));
        set_member(point, "high", encode_number(gain.high));
        json_array_insert_new(points,
                              start->about.threshold_limit <
                                      setting_of(&start->params, parameter).number
                                  ? 0
                                  : json_array_size(points),
                              point);
    }
    bool is_bracketed = !isnan(threshold->pays + threshold->stops);
    json_t *json = json_object();
    set_member(json, "parameter", encode_text(parameter));
    set_member(json, "meaning", encode_text(meaning_of(start, parameter)));
    set_member(json, "plain", encode_text(start->about.plain));
    set_member(json, "cure", encode_text(start->about.cure));
    set_member(json, "low",
               encode_number(is_bracketed ? fmin(threshold->pays, threshold->stops) : NAN));
    set_member(json, "high",
               encode_number(is_bracketed ? fmax(threshold->pays, threshold->stops) : NAN));
    set_member(json, "points", points); /* ascending */
    return json;
}

json_t *words_for_summary(const struct results *results, struct arena *arena) {
    json_t *array = json_array();
    summary_list summaries = summarize_patterns(results, arena);
    FOR_EACH(summary, summaries) {
        json_t *rows = json_array();
        FOR_EACH(row, summary->rows) {
            json_array_append_new(rows, encode_row(row));
        }
        json_t *json = json_object();
        set_member(json, "pattern", encode_text(summary->duel->pattern));
        set_member(json, "question", encode_text(summary->question));
        set_member(json, "duel", encode_index(results, summary->duel));
        set_member(json, "setting", encode_text(summary->setting));
        set_member(json, "rows", rows);
        set_member(json, "answer", encode_texts(summary->answer));
        set_member(json, "recommended", encode_text(summary->duel->recommended));
        set_member(json, "notes", encode_texts(summary->notes));
        set_member(json, "struct", words_for_struct(summary->duel->about.user_struct, arena));
        set_member(json, "threshold", encode_threshold(results, summary->duel));
        json_array_append_new(array, json);
    }
    return array;
}
