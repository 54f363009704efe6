/* The choice of events, on made-up copies of the kernel's list of PMUs. */
#include "base/os/child.h"
#include "base/os/counter_events.h"
#include "support.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#ifdef HAVE_LIBPFM
#include <perfmon/pfmlib.h>
#endif

static struct counter_event events[COUNTER_COUNT];

static void choose_for(enum cpu_vendor vendor, unsigned family, int cpu, unsigned last_level,
                       const char *const *files) {
    struct word root = make_tree(files);
    choose_counter_events(
        &(struct counter_target){{.vendor = vendor, .family = family}, cpu, last_level, root.text},
        events);
    remove_tree(root);
}

static void assert_event(enum counter counter, uint32_t type, uint64_t config) {
    assert_string_not_equal(events[counter].name, "");
    assert_int_equal(events[counter].type, type);
    assert_int_equal(events[counter].config, config);
}

TEST(intel_uses_generic_events) {
    choose_for(VENDOR_INTEL, 6, 0, 3, (const char *const[]){"cpu/type", "4\n", NULL});
    assert_event(COUNTER_CYCLES, PERF_TYPE_HARDWARE, 0);
    assert_event(COUNTER_L1D_MISSES, PERF_TYPE_HW_CACHE, 0x10000);
    assert_event(COUNTER_LLC_MISSES, PERF_TYPE_HARDWARE, 3);
    assert_event(COUNTER_DTLB_MISSES, PERF_TYPE_HW_CACHE, 0x10003);
}

TEST(hybrid_intel_names_the_pmu_of_the_pinned_core) {
    const char *const files[] = {"cpu_core/type", "4\n",           "cpu_core/cpus",
                                 "0-11\n",        "cpu_atom/type", "10\n",
                                 "cpu_atom/cpus", "12-15,18\n",    NULL};
    choose_for(VENDOR_INTEL, 6, 11, 3, files);
    assert_event(COUNTER_INSTRUCTIONS, PERF_TYPE_HARDWARE, 0x400000001);
    choose_for(VENDOR_INTEL, 6, 18, 3, files);
    assert_event(COUNTER_INSTRUCTIONS, PERF_TYPE_HARDWARE, 0xa00000001);
    assert_event(COUNTER_DTLB_MISSES, PERF_TYPE_HW_CACHE, 0xa00010003);
    assert_true(events[COUNTER_L1D_MISSES].unknown_on_e_cores);
    assert_event(COUNTER_PAGE_FAULTS, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

TEST(amd_never_passes_l2_misses_off_as_the_last_level) {
    choose_for(VENDOR_AMD, 0x1a, 0, 3, NULL);
    assert_event(COUNTER_LLC_MISSES, PERF_TYPE_RAW, 0x4844);
    choose_for(VENDOR_AMD, 0x15, 0, 3, NULL);
    assert_string_equal(events[COUNTER_LLC_MISSES].name, "");
}

#if defined(HAVE_LIBPFM) && defined(__x86_64__)
struct encoding_request {
    struct word pmu;
    char event[128];
};

/* In a child, since libpfm can be made to take only one processor in a process. */
static void encode_event(const void *opaque, void *code) {
    const struct encoding_request *request = opaque;
    setenv("LIBPFM_FORCE_PMU", request->pmu.text, 1);
    pfm_pmu_encode_arg_t encoding = {.codes = code, .count = 1, .size = sizeof encoding};
    if (pfm_initialize() == PFM_SUCCESS) {
        pfm_get_os_event_encoding(request->event, PFM_PLM3, PFM_OS_NONE, &encoding);
    }
}

CHILD_JOB(encoding_job, encode_event, struct encoding_request, uint64_t);
#endif

TEST(amd_codes_agree_with_libpfm) {
#if defined(HAVE_LIBPFM) && defined(__x86_64__)
#define FROM_DRAM_ON_ZEN1 ":LS_MABRESP_LCL_DRAM:LS_MABRESP_LCL_RMT_DRAM"
#define FROM_DRAM ":LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"
    const struct {
        unsigned family;
        const char *pmu, *event;
        size_t added; /* its place among the events that are added, from 1 */
    } known[] = {
        {0x17, "amd64_fam17h_zen2", "DATA_CACHE_REFILLS_FROM_SYSTEM" FROM_DRAM},
        {0x17, "amd64_fam17h_zen2", "SOFTWARE_PREFETCH_DATA_CACHE_FILLS" FROM_DRAM, 1},
        {0x17, "amd64_fam17h_zen2", "HARDWARE_PREFETCH_DATA_CACHE_FILLS" FROM_DRAM, 2},
        {0x17, "amd64_fam17h_zen1", "SOFTWARE_PREFETCH_DATA_CACHE_FILLS" FROM_DRAM_ON_ZEN1, 1},
        {0x17, "amd64_fam17h_zen1", "HARDWARE_PREFETCH_DATA_CACHE_FILLS" FROM_DRAM_ON_ZEN1, 2},
        {0x19, "amd64_fam19h_zen3", "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:MEM_IO_LCL:MEM_IO_RMT"},
        {0x19, "amd64_fam19h_zen4", "ANY_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_NEAR:DRAM_IO_FAR"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        uint64_t code = 0;
        struct encoding_request request = {word_from(known[i].pmu)};
        text_append(request.event, sizeof request.event, "%s", known[i].event);
        child_run(&encoding_job, &request, &code);
        if (code == 0) {
            skip(); /* a libpfm from before this processor */
        }
        choose_for(VENDOR_AMD, known[i].family, 0, 3, NULL);
        const struct counter_event *event = &events[COUNTER_LLC_MISSES];
        assert_int_equal(event->type, PERF_TYPE_RAW);
        assert_int_equal(known[i].added ? event->added_configs[known[i].added - 1] : event->config,
                         code & 0xffff);
    }
#else
    skip();
#endif
}

TEST(apple_gets_the_generic_branch_misses_that_it_does_not_list) {
    choose_for(VENDOR_ARM, 0, 4, 2,
               (const char *const[]){"apple_firestorm_pmu/type", "9\n", "apple_firestorm_pmu/cpus",
                                     "4-7\n", "apple_firestorm_pmu/events/cycles", "event=0x0002\n",
                                     NULL});
    assert_event(COUNTER_CYCLES, 9, 2);
    assert_event(COUNTER_BRANCH_MISSES, PERF_TYPE_HARDWARE, 0x900000005);
    assert_string_equal(events[COUNTER_L1D_MISSES].name, "");
}

TEST(arm_takes_what_the_pinned_core_lists) {
    const char *const files[] = {"little/type",
                                 "8\n",
                                 "little/cpus",
                                 "0-3\n",
                                 "little/events/cpu_cycles",
                                 "event=0x0011\n",
                                 "little/events/br_mis_pred",
                                 "event=0x0010\n",
                                 "little/events/l2d_cache_refill",
                                 "event=0x0017\n",
                                 "big/type",
                                 "9\n",
                                 "big/cpus",
                                 "4-7\n",
                                 "big/events/br_mis_pred",
                                 "event=0x0010\n",
                                 "big/events/br_mis_pred_retired",
                                 "event=0x0022\n",
                                 "big/events/ll_cache_miss_rd",
                                 "event=0x0037\n",
                                 "big/events/dtlb_walk",
                                 "event=0x0034\n",
                                 NULL};
    choose_for(VENDOR_ARM, 0, 5, 3, files);
    assert_event(COUNTER_BRANCH_MISSES, 9, 0x22);
    assert_event(COUNTER_LLC_MISSES, 9, 0x37);
    assert_event(COUNTER_DTLB_MISSES, 9, 0x34);

    choose_for(VENDOR_ARM, 0, 0, 2, files);
    assert_event(COUNTER_CYCLES, 8, 0x11);
    assert_event(COUNTER_BRANCH_MISSES, 8, 0x10);
    assert_event(COUNTER_LLC_MISSES, 8, 0x17);
    assert_string_equal(events[COUNTER_DTLB_MISSES].name, "");
    choose_for(VENDOR_ARM, 0, 0, 3, files);
    assert_string_equal(events[COUNTER_LLC_MISSES].name, "");
}

int main(int argc, char **argv) {
    child_serve(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intel_uses_generic_events),
        cmocka_unit_test(hybrid_intel_names_the_pmu_of_the_pinned_core),
        cmocka_unit_test(amd_never_passes_l2_misses_off_as_the_last_level),
        cmocka_unit_test(amd_codes_agree_with_libpfm),
        cmocka_unit_test(apple_gets_the_generic_branch_misses_that_it_does_not_list),
        cmocka_unit_test(arm_takes_what_the_pinned_core_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
