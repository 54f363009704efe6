/* Where the fields of a grouping go in their arrays. */
#include "layout/invented_struct.h"
#include "layout/packing.h"

static struct item_layout packed(struct invented *it, struct grouping grouping, bool has_blocks) {
    return pack_layout(&grouping, has_blocks, &it->model, &it->file, &arena);
}

static struct layout_array as_one_array(struct invented *it) {
    struct item_layout layout = packed(it, (struct grouping){{0}}, false);
    assert_int_equal(layout.arrays.count, 1);
    return layout.arrays.items[0];
}

/* As in "b@0 a@8 /16". */
static const char *places_in(struct layout_array array) {
    const char *text = "";
    FOR_EACH(placed, array.fields) {
        text = arena_format(&arena, "%s%s@%zu ", text, placed->field->path, placed->offset);
    }
    return arena_format(&arena, "%s/%zu", text, array.bytes);
}

TEST(the_holes_of_a_declared_struct_are_closed) {
    struct invented *it = invent(RECORD(1, 8, 2, 4, 1));
    add_system(it, IN_ORDER, 0x1f, 1);
    assert_string_equal(places_in(as_one_array(it)), "b@0 d@8 c@12 a@14 e@15 /16");
    assert_int_equal(declared_layout(&it->item, &arena).arrays.items[0].bytes, 32);
}

TEST(used_fields_come_first_and_an_unused_one_fills_their_hole) {
    struct invented *it = invent(RECORD(80, 2, 4));
    add_system(it, IN_ORDER, 0x4, 1);
    assert_string_equal(places_in(as_one_array(it)), "c@0 b@4 a@8 /88");
}

TEST(a_field_of_two_systems_lies_between_those_that_each_has_alone) {
    struct invented *it = invent(RECORD(4, 4, 4));
    add_system(it, IN_ORDER, 0x3, 1);
    add_system(it, IN_ORDER, 0x5, 1)->visits_per_item = 2;
    assert_string_equal(places_in(as_one_array(it)), "c@0 a@4 b@8 /12");
}

TEST(an_element_is_padded_to_a_line_for_random_visits_only) {
    struct invented *it = invent(RECORD(28, 28));
    struct system_usage *system = add_system(it, IN_ORDER, 0x3, 1);
    assert_int_equal(as_one_array(it).bytes, 56);
    assert_int_equal(as_one_array(it).padded_to, 0);
    system->is_random = true;
    assert_int_equal(as_one_array(it).bytes, 64);
    assert_int_equal(as_one_array(it).padded_to, 64);
}

TEST(the_most_used_array_comes_first_and_a_block_has_eight_of_each_field) {
    struct invented *it = invent(RECORD(4, 2, 4, 4));
    add_system(it, IN_ORDER, 0xc, 1);
    struct item_layout layout = packed(it, (struct grouping){{0, 0, 1, 1}}, true);
    assert_int_equal(layout.arrays.count, 2);
    assert_string_equal(places_in(layout.arrays.items[0]), "c@0 d@4 /8");
    assert_string_equal(places_in(layout.arrays.items[1]), "a@0 b@32 /48");
}

TEST(an_array_is_not_named_as_another_member_of_the_storage_is) {
    struct debug_type *record = RECORD(4);
    add_member(record, "count", new_type(DEBUG_SIGNED, 4, 4));
    struct invented *it = invent(record);
    add_system(it, IN_ORDER, 0x2, 1);
    struct item_layout layout = packed(it, (struct grouping){{0, 1}}, false);
    assert_string_equal(layout.arrays.items[0].name, "count_2");
    assert_string_equal(layout.arrays.items[1].name, "a");
}

/* Returns how many leaves it holds. */
static size_t check_places(const struct layout_array *array) {
    size_t end = 0, leaves = 0;
    FOR_EACH(placed, array->fields) {
        assert_true(placed->offset >= end);
        assert_int_equal(placed->offset % placed->field->alignment, 0);
        assert_int_equal(array->bytes % placed->field->alignment, 0);
        end = placed->offset + placed->field->bytes * array->lanes;
        leaves += placed->field->leaf_count;
    }
    assert_true(0 < end && end <= array->bytes);
    return leaves;
}

TEST(every_leaf_has_one_aligned_place_among_its_group) {
    struct random random = random_stream(1, "packing");
    for (size_t turn = 0; turn < 300; turn++) {
        struct invented *it = invent_at_random(&random);
        size_t count = it->item.leaves.count, leaves = 0, array_of[LEAF_LIMIT] = {0};
        struct grouping grouping = {{0}};
        for (size_t i = 0; i < count; i++) {
            grouping.of_leaf[i] = (uint16_t)random_below(&random, 1 + turn % (count + 1));
        }
        bool has_blocks = random_chance(&random, 0.3);
        struct item_layout layout = packed(it, grouping, has_blocks);
        FOR_EACH(array, layout.arrays) {
            leaves += check_places(array);
        }
        assert_int_equal(leaves, count);
        for (size_t i = 0; i < count; i++) {
            assert_non_null(find_placed(&layout, it->item.leaves.items[i], &array_of[i]));
            assert_int_equal(layout.arrays.items[array_of[i]].lanes,
                             has_blocks && grouping.of_leaf[i] == 0 ? 8 : 1);
            for (size_t j = 0; j < i; j++) {
                assert_int_equal(array_of[i] == array_of[j],
                                 grouping.of_leaf[i] == grouping.of_leaf[j]);
            }
        }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_holes_of_a_declared_struct_are_closed),
        cmocka_unit_test(used_fields_come_first_and_an_unused_one_fills_their_hole),
        cmocka_unit_test(a_field_of_two_systems_lies_between_those_that_each_has_alone),
        cmocka_unit_test(an_element_is_padded_to_a_line_for_random_visits_only),
        cmocka_unit_test(the_most_used_array_comes_first_and_a_block_has_eight_of_each_field),
        cmocka_unit_test(an_array_is_not_named_as_another_member_of_the_storage_is),
        cmocka_unit_test(every_leaf_has_one_aligned_place_among_its_group),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
