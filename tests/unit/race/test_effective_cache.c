/* Latencies are at 2, 4, 8 and 16 MiB of a 32 MiB cache, and then from memory. */
#include "race/machine/probe.h"
#include "support.h"

TEST(a_cache_that_others_share_ends_where_most_loads_go_to_memory) {
    assert_int_equal(last_size_served((const double[]){16, 20, 141, 155, 175}, 4), 1);
    assert_int_equal(last_size_served((const double[]){16, 150, 30, 155, 175}, 4), 0);
    assert_int_equal(last_size_served((const double[]){190, 197, 189, 193, 242}, 4), 0);
}

TEST(tlb_misses_and_a_flat_curve_do_not_shrink_a_cache) {
    assert_int_equal(last_size_served((const double[]){11, 12, 14, 25, 85}, 4), 3);
    assert_int_equal(last_size_served((const double[]){50, 80, 80, 80, 80}, 4), 3);
    assert_int_equal(last_size_served((const double[]){0, 0, 0, 0, 0}, 4), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_that_others_share_ends_where_most_loads_go_to_memory),
        cmocka_unit_test(tlb_misses_and_a_flat_curve_do_not_shrink_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
