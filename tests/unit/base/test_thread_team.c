/* Which CPUs threads get, and that they stay there. */
#include "base/os/topology.h"
#include "support.h"

#include <hwloc.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>

TEST(threads_get_the_nearest_cores_before_any_second_hardware_thread) {
    struct topology topology;
    setenv("HWLOC_SYNTHETIC", "package:2 core:2 pu:2", 1);
    assert_true(topology_load(&topology, NULL, 2, &(struct failure){{0}}));
    unsetenv("HWLOC_SYNTHETIC");
    struct thread_placement placement;
    topology_place_threads(&topology, 5, &placement);
    assert_int_equal(placement.own_cores, 4);
    const int expected[] = {2, 1, 7, 5, 3};
    assert_memory_equal(placement.cpus, expected, sizeof expected);
    topology_free(&topology);
}

/* Two little cores, two big ones, and two favoured big ones that hwloc takes for a third kind. */
static void load_hybrid(struct topology *topology, int cpu) {
    hwloc_topology_t made;
    hwloc_topology_init(&made);
    hwloc_topology_set_synthetic(made, "core:6 pu:1");
    hwloc_topology_load(made);
    static const struct {
        unsigned long cpus;
        char *megahertz;
    } kinds[] = {{0x30, "3000"}, {0x03, "4800"}, {0x0c, "5000"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
        hwloc_bitmap_from_ulong(cpus, kinds[i].cpus);
        hwloc_cpukinds_register(made, cpus, (int)i, 1,
                                &(struct hwloc_info_s){"FrequencyMaxMHz", kinds[i].megahertz}, 0);
        hwloc_bitmap_free(cpus);
    }
    struct word folder = make_tree(NULL);
    struct word path = format_word("%s/hybrid.xml", folder.text);
    hwloc_topology_export_xml(made, path.text, 0);
    hwloc_topology_destroy(made);
    assert_true(topology_load(topology, path.text, cpu, &(struct failure){{0}}));
    remove_tree(folder);
}

TEST(threads_fill_their_own_kind_of_core_and_then_the_fastest) {
    const struct {
        int first, cpus[5];
        size_t on_first_kind;
    } cases[] = {{ANY_CPU, {3, 2, 1, 0, 5}, 4}, {4, {4, 5, 3, 2, 1}, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct topology topology;
        load_hybrid(&topology, cases[i].first);
        struct thread_placement placement;
        topology_place_threads(&topology, 5, &placement);
        assert_memory_equal(placement.cpus, cases[i].cpus, sizeof cases[i].cpus);
        assert_int_equal(placement.on_first_kind, cases[i].on_first_kind);
        topology_free(&topology);
    }
}

static void do_nothing(void *context) {
    *(bool *)context = true;
}

TEST(later_teams_run_on_the_pinned_cpus) {
    struct topology topology;
    assert_true(topology_load(&topology, NULL, ANY_CPU, &(struct failure){{0}}));
    struct thread_placement wanted = {0};
    bool enough = topology.usable_cpus >= 2;
    struct thread_team team;
    bool worked = false;
    if (enough) {
        topology_place_threads(&topology, 2, &wanted);
        assert_true(team_start(&team, &wanted));
        team_work_alone(&team, do_nothing, &worked);
    }
    topology_free(&topology);
    if (!enough) {
        skip();
    }
    cpu_set_t masks[2];
#pragma omp parallel num_threads(2)
    sched_getaffinity(0, sizeof *masks, &masks[omp_get_thread_num()]);
    assert_true(worked && wanted.cpus[0] != wanted.cpus[1]);
    for (size_t i = 0; i < 2; i++) {
        assert_true(CPU_COUNT(&masks[i]) == 1 && CPU_ISSET(wanted.cpus[i], &masks[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_get_the_nearest_cores_before_any_second_hardware_thread),
        cmocka_unit_test(threads_fill_their_own_kind_of_core_and_then_the_fastest),
        cmocka_unit_test(later_teams_run_on_the_pinned_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
