/* Plays one variant in a plain loop, with nothing of a duel around it, and prints the nanoseconds
 * of a frame. Usage: plain-loop OPTION..., with options of `cacheduel run` that select one entry.
 */
#include "base/os/clock.h"
#include "base/statistics.h"
#include "cli/run.h"
#include "cli/session.h"
#include "race/worker/heap.h"
#include "race/worker/run_context.h"

#include <math.h>

#define WARM_UP_SECONDS 0.1
/* Frames are timed in batches of about this, so that the clock's own cost does not matter. */
#define BATCH_SECONDS 1e-4
/* Making input pushes a variant's data out of the caches, so slow frames come in batches too. */
#define LONGEST_BATCH_SECONDS 0.02
#define BATCH_FRAMES 16.0

enum { READINGS = 21 };
#define READING_SECONDS 0.003

struct loop {
    const struct workload *workload;
    void *run;
    size_t batch;
};

/* The seconds of a frame, in whole cycles that take at least `seconds` with their input. */
static double play_for(const struct loop *loop, double seconds, size_t cycle) {
    double end = wall_seconds() + seconds;
    double timed = 0;
    size_t frames = 0;
    while (wall_seconds() < end || frames % cycle != 0) {
        size_t ready = loop->workload->prepare(loop->run, loop->batch);
        int64_t before = wall_nanoseconds();
        int64_t start = wall_nanoseconds();
        if (ready == 0 || !loop->workload->play(loop->run, ready)) {
            exit(EXIT_FAULT);
        }
        timed += (double)(wall_nanoseconds() - start - (start - before)) * 1e-9;
        frames += ready;
    }
    return timed / (double)frames;
}

static double time_frames(const struct trial *trial, const struct cd_variant *variant) {
    const struct workload *workload = trial->workload;
    struct buffer input = {0}, output = {0}, exported = {0};
    struct heap_settings settings = {trial_heap(trial), 1, SIZE_MAX};
    struct heap *heap = heap_create(&settings);
    struct workload_context context = {trial,
                                       workload->make_world(trial),
                                       variant,
                                       heap_allocator(heap),
                                       &input,
                                       &output,
                                       &exported,
                                       &(struct failure){{0}},
                                       &(struct failure){{0}},
                                       .report = &(struct case_report){0}};
    /* A heap scatters its blocks over all that it expects, so it is told that as in a duel. */
    if (trial_heap(trial) != HEAP_SYSTEM) {
        workload->close(workload->open(&context));
        settings.expected = heap_usage(heap)->demand;
        heap_destroy(heap);
        context.allocator = heap_allocator(heap_create(&settings));
    }
    struct loop loop = {workload, workload->open(&context), 1};
    for (size_t i = workload->settling_frames ? workload->settling_frames(trial) : 0; i > 0; i--) {
        workload->play(loop.run, workload->prepare(loop.run, 1));
    }
    double first = fmax(play_for(&loop, WARM_UP_SECONDS / 10, 1), 1e-8);
    double slow_frames = fmin(BATCH_FRAMES, LONGEST_BATCH_SECONDS / first);
    loop.batch = (size_t)ceil(fmax(slow_frames, BATCH_SECONDS / first));
    play_for(&loop, WARM_UP_SECONDS, 1);
    double readings[READINGS];
    for (size_t i = 0; i < READINGS; i++) {
        readings[i] = play_for(&loop, READING_SECONDS, trial_cycle(trial));
    }
    return median(readings, READINGS) * 1e9;
}

int main(int argc, char **argv) {
    child_serve(argc, argv);
    struct failure failure;
    static struct options options;
    static struct session session;
    if (!add_builtins(&failure) ||
        !options_parse(&options, (const char *const *)argv + 1, (size_t)argc - 1, RUN_OPTIONS,
                       OPTIONS_ANYWHERE, &failure) ||
        !session_open(&session, &options, FOR_TIMING, &failure)) {
        fprintf(stderr, "plain-loop: %s\n", failure.text);
        return EXIT_USAGE;
    }
    const struct planned_duel *planned = plan_at(&session.plan, 0);
    struct run_request request = run_request_make(&session.plan, &planned->trial);
    team_start(&(struct thread_team){0}, &request.threads);
    printf("%.1f\n", time_frames(&planned->trial, planned->variants.variants[0]));
    session_close(&session);
    return EXIT_DONE;
}
