/* Probe lengths, from the inside: counted, not timed. */
#define cd_variant_manager_packed_simd packed_simd_under_test
#include "base/random.h"
#include "manager/packed_simd.c" // NOLINT(bugprone-suspicious-include)
#include "support.h"

enum { FULLEST = 512 * MOST_PER_BUCKET };

static double buckets_read_by_a_miss(const struct manager *manager) {
    size_t read = 0;
    for (size_t home = 0; home < manager->bucket_count; home++) {
        for (size_t step = 0; read++, bucket_at(manager, home, step)->passed; step++) {
        }
    }
    return (double)read / (double)manager->bucket_count;
}

TEST(probes_lifetime_short_under_endless_churn_of_strided_ids) {
    for (unsigned shift = 0; shift <= 44; shift += 4) {
        struct test_allocator allocator;
        test_allocator_start(&allocator, 0);
        struct manager *manager = create(&allocator.base, &(struct cd_manager_setup){0});
        struct random random = {shift};
        for (uint64_t serial = 0; serial < (uint64_t)30 * FULLEST; serial++) {
            if (manager->count == FULLEST) {
                uint64_t victim = manager->objects.headers[random_below(&random, FULLEST)].id;
                erase(manager, &victim, 1);
            }
            assert_true(insert(manager, &(struct cd_object){.id = serial << shift, .tag = 1}, 1));
        }
        assert_int_equal(manager->bucket_count, 512);
        assert_near(buckets_read_by_a_miss(manager), 1, 0.5);
        destroy(manager);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_lifetime_short_under_endless_churn_of_strided_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
