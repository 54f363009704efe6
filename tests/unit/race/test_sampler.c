/* The order of a sample's steps, with a workload that only logs them. */
#include "race/measure/sampler.h"
#include "support.h"

enum { LOG_SIZE = 256 };

struct sampling_request {
    struct run_request run;
    size_t most_prepared;
};

struct sampling_reply {
    struct supervision supervision;
    char log_of_steps[LOG_SIZE];
};

/* Set in the child. */
static char *log_of_steps;
static size_t most_prepared;

/* The linker sends calls of evict and preload here. */
void log_eviction(const struct instance *instance) __asm__("__wrap_evict");
void log_eviction(const struct instance *instance) {
    text_append(log_of_steps, LOG_SIZE, "%s ", instance->run ? "evict" : "?");
}

void log_preload(const struct instance *instance) __asm__("__wrap_preload");
void log_preload(const struct instance *instance) {
    text_append(log_of_steps, LOG_SIZE, "%s ", instance->run ? "preload" : "?");
}

static void *open_run(const struct workload_context *context) {
    return (void *)context;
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

static const struct workload logger = {
    .item_bytes = 1, .open = open_run, .prepare = prepare, .play = play};

static void sample_once(const void *opaque_request, void *opaque_reply) {
    const struct sampling_request *request = opaque_request;
    struct sampling_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    log_of_steps = reply->log_of_steps;
    most_prepared = request->most_prepared;
    struct run_context context = {&request->run, trial_make(&logger, &recording_scenario, 1, NULL),
                                  .team.count = 1};
    memcpy(context.trial.values, request->run.trial.values, sizeof context.trial.values);
    static const struct cd_variant variant = {.kind = CD_USER};
    struct instance instance;
    struct instance_buffers buffers = {0};
    instance_open(&instance, &(struct instance_setup){&context, &variant, &buffers});
    take_sample(&instance, &(struct schedule){.frames = 3, .warm_up_frames = 2},
                (struct elapsed){0}, NULL);
}

CHILD_JOB(sampling_job, sample_once, struct sampling_request, struct sampling_reply);

static void assert_steps(const char *cache, size_t batch, const char *expected) {
    struct sampling_request request = {{.hang_limit = 60, .memory = SIZE_MAX}, batch};
    size_t index = parameter_index(&logger, "cache");
    assert_true(parameter_parse(parameter_at(&logger, index), cache,
                                &request.run.trial.values[index], NULL));
    struct sampling_reply reply;
    assert_int_equal(supervisor_run(&sampling_job, &request, &reply).code, REASON_NONE);
    assert_string_equal(reply.log_of_steps, expected);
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

int main(int argc, char **argv) {
    child_serve(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_input_is_made_before_the_warm_up),
        cmocka_unit_test(input_that_comes_in_pieces_is_played_in_laps),
        cmocka_unit_test(eviction_precedes_every_timed_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
