/* Selectors as they are typed, against the built-in patterns. */
#include "race/planning.h"

static struct selection selection;

static bool selects(struct selectors selectors, bool timed) {
    struct failure failure = {{0}};
    bool made = selection_make(&selection, &selectors, NULL, timed, &failure);
    assert_true(made || *failure.text);
    selection.selectors = NULL;
    return made;
}

static const char *sizes_from(const char *typed) {
    static struct sentence text;
    if (!selects((struct selectors){.sizes = NAMES(typed)}, true)) {
        return "refused";
    }
    text = (struct sentence){{0}};
    for (size_t i = 0; i < selection.sizes.count; i++) {
        SAY(&text, "%s%.0f", i ? " " : "", selection.sizes.values[i]);
    }
    return text.text;
}

TEST(a_list_of_sizes_is_refused_where_it_could_be_one_number) {
    const char *const cases[][2] = {
        {"64k,1M,64000", "64000 1000000"},
        {"10,100,1000", "10 100 1000"},
        {"100,200,300", "100 200 300"},
        {"50,100", "50 100"},
        {"1000,500,100", "1000 500 100"},
        {"1.5k", "1500"},
        {"1,500", "refused"},
        {"100,000", "refused"},
        {"1,000,000", "refused"},
        {"10.000", "refused"},
        {"5,", "refused"},
        {"0", "refused"},
        {"1001M", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(sizes_from(cases[i][0]), cases[i][1]);
    }
}

TEST(patterns_keep_their_order_and_come_once) {
    assert_true(selects((struct selectors){NAMES("pool", "particles", "pool")}, true));
    assert_int_equal(selection.workload_count, 2);
    assert_ptr_equal(selection.workloads[0], workload_named("pool"));
    assert_ptr_equal(selection.workloads[1], workload_named("particles"));
    assert_int_equal(selection.seed, 1);
}

TEST(a_name_must_be_known_to_a_selected_pattern) {
    assert_true(selects((struct selectors){NAMES("pool", "particles"), NAMES("bitset")}, true));
    const struct selectors bad[] = {
        {NAMES("pool"), NAMES("bitset")},
        {NAMES("particle")},
        {NAMES("particles"), NAMES("bitset"), .baseline = "flag_skip"},
        {NAMES("particles"), .settings = NAMES("moving=1")},
        {NAMES("particles"), .settings = NAMES("active")},
        {NAMES("particles"), .crossover = "moving"},
        {.seed = "9007199254740992"},
        {.frames = "0"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(selects(bad[i], false));
    }
}

TEST(edge_cases_and_no_items_can_be_checked_but_not_timed) {
    const struct selectors cases[] = {{.scenarios = NAMES("edge_cases")}, {.sizes = NAMES("0")}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(selects(cases[i], false));
        assert_false(selects(cases[i], true));
    }
}

TEST(a_list_holds_each_value_once_up_to_its_limit) {
    struct value_list list = {0};
    for (size_t i = 0; i < (size_t)2 * SWEEP_LIMIT; i++) {
        assert_true(value_list_add(&list, (double)(i % SWEEP_LIMIT), &(struct failure){{0}}));
    }
    assert_false(value_list_add(&list, -1, &(struct failure){{0}}));
    assert_int_equal(list.count, SWEEP_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_sizes_is_refused_where_it_could_be_one_number),
        cmocka_unit_test(patterns_keep_their_order_and_come_once),
        cmocka_unit_test(a_name_must_be_known_to_a_selected_pattern),
        cmocka_unit_test(edge_cases_and_no_items_can_be_checked_but_not_timed),
        cmocka_unit_test(a_list_holds_each_value_once_up_to_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
