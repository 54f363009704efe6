/* perf_event_open for real, with events that need no PMU. Skipped where the kernel forbids it. */
#include "base/os/clock.h"
#include "base/os/counters.h"
#include "base/os/pages.h"
#include "support.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct counter_event page_faults = {
    .name = "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS};
static const struct counter_event task_clock = {
    .name = "clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK};

static void open_or_skip(struct perf_group *group, const struct counter_event *events, size_t count,
                         int cpu) {
    if (perf_group_open(group, events, count, 0, cpu) != 0) {
        skip();
    }
}

__attribute__((no_sanitize("address"))) static void touch_pages(size_t count) {
    size_t page = (size_t)getpagesize();
    volatile char *pages = pages_map(count * page, false);
    madvise((void *)pages, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++) {
        pages[i * page] = 1;
    }
    pages_unmap((void *)pages, count * page);
}

TEST(only_what_happens_between_start_and_stop_is_counted) {
    struct perf_group group;
    open_or_skip(&group, &page_faults, 1, -1);
    for (size_t pages = 1000; pages <= 2000; pages += 1000) {
        touch_pages(300);
        perf_group_start(&group);
        touch_pages(pages);
        perf_group_stop(&group);
        touch_pages(300);
        double count = 0;
        perf_group_take(&group, &count);
        assert_near(count, (double)pages, 2);
    }
    perf_group_close(&group);
}

TEST(each_event_of_a_group_counts_exactly) {
    static volatile uint64_t watched[GROUP_LIMIT];
    struct counter_event events[GROUP_LIMIT];
    for (size_t i = 0; i < GROUP_LIMIT; i++) {
        events[i] = (struct counter_event){
            "write",        PERF_TYPE_BREAKPOINT, 0, (uintptr_t)&watched[i], HW_BREAKPOINT_LEN_8,
            HW_BREAKPOINT_W};
    }
    struct perf_group group;
    open_or_skip(&group, events, GROUP_LIMIT, -1);
    watched[1] = 0;
    perf_group_start(&group);
    for (size_t i = 0; i < 60; i++) {
        watched[(i >= 10) + (i >= 30)] = i;
    }
    perf_group_stop(&group);
    watched[2] = 0;
    double counts[GROUP_LIMIT];
    perf_group_take(&group, counts);
    perf_group_close(&group);
    for (size_t i = 0; i < GROUP_LIMIT; i++) {
        assert_near(counts[i], 10.0 * (double)(i + 1), 0);
    }
}

static void move_to(int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    assert_int_equal(sched_setaffinity(0, sizeof only, &only), 0);
}

static void work_for(double seconds) {
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    }
}

/* An event that is bound to one CPU has no counter while the thread is on another. */
TEST(an_event_that_never_ran_is_unknown_and_one_that_partly_ran_is_scaled) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int cpus[2] = {0};
    size_t found = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++) {
        cpus[found] = cpu;
        found += CPU_ISSET(cpu, &allowed) != 0;
    }
    if (found < 2) {
        skip();
    }
    struct perf_group group;
    open_or_skip(&group, &page_faults, 1, cpus[1]);
    move_to(cpus[0]);
    perf_group_start(&group);
    touch_pages(10);
    perf_group_stop(&group);
    double count = 0;
    perf_group_take(&group, &count);
    assert_true(isnan(count));

    struct perf_reading before = group.taken[0];
    perf_group_start(&group);
    work_for(0.02);
    move_to(cpus[1]);
    touch_pages(100);
    perf_group_stop(&group);
    perf_group_take(&group, &count);
    struct perf_reading after = group.taken[0];
    assert_near((double)(after.count - before.count), 100, 3);
    assert_true(after.enabled_ns - before.enabled_ns > after.running_ns);
    assert_near(count * (double)after.running_ns / (double)(after.enabled_ns - before.enabled_ns),
                (double)after.count, 1e-6);
    perf_group_close(&group);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void plan_with(struct counter_plan *plan, struct counter_event cycles,
                      struct counter_event llc) {
    struct perf_group group;
    open_or_skip(&group, &task_clock, 1, -1);
    perf_group_close(&group);
    const struct counter_event events[] = {cycles, task_clock, task_clock, task_clock,
                                           llc,    task_clock, page_faults};
    counter_plan_make(plan, events);
}

TEST(working_events_share_passes_and_a_missing_one_has_its_cause) {
    struct counter_plan plan;
    plan_with(&plan, task_clock, (struct counter_event){.name = ""});
    assert_int_equal(plan.pass_count, 2);
    assert_int_equal(plan.passes[1].count, 3);
    assert_int_equal(plan.passes[1].counters[1], COUNTER_DTLB_MISSES);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        assert_int_equal(plan.errors[i],
                         i == COUNTER_LLC_MISSES ? COUNTER_NO_EVENT : COUNTER_WORKS);
    }
}

TEST(cycles_that_read_zero_are_not_believed) {
    struct counter_plan plan;
    plan_with(&plan,
              (struct counter_event){.name = "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
              task_clock);
    assert_int_equal(plan.errors[COUNTER_CYCLES], COUNTER_DEAD_PMU);
}

TEST(an_event_that_an_e_core_lacks_has_the_true_cause) {
    struct counter_plan plan;
    plan_with(&plan, task_clock,
              (struct counter_event){.name = "unknown",
                                     PERF_TYPE_SOFTWARE,
                                     PERF_COUNT_SW_MAX + 99,
                                     .unknown_on_e_cores = true});
    assert_int_equal(plan.errors[COUNTER_LLC_MISSES], COUNTER_NOT_ON_E_CORES);
}

TEST(a_counter_of_three_events_has_a_pass_to_itself_and_is_their_sum) {
    struct counter_event thrice = page_faults;
    thrice.added_configs[0] = thrice.added_configs[1] = PERF_COUNT_SW_PAGE_FAULTS_MIN;
    struct counter_plan plan;
    plan_with(&plan, task_clock, thrice);
    assert_int_equal(plan.pass_count, 4);
    struct perf_group group;
    open_or_skip(&group, plan.passes[2].events, plan.passes[2].count, -1);
    perf_group_start(&group);
    touch_pages(100);
    perf_group_stop(&group);
    double event_counts[GROUP_LIMIT];
    perf_group_take(&group, event_counts);
    perf_group_close(&group);
    double counts[COUNTER_COUNT] = {[COUNTER_LLC_MISSES] = NAN};
    counter_pass_add_up(&plan.passes[2], event_counts, counts);
    assert_near(counts[COUNTER_LLC_MISSES], 300, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_happens_between_start_and_stop_is_counted),
        cmocka_unit_test(each_event_of_a_group_counts_exactly),
        cmocka_unit_test(an_event_that_never_ran_is_unknown_and_one_that_partly_ran_is_scaled),
        cmocka_unit_test(working_events_share_passes_and_a_missing_one_has_its_cause),
        cmocka_unit_test(cycles_that_read_zero_are_not_believed),
        cmocka_unit_test(an_event_that_an_e_core_lacks_has_the_true_cause),
        cmocka_unit_test(a_counter_of_three_events_has_a_pass_to_itself_and_is_their_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
