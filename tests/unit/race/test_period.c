/* Periodic work, in made-up frame times. */
#include "base/random.h"
#include "race/measure/period.h"
#include "support.h"

enum { FRAMES = 2 * LONGEST_PERIOD };

/* `burst` frames in every `period` cost `cost`, and the others 1, all give or take 2%. */
static size_t length_for(size_t period, size_t burst, double cost, size_t usual, size_t step) {
    struct random random = random_stream(period, "jitter");
    double times[FRAMES];
    double excess[FRAMES];
    for (size_t i = 0; i < FRAMES; i++) {
        times[i] = ((i + 7) % period < burst ? cost : 1) * random_between(&random, 0.99, 1.01);
    }
    find_excess(times, FRAMES, excess);
    return even_sample_length(excess, FRAMES, usual, step);
}

TEST(a_sample_is_a_whole_number_of_periods) {
    for (size_t period = 2; period <= LONGEST_PERIOD; period++) {
        assert_int_equal(length_for(period, 1, 500, 1, 1), period);
    }
    assert_int_equal(length_for(60, 1, 500, 100, 1), 120);
    assert_int_equal(length_for(12, 1, 500, 8, 8), 24);
    assert_int_equal(length_for(2, 1, 1.3, 1, 1), 2);
    assert_in_range(length_for(100, 20, 5, 1, 1), 97, 100);
}

TEST(even_frames_and_trifles_leave_a_sample_as_it_is) {
    assert_int_equal(length_for(60, 1, 1, 3, 1), 3);
    assert_int_equal(length_for(100, 1, 2, 3, 1), 3);
    assert_int_equal(length_for(7, 1, 500, 5000, 1), 5000);
}

TEST(a_change_in_the_speed_of_the_machine_is_no_period) {
    assert_int_equal(length_for(FRAMES, 110, 1.6, 1, 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_is_a_whole_number_of_periods),
        cmocka_unit_test(even_frames_and_trifles_leave_a_sample_as_it_is),
        cmocka_unit_test(a_change_in_the_speed_of_the_machine_is_no_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
