#include "measure/process_run.h"

#include "common/random.h"
#include "measure/calibration.h"
#include "measure/frame_times.h"
#include "measure/stray_work.h"
#include "platform/clock.h"
#include "platform/other_threads.h"
#include "stats/statistics.h"

#include <math.h>

struct process_run {
    const struct measure_request *request;
    struct measure_reply *reply;
    struct run_context context;
    struct instance_buffers buffers;
    struct instance *instances;
    struct elapsed empty_lap;
};

static void open_instances(struct process_run *run) {
    const struct measure_request *request = run->request;
    /* Pages that are touched first are placed differently, so each entry takes its turn. */
    size_t order[ENTRY_LIMIT];
    balanced_order(digest_text(request->seed, "pages"), request->process, request->entry_count,
                   order);
    for (size_t i = 0; i < request->entry_count; i++) {
        size_t index = order[i];
        const struct entry_request *entry = &request->entries[index];
        struct instance *instance = &run->instances[index];
        size_t threads = find_other_threads(&run->context.team).count;
        instance_open(instance, &(struct instance_setup){
                                    .context = &run->context,
                                    .variant = catalog_variant(entry->variant),
                                    .buffers = &run->buffers,
                                    .entry = index,
                                    .heap_seed = digest_word(
                                        digest_word(request->seed, request->process), index),
                                    .expected = entry->usage.heap.demand,
                                    .thrashes = request->thrashes,
                                });
        instance->started_threads = find_other_threads(&run->context.team).count > threads;
        let_threads_finish(instance, 0);
    }
}

/* The first process chooses those that the request lacks. */
static void settle_schedules(struct process_run *run) {
    const struct measure_request *request = run->request;
    struct frame_cost costs[ENTRY_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < request->entry_count; i++) {
        const struct entry_request *entry = &request->entries[i];
        if (entry->schedule.frames == 0) {
            costs[count++] = find_frame_cost(&run->instances[i], &entry->usage, entry->most_frames,
                                             run->empty_lap);
        }
    }
    struct schedule chosen[ENTRY_LIMIT];
    choose_schedules(costs, count, trial_cycle(&run->context.trial), &request->limits, chosen);
    for (size_t i = 0, next = 0; i < request->entry_count; i++) {
        struct schedule given = request->entries[i].schedule;
        run->reply->entries[i].schedule = given.frames > 0 ? given : chosen[next++];
    }
}

static void run_rounds(struct process_run *run) {
    const struct measure_request *request = run->request;
    size_t rounds = request->limits.rounds;
    struct stray_work_watch watch = {0};
    for (size_t round = 0; round < rounds; round++) {
        /* An odd step, so that slow entries, which run the first round only, get other orders. */
        size_t order[ENTRY_LIMIT];
        balanced_order(digest_text(request->seed, "rounds"),
                       request->process * (rounds | 1) + round, request->entry_count, order);
        for (size_t i = 0; i < request->entry_count; i++) {
            struct entry_reply *entry = &run->reply->entries[order[i]];
            if (round < size_min(rounds_for(&entry->schedule, &request->limits),
                                 request->entries[order[i]].most_rounds)) {
                struct sample sample =
                    take_sample(&run->instances[order[i]], &entry->schedule, run->empty_lap, NULL);
                watch_for_stray_work(&watch, &run->instances[order[i]]);
                entry->cpu_ns[round] = sample.time.cpu_ns;
                entry->wall_ns[round] = sample.time.wall_ns;
                entry->rounds++;
                entry->stopwatch_ns = sample.stopwatch_ns;
                entry->samples_that_waited += sample.waited;
            }
        }
    }
}

static void count_events(struct process_run *run, size_t index) {
    const struct counter_plan *plan = &run->request->counters;
    struct instance *instance = &run->instances[index];
    struct entry_reply *entry = &run->reply->entries[index];
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        entry->counters[i] = NAN;
    }
    for (const struct counter_pass *pass = plan->passes; pass < plan->passes + plan->pass_count;
         pass++) {
        struct team_counters counters;
        if (!team_counters_open(&counters, pass, &run->context.team, instance_threads(instance))) {
            continue;
        }
        take_sample(instance, &entry->schedule, run->empty_lap, &counters);
        double sums[GROUP_LIMIT];
        team_counters_close(&counters, sums);
        for (size_t i = 0; i < pass->count; i++) {
            sums[i] /= (double)entry->schedule.frames;
        }
        counter_pass_add_up(pass, sums, entry->counters);
    }
}

static void examine_entries(struct process_run *run) {
    double *ns = run->reply->single_frame_ns;
    for (size_t i = 0; i < run->request->entry_count; i++) {
        const struct entry_request *entry = &run->request->entries[i];
        struct entry_reply *reply = &run->reply->entries[i];
        struct instance *instance = &run->instances[i];
        /* Apart from the timed samples, since starting and stopping counters costs microseconds. */
        if (entry->counts_events) {
            count_events(run, i);
        }
        if (entry->single_frames > 0) {
            time_frames_singly(instance, entry->schedule.warm_up_frames, entry->single_frames, ns);
            let_threads_finish(instance,
                               entry->schedule.frame_seconds * (double)entry->single_frames);
            ns += entry->single_frames;
        }
        if (entry->times_exports) {
            reply->exports = time_exports(instance, entry->usage.exported_bytes);
        }
        if (entry->takes_digest) {
            reply->frames_played = instance->frame;
            reply->digest = instance_digest(instance);
        }
        /* Last, since they play frames that other processes do not. */
        if (entry->times_phases) {
            reply->phases = time_phases(instance, &reply->schedule);
        }
        if (entry->checks_threads) {
            check_for_uncharged_work(instance, &entry->schedule, entry->charged);
        }
        /* A team's CPU time cannot be told from that of a variant's own threads. */
        reply->started_threads = instance->started_threads && run->context.team.count == 1;
    }
}

static bool wall_time_may_count(const struct process_run *run) {
    bool any_waited = false;
    for (size_t i = 0; i < run->request->entry_count; i++) {
        any_waited |= run->reply->entries[i].samples_that_waited > 0;
    }
    return any_waited || trial_by_wall_clock(&run->context.trial);
}

/* It closes no instance: the kernel frees the heaps faster than variants would. */
__attribute__((noinline)) static void measure_entries(const struct measure_request *request,
                                                      struct measure_reply *reply) {
    struct process_run run = {request, reply};
    supervisor_attach(&reply->supervision);
    run_context_open(&run.context, &request->run);
    run_context_start_threads(&run.context);
    run.instances = must_allocate(request->entry_count, sizeof *run.instances);
    run.empty_lap = measure_empty_lap();
    long blocked = times_blocked();
    double wall = wall_seconds();
    double cpu = cpu_seconds();
    open_instances(&run);
    settle_schedules(&run);
    run_rounds(&run);
    if (times_blocked() == blocked) {
        reply->busy = (struct elapsed){(wall_seconds() - wall) * 1e9, (cpu_seconds() - cpu) * 1e9};
    }
    calibration_time(reply->calibration_ns);
    examine_entries(&run);
    if (request->tests_for_neighbours && wall_time_may_count(&run)) {
        reply->team_waiting_ratio = team_waiting_ratio(&run.context.team);
    }
}

static void measure_in_child(const void *opaque, void *reply) {
    const struct measure_request *request = opaque;

    /* A child inherits the parent's stack address; this gives each another. */
    struct random random = {digest_word(request->seed, request->process)};
    volatile char padding[1 + 16 * random_below(&random, 256)];
    padding[0] = 0;
    measure_entries(request, reply);
    (void)padding[0];
}

struct measure_reply *run_measuring_process(const struct measure_request *request,
                                            struct reason *reason) {
    assert(request->entry_count > 0 && request->limits.rounds <= ROUND_LIMIT);
    struct child_job job = {measure_in_child, sizeof *request, sizeof(struct measure_reply)};
    for (size_t i = 0; i < request->entry_count; i++) {
        job.reply_bytes += request->entries[i].single_frames * sizeof(double);
    }
    struct measure_reply *reply = must_allocate(1, job.reply_bytes);
    *reason = supervisor_run(&job, request, reply);
    return reply;
}
