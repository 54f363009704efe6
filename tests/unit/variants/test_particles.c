/* Values worked out by hand, and the workload's promises about `active` and `churn`. */
#include "particles/particles.h"
#include "support.h"

static void switch_twice(const void *operations, const struct cd_allocator *allocator) {
    const struct cd_particles_operations *variant = operations;
    const struct cd_particle before[] = {
        {{0, 0, 0}, {1, 2, 3}}, {{10, 10, 10}, {0, 0, 0}}, {{20, 20, 20}, {4, 4, 4}}};
    const struct cd_particle after[] = {
        {{0, 0, 0}, {1, 2, 3}}, {{11, 10, 9}, {2, 0, -2}}, {{23, 22, 21}, {6, 4, 2}}};
    void *state = variant->create(allocator, before, (const bool[]){true, true, false}, 3);
    variant->switch_off(state, (const uint32_t[]){0, 0, 2}, 3);
    variant->switch_on(state, (const uint32_t[]){2, 2, 1}, 3);
    variant->advance(state, (struct cd_particle_step){{2, 0, -2}, 0.5f});
    struct cd_particle found[3];
    bool live[3];
    variant->export_all(state, found, live);
    assert_memory_equal(found, after, sizeof after);
    assert_true(!live[0] && live[1] && live[2]);
    variant->destroy(state);
}

TEST(identity_survives_swaps_and_switching_twice_is_harmless) {
    for_each_build("particles", switch_twice);
}

static size_t switched_off, switched_on;
static struct cd_particles_operations real;

static void count_off(void *state, const uint32_t *ids, size_t count) {
    switched_off += count;
    real.switch_off(state, ids, count);
}

static void count_on(void *state, const uint32_t *ids, size_t count) {
    switched_on += count;
    real.switch_on(state, ids, count);
}

TEST(active_and_churn_are_what_they_say) {
    struct cd_variant spy = *runnable_builds("particles").variants[0];
    real = *(const struct cd_particles_operations *)spy.operations;
    struct cd_particles_operations counting = real;
    counting.switch_off = count_off;
    counting.switch_on = count_on;
    spy.operations = &counting;

    const char *const scenarios[] = {"scattered", "clustered"};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct direct_run direct_run;
        switched_off = switched_on = 0;
        direct_run_open(&direct_run,
                        trial_named("particles", scenarios[i], 2000, "active=0.3 churn=0.01"), &spy,
                        0);
        assert_true(direct_run_play(&direct_run, 1000, 50));
        assert_int_equal(direct_run_observe(&direct_run, false).tally, 600);
        assert_near((double)switched_off, 6000, 50);
        assert_int_equal(switched_on, switched_off);
        direct_run_close(&direct_run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identity_survives_swaps_and_switching_twice_is_harmless),
        cmocka_unit_test(active_and_churn_are_what_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
