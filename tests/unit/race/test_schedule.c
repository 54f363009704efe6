/* Schedules, for made-up costs of a frame. */
#include "base/random.h"
#include "race/measure/schedule.h"
#include "support.h"

#include <math.h>

enum { ENTRIES = 8 };

static const struct sampling_limits limits = {0.002, 0.005, 6, .settling_effort = 1};

static struct frame_cost cost_of(double seconds) {
    return (struct frame_cost){seconds, 1.2 * seconds, SIZE_MAX};
}

static void assert_sampled_alike(const struct schedule *one, const struct schedule *other) {
    assert_int_equal(one->frames, other->frames);
    assert_int_equal(one->warm_up_frames, other->warm_up_frames);
    assert_int_equal(rounds_for(one, &limits), rounds_for(other, &limits));
}

/* With one round more, a variant beat itself by 20% at the edge of the last cache. */
TEST(close_rivals_are_sampled_alike) {
    struct random random = random_stream(1, "costs");
    for (size_t trial = 0; trial < 1000; trial++) {
        struct frame_cost costs[ENTRIES];
        double fastest = INFINITY;
        for (size_t i = 0; i < ENTRIES; i++) {
            costs[i] = cost_of(expf(random_between(&random, -12, -5)));
            fastest = fmin(fastest, costs[i].timed);
        }
        struct schedule schedules[ENTRIES];
        choose_schedules(costs, ENTRIES, 1, &limits, schedules);
        for (size_t i = 0; i < ENTRIES; i++) {
            assert_near(schedules[i].frame_seconds, costs[i].in_all, 0);
            for (size_t j = 0; j < ENTRIES; j++) {
                double reach = costs[i].timed == fastest ? 2.9 : 1.4;
                if (costs[j].timed >= costs[i].timed && costs[j].timed < reach * costs[i].timed) {
                    assert_sampled_alike(&schedules[i], &schedules[j]);
                }
            }
        }
    }
}

TEST(a_distant_rival_has_its_own_schedule) {
    struct frame_cost costs[] = {cost_of(1e-2), cost_of(1.1e-6)};
    struct schedule schedules[2];
    choose_schedules(costs, 2, 4, &limits, schedules);
    assert_int_equal(schedules[0].frames, 4);
    assert_int_equal(rounds_for(&schedules[0], &limits), 1);
    assert_int_equal(schedules[1].frames, 456);
    assert_int_equal(rounds_for(&schedules[1], &limits), 6);
}

/* After eight frames, an array of 16 MiB was timed at twice its steady cost. */
TEST(a_long_turn_settles_for_many_frames_as_far_as_time_allows) {
    struct sampling_limits crowded = limits;
    crowded.has_long_turns = true;
    struct frame_cost costs[] = {cost_of(1e-5), cost_of(5e-4), cost_of(4e-3), cost_of(0.05)};
    const size_t settling_frames[] = {300, 64, 8, 0};
    struct schedule schedules[4];
    choose_schedules(costs, 4, 1, &limits, schedules);
    assert_int_equal(schedules[1].settling_samples, 0);
    choose_schedules(costs, 4, 1, &crowded, schedules);
    for (size_t i = 0; i < 4; i++) {
        assert_near((double)(schedules[i].settling_samples * schedules[i].frames),
                    (double)settling_frames[i], (double)settling_frames[i] / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(close_rivals_are_sampled_alike),
        cmocka_unit_test(a_distant_rival_has_its_own_schedule),
        cmocka_unit_test(a_long_turn_settles_for_many_frames_as_far_as_time_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
