/* Which layout is recommended, on made-up times. */
#include "invented_duel.h"
#include "layout/recommendation.h"

/* The smallest change first. The last is a user's case, and no layout. */
static const char *const names[] = {"declared", "hot_cold", "soa", "by_hand"};

struct race {
    double ns[COUNT_OF(names)], wobble;
    bool spoiled;
};

static const char *recommended(struct race race) {
    struct results results = {.plan.duels = 1};
    struct struct_result user_struct = {.name = "Unit"};
    for (size_t i = 0; i + 1 < COUNT_OF(names); i++) {
        LIST_APPEND(&results.arena, user_struct.layouts)->variant = names[i];
    }
    struct duel_result *duel =
        add_judged_duel(&results, names, race.ns, COUNT_OF(names), race.wobble);
    add_setting(&results, duel, "n", 1000);
    duel->about.user_struct = &user_struct;
    duel->about.plain = names[0];
    duel->spoiled = race.spoiled;
    draw_conclusions_with_advice(&results);
    const char *variant = text_or(duel->recommended, "none");
    results_free(&results);
    return variant;
}

TEST(the_smallest_change_among_the_fastest_is_taken) {
    assert_string_equal(recommended((struct race){{500, 300, 100}}), "soa");
    assert_string_equal(recommended((struct race){{500, 104, 100}}), "soa");
    assert_string_equal(recommended((struct race){{500, 102, 100}}), "hot_cold");
    assert_string_equal(recommended((struct race){{104.5, 102, 100}}), "soa");
    assert_string_equal(recommended((struct race){{102, 101, 100}}), "declared");
    assert_string_equal(recommended((struct race){{100, 300, 500}}), "declared");
}

TEST(noise_makes_a_tie_of_a_small_gap_only) {
    assert_string_equal(recommended((struct race){{500, 104, 100}, 0.1}), "hot_cold");
    assert_string_equal(recommended((struct race){{104, 100, 300}, 0.3}), "declared");
    assert_string_equal(recommended((struct race){{110, 100, 300}, 0.3}), "hot_cold");
}

TEST(a_smaller_change_must_be_sure_to_be_close) {
    assert_string_equal(recommended((struct race){{500, 104, 100}, 0.3}), "soa");
}

TEST(only_a_layout_with_a_sound_time_and_a_rival_is_taken) {
    assert_string_equal(recommended((struct race){{500, 300, 0}}), "hot_cold");
    assert_string_equal(recommended((struct race){{500, 300, 400, 100}}), "hot_cold");
    assert_string_equal(recommended((struct race){{0, 300, 0}}), "none");
    assert_string_equal(recommended((struct race){{500, 300, 100}, .spoiled = true}), "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smallest_change_among_the_fastest_is_taken),
        cmocka_unit_test(noise_makes_a_tie_of_a_small_gap_only),
        cmocka_unit_test(a_smaller_change_must_be_sure_to_be_close),
        cmocka_unit_test(only_a_layout_with_a_sound_time_and_a_rival_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
