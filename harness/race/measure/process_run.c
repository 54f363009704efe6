#include "race/measure/process_run.h"

#include "base/os/clock.h"
#include "base/random.h"
#include "base/statistics.h"

#include <math.h>

struct process_run {
    struct measure_request *request;
    const struct trial *trial;
    const struct cd_variant *const *variants;
    struct measure_reply *reply;
    struct child *workers[ENTRY_LIMIT];
    size_t first_members[ENTRY_LIMIT]; /* by worker */
    size_t worker_count;
    size_t worker_of[ENTRY_LIMIT]; /* by entry */
    struct reason reason;          /* once a worker has stopped, no further step is taken */
};

static struct child *worker_with(const struct process_run *run, size_t entry) {
    return run->workers[run->worker_of[entry]];
}

static const struct measure_reply *reply_about(const struct process_run *run, size_t entry) {
    return child_reply(worker_with(run, entry));
}

static bool is_going(const struct process_run *run) {
    return run->reason.code == REASON_NONE;
}

static void await_step(struct process_run *run, size_t entry) {
    run->reason = supervisor_await(worker_with(run, entry));
    if (!is_trusted(run->variants[entry])) {
        run->reason.step.entry = entry;
    }
    /* Or they could work, or spin, in a rival's time. */
    if (is_going(run) && run->worker_count > 1 && reply_about(run, entry)->has_threads) {
        child_suspend(worker_with(run, entry));
    }
}

static void begin_step(struct process_run *run, enum timing_step step, size_t entry) {
    struct timing_order *order = child_request(worker_with(run, entry));
    order->step = step;
    order->entry = entry;
    order->request.entries[entry].schedule = run->request->entries[entry].schedule;
    child_repeat_job(worker_with(run, entry));
}

/* A longer step was not held up by a neighbour, but by Ctrl-Z. */
#define MOST_NEIGHBOURS 8.0
#define SHORTEST_PAUSE_SECONDS 0.1

static void take_step(struct process_run *run, enum timing_step step, size_t entry) {
    if (!is_going(run)) {
        return;
    }
    double wall = wall_seconds();
    double cpu = cpu_seconds();
    begin_step(run, step, entry);
    await_step(run, entry);
    double workers_cpu = reply_about(run, entry)->step_cpu_seconds;
    wall = wall_seconds() - wall;
    cpu = cpu_seconds() - cpu + workers_cpu; /* NAN if the worker blocked */
    if (step > STEP_OPEN && step < STEP_LOOK_FOR_NEIGHBOURS &&
        wall < MOST_NEIGHBOURS * cpu + SHORTEST_PAUSE_SECONDS) {
        run->reply->busy.wall_ns += wall * 1e9;
        run->reply->busy.cpu_ns += cpu * 1e9;
    }
}

/* Below this, a second worker takes longer to start than it saves. */
#define OPENING_WORTH_SHARING_SECONDS 0.015

/* Half of the work of opening the trusted entries, or none. It differs from process to process. */
static entry_set choose_for_spare_cpu(const struct process_run *run, const size_t *order) {
    const struct measure_request *request = run->request;
    entry_set chosen = 0;
    double seconds[2] = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < request->entry_count; i++) {
        const struct resource_usage *usage = &request->entries[order[i]].usage;
        bool is_chosen = seconds[1] < seconds[0] && is_trusted(run->variants[order[i]]);
        chosen |= is_chosen ? only_entry(order[i]) : 0;
        seconds[is_chosen] += usage->open_seconds;
        bytes += usage->heap.footprint + trial_harness_bytes(run->trial, 1);
    }
    return request->run.spare_cpu >= 0 && bytes <= request->run.memory &&
                   seconds[0] + seconds[1] > OPENING_WORTH_SHARING_SECONDS
               ? chosen
               : 0;
}

static void start_worker(struct process_run *run, entry_set members, bool opens_elsewhere) {
    size_t first = (size_t)__builtin_ctzll(members);
    for (size_t i = 0; i < run->request->entry_count; i++) {
        run->worker_of[i] = members & only_entry(i) ? run->worker_count : run->worker_of[i];
    }
    run->first_members[run->worker_count] = first;
    run->workers[run->worker_count++] =
        start_timing_worker(run->request, members, opens_elsewhere,
                            allocator_for_timing(run->trial, run->variants[first]));
}

/* They start side by side, since nothing is timed yet. Returns whether the first opens its entries
 * on the spare CPU. */
static bool start_workers(struct process_run *run) {
    const struct measure_request *request = run->request;
    size_t order[ENTRY_LIMIT];
    order_of_opening(request, order);
    entry_set elsewhere = choose_for_spare_cpu(run, order);
    entry_set sharing = 0;
    for (size_t i = 0; i < request->entry_count; i++) {
        sharing |= is_trusted(run->variants[i]) ? only_entry(i) & ~elsewhere : 0;
    }
    if (elsewhere) {
        start_worker(run, elsewhere, true);
    }
    entry_set started = elsewhere;
    for (size_t i = 0; i < request->entry_count; i++) {
        entry_set members = sharing & only_entry(order[i]) ? sharing : only_entry(order[i]);
        if (!(started & members)) {
            start_worker(run, members, false);
        }
        started |= members;
    }
    for (size_t i = 0; is_going(run) && i < run->worker_count; i++) {
        await_step(run, run->first_members[i]);
    }
    return elsewhere != 0;
}

static void open_entries(struct process_run *run, bool first_opens_elsewhere) {
    if (first_opens_elsewhere && is_going(run)) {
        begin_step(run, STEP_OPEN, run->first_members[0]);
    }
    for (size_t i = first_opens_elsewhere; i < run->worker_count; i++) {
        take_step(run, STEP_OPEN, run->first_members[i]);
    }
    if (first_opens_elsewhere && is_going(run)) {
        await_step(run, run->first_members[0]);
    }
}

/* The first process chooses those that the request lacks. */
static void settle_schedules(struct process_run *run) {
    struct measure_request *request = run->request;
    struct frame_cost costs[ENTRY_LIMIT];
    size_t count = 0;
    for (size_t i = 0; is_going(run) && i < request->entry_count; i++) {
        if (request->entries[i].schedule.frames == 0) {
            take_step(run, STEP_PILOT, i);
            costs[count++] = reply_about(run, i)->entries[i].cost;
        }
    }
    if (!is_going(run)) {
        return;
    }
    struct schedule chosen[ENTRY_LIMIT];
    choose_schedules(costs, count, trial_cycle(run->trial), &request->limits, chosen);
    for (size_t i = 0, next = 0; i < request->entry_count; i++) {
        struct schedule *schedule = &request->entries[i].schedule;
        *schedule = schedule->frames > 0 ? *schedule : chosen[next++];
    }
}

static size_t samples_of(const struct measure_request *request, size_t index) {
    const struct entry_request *entry = &request->entries[index];
    return size_min(rounds_for(&entry->schedule, &request->limits), entry->most_rounds);
}

static void take_turn(struct process_run *run, size_t entry, size_t samples) {
    if (is_going(run)) {
        ((struct timing_order *)child_request(worker_with(run, entry)))->samples = samples;
        take_step(run, STEP_TURN, entry);
    }
}

static void examine_entry(struct process_run *run, size_t entry) {
    const struct measure_request *request = run->request;
    take_step(run, STEP_EXAMINE, entry);
    if (is_going(run)) {
        const struct measure_reply *reply = reply_about(run, entry);
        size_t first = single_frames_before(request, entry);
        run->reply->entries[entry] = reply->entries[entry];
        run->reply->entries[entry].schedule = request->entries[entry].schedule;
        memcpy(run->reply->single_frame_ns + first, reply->single_frame_ns + first,
               request->entries[entry].single_frames * sizeof(double));
    }
}

static void run_rounds(struct process_run *run) {
    const struct measure_request *request = run->request;
    size_t rounds = request->limits.rounds;
    for (size_t round = 0; round < rounds; round++) {
        /* An odd step, so that slow entries, which run the first round only, get other orders. */
        size_t order[ENTRY_LIMIT];
        balanced_order(digest_text(request->seed, "rounds"),
                       request->process * (rounds | 1) + round, request->entry_count, order);
        for (size_t i = 0; i < request->entry_count; i++) {
            if (is_going(run) && round < samples_of(request, order[i])) {
                take_turn(run, order[i], 1);
            }
        }
    }
    for (size_t i = 0; i < request->entry_count; i++) {
        examine_entry(run, i);
    }
}

/* An entry is examined while it still has the caches. */
static void run_long_turns(struct process_run *run) {
    const struct measure_request *request = run->request;
    size_t order[ENTRY_LIMIT];
    balanced_order(digest_text(request->seed, "rounds"), request->process, request->entry_count,
                   order);
    for (size_t i = 0; is_going(run) && i < request->entry_count; i++) {
        take_turn(run, order[i], samples_of(request, order[i]));
        examine_entry(run, order[i]);
    }
}

static void examine_machine(struct process_run *run) {
    const struct measure_request *request = run->request;
    bool wall_time_may_count = needs_wall_clock(run->trial);
    for (size_t i = 0; i < request->entry_count; i++) {
        wall_time_may_count |= run->reply->entries[i].samples_that_waited > 0;
    }
    if (request->calibrates) {
        take_step(run, STEP_CALIBRATE, 0);
    }
    if (request->tests_for_neighbours && wall_time_may_count) {
        take_step(run, STEP_LOOK_FOR_NEIGHBOURS, 0);
    }
    if (is_going(run)) {
        memcpy(run->reply->calibration_ns, reply_about(run, 0)->calibration_ns,
               sizeof run->reply->calibration_ns);
        run->reply->team_waiting_ratio = reply_about(run, 0)->team_waiting_ratio;
    }
}

struct measure_reply *run_measuring_process(struct measure_request *request,
                                            const struct trial *trial,
                                            const struct variant_list *variants,
                                            struct reason *reason) {
    assert(request->entry_count > 0 && request->limits.rounds <= ROUND_LIMIT);
    size_t single_frames = single_frames_before(request, request->entry_count);
    struct process_run run = {request, trial, variants->variants,
                              must_allocate(1, sizeof *run.reply + single_frames * sizeof(double))};
    bool uses_spare_cpu = start_workers(&run);
    /* This process waits on the workers' CPU, so that the CPU never goes idle between two steps. */
    borrow_cpu(&request->run.threads);
    open_entries(&run, uses_spare_cpu);
    wait_for_dismissed_children();
    settle_schedules(&run);
    (request->limits.has_long_turns ? run_long_turns : run_rounds)(&run);
    examine_machine(&run);
    return_cpu();
    for (size_t i = 0; i < run.worker_count; i++) {
        child_dismiss(run.workers[i]);
    }
    *reason = run.reason;
    return run.reply;
}
