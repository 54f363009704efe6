#include "output/report_input.h"

#include "common/storage.h"
#include "output/blame_text.h"
#include "output/budget_text.h"
#include "output/report_machines.h"
#include "output/report_profile.h"
#include "output/report_summary.h"
#include "output/sweep_text.h"
#include "output/toolchain_text.h"
#include "output/verdict_text.h"
#include "results/encoder.h"
#include "stats/verdict.h"

static json_t *words_for_entry(const struct entry_result *entry, struct arena *arena) {
    return json_pack(
        "{soso}", "speedup",
        encode_text(entry->speedup.estimate > 0 ? format_ratio(entry->speedup).text : NULL),
        "blame", encode_texts(entry->cache ? blame_in_full(entry->cache, arena) : (text_list){0}));
}

static bool opens_its_scenario(const struct duel_result *duel, const struct results *results) {
    const struct duel_result *first = results->duels.items;
    while (!is_same_scenario(first, duel)) {
        first++;
    }
    return first == duel;
}

static json_t *words_for_duel(const struct duel_result *duel, const struct results *results,
                              struct arena *arena) {
    const struct entry_result *winner = winner_of(duel);
    json_t *entries = json_array();
    FOR_EACH(entry, duel->entries) {
        json_array_append_new(entries, words_for_entry(entry, arena));
    }
    json_t *words = json_object();
    set_member(words, "verdict", encode_text(duel_verdict(duel).text));
    set_member(words, "winner", encode_text(winner ? winner->label : NULL));
    set_member(words, "why_no_winner", encode_text(winner ? NULL : why_no_winner(duel)));
    set_member(words, "scenario_verdict",
               encode_text(opens_its_scenario(duel, results) ? scenario_verdict(results, duel).text
                                                             : NULL));
    set_member(words, "toolchains", encode_texts(describe_toolchains(duel, arena)));
    set_member(words, "causes", words_for_causes(results, duel, arena));
    set_member(words, "entries", entries);
    return words;
}

static json_t *words_for_sweep(const struct sweep *sweep, const struct results *results,
                               struct arena *arena) {
    struct sweep_text text = describe_sweep(sweep, results, arena);
    return json_pack("{soso}", "sentences", encode_texts(text.sentences), "verdict",
                     encode_texts(sweep_verdict(sweep, results, arena)));
}

static json_t *words_for_budget(const struct budget *budget, const struct results *results) {
    json_t *entries = json_array();
    FOR_EACH(entry, budget->entries) {
        json_array_append_new(
            entries,
            json_pack("{ssss}", "typical", describe_capacity(entry->typical, budget, results).text,
                      "p99", describe_capacity(entry->p99, budget, results).text));
    }
    return json_pack("{soso}", "title", encode_text(budget_title(budget, results).text), "entries",
                     entries);
}

/* Each list has an item for each of those in the results. */
static json_t *words_for_run(const struct results *results, struct arena *arena) {
    json_t *duels = json_array();
    json_t *sweeps = json_array();
    json_t *budgets = json_array();
    FOR_EACH(duel, results->duels) {
        json_array_append_new(duels, words_for_duel(duel, results, arena));
    }
    FOR_EACH(sweep, results->sweeps) {
        json_array_append_new(sweeps, words_for_sweep(sweep, results, arena));
    }
    FOR_EACH(budget, results->budgets) {
        json_array_append_new(budgets, words_for_budget(budget, results));
    }
    return json_pack("{sososososo}", "profile", words_for_profile(results->profile, arena),
                     "summary", words_for_summary(results, arena), "duels", duels, "sweeps", sweeps,
                     "budgets", budgets);
}

char *make_report_input(const struct results *runs, const text_list *names, size_t count) {
    struct arena arena = {0};
    json_t *encoded_runs = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(encoded_runs, json_pack("{sososo}", "names", encode_texts(names[i]),
                                                      "results", encode(&results_type, &runs[i]),
                                                      "words", words_for_run(&runs[i], &arena)));
    }
    json_t *input =
        json_pack("{sssoso}", "winning_rule", describe_winning_rule().text, "runs", encoded_runs,
                  "side_by_side", words_side_by_side(runs, count, &arena));
    char *text = json_dumps(input, JSON_COMPACT);
    if (!text) {
        out_of_memory();
    }
    json_decref(input);
    arena_free(&arena);
    return text;
}
