/* How far apart the answers and the records of two frames are. */
#include "race/verify/comparison.h"
#include "support.h"

#include <float.h>
#include <math.h>

#define ANSWER(name, type, element, ...)                                                           \
    answer_of(name, type, (element[]){__VA_ARGS__}, sizeof((element[]){__VA_ARGS__}))
#define FLOATS(...) ANSWER("values", CD_FLOATS, float, __VA_ARGS__)

static struct answer answer_of(const char *name, enum cd_answer_type type, void *values,
                               size_t bytes) {
    return (struct answer){word_from(name), type, {.data = values, .used = bytes}};
}

static struct frame_difference compare_answers(struct comparer *comparer, struct answer right,
                                               struct answer wrong) {
    struct observer observers[SIDES] = {{0}};
    observe_answers(&observers[TRUSTED], &right, 1);
    observe_answers(&observers[SUSPECT], &wrong, 1);
    return compare_frames(comparer, observers);
}

static double error_of(struct answer right, struct answer wrong) {
    struct comparer comparer = {"right"};
    struct frame_difference difference = compare_answers(&comparer, right, wrong);
    arena_free(&comparer.scales.arena);
    assert_int_equal(*difference.first.text != '\0', difference.error > 0);
    return difference.error;
}

TEST(a_floats_error_is_a_share_of_its_size_or_of_the_typical_one) {
    assert_near(error_of(FLOATS(1, 2, 3), FLOATS(1, 2, 3)), 0, 0);
    assert_near(error_of(FLOATS(0, 8, 99), FLOATS(0, 8, 100)), 0.01, 1e-12);
    assert_near(error_of(FLOATS(0, -8, 100), FLOATS(1, -8, 101)), 1.0 / 8, 1e-12);
    assert_near(
        error_of(ANSWER("sum", CD_DOUBLES, double, 4), ANSWER("sum", CD_DOUBLES, double, 3)), 0.25,
        1e-12);
}

TEST(a_marker_that_fills_an_array_does_not_hide_an_error) {
    assert_near(
        error_of(FLOATS(2, 4, FLT_MAX, FLT_MAX, FLT_MAX), FLOATS(1, 4, FLT_MAX, FLT_MAX, FLT_MAX)),
        0.25, 1e-12);
}

TEST(the_typical_size_is_the_largest_of_the_frames_so_far) {
    struct comparer comparer = {"right"};
    compare_answers(&comparer, FLOATS(1000), FLOATS(1000));
    assert_near(compare_answers(&comparer, FLOATS(1), FLOATS(2)).error, 1e-3, 1e-12);
    assert_near(compare_answers(&comparer, ANSWER("other", CD_FLOATS, float, 1),
                                ANSWER("other", CD_FLOATS, float, 2))
                    .error,
                0.5, 1e-12);
    arena_free(&comparer.scales.arena);
}

TEST(only_finite_floats_can_be_nearly_right) {
    assert_true(isinf(error_of(FLOATS(1), FLOATS(NAN))));
    assert_true(isinf(error_of(FLOATS(INFINITY), FLOATS(FLT_MAX))));
    assert_true(isinf(error_of(FLOATS(1, 2), FLOATS(1))));
    assert_true(isinf(error_of(FLOATS(1), FLOATS(1, 2))));
    assert_true(isinf(error_of(FLOATS(1), ANSWER("other", CD_FLOATS, float, 1))));
    assert_true(isinf(error_of(FLOATS(0), ANSWER("values", CD_INTEGERS, int64_t, 0))));
    assert_true(isinf(error_of(ANSWER("count", CD_INTEGERS, int64_t, 1000000000),
                               ANSWER("count", CD_INTEGERS, int64_t, 1000000001))));
    double of_signed_zero = error_of(FLOATS(0.0F), FLOATS(-0.0F));
    assert_true(of_signed_zero > 0 && of_signed_zero < 1e-100);
}

TEST(the_first_notable_difference_takes_the_place_of_a_slight_one) {
    struct comparer comparer = {"right", .notable_error = 0.1};
    struct frame_comparison comparison = {&comparer};
    NOTE(&comparison, 0.01, "a");
    NOTE(&comparison, 0.1, "b");
    assert_string_equal(comparison.difference.first.text, "a");
    assert_false(comparison.difference.is_notable);
    NOTE(&comparison, 0.2, "c");
    NOTE(&comparison, 0.5, "d");
    NOTE(&comparison, 0.01, "e");
    assert_string_equal(comparison.difference.first.text, "c");
    assert_true(comparison.difference.is_notable);
    assert_near(comparison.difference.error, 0.5, 0);
}

struct unit {
    float x;
    uint32_t health, unlisted;
};

static const struct record_field fields[] = {RECORD_FIELD(struct unit, x, FIELD_FLOAT),
                                             RECORD_FIELD(struct unit, health, FIELD_U32)};
static const struct record_kind unit_kind = {"unit", RECORD_OF(struct unit, fields)};

/* Units 1, 2 and 3 are right. The suspect shows those in `keys`, with `second` as unit 2. */
static double error_of_units(const char *keys, struct unit second) {
    struct unit units[] = {{10, 5}, {20, 5}, {30, 5}};
    struct observer observers[SIDES] = {{.keeps_records = true}, {.keeps_records = true}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        observe(&observers[TRUSTED], &unit_kind, i + 1, &units[i]);
    }
    units[1] = second;
    for (; *keys; keys++) {
        observe(&observers[SUSPECT], &unit_kind, *keys - '0', &units[(*keys - '1') % 3]);
    }
    struct comparer comparer = {"right"};
    double error = compare_frames(&comparer, observers).error;
    arena_free(&comparer.scales.arena);
    observer_free(&observers[TRUSTED]);
    observer_free(&observers[SUSPECT]);
    return error;
}

TEST(records_are_matched_by_key_in_any_order) {
    assert_near(error_of_units("312", (struct unit){20, 5}), 0, 0);
    assert_near(error_of_units("231", (struct unit){25, 5}), 0.2, 1e-12);
    assert_true(isinf(error_of_units("123", (struct unit){20, 6})));
    assert_true(isinf(error_of_units("123", (struct unit){20, 5, 1})));
    const char *const other_keys[] = {"", "12", "13", "1223", "1234", "126"};
    for (size_t i = 0; i < COUNT_OF(other_keys); i++) {
        assert_true(isinf(error_of_units(other_keys[i], (struct unit){20, 5})));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_floats_error_is_a_share_of_its_size_or_of_the_typical_one),
        cmocka_unit_test(a_marker_that_fills_an_array_does_not_hide_an_error),
        cmocka_unit_test(the_typical_size_is_the_largest_of_the_frames_so_far),
        cmocka_unit_test(only_finite_floats_can_be_nearly_right),
        cmocka_unit_test(the_first_notable_difference_takes_the_place_of_a_slight_one),
        cmocka_unit_test(records_are_matched_by_key_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
