#include "race/measure/timing_worker.h"

#include "base/os/clock.h"
#include "base/random.h"
#include "base/statistics.h"
#include "race/measure/calibration.h"

#include <math.h>

/* --- Finds work that a variant's threads do outside its samples. A thread that polls for jobs is
 * asleep when its variant's sample ends, and so looks finished. */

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

static void pause_for_polling_threads(const struct instance *instance) {
    instance_announce_frames(instance, 1, WAKE_UP_SECONDS);
    sleep_seconds(WAKE_UP_SECONDS);
    let_threads_finish(instance, 0);
}

/* The share of a CPU that other threads take when they have no work. */
static double idle_load(const struct instance *instance) {
    pause_for_polling_threads(instance); /* for the work that is waiting */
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

/* Plays many more frames, and stops the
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

/* --- The steps. */

size_t single_frames_before(const struct measure_request *request, size_t entry) {
    size_t frames = 0;
    for (size_t i = 0; i < entry; i++) {
        frames += request->entries[i].single_frames;
    }
    return frames;
}

struct timing_worker {
    const struct measure_request *request;
    struct measure_reply *reply;
    struct run_context context;
    struct instance_buffers buffers;
    const struct cd_variant *variants[ENTRY_LIMIT];
    struct instance *instances;
    struct elapsed empty_lap;
};

static void start(struct timing_worker *worker, entry_set members) {
    const struct measure_request *request = worker->request;
    supervisor_attach(&worker->reply->supervision);
    run_context_open(&worker->context, &request->run);
    run_context_start_threads(&worker->context); /* first, for threads that constructors start */
    on_allocation(NULL, NULL);                   /* the input of timed frames has the usual pages */
    for (size_t i = 0; i < request->entry_count; i++) {
        if (members & only_entry(i)) {
            worker->variants[i] = run_load_variant(&request->run, &request->entries[i].variant, i);
        }
    }
    worker->instances = must_allocate(request->entry_count, sizeof *worker->instances);
}

static void open_entry(struct timing_worker *worker, size_t index) {
    const struct measure_request *request = worker->request;
    struct instance *instance = &worker->instances[index];
    size_t threads =
        is_trusted(worker->variants[index]) ? find_other_threads(&worker->context.team).count : 0;
    instance_open(instance,
                  &(struct instance_setup){
                      .context = &worker->context,
                      .variant = worker->variants[index],
                      .buffers = &worker->buffers,
                      .entry = index,
                      .heap_seed = digest_word(digest_word(request->seed, request->process), index),
                      .expected = request->entries[index].usage.heap.demand,
                      .expected_bytes = request->entries[index].usage.heap.footprint,
                      .thrashes = request->thrashes,
                  });
    if (request->run_in_frames > 0) {
        instance_announce(instance, CREATING, request->run.hang_limit, true);
    }
    while (instance->frame < request->run_in_frames) {
        instance_advance(instance, 1, 0);
    }
    instance->started_threads = find_other_threads(&worker->context.team).count > threads;
    let_threads_finish(instance, 0);
}

void order_of_opening(const struct measure_request *request, size_t *order) {
    balanced_order(digest_text(request->seed, "pages"), request->process, request->entry_count,
                   order);
}

static void open_entries(struct timing_worker *worker, const struct timing_order *order) {
    const struct run_request *run = &worker->request->run;
    if (order->opens_elsewhere) {
        team_start(&worker->context.team,
                   &(struct thread_placement){1, run->threads.pinned, .cpus = {run->spare_cpu}});
    }
    size_t indices[ENTRY_LIMIT];
    order_of_opening(worker->request, indices);
    for (size_t i = 0; i < worker->request->entry_count; i++) {
        if (order->members & only_entry(indices[i])) {
            open_entry(worker, indices[i]);
        }
    }
    if (order->opens_elsewhere) {
        team_start(&worker->context.team, &run->threads);
    }
}

static void add_sample(struct timing_worker *worker, size_t index,
                       const struct schedule *schedule) {
    struct entry_reply *reply = &worker->reply->entries[index];
    struct sample sample =
        take_sample(&worker->instances[index], schedule, worker->empty_lap, NULL);
    reply->cpu_ns[reply->rounds] = sample.time.cpu_ns;
    reply->wall_ns[reply->rounds++] = sample.time.wall_ns;
    reply->stopwatch_ns = sample.stopwatch_ns;
    reply->samples_that_waited += sample.waited;
    /* Nothing else holds the system's heap to the limit. */
    size_t memory = worker->request->run.memory;
    if (worker->instances[index].copy && peak_resident_bytes() > memory) {
        supervisor_stop((struct reason){REASON_OUTGREW_MEMORY, .memory = (double)memory});
    }
}

static void take_turn(struct timing_worker *worker, size_t index, size_t samples) {
    struct schedule schedule = worker->request->entries[index].schedule;
    for (size_t i = 0; i < schedule.settling_samples + samples; i++) {
        if (i >= schedule.settling_samples) {
            add_sample(worker, index, &schedule);
        } else {
            struct sample sample =
                take_sample(&worker->instances[index], &schedule, worker->empty_lap, NULL);
            worker->reply->entries[index].unsettled_ns += i == 0 ? sample.time.cpu_ns : 0;
        }
        schedule.warm_up_frames = 0;
    }
}

static void count_events(struct timing_worker *worker, size_t index,
                         const struct schedule *schedule) {
    const struct counter_plan *plan = &worker->request->counters;
    struct instance *instance = &worker->instances[index];
    struct entry_reply *reply = &worker->reply->entries[index];
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        reply->counters[i] = NAN;
    }
    for (const struct counter_pass *pass = plan->passes; pass < plan->passes + plan->pass_count;
         pass++) {
        struct team_counters counters;
        if (!team_counters_open(&counters, pass, &worker->context.team,
                                instance_threads(instance))) {
            continue;
        }
        take_sample(instance, schedule, worker->empty_lap, &counters);
        double sums[GROUP_LIMIT];
        team_counters_close(&counters, sums);
        for (size_t i = 0; i < pass->count; i++) {
            sums[i] /= (double)schedule->frames;
        }
        counter_pass_add_up(pass, sums, reply->counters);
    }
}

static void examine_entry(struct timing_worker *worker, size_t index) {
    const struct entry_request *entry = &worker->request->entries[index];
    struct entry_reply *reply = &worker->reply->entries[index];
    struct instance *instance = &worker->instances[index];
    struct schedule schedule = entry->schedule;
    if (worker->request->limits.has_long_turns) {
        schedule.warm_up_frames = 0; /* its turn goes on */
    }
    size_t timed_frames = instance->frame;
    /* Apart from the timed samples, since starting and stopping counters costs microseconds. */
    if (entry->counts_events) {
        count_events(worker, index, &schedule);
    }
    if (entry->single_frames > 0) {
        time_frames_singly(instance, schedule.warm_up_frames, entry->single_frames,
                           worker->reply->single_frame_ns +
                               single_frames_before(worker->request, index));
        let_threads_finish(instance, entry->schedule.frame_seconds * (double)entry->single_frames);
    }
    if (entry->takes_digest) {
        /* The entries share an output buffer, which has the answers of the last to play. */
        if (instance->frame == timed_frames) {
            take_sample(instance, &schedule, worker->empty_lap, NULL);
        }
        reply->frames_played = instance->frame;
        reply->digest = instance_digest(instance);
    }
    /* Last, since they play frames that other processes do not. */
    if (entry->times_phases) {
        reply->phases = time_phases(instance, &schedule);
    }
    if (entry->checks_threads) {
        check_for_uncharged_work(instance, &entry->schedule, entry->charged);
    }
    /* A team's CPU time cannot be told from that of a variant's own threads. */
    reply->started_threads = instance->started_threads && worker->context.team.count == 1;
}

/* No step closes an instance: the kernel frees the heaps faster than variants would. */
__attribute__((noinline)) static void take_step(struct timing_worker *worker,
                                                const struct timing_order *order) {
    const struct entry_request *entry = &order->request.entries[order->entry];
    bool times_frames = order->step == STEP_PILOT || order->step == STEP_TURN;
    if (times_frames && worker->empty_lap.cpu_ns == 0) {
        worker->empty_lap = measure_empty_lap();
    }
    switch (order->step) {
    case STEP_START:
        start(worker, order->members);
        break;
    case STEP_OPEN:
        open_entries(worker, order);
        break;
    case STEP_PILOT:
        worker->reply->entries[order->entry].cost = find_frame_cost(
            &worker->instances[order->entry], &entry->usage, entry->most_frames, worker->empty_lap);
        break;
    case STEP_TURN:
        take_turn(worker, order->entry, order->samples);
        break;
    case STEP_EXAMINE:
        examine_entry(worker, order->entry);
        break;
    case STEP_CALIBRATE:
        calibration_time(worker->reply->calibration_ns);
        break;
    case STEP_LOOK_FOR_NEIGHBOURS:
        worker->reply->team_waiting_ratio = team_waiting_ratio(&worker->context.team);
        break;
    }
}

static void obey(const void *opaque, void *reply) {
    static struct timing_worker worker;
    const struct timing_order *order = opaque;
    worker.request = &order->request;
    worker.reply = reply;
    long blocked = times_blocked();
    double cpu = cpu_seconds();

    /* Each gets another stack address, even where the system would give all the same. */
    struct random random = {
        digest_word(digest_word(order->request.seed, order->request.process), order->members)};
    volatile char padding[1 + 16 * random_below(&random, 256)];
    padding[0] = 0;
    take_step(&worker, order);
    (void)padding[0];

    worker.reply->step_cpu_seconds = times_blocked() == blocked ? cpu_seconds() - cpu : NAN;
    worker.reply->has_threads = find_other_threads(&(struct thread_team){0}).count > 1;
}

CHILD_JOB(timing_job, obey, struct timing_order, struct measure_reply);

struct child *start_timing_worker(const struct measure_request *request, entry_set members,
                                  bool opens_elsewhere, const char *allocator) {
    struct child_job job = timing_job;
    job.reply_bytes += single_frames_before(request, request->entry_count) * sizeof(double);
    job.allocator = allocator;
    struct timing_order *order = must_allocate(1, sizeof *order);
    order->members = members;
    order->opens_elsewhere = opens_elsewhere;
    order->request = *request;
    struct child *child = child_start(&job, order);
    free(order);
    return child;
}
