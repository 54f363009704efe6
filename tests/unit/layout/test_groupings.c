/* Which fields come to share an array. */
#include "layout/groupings.h"
#include "layout/invented_struct.h"

/* A letter for each leaf, with the groups lettered as they first appear. */
static const char *letters_of(const struct invented *it, struct grouping grouping) {
    char *letters = arena_allocate(&arena, it->item.leaves.count + 1, 1);
    char of_group[LEAF_LIMIT + 1] = {0}, next = 'A';
    for (size_t i = 0; i < it->item.leaves.count; i++) {
        if (!of_group[grouping.of_leaf[i]]) {
            of_group[grouping.of_leaf[i]] = next++;
        }
        letters[i] = of_group[grouping.of_leaf[i]];
    }
    return letters;
}

static struct invented *with_nested_struct(void) {
    struct debug_type *record = RECORD(4, 4);
    add_member(record, "pos", RECORD(4, 4));
    return invent(record);
}

TEST(fields_that_are_seldom_or_never_used_are_cold) {
    struct invented *it = invent(RECORD(4, 100, 4, 40));
    add_system(it, IN_ORDER, 0x5, 1);
    add_system(it, IN_ORDER, 0x8, 0.001);
    assert_memory_equal(split_hot_from_cold(&it->model).of_leaf, ((uint16_t[]){0, 1, 0, 1}), 8);
}

TEST(a_nested_struct_is_split_only_where_that_pays) {
    struct invented *it = with_nested_struct();
    add_system(it, AT_RANDOM, 0xf, 1);
    assert_string_equal(letters_of(it, split_by_field(&it->model)), "ABCC");
    it = with_nested_struct();
    add_system(it, IN_ORDER, 0x4, 1);
    assert_string_equal(letters_of(it, split_by_field(&it->model)), "ABCD");
}

TEST(the_search_joins_what_a_random_visit_uses_together) {
    struct invented *it = invent(RECORD(8, 8, 8, 8, 8, 8, 8));
    add_system(it, AT_RANDOM, 0x05, 1);
    add_system(it, AT_RANDOM, 0x0a, 1);
    add_system(it, IN_ORDER, 0x20, 1);
    assert_string_equal(letters_of(it, search_grouping(&it->model)), "ABABCDC");
}

static double total_cost(const struct invented *it, const struct grouping *grouping) {
    double cost = 0;
    for (size_t group = 0; group <= it->item.leaves.count; group++) {
        uint64_t leaves = 0;
        for (size_t i = 0; i < it->item.leaves.count; i++) {
            leaves |= (uint64_t)(grouping->of_leaf[i] == group) << i;
        }
        struct array_contents contents = contents_of(it, leaves);
        cost += array_cost(&contents, &it->model);
    }
    return cost;
}

TEST(the_search_gives_a_partition_that_no_single_move_improves) {
    struct random random = random_stream(1, "groupings");
    for (size_t turn = 0; turn < 400; turn++) {
        struct invented *it = invent_at_random(&random);
        size_t count = it->item.leaves.count;
        struct grouping found = search_grouping(&it->model);
        double cost = total_cost(it, &found);
        for (size_t i = 0; i < count; i++) {
            bool is_used = touches_per_item(&it->usage, i) > 0;
            assert_true(is_used ? found.of_leaf[i] < count : found.of_leaf[i] == count);
            struct grouping moved = found;
            for (size_t group = 0; is_used && group < count; group++) {
                moved.of_leaf[i] = (uint16_t)group;
                assert_true(total_cost(it, &moved) > cost - 1e-6);
            }
        }
        arena_free(&arena);
    }
}

TEST(lists_name_fields_or_their_members_and_the_rest_share_a_group) {
    const struct invented *it = with_nested_struct();
    const char *const good[][2] = {{"(a), (b)", "ABCC"},       {"(pos, a)", "ABAA"},
                                   {"(a, pos.b) (b)", "ABCA"}, {"(), (\"b\", b)", "ABAA"},
                                   {"(pos.a)", "AABA"},        {"", "AAAA"}};
    const char *const bad[] = {"(a, b", "a, b",  "(a), (a)", "(pos), (pos.a)", "(z)",
                               "(a.a)", "((a))", "(a))",     "(pos.z)"};
    struct grouping grouping;
    struct failure failure = {{0}};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_grouping(&grouping, good[i][0], &it->item, &arena, &failure));
        assert_string_equal(letters_of(it, grouping), good[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_grouping(&grouping, bad[i], &it->item, &arena, &failure));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_that_are_seldom_or_never_used_are_cold),
        cmocka_unit_test(a_nested_struct_is_split_only_where_that_pays),
        cmocka_unit_test(the_search_joins_what_a_random_visit_uses_together),
        cmocka_unit_test(the_search_gives_a_partition_that_no_single_move_improves),
        cmocka_unit_test(lists_name_fields_or_their_members_and_the_rest_share_a_group),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
