/* The further duels that close in on a change of lead, which the test puts at a known place. */
#include "invented_duel.h"
#include "race/judge/conclusions.h"
#include "race/plan/narrowing.h"
#include "race/planning.h"

enum { MOST_DUELS = 40 };

struct search {
    const char *parameter;
    double change;    /* the cure wins below this, and loses from there on */
    double untimed;   /* from here up to the change, nothing can be timed; or 0 */
    double low, high; /* the nearest values that were raced on both sides of the change */
    size_t further;
};

static void play(struct search *search, struct results *results,
                 const struct planned_duel *planned) {
    const struct workload *workload = planned->trial.workload;
    double value = value_in(planned, search->parameter);
    bool is_below = value < search->change;
    double time = is_below && search->untimed > 0 && value >= search->untimed ? 0 : 100;
    FOR_EACH(earlier, results->duels) {
        assert_true(setting_of(&earlier->params, "churn").number != value_in(planned, "churn") ||
                    duel_size(earlier) != value_in(planned, "n"));
    }
    struct duel_result *duel =
        add_judged_duel(results, (const char *const[]){workload->plain, workload->cure},
                        (double[]){time, is_below ? time / 2 : time * 2}, 2, 0);
    add_setting(results, duel, "n", value_in(planned, "n"));
    add_setting(results, duel, "churn", value_in(planned, "churn"));
    duel->narrows = planned->narrows;
    duel->about = (struct duel_about){.plain = workload->plain,
                                      .cure = workload->cure,
                                      .threshold = workload->threshold,
                                      .threshold_limit = workload->threshold_limit};
    search->low = is_below && value > search->low ? value : search->low;
    search->high = !is_below && (!search->high || value < search->high) ? value : search->high;
    draw_conclusions(results);
}

static struct search narrowed(struct selectors selectors, struct search search) {
    struct plan plan;
    assert_true(make_plan(&plan, selectors, FOR_TIMING));
    struct results results = {.plan.duels = plan.count};
    for (size_t i = 0; i < plan.count; i++) {
        play(&search, &results, plan_at(&plan, i));
    }
    struct planned_duel next;
    while ((plan.narrowed ? next_narrowing : next_threshold_duel)(&results, &plan, &next)) {
        assert_true(++search.further < MOST_DUELS);
        if (!plan.narrowed) {
            assert_int_equal(next.variants.count, 2);
            assert_string_equal(next.variants.variants[next.baseline]->name, "flag_skip");
            assert_string_equal(next.narrows, "churn");
        }
        play(&search, &results, &next);
    }
    results_free(&results);
    plan_free(&plan);
    return search;
}

static struct search along_sizes(const char *sizes, struct search search) {
    search.parameter = "n";
    return narrowed((struct selectors){.sizes = NAMES(sizes), .crossover = "n"}, search);
}

TEST(a_crossover_is_narrowed_to_five_percent_by_halving) {
    const double changes[] = {1001, 1234, 3000, 31623, 77777, 100000};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        struct search search = along_sizes("1k,100k", (struct search){.change = changes[i]});
        assert_true(search.high / search.low <= 1.05);
        /* Seven exact halvings would do; round values are a little off the middle. */
        assert_in_range(search.further, 5, 9);
    }
}

TEST(narrowing_ends_where_there_is_nothing_to_learn) {
    assert_int_equal(along_sizes("1k,100k", (struct search){.change = 10}).further, 0);
    struct search whole = along_sizes("2,9", (struct search){.change = 6});
    assert_true(whole.low == 5 && whole.high == 6);
    assert_int_equal(along_sizes("1k,100k", (struct search){.change = 5e4, .untimed = 2e3}).further,
                     1);
}

static struct search threshold_at(double change) {
    return narrowed((struct selectors){.sizes = NAMES("1k")}, (struct search){"churn", change});
}

TEST(a_threshold_is_narrowed_to_a_factor_of_two) {
    const double changes[] = {0.011, 0.07, 0.3, 1};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        struct search search = threshold_at(changes[i]);
        assert_true(search.high > 0 && search.high / search.low <= 2);
        assert_in_range(search.further, 3, 5);
    }
}

TEST(a_cure_that_always_pays_is_tried_at_the_limit_and_in_between) {
    struct search always = threshold_at(2);
    assert_near(always.low, 1, 0);
    assert_int_equal(always.further, 2);
    assert_int_equal(threshold_at(0.001).further, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossover_is_narrowed_to_five_percent_by_halving),
        cmocka_unit_test(narrowing_ends_where_there_is_nothing_to_learn),
        cmocka_unit_test(a_threshold_is_narrowed_to_a_factor_of_two),
        cmocka_unit_test(a_cure_that_always_pays_is_tried_at_the_limit_and_in_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
