#include "base/random.h"
#include "patterns/sort.h"
#include "support.h"

#include <stdlib.h>

TEST(keys_come_out_as_from_qsort_whichever_digits_differ) {
    static const uint64_t masks[] = {0, 0xff, 0x0f00, 0x0000ff0100000180, UINT64_MAX};
    struct random random = {7};
    for (size_t count = 0; count < 1000; count += 1 + count / 2) {
        for (size_t m = 0; m < COUNT_OF(masks); m++) {
            uint64_t keys[1000] = {0};
            uint64_t expected[1000] = {0};
            for (size_t i = 0; i < count; i++) {
                keys[i] = expected[i] = random_bits(&random) | ~masks[m];
            }
            sort_keys(keys, count);
            qsort(expected, count, sizeof *expected, compare_u64);
            assert_memory_equal(keys, expected, sizeof keys);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_come_out_as_from_qsort_whichever_digits_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
