/* The estimate of an array's cost, against lines that were counted by hand. */
#include "layout/invented_struct.h"

/* What any array that is touched costs, and any field of it that SIMD cannot be used on. */
#define ARRAY 0.02
#define SCALAR 0.01

static double cost_of(const struct invented *it, uint64_t leaves) {
    struct array_contents contents = contents_of(it, leaves);
    return array_cost(&contents, &it->model);
}

TEST(a_walk_in_order_pays_for_the_lines_that_it_crosses) {
    struct invented *it = invent(RECORD(4, 60, 192));
    struct system_usage *walk = add_system(it, IN_ORDER, 0x1, 1);
    assert_near(cost_of(it, 0x1), ARRAY + 4.0 / 64, 1e-9);
    assert_near(cost_of(it, 0x3), ARRAY + SCALAR + 1, 1e-9);
    /* One line in four, at the price of a stride. */
    assert_near(cost_of(it, 0x7), ARRAY + SCALAR + 1.5, 1e-9);
    assert_near(cost_of(it, 0x6), 0, 0);
    assert_near(cost_of(it, 0), 0, 0);
    walk->visits_per_item = 3;
    add_system(it, IN_ORDER, 0x1, 1);
    assert_near(cost_of(it, 0x1), 4 * (ARRAY + 4.0 / 64), 1e-9);
}

TEST(a_random_visit_pays_for_the_elements_that_straddle_two_lines) {
    struct invented *it = invent(RECORD(4, 4, 4));
    add_system(it, AT_RANDOM, 0x7, 1);
    /* Sixteen elements of 12 bytes fill three lines, and two of them straddle. */
    assert_near(cost_of(it, 0x7), ARRAY + 10 * (1 + 0.6 * 2 / 16), 1e-9);
}

TEST(padding_is_taken_only_where_it_pays) {
    struct invented *it = invent(RECORD(60));
    struct system_usage *system = add_system(it, IN_ORDER, 0x1, 1);
    assert_near(cost_of(it, 0x1), ARRAY + 60.0 / 64, 1e-9);
    system->is_random = true;
    assert_near(cost_of(it, 0x1), ARRAY + 10 * (1 + 0.08 * 2.0874628 /* log2(4.25) */), 1e-6);
}

TEST(a_stride_is_padded_by_a_sixth_at_most) {
    const size_t cases[][2] = {{1, 1},   {3, 3},   {7, 8},   {12, 12},   {14, 16},   {27, 27},
                               {28, 32}, {54, 54}, {55, 64}, {100, 100}, {120, 128}, {180, 192}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(padded_stride(cases[i][0]), cases[i][1]);
    }
}

TEST(contents_cost_the_same_however_they_were_put_together) {
    struct random random = random_stream(1, "contents");
    for (size_t turn = 0; turn < 100; turn++) {
        struct invented *it = invent_at_random(&random);
        uint64_t some = random_bits(&random);
        struct array_contents a = contents_of(it, some), b = contents_of(it, ~some), sum = {0};
        add_contents(&sum, &a, &b, &it->model);
        assert_near(array_cost(&sum, &it->model), cost_of(it, UINT64_MAX), 1e-9);
        add_leaf_to(&sum, &it->model, 0, -1);
        assert_near(array_cost(&sum, &it->model), cost_of(it, UINT64_MAX - 1), 1e-9);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_in_order_pays_for_the_lines_that_it_crosses),
        cmocka_unit_test(a_random_visit_pays_for_the_elements_that_straddle_two_lines),
        cmocka_unit_test(padding_is_taken_only_where_it_pays),
        cmocka_unit_test(a_stride_is_padded_by_a_sixth_at_most),
        cmocka_unit_test(contents_cost_the_same_however_they_were_put_together),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
