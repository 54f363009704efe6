#include "race/measure/fresh_input.h"

#include "base/os/clock.h"
#include "race/catalog/user_duel.h"
#include "race/judge/verdict.h"
#include "race/worker/cache_state.h"

#include <math.h>

/* --- A worker that times one early frame in each of several instances, which have other seeds.
 * Each has its own copy of the code, of which the branch predictor knows nothing. */

enum { FEWEST_INSTANCES = 3, MOST_INSTANCES = 9, PRELOADS = 4 };
#define ENOUGH_SECONDS 0.1

struct fresh_request {
    struct run_request run;
    struct variant_manifest variant;
    struct resource_usage usage;
    size_t frame;
    bool times_next;
};

struct fresh_reply {
    struct supervision supervision;
    double ns[MOST_INSTANCES];
    double next_ns; /* of the frame after that, in the last instance */
    size_t count;
};

static double page_fault_ns(void) {
    const size_t pages = 64;
    volatile char *memory = pages_map(pages * page_size(), false);
    double start = cpu_seconds();
    for (size_t i = 0; memory && i < pages; i++) {
        memory[i * page_size()] = 1;
    }
    return (cpu_seconds() - start) * 1e9 / (double)pages;
}

/* Less its page faults, which a program takes only once. */
static double time_frame(struct instance *instance, double fault_ns) {
    instance_announce_frame(instance);
    instance_prepare(instance, 1);
    struct cost_clock clock =
        cost_clock_make(&instance->setup.context->team, instance_threads(instance));
    for (size_t i = 0; i < PRELOADS; i++) {
        preload(instance);
    }
    preload_code(instance);
    if (trial_is_cold(instance->context.trial)) {
        evict(instance);
    }
    long faults = count_page_faults();
    cost_clock_start(&clock);
    instance_play(instance, 1);
    double ns = cost_clock_stop(&clock) * 1e9;
    return ns - fault_ns * (double)(count_page_faults() - faults);
}

static void time_in_child(const void *opaque_request, void *opaque_reply) {
    const struct fresh_request *request = opaque_request;
    struct fresh_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    const struct cd_variant *variant =
        run_context_open_for(&context, &request->run, &request->variant);
    on_allocation(NULL, NULL);
    if (trial_heap(&context.trial) == HEAP_SYSTEM) {
        trial_set(&context.trial, "heap", HEAP_AGED); /* which several instances can each have */
    }
    double fault_ns = page_fault_ns();
    size_t fitting = request->run.memory / size_max(request->usage.heap.footprint, 1);
    double end = wall_seconds() + ENOUGH_SECONDS;
    struct instance_buffers buffers = {0};
    do {
        context.trial.seed++;
        struct instance instance;
        instance_open(&instance, &(struct instance_setup){
                                     &context, variant, &buffers, .heap_seed = context.trial.seed,
                                     .expected = request->usage.heap.demand, .has_company = true});
        heap_map_expected(instance.heap);
        instance_announce_frame(&instance);
        instance_advance(&instance, request->frame, 0);
        reply->ns[reply->count] = time_frame(&instance, fault_ns);
        reply->next_ns = request->times_next ? time_frame(&instance, fault_ns) : NAN;
    } while (++reply->count < size_min(fitting, MOST_INSTANCES) &&
             (reply->count < FEWEST_INSTANCES || wall_seconds() < end));
}

CHILD_JOB(fresh_input_job, time_in_child, struct fresh_request, struct fresh_reply);

/* --- The comparison. */

/* A case that is slowed by less owes no lead to repeats. */
#define SLOWED_RATIO 1.25
/* What a frame costs more when its code runs for the first time. */
#define COLD_CODE_NS 400.0
/* Longer frames have more branches than a predictor can learn. */
#define LEARNABLE_NS 2e6

enum { TRIES = 2, SMALL_SHARE = 64 };

/* The quartiles, none of which is less than the time of a repeated frame. */
struct fresh_time {
    double low, median, high;
};

struct fresh_check {
    struct duel *duel;
    struct reason abort;
};

static struct fresh_reply run_instances(struct fresh_check *check,
                                        const struct fresh_request *request) {
    struct fresh_reply reply;
    struct reason reason = supervisor_run(&fresh_input_job, request, &reply);
    check->abort = reason_aborts(&reason) ? reason : check->abort;
    return reply;
}

/* What the first frame takes with next to no input, as it does to fill a table on first use. 0 for
 * a case whose work does not follow its size. */
static double set_up_ns(struct fresh_check *check, const struct entry *entry,
                        struct fresh_request request) {
    request.run.trial.n =
        nearest_size(check->duel->trial.workload, request.run.trial.n / SMALL_SHARE);
    request.times_next = true;
    struct fresh_reply reply = run_instances(check, &request);
    bool follows_size = reply.count > 0 &&
                        SMALL_SHARE / 2 * request.run.trial.n <= check->duel->trial.n &&
                        reply.next_ns < (entry->result->ns_per_frame + COLD_CODE_NS) / 2;
    return follows_size ? median(reply.ns, reply.count) : 0;
}

/* NAN if the case cannot play with other seeds, which is no fault of this duel. */
static struct fresh_time time_with_fresh_input(struct fresh_check *check,
                                               const struct entry *entry) {
    const struct duel *duel = check->duel;
    /* Where the state goes on changing, the first frame may set up what the others keep in order.
     */
    struct fresh_request request = {duel->request, manifest_of_variant(entry->variant),
                                    entry->usage, .frame = duel->answers_vary};
    struct fresh_reply reply = run_instances(check, &request);
    if (reply.count == 0) {
        return (struct fresh_time){NAN, NAN, NAN};
    }
    bool may_set_up = request.frame == 0 &&
                      median(reply.ns, reply.count) > SLOWED_RATIO * entry->result->ns_per_frame;
    double once_ns = fmax(COLD_CODE_NS, may_set_up ? set_up_ns(check, entry, request) : 0);
    for (size_t i = 0; i < reply.count; i++) {
        reply.ns[i] = fmax(reply.ns[i] - once_ns, entry->result->ns_per_frame);
    }
    qsort(reply.ns, reply.count, sizeof *reply.ns, compare_doubles);
    return (struct fresh_time){reply.ns[reply.count / 4], median(reply.ns, reply.count),
                               reply.ns[reply.count - 1 - reply.count / 4]};
}

static bool is_clearly_longer(double ns, double other_ns) {
    return ns > NOTABLE_RATIO * other_ns + COLD_CODE_NS;
}

/* The rival that beats it by most on fresh input, or NULL. It gives both their times there. */
static struct entry *find_better(struct fresh_check *check, const struct entry *leader,
                                 double *leader_ns, double *better_ns) {
    struct fresh_time own = time_with_fresh_input(check, leader);
    struct entry *better = NULL;
    *leader_ns = *better_ns = own.median;
    FOR_EACH(rival, check->duel->entries) {
        if (rival != leader && entry_was_timed(rival->result) &&
            own.low > SLOWED_RATIO * leader->result->ns_per_frame &&
            is_clearly_longer(own.low, rival->result->ns_per_frame)) {
            struct fresh_time time = time_with_fresh_input(check, rival);
            if (is_clearly_longer(own.low, time.high) && time.median < *better_ns) {
                better = rival;
                *better_ns = time.median;
            }
        }
    }
    return better;
}

static bool may_repeat_input(const struct duel *duel, const struct entry *entry) {
    return !duel->answers_vary ||
           (!functions_of(entry->variant)->prepare && entry->result->ns_per_frame < LEARNABLE_NS);
}

bool check_with_fresh_input(struct duel *duel, struct failure *failure) {
    const struct workload *workload = duel->trial.workload;
    /* The built-in patterns make new input for every frame, and layouts all take the same branches.
     */
    if (!workload->variants_are_unconfined || workload->user_struct || duel->result.spoiled ||
        count_timed_entries(&duel->result) < 2) {
        return true;
    }
    struct fresh_check check = {duel};
    FOR_EACH(entry, duel->entries) {
        if (!entry->result->contender || !may_repeat_input(duel, entry)) {
            continue;
        }
        double own_ns = NAN, better_ns = NAN;
        struct entry *better = entry;
        for (size_t i = 0; better && i < TRIES; i++) {
            better = find_better(&check, entry, &own_ns, &better_ns);
        }
        if (better) {
            entry->result->fresh_ns_per_frame = round_figure(own_ns);
            better->result->fresh_ns_per_frame = round_figure(better_ns);
            withdraw_verdict(&duel->result, &duel->arena);
            break;
        }
    }
    return check.abort.code == REASON_NONE ||
           FAIL(failure, "%s", reason_message(&check.abort).text);
}
