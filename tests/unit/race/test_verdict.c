/* The rules of a verdict, on made-up samples. */
#include "base/statistics.h"
#include "race/judge/stopping.h"
#include "race/judge/verdict.h"
#include "support.h"

enum { PROCESSES = 40, ROUNDS = 3 };

static struct arena arena;

/* Entry i takes ns[i], give or take `wobble` from process to process; 0 means skipped. */
static struct duel_result sampled(const double *ns, size_t count, double wobble) {
    static const char *const names[] = {"a", "b", "c", "d"};
    struct duel_result duel = blank_duel();
    duel.clock = TIMED_BY_CPU;
    duel.processes = PROCESSES;
    for (size_t i = 0; i < count; i++) {
        struct entry_result entry = blank_entry();
        entry.variant = entry.label = names[i];
        entry.status = ns[i] > 0 ? STATUS_OK : STATUS_SKIPPED;
        for (size_t process = 0; ns[i] > 0 && process < PROCESSES; process++) {
            struct process_samples *samples = LIST_APPEND(&arena, entry.samples);
            double drift = 1 + (double)process; /* which pairing must cancel */
            for (size_t round = 0; round < ROUNDS; round++) {
                double outlier = round == 0 && process == 0 && i == 0 ? 50 : 1;
                *LIST_APPEND(&arena, samples->cpu_ns) =
                    ns[i] * drift * outlier * ((process + i) % 2 ? 1 + wobble : 1);
            }
        }
        *LIST_APPEND(&arena, duel.entries) = entry;
    }
    return duel;
}

static const char *winner_among(const double *ns, size_t count, double wobble) {
    struct duel_result duel = sampled(ns, count, wobble);
    judge_duel(&duel, 0, &arena);
    return text_or(duel.winner, "none");
}

TEST(a_winner_must_clear_three_percent_against_every_rival) {
    assert_string_equal(winner_among((const double[]){103.5, 100, 200}, 3, 0), "b");
    assert_string_equal(winner_among((const double[]){102.5, 100, 200}, 3, 0), "none");
    assert_string_equal(winner_among((const double[]){110, 100}, 2, 0.01), "b");
    assert_string_equal(winner_among((const double[]){110, 100}, 2, 0.3), "none");
    assert_string_equal(winner_among((const double[]){0, 100}, 2, 0), "none");
}

TEST(contenders_are_those_not_shown_slower_and_the_baseline_is_one_that_ran) {
    struct duel_result duel = sampled((const double[]){0, 200, 101, 100}, 4, 0);
    judge_duel(&duel, 0, &arena);
    const struct entry_result *entries = duel.entries.items;
    assert_string_equal(duel.baseline, "b");
    assert_near(entries[3].speedup.estimate, 2, 1e-9);
    assert_true(!entries[0].contender && !entries[1].contender);
    assert_true(entries[2].contender && entries[3].contender);
}

TEST(a_spoiled_duel_has_no_winner_however_wide_the_lead) {
    struct duel_result duel = sampled((const double[]){400, 100}, 2, 0);
    duel.spoiled = true;
    judge_duel(&duel, 0, &arena);
    assert_null(duel.winner);
    assert_int_equal(duel.contenders.count, 2);
}

static enum outcome outcome_among(const double *ns, size_t count, double wobble) {
    struct duel_result duel = sampled(ns, count, wobble);
    duel.items_per_frame = 1;
    judge_duel(&duel, 0, &arena);
    return duel.outcome;
}

TEST(a_tie_is_shown_and_noise_is_not) {
    assert_int_equal(outcome_among((const double[]){101, 100, 300}, 3, 0.01), OUTCOME_TIE);
    assert_int_equal(outcome_among((const double[]){101, 100, 300}, 3, 0.2), OUTCOME_TOO_NOISY);
    assert_int_equal(outcome_among((const double[]){101, 0}, 2, 0), OUTCOME_NO_RIVAL);
}

static void keep_processes(struct duel_result *duel, size_t processes) {
    duel->processes = processes;
    FOR_EACH(entry, duel->entries) {
        entry->samples.count = processes;
    }
}

TEST(a_wide_gap_ends_an_entry_early_and_a_close_one_goes_on) {
    const struct stopping_rule rule = {.has_time_for_contenders = true};
    struct duel_result duel = sampled((const double[]){300, 106, 100}, 3, 0.01);
    keep_processes(&duel, 2);
    assert_int_equal(entries_to_time(&duel, rule), 0x7);
    keep_processes(&duel, 3);
    assert_int_equal(entries_to_time(&duel, rule), 0x6);
    assert_int_equal(entries_to_time(&duel, (struct stopping_rule){.has_time_for_all = true}), 0x7);
    keep_processes(&duel, 8);
    assert_int_equal(entries_to_time(&duel, rule), 0x6);
    assert_int_equal(entries_to_time(&duel, (struct stopping_rule){0}), 0x6);
    duel.entries.items[1].samples.items[0].cpu_ns.items[0] = 1;
    duel.entries.items[1].samples.items[0].cpu_ns.items[1] = 1;
    assert_int_equal(entries_to_time(&duel, (struct stopping_rule){0}), 0);
    duel = sampled((const double[]){300, 106, 100}, 3, 0.01);
    keep_processes(&duel, 30);
    assert_int_equal(entries_to_time(&duel, rule), 0);
}

TEST(narrowing_goes_on_until_each_rival_is_decided_against_the_baseline) {
    struct duel_result duel = sampled((const double[]){300, 310, 100, 900}, 4, 0.01);
    keep_processes(&duel, 3);
    struct stopping_rule rule = {.has_time_for_contenders = true};
    assert_int_equal(entries_to_time(&duel, rule), 0);
    rule.baseline = &duel.entries.items[0];
    rule.compared = ~(entry_set)0;
    assert_int_equal(entries_to_time(&duel, rule), 0x7);
    rule.compared = only_entry(2) | only_entry(3);
    assert_int_equal(entries_to_time(&duel, rule), 0);
}

/* The machine slows down from process to process, and the baseline saw only the first three. */
TEST(times_and_speed_ups_agree_though_an_entry_left_early) {
    struct duel_result duel = sampled((const double[]){300, 101, 100}, 3, 0);
    duel.entries.items[0].samples.count = 3;
    judge_duel(&duel, 0, &arena);
    const struct entry_result *entries = duel.entries.items;
    assert_near(entries[0].ns_per_frame / entries[2].ns_per_frame, 3, 1e-5);
    assert_near(entries[2].speedup.estimate, 3, 1e-5);
}

TEST(orders_are_balanced_for_place_and_for_predecessor) {
    for (size_t count = 1; count <= 9; count++) {
        size_t stands[9][9] = {{0}};
        size_t follows[9][9] = {{0}};
        for (size_t turn = 2 * count; turn < 4 * count; turn++) {
            size_t order[9];
            balanced_order(5, turn, count, order);
            for (size_t place = 0; place < count; place++) {
                stands[order[place]][place]++;
                follows[order[place]][order[place ? place - 1 : 0]] += place > 0;
            }
        }
        for (size_t i = 0; i < count * count; i++) {
            assert_int_equal(stands[i / count][i % count], 2);
            assert_int_equal(follows[i / count][i % count], i / count == i % count ? 0 : 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winner_must_clear_three_percent_against_every_rival),
        cmocka_unit_test(contenders_are_those_not_shown_slower_and_the_baseline_is_one_that_ran),
        cmocka_unit_test(a_spoiled_duel_has_no_winner_however_wide_the_lead),
        cmocka_unit_test(a_tie_is_shown_and_noise_is_not),
        cmocka_unit_test(a_wide_gap_ends_an_entry_early_and_a_close_one_goes_on),
        cmocka_unit_test(narrowing_goes_on_until_each_rival_is_decided_against_the_baseline),
        cmocka_unit_test(times_and_speed_ups_agree_though_an_entry_left_early),
        cmocka_unit_test(orders_are_balanced_for_place_and_for_predecessor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
