/* The paths that random ids seldom take, from the inside: counted, not timed. */
#define cd_variant_manager_flat_simd flat_simd_under_test
#include "base/random.h"
#include "manager/flat_simd.c" // NOLINT(bugprone-suspicious-include)
#include "support.h"

enum { HELD = 3000, CROWD = 5 * WINDOW };

static size_t count_passed(const struct manager *manager) {
    size_t passed = 0;
    for (size_t i = 0; i <= manager->homes / WINDOW; i++) {
        passed += manager->passed[i];
    }
    return passed;
}

static struct manager *manager_with_room(struct test_allocator *allocator, size_t count) {
    test_allocator_start(allocator, 0);
    struct manager *manager = create(&allocator->base, &(struct cd_manager_setup){0});
    assert_true(reserve(manager, count));
    return manager;
}

TEST(ids_with_the_last_home_spill_around_the_table_and_leave_no_trace) {
    struct test_allocator allocator;
    struct manager *manager = manager_with_room(&allocator, CROWD);
    uint64_t ids[CROWD] = {0};
    for (uint64_t id = 1; manager->count < CROWD; id++) {
        if (probe_for(manager, id).home == manager->homes - 1) {
            ids[manager->count] = id;
            assert_true(insert(manager, &(struct cd_object){.id = id, .tag = id}, 1));
        }
    }
    assert_int_equal(count_passed(manager), (1 + 2 + 3 + 4) * WINDOW);
    for (size_t erased = 0; erased < CROWD; erased++) {
        for (size_t i = 0; i < CROWD; i++) {
            assert_int_equal(find_single(manager, ids[i]), i < erased ? CD_NOT_FOUND : ids[i]);
        }
        erase(manager, (const uint64_t[]){ids[erased], ids[erased]}, 2);
    }
    assert_int_equal(manager->count + count_passed(manager), 0);
    destroy(manager);
}

TEST(ids_are_still_found_after_more_have_passed_a_window_than_its_count_holds) {
    enum { MOB = UINT8_MAX + 3 * WINDOW };
    struct test_allocator allocator;
    struct manager *manager = manager_with_room(&allocator, MOB);
    uint64_t ids[MOB] = {0};
    for (uint64_t id = 1; manager->count < MOB; id++) {
        if (probe_for(manager, id).home == 0) {
            ids[manager->count] = id;
            assert_true(insert(manager, &(struct cd_object){.id = id, .tag = id}, 1));
        }
    }
    for (size_t erased = 0; erased < MOB; erased++) {
        assert_int_equal(find_single(manager, ids[MOB - 1]), ids[MOB - 1]);
        erase(manager, &ids[erased], 1);
        assert_int_equal(find_single(manager, ids[erased]), CD_NOT_FOUND);
    }
    destroy(manager);
}

TEST(a_batch_finds_its_ids_however_few_of_them_are_held) {
    struct test_allocator allocator;
    struct manager *manager = manager_with_room(&allocator, HELD);
    for (uint64_t id = 1; id <= HELD; id++) {
        assert_true(insert(manager, &(struct cd_object){.id = id, .tag = id}, 1));
    }
    for (size_t spacing = 1; spacing < HELD; spacing += 1 + spacing / 4) {
        uint64_t keys[HELD], tags[HELD];
        for (size_t i = 0; i < HELD; i++) {
            keys[i] = tags[i] = i + 1 + (i % spacing == 0 ? 0 : HELD);
        }
        find(manager, keys, HELD, tags);
        for (size_t i = 0; i < HELD; i++) {
            assert_int_equal(tags[i], i % spacing == 0 ? i + 1 : CD_NOT_FOUND);
        }
    }
    destroy(manager);
}

TEST(few_ids_leave_their_window_under_endless_churn_of_strided_ids) {
    for (unsigned shift = 0; shift <= 44; shift += 4) {
        struct test_allocator allocator;
        struct manager *manager = manager_with_room(&allocator, HELD);
        struct random random = {shift};
        uint64_t ids[HELD];
        for (uint64_t serial = 0; serial < (uint64_t)30 * HELD; serial++) {
            uint64_t *id = &ids[serial < HELD ? serial : random_below(&random, HELD)];
            erase(manager, id, serial >= HELD);
            *id = serial << shift;
            assert_true(insert(manager, &(struct cd_object){.id = *id, .tag = 1}, 1));
        }
        assert_int_equal(manager->count, HELD);
        assert_in_range(count_passed(manager), 0, HELD / 4);
        destroy(manager);
    }
}

TEST(an_export_refills_an_empty_table_without_piling_up) {
    static struct cd_object objects[HELD];
    struct test_allocator allocator;
    struct manager *manager = manager_with_room(&allocator, 0);
    for (uint64_t id = 1; id <= HELD; id++) {
        assert_true(insert(manager, &(struct cd_object){.id = id, .tag = 1}, 1));
    }
    assert_int_equal(export_all(manager, objects), HELD);
    destroy(manager);
    manager = manager_with_room(&allocator, 0);
    for (size_t i = 0; i < HELD; i++) {
        assert_true(insert(manager, &objects[i], 1));
        assert_in_range(count_passed(manager), 0, HELD / 4);
    }
    assert_int_equal(manager->count, HELD);
    destroy(manager);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_with_the_last_home_spill_around_the_table_and_leave_no_trace),
        cmocka_unit_test(ids_are_still_found_after_more_have_passed_a_window_than_its_count_holds),
        cmocka_unit_test(a_batch_finds_its_ids_however_few_of_them_are_held),
        cmocka_unit_test(few_ids_leave_their_window_under_endless_churn_of_strided_ids),
        cmocka_unit_test(an_export_refills_an_empty_table_without_piling_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
