/* The sizes that follow from made-up caches, and the time that a duel gets. */
#include "base/random.h"
#include "race/machine/build.h"
#include "race/plan/limits.h"
#include "support.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static const struct topology desktop = {.caches = {{1, 48 * KIB}, {2, 2 * MIB}, {3, 32 * MIB}},
                                        .cache_count = 3};

static struct limits limits_of(struct limit_choices choices) {
    struct limits limits;
    assert_true(parse_limits(&limits, &choices, &(struct failure){{0}}));
    return limits;
}

static const char *sizes_of(const char *preset, struct workload workload,
                            struct topology topology) {
    static struct sentence text;
    struct sizes sizes =
        default_sizes(limits_of((struct limit_choices){preset}).preset, &workload, &topology);
    text = (struct sentence){{0}};
    for (size_t i = 0; i < sizes.count; i++) {
        SAY(&text, "%s%zu", i ? " " : "", sizes.values[i]);
    }
    return text.text;
}

TEST(there_is_a_size_in_each_cache_and_one_past_them) {
    struct workload workload = {.item_bytes = 100};
    /* Half of L1 and of L2, a quarter of L3, and L3 times 2.5. */
    assert_string_equal(sizes_of("quick", workload, desktop), "250 10000 84000 840000");
    assert_string_equal(sizes_of("full", workload, desktop),
                        "31 250 1600 10000 30000 84000 340000 1300000");
    /* Unknown caches are taken to have 32 KiB, 1 MiB and 16 MiB. */
    assert_string_equal(sizes_of("quick", workload, (struct topology){0}), "160 5200 42000 420000");
    struct topology server = desktop;
    server.caches[2].bytes = 512 * MIB;
    workload.landmark_n = 777;
    assert_string_equal(sizes_of("quick", workload, server), "250 777 10000 130000 1000000");
}

TEST(a_users_sizes_follow_the_growth_of_its_memory) {
    struct workload map = {.cost_is_unknown = true, .growth = {4, 2}};
    assert_string_equal(sizes_of("quick", map, desktop), "78 510 1400 4600");
    map.growth.largest_size = 1290;
    assert_string_equal(sizes_of("quick", map, desktop), "78 510 1200");
    assert_string_equal(sizes_of("quick", (struct workload){.cost_is_unknown = true}, desktop),
                        "1000");
}

TEST(sizes_rise_and_none_is_a_power_of_two) {
    struct random random = random_stream(1, "sizes");
    const struct preset *preset = limits_of((struct limit_choices){"full"}).preset;
    for (size_t turn = 0; turn < 500; turn++) {
        struct workload workload = {.item_bytes = 1 + random_below(&random, 2000)};
        struct sizes sizes = default_sizes(preset, &workload, &desktop);
        assert_int_equal(sizes.level_count, 4);
        assert_int_equal(sizes.in_last_cache, sizes.by_level[2]);
        assert_true(sizes.in_last_cache * workload.item_bytes < 32 * MIB);
        assert_true(sizes.past_last_cache * workload.item_bytes > 32 * MIB);
        for (size_t i = 0; i < sizes.count; i++) {
            assert_true(sizes.values[i] > (i ? sizes.values[i - 1] : 0));
            assert_true(__builtin_popcountll(sizes.values[i]) > 1);
        }
    }
}

TEST(options_are_taken_within_their_ranges) {
    struct limits limits = limits_of((struct limit_choices){"full", "2s", "50fps", "0.01%"});
    assert_true(limits.preset->thorough);
    assert_near(limits.frame_limit, 2, 0);
    assert_near(limits.budget, 0.02, 1e-15);
    assert_near(limits.tolerance, 1e-4, 1e-15);
    assert_near(limits_of((struct limit_choices){0}).tolerance, 0, 0);
    assert_near(limits_of((struct limit_choices){.tolerance = ""}).tolerance, 1e-5, 0);
    const struct limit_choices bad[] = {{"fast"},           {.frame_limit = "0s"},
                                        {.budget = "2"},    {.budget = "3601s"},
                                        {.tolerance = "x"}, {.tolerance = "11%"}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_limits(&limits, &bad[i], &(struct failure){{0}}));
    }
}

TEST(a_frame_is_capped_only_at_sizes_that_the_user_did_not_ask_for) {
    double slowdown = build_is_fit_for_timing() ? 1 : 5;
    struct limits limits = limits_of((struct limit_choices){0});
    struct trial trial = trial_named("particles", "scattered", 2000000, "");
    assert_near(frame_limit_for(&limits, &trial), 2.05 * slowdown, 1e-9);
    limits.default_sizes = true;
    assert_near(frame_limit_for(&limits, &trial), 0.5 * slowdown, 1e-9);
    limits.frame_limit = 7;
    assert_near(frame_limit_for(&limits, &trial), 7, 0);
    assert_true(hang_limit_for(&limits, &trial) > 4 * 7);
}

TEST(duels_share_the_spare_time_up_to_a_limit_for_each) {
    struct limits limits = limits_of((struct limit_choices){0});
    assert_near(duel_time_for(&limits, 60, 0).for_contenders, 2, 1e-12);
    assert_near(duel_time_for(&limits, 60, 0).for_all, 0.125, 1e-12);
    assert_near(duel_time_for(&limits, 1, 0).for_contenders, 5, 0);
    assert_near(duel_time_for(&limits, 0, 0).for_all, 5, 0);
    assert_near(duel_time_for(&limits, 1, 12).for_contenders, 20, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_a_size_in_each_cache_and_one_past_them),
        cmocka_unit_test(a_users_sizes_follow_the_growth_of_its_memory),
        cmocka_unit_test(sizes_rise_and_none_is_a_power_of_two),
        cmocka_unit_test(options_are_taken_within_their_ranges),
        cmocka_unit_test(a_frame_is_capped_only_at_sizes_that_the_user_did_not_ask_for),
        cmocka_unit_test(duels_share_the_spare_time_up_to_a_limit_for_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
