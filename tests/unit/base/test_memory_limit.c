/* Memory caps, on made-up copies of the kernel's cgroup files. */
#include "base/os/host.h"
#include "support.h"

#include <math.h>

#define MEMBERSHIP "proc/self/cgroup"
#define V1(path) ("sys/fs/cgroup/memory" path)
#define V2(path) ("sys/fs/cgroup" path)

static double limit_in(const char *const *files) {
    struct word root = make_tree(files);
    double limit = cgroup_memory_left(root.text);
    remove_tree(root);
    return limit;
}

#define LIMIT_IN(...) limit_in((const char *const[]){__VA_ARGS__, NULL})

TEST(the_tightest_of_a_group_and_those_above_it_counts) {
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/user/job\n", V2("/user/job/memory.max"), "max\n",
                         V2("/user/memory.max"), "3000\n", V2("/other/memory.max"),
                         "10\n") == 3000);
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/job\n", V2("/job/memory.max"), "3000\n",
                         V2("/job/memory.high"), "2000\n") == 2000);
    assert_true(LIMIT_IN(MEMBERSHIP, "5:cpu:/\n4:memory:/user/job\n0::/\n",
                         V1("/memory.limit_in_bytes"), "9223372036854771712\n",
                         V1("/user/job/memory.limit_in_bytes"), "1000\n") == 1000);
}

TEST(a_container_sees_its_own_group_at_the_top) {
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/\n", V2("/memory.max"), "500\n") == 500);
    assert_true(LIMIT_IN(MEMBERSHIP, "4:memory:/docker/1f\n", V1("/memory.limit_in_bytes"),
                         "600\n") == 600);
}

TEST(what_is_in_use_is_taken_off_but_for_what_the_kernel_can_reclaim) {
    const char *statistics = "anon 500\nfile 350\nshmem 50\ninactive_file 200\nactive_file "
                             "100\nslab_reclaimable 20\n";
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/\n", V2("/memory.max"), "1000\n", V2("/memory.current"),
                         "900\n", V2("/memory.stat"), statistics) == 420);
    assert_true(LIMIT_IN(MEMBERSHIP, "4:memory:/\n", V1("/memory.limit_in_bytes"), "1000\n",
                         V1("/memory.usage_in_bytes"), "900\n", V1("/memory.stat"),
                         "inactive_file 7\ntotal_inactive_file 200\ntotal_active_file 100\n") ==
                400);
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/\n", V2("/memory.high"), "1000\n", V2("/memory.current"),
                         "1200\n") == 0);
}

TEST(a_full_group_above_counts_though_its_limit_is_higher) {
    assert_true(LIMIT_IN(MEMBERSHIP, "0::/pod/job\n", V2("/pod/job/memory.max"), "1000\n",
                         V2("/pod/memory.max"), "5000\n", V2("/pod/memory.current"),
                         "4700\n") == 300);
}

TEST(without_a_cap_there_is_no_limit) {
    assert_true(isinf(LIMIT_IN(MEMBERSHIP, "0::/job\n", V2("/job/memory.max"), "max\n")));
    assert_true(isinf(limit_in(NULL)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_of_a_group_and_those_above_it_counts),
        cmocka_unit_test(a_container_sees_its_own_group_at_the_top),
        cmocka_unit_test(what_is_in_use_is_taken_off_but_for_what_the_kernel_can_reclaim),
        cmocka_unit_test(a_full_group_above_counts_though_its_limit_is_higher),
        cmocka_unit_test(without_a_cap_there_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
