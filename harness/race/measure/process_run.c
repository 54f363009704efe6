#include "race/measure/process_run.h"

#include "base/os/clock.h"
#include "base/os/threads.h"
#include "base/random.h"
#include "base/statistics.h"
#include "race/judge/gap.h"
#include "race/measure/calibration.h"
#include "race/measure/sampler.h"
#include "race/worker/cache_state.h"

#include <math.h>

/* A second export can be this much faster just because its branches have been learned. */
#define LEARNING_FACTOR 2.0
/* A first one also takes the page faults of code that has not run yet. */
#define FIRST_CALL_SECONDS 2e-4

static double time_export(struct instance *instance) {
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    evict(instance); /* or the first would warm the caches for the second */
    cost_clock_start(&clock);
    instance_observe(instance, &(struct observer){.discards = true});
    return cost_clock_stop(&clock);
}

/* In the measuring process, of an instance that has not been observed yet. */
static struct export_times time_exports(struct instance *instance, size_t exported_bytes) {
    buffer_reserve(instance->context.exported, exported_bytes, 1); /* for its page faults */
    double first = time_export(instance);
    return (struct export_times){first, time_export(instance), instance->frame};
}

bool shows_deferred_work(struct export_times times, double frame_seconds) {
    return times.first > LEARNING_FACTOR * times.second + FIRST_CALL_SECONDS &&
           times.first - times.second > (WINNING_RATIO - 1) * frame_seconds * (double)times.frames;
}

/* --- Finds work that a variant's threads do outside its samples. A thread that polls for jobs is
 * asleep when its variant's sample ends, and so looks finished. */

/* Zero is valid. */
struct stray_work_watch {
    struct instance *suspect; /* the last to be sampled of those that started threads */
    double cpu_seconds, cpu_seconds_elsewhere; /* when the last sample of a user's variant ended */
};

/* More than a thread takes that only wakes up to look for work. */
#define STRAY_SECONDS 1e-4
#define STRAY_SHARE 0.2

/* A thread that polls at 30 Hz or more wakes up in this time. */
#define WAKE_UP_SECONDS 0.035
/* Frames for this long make work that stands out from the cost of polling. Their untimed part may
 * take far longer, so there is a limit to all the CPU time too. */
#define TIMED_SECONDS 0.01
#define MOST_CPU_SECONDS 0.1
/* The same work can take this much longer a moment later. */
#define NOISE_RATIO 2.0

/* After each sample. It stops the process, and blames the suspect, if other threads worked while a
 * built-in variant played: those start none. */
static void watch_for_stray_work(struct stray_work_watch *watch, struct instance *sampled) {
    if (sampled->started_threads) {
        watch->suspect = sampled;
    }
    if (!watch->suspect || sampled->setup.context->team.count > 1) {
        return;
    }
    double stray = cpu_seconds_elsewhere() - watch->cpu_seconds_elsewhere;
    double own = cpu_seconds() - watch->cpu_seconds;
    if (may_have_own_threads(sampled)) {
        watch->cpu_seconds_elsewhere += stray;
        watch->cpu_seconds += own;
    } else if (stray > STRAY_SECONDS + STRAY_SHARE * own) {
        instance_announce_frame(watch->suspect);
        supervisor_stop((struct reason){REASON_STRAY_WORK, .seconds = stray});
    }
}

static void pause_for_polling_threads(const struct instance *instance) {
    instance_announce_frames(instance, 1, WAKE_UP_SECONDS);
    sleep_seconds(WAKE_UP_SECONDS);
    let_threads_finish(instance, 0);
}

/* The share of a CPU that other threads take when they have no work. */
static double idle_load(const struct instance *instance) {
    pause_for_polling_threads(instance); /* what is waiting now may be a rival's */
    double start = wall_seconds();
    double before = cpu_seconds_elsewhere();
    pause_for_polling_threads(instance);
    return (cpu_seconds_elsewhere() - before) / (wall_seconds() - start);
}

/* Returns how many. The schedule's own samples may be far too short. */
static double play_many_frames(struct instance *instance, struct schedule schedule,
                               double frame_seconds) {
    double cpu_limit = cpu_seconds() + cpu_seconds_elsewhere() + MOST_CPU_SECONDS;
    double frames = 0;
    schedule.warm_up_frames = 0;
    do {
        take_sample(instance, &schedule, (struct elapsed){0}, NULL);
        frames += (double)schedule.frames;
        schedule.frames *= 2;
    } while (frames * frame_seconds < TIMED_SECONDS &&
             cpu_seconds() + cpu_seconds_elsewhere() < cpu_limit);
    return frames;
}

/* For each frame; 0 if it could be noise. */
static double uncharged_seconds(struct instance *instance, const struct schedule *schedule,
                                struct elapsed charged) {
    double load = idle_load(instance);
    double start = wall_seconds();
    double before = cpu_seconds_elsewhere();
    double frames = play_many_frames(instance, *schedule, charged.wall_ns * 1e-9);
    pause_for_polling_threads(instance);
    double work = cpu_seconds_elsewhere() - before;

    double explained =
        load * (wall_seconds() - start) + frames * (charged.wall_ns - charged.cpu_ns) * 1e-9;
    double noticeable = STRAY_SECONDS + STRAY_SHARE * frames * charged.wall_ns * 1e-9;
    return work > NOISE_RATIO * explained + noticeable ? (work - explained) / frames : 0;
}

/* For a thread that sleeps through the rivals' samples too. Plays many more frames, and stops the
 * process if other threads do more work for each than the samples were `charged` with. */
static void check_for_uncharged_work(struct instance *instance, const struct schedule *schedule,
                                     struct elapsed charged) {
    /* One finding could be an interrupt. */
    if (uncharged_seconds(instance, schedule, charged) > 0) {
        double again = uncharged_seconds(instance, schedule, charged);
        if (again > 0) {
            supervisor_stop((struct reason){REASON_UNCHARGED_WORK, .seconds = again});
        }
    }
}

/* --- The rounds of samples, and what follows them. */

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
    const struct cd_variant *variants[ENTRY_LIMIT];
    for (size_t i = 0; i < request->entry_count; i++) {
        variants[i] = run_load_variant(&request->run, &request->entries[i].variant, i);
    }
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
                                    .variant = variants[index],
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

    /* Each gets another stack address, even where the system would give all the same. */
    struct random random = {digest_word(request->seed, request->process)};
    volatile char padding[1 + 16 * random_below(&random, 256)];
    padding[0] = 0;
    measure_entries(request, reply);
    (void)padding[0];
}

CHILD_JOB(measuring_job, measure_in_child, struct measure_request, struct measure_reply);

struct measure_reply *run_measuring_process(const struct measure_request *request,
                                            struct reason *reason) {
    assert(request->entry_count > 0 && request->limits.rounds <= ROUND_LIMIT);
    struct child_job job = measuring_job;
    for (size_t i = 0; i < request->entry_count; i++) {
        job.reply_bytes += request->entries[i].single_frames * sizeof(double);
    }
    struct measure_reply *reply = must_allocate(1, job.reply_bytes);
    *reason = supervisor_run(&job, request, reply);
    return reply;
}
