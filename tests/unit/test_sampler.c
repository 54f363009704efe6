/* The order of a sample's steps, with a workload that only logs them. */
#include "pages.h"
#include "sampler.h"
#include "support.h"

enum { LOG_SIZE = 256 };

static char *log_of_steps;
static size_t most_prepared;

/* The linker sends calls of evict and preload here. */
void log_eviction(const struct heap *heap, size_t last_cache_bytes) __asm__("__wrap_evict");
void log_eviction(const struct heap *heap, size_t last_cache_bytes) {
    text_append(log_of_steps, LOG_SIZE, "%s ", heap && !last_cache_bytes ? "evict" : "?");
}

void log_preload(const struct heap *heap, size_t last_cache_bytes) __asm__("__wrap_preload");
void log_preload(const struct heap *heap, size_t last_cache_bytes) {
    text_append(log_of_steps, LOG_SIZE, "%s ", heap && !last_cache_bytes ? "preload" : "?");
}

static void *open_run(const struct stage *stage) {
    return (void *)stage;
}

static size_t prepare(void *run, size_t wanted) {
    (void)run;
    text_append(log_of_steps, LOG_SIZE, "prepare%zu ", size_min(wanted, most_prepared));
    return size_min(wanted, most_prepared);
}

static bool play(void *run, size_t frames) {
    text_append(log_of_steps, LOG_SIZE, "play%zu ", frames);
    return run != NULL;
}

static void sample_once(struct watch *watch, void *context) {
    struct rig rig = {.memory = SIZE_MAX};
    find_preset(NULL, &rig.preset, NULL);
    struct player player;
    struct player_buffers buffers = {0};
    player_open(&player,
                &(struct player_setup){&(struct arena){&rig, context, NULL}, NULL, watch,
                                       .buffers = &buffers, .crew = &(struct crew){.count = 1}});
    take_sample(&player, &(struct schedule){.frames = 3, .warm_up_frames = 2}, (struct elapsed){0},
                NULL);
}

static void assert_steps(const char *cache, size_t batch, const char *expected) {
    static const struct workload logger = {
        .item_bytes = 1, .open = open_run, .prepare = prepare, .play = play};
    struct trial trial = trial_make(&logger, &trace_scenario, 1, NULL);
    size_t index = parameter_index(&logger, "cache");
    assert_true(parameter_parse(parameter_at(&logger, index), cache, &trial.values[index], NULL));
    log_of_steps = pages_map_shared(LOG_SIZE);
    most_prepared = batch;
    assert_int_equal(watch_run(sample_once, &trial).status, STATUS_OK);
    assert_string_equal(log_of_steps, expected);
    pages_unmap_shared(log_of_steps, LOG_SIZE);
}

TEST(all_input_is_made_before_the_warm_up) {
    assert_steps("warm", 99, "prepare5 preload play2 play3 ");
}

TEST(input_that_comes_in_pieces_is_played_in_laps) {
    assert_steps("warm", 2, "prepare2 preload play2 prepare2 play2 prepare1 play1 ");
}

TEST(eviction_precedes_every_timed_frame) {
    assert_steps("cold", 99, "prepare5 play2 evict play1 evict play1 evict play1 ");
    assert_steps("cold", 1,
                 "prepare1 play1 prepare1 play1 prepare1 evict play1 prepare1 evict play1 prepare1 "
                 "evict play1 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_input_is_made_before_the_warm_up),
        cmocka_unit_test(input_that_comes_in_pieces_is_played_in_laps),
        cmocka_unit_test(eviction_precedes_every_timed_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
