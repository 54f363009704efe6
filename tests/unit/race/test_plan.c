/* The duels that selectors stand for. */
#include "race/planning.h"

static struct plan plan_of(struct selectors selectors, enum purpose purpose) {
    struct plan plan;
    assert_true(make_plan(&plan, selectors, purpose));
    return plan;
}

static size_t count_duels(const struct plan *plan, const char *scenario, size_t n, double active,
                          double churn) {
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_duel *duel = plan_at(plan, i);
        count += text_equal(duel->trial.scenario->name, scenario) && duel->trial.n == n &&
                 value_in(duel, "active") == active && value_in(duel, "churn") == churn;
    }
    return count;
}

TEST(lists_give_every_combination_once) {
    struct plan plan = plan_of(
        (struct selectors){.sizes = NAMES("10,20"),
                           .settings = NAMES("active=0.25,0.5", "churn=0,1", "active=0.75")},
        FOR_TIMING);
    assert_int_equal(plan.count, 12);
    for (size_t i = 0; i < 12; i++) {
        assert_int_equal(count_duels(&plan, "scattered", i & 1 ? 10 : 20,
                                     0.25 * (double)(1 + (i >> 2)), i & 2 ? 1 : 0),
                         1);
    }
    assert_false(plan.limits.default_sizes || has_further_duels(&plan));
    assert_int_equal(plan.limits.memory, (size_t)8 << 30);
    plan_free(&plan);
}

TEST(the_quick_preset_has_all_sizes_for_the_headline_and_sweeps_in_the_last_cache) {
    struct plan plan = plan_of((struct selectors){0}, FOR_TIMING);
    /* Items of 28 bytes in 16 KiB, 512 KiB, 4 MiB and 40 MiB, and the pattern's landmark. */
    const size_t sizes[] = {590, 19000, 100000, 150000, 1500000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(count_duels(&plan, "scattered", sizes[i], 0.5, 0.01), 1);
        assert_int_equal(count_duels(&plan, "clustered", sizes[i], 0.5, 0.01), i == 0 || i == 3);
    }
    assert_int_equal(count_duels(&plan, "scattered", 150000, 0.1, 0.01), 1);
    assert_int_equal(count_duels(&plan, "scattered", 150000, 0.5, 0.2), 1);
    assert_int_equal(plan.count, 5 + 2 + 5);
    assert_true(plan.seeks_thresholds);
    assert_int_equal(plan.limits.memory, (size_t)3 << 30);
    plan_free(&plan);
}

TEST(a_check_has_edge_cases_corners_and_counts_past_16_bits) {
    struct plan plan = plan_of((struct selectors){0}, FOR_CHECKING);
    assert_int_equal(count_duels(&plan, "edge_cases", 0, 0.5, 0.01), 1);
    assert_int_equal(count_duels(&plan, "clustered", 131, 0, 0.01), 1);
    for (size_t i = 0; i < plan.count; i++) {
        for (size_t j = 0; j < i; j++) {
            const struct planned_duel *a = plan_at(&plan, i), *b = plan_at(&plan, j);
            assert_true(trial_digest(&a->trial) != trial_digest(&b->trial) ||
                        a->frames != b->frames);
        }
    }
    size_t many_items = 0, many_frames = 0;
    for (size_t i = 0; i < plan.count; i++) {
        many_items += plan_at(&plan, i)->trial.n > 65536;
        many_frames += plan_at(&plan, i)->frames > 65536;
    }
    assert_int_equal(many_items, 1);
    assert_int_equal(many_frames, 1);
    plan_free(&plan);
}

TEST(variants_race_as_they_were_named) {
    struct plan plan =
        plan_of((struct selectors){.variants = NAMES("bitset", "flag_skip", "flag_skip"),
                                   .sizes = NAMES("10"),
                                   .baseline = "flag_skip"},
                FOR_TIMING);
    const struct planned_duel *duel = plan_at(&plan, 0);
    assert_int_equal(duel->variants.count, 3);
    assert_string_equal(duel->variants.variants[0]->name, "bitset");
    assert_int_equal(duel->baseline, 1);
    plan_free(&plan);
}

TEST(a_crossover_starts_from_a_rising_sweep_at_one_size) {
    struct plan plan = plan_of((struct selectors){.crossover = "churn"}, FOR_TIMING);
    const double values[] = {0, 0.01, 0.05, 0.2, 0.5};
    assert_int_equal(plan.count, COUNT_OF(values));
    for (size_t i = 0; i < plan.count; i++) {
        assert_near(value_in(plan_at(&plan, i), "churn"), values[i], 0);
        assert_int_equal(plan_at(&plan, i)->trial.n, 150000);
    }
    plan_free(&plan);
}

TEST(what_cannot_be_played_is_refused) {
    const struct selectors bad[] = {
        {.settings = NAMES("active=2")},
        {.crossover = "heap"},
        {.sizes = NAMES("10"), .crossover = "n"},
        {NAMES("particles", "pool"), NAMES("bitset")},
        {NAMES("history"), .scenarios = NAMES("tick"), .settings = NAMES("threads=2")},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct plan plan;
        assert_false(make_plan(&plan, bad[i], FOR_TIMING));
        plan_free(&plan);
    }
}

static uint64_t digest_of(struct selectors selectors) {
    struct plan plan = plan_of(selectors, FOR_TIMING);
    plan_free(&plan);
    return plan.digest;
}

TEST(the_digest_goes_by_the_duels_and_not_by_their_spelling) {
    const struct names size = NAMES("1000");
    uint64_t digest = digest_of((struct selectors){.sizes = size});
    assert_int_equal(digest_of((struct selectors){.settings = NAMES("n=1k", "active=0.5")}),
                     digest);
    const struct selectors others[] = {{.sizes = NAMES("1001")},
                                       {.sizes = size, .seed = "2"},
                                       {.sizes = size, .baseline = "bitset"},
                                       {.sizes = size, .variants = NAMES("bitset")},
                                       {.sizes = size, .settings = NAMES("active=0.4")}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_not_equal(digest_of(others[i]), digest);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_give_every_combination_once),
        cmocka_unit_test(
            the_quick_preset_has_all_sizes_for_the_headline_and_sweeps_in_the_last_cache),
        cmocka_unit_test(a_check_has_edge_cases_corners_and_counts_past_16_bits),
        cmocka_unit_test(variants_race_as_they_were_named),
        cmocka_unit_test(a_crossover_starts_from_a_rising_sweep_at_one_size),
        cmocka_unit_test(what_cannot_be_played_is_refused),
        cmocka_unit_test(the_digest_goes_by_the_duels_and_not_by_their_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
