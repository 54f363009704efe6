/* What must hold for every pattern, scenario and variant. */
#include "support.h"

#include <math.h>

typedef void trial_test(struct trial trial, const struct cd_variant *variant);

static void for_each_trial(size_t n, bool all_variants, trial_test *test) {
    for (size_t p = 0; catalog_pattern(p); p++) {
        const struct workload *workload = catalog_pattern(p);
        struct variant_list builds = runnable_builds(workload->name);
        for (size_t s = 0; s < workload->scenario_count; s++) {
            struct trial trial = trial_named(workload->name, workload->scenarios[s].name, n, "");
            print_message("%s, %s\n", workload->name, trial.scenario->name);
            for (size_t i = builds.count, tested = 0; i-- > 0 && (all_variants || tested == 0);) {
                if (!excluded_from(workload, trial.scenario, builds.variants[i]) &&
                    (all_variants || builds.variants[i]->kind != CD_PEER)) {
                    test(trial, builds.variants[i]);
                    tested++;
                }
            }
        }
    }
}

static void fail_each_allocation(struct trial trial, const struct cd_variant *variant) {
    for (size_t failing = 1;; failing++) {
        struct direct_run direct_run;
        direct_run_open(&direct_run, trial, variant, failing);
        bool played = direct_run.run && direct_run_play(&direct_run, 4, 1);
        bool reached = direct_run.allocator.allocations >= failing;
        direct_run_close(&direct_run);
        assert_true(played != reached);
        if (!reached) {
            return;
        }
    }
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    for_each_trial(20, true, fail_each_allocation);
}

static uint64_t digest_after(struct trial trial, const struct cd_variant *variant, size_t frames,
                             size_t batch) {
    struct direct_run direct_run;
    direct_run_open(&direct_run, trial, variant, 0);
    assert_true(direct_run_play(&direct_run, frames, batch));
    uint64_t digest = direct_run_observe(&direct_run, false).digest;
    direct_run_close(&direct_run);
    return digest;
}

/* Verification prepares frame by frame and timing in batches, so this ties the two together. */
static void compare_batch_sizes(struct trial trial, const struct cd_variant *variant) {
    uint64_t one_by_one = digest_after(trial, variant, 45, 1);
    assert_int_equal(digest_after(trial, variant, 45, 7), one_by_one);
    assert_int_equal(digest_after(trial, variant, 45, 45), one_by_one);
}

TEST(frames_are_the_same_however_they_are_batched) {
    for_each_trial(100, true, compare_batch_sizes);
}

static void compare_frames_and_seeds(struct trial trial, const struct cd_variant *variant) {
    uint64_t tenth = digest_after(trial, variant, 10, 1);
    if (!trial.scenario->edge_cases) {
        assert_int_not_equal(digest_after(trial, variant, 11, 1), tenth);
        trial.seed++;
        assert_int_not_equal(digest_after(trial, variant, 10, 1), tenth);
    }
}

TEST(each_frame_and_each_seed_is_different) {
    for_each_trial(300, false, compare_frames_and_seeds);
}

static void assert_floats_are_normal(const struct observer *observer) {
    const struct record *records = observer->records.data;
    for (size_t i = 0; i < observer->records.used / sizeof *records; i++) {
        const struct record_kind *kind = records[i].kind;
        for (const struct record_field *field = kind->fields;
             kind->fields && field < kind->fields + kind->field_count; field++) {
            float value = 0;
            memcpy(&value,
                   (const char *)observer->values.data + records[i].value_at + field->offset,
                   sizeof value);
            assert_true(field->type != FIELD_FLOAT || value == 0 || isnormal(value));
        }
    }
}

static void play_for_long(struct trial trial, const struct cd_variant *variant) {
    if (trial.scenario->edge_cases) {
        return;
    }
    struct direct_run direct_run;
    direct_run_open(&direct_run, trial, variant, 0);
    assert_true(direct_run_play(&direct_run, 100, 100));
    size_t early_bytes = direct_run.allocator.bytes;
    for (size_t thousands = 0; thousands < 100; thousands++) {
        assert_true(direct_run_play(&direct_run, 1000, 1000));
        struct observer observer = direct_run_observe(&direct_run, true);
        assert_floats_are_normal(&observer);
        observer_free(&observer);
    }
    assert_in_range(direct_run.allocator.bytes, 1, 2 * early_bytes);
    direct_run_close(&direct_run);
}

TEST(after_100000_frames_floats_are_normal_and_memory_is_steady) {
    for_each_trial(20, false, play_for_long);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(frames_are_the_same_however_they_are_batched),
        cmocka_unit_test(each_frame_and_each_seed_is_different),
        cmocka_unit_test(after_100000_frames_floats_are_normal_and_memory_is_steady),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
