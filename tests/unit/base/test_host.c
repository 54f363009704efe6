/* The load that decides whether a machine is called busy. */
#include "base/os/host.h"
#include "support.h"

TEST(a_build_that_has_ended_is_no_load) {
    assert_true(lasting_load("2.75 1.14 0.72 1/86 8509") == 0);
}

TEST(a_moment_of_activity_is_no_load) {
    assert_true(lasting_load("0.25 0.10 0.05 9/86 8509") == 0.25);
}

TEST(work_that_goes_on_is_a_load) {
    assert_true(lasting_load("11.50 9.00 4.00 13/286 8509") == 11.5);
    assert_true(lasting_load("11.50 9.00 4.00 11/286 8509") == 10);
}

TEST(an_unreadable_file_gives_no_figure) {
    assert_true(lasting_load("") < 0);
    assert_true(lasting_load("2.75") < 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_that_has_ended_is_no_load),
        cmocka_unit_test(a_moment_of_activity_is_no_load),
        cmocka_unit_test(work_that_goes_on_is_a_load),
        cmocka_unit_test(an_unreadable_file_gives_no_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
