#include "race/worker/instance.h"

#include "base/os/clock.h"

/* Longer than an OpenMP runtime lets its threads spin. */
#define SPINNING_SECONDS 0.25

static size_t memory_for_variant(const struct run_context *context) {
    size_t memory = context->request->memory;
    return memory - size_min(memory, trial_harness_bytes(&context->trial, 1));
}

static struct reason reason_for_giving_up(const struct instance *instance) {
    if (*instance->fault.text) {
        struct reason reason = reason_with_text(REASON_BROKEN_CONTRACT, instance->fault.text);
        reason.count = (double)instance->frame;
        return reason;
    }
    if (*instance->refusal.text) {
        return reason_with_text(REASON_INPUT_REFUSED, instance->refusal.text);
    }
    if (heap_usage(instance->heap)->exhausted) {
        return (struct reason){REASON_HEAP_EXHAUSTED,
                               .bytes = (double)memory_for_variant(instance->setup.context),
                               .memory = (double)instance_request(instance)->memory};
    }
    return (struct reason){REASON_FALSE_OUT_OF_MEMORY, .count = (double)instance->frame};
}

/* Apart, so that a timed frame's caller needs no room on its stack for a reason. */
__attribute__((noinline, cold)) static _Noreturn void give_up(const struct instance *instance) {
    supervisor_stop(reason_for_giving_up(instance));
}

size_t instance_threads(const struct instance *instance) {
    const struct workload *workload = instance->context.trial->workload;
    return !workload->uses_workers || workload->uses_workers(instance->context.variant)
               ? instance->setup.context->team.count
               : 1;
}

void instance_work(const struct instance *instance, void (*work)(void *context), void *context) {
    const struct thread_team *team = &instance->setup.context->team;
    if (instance_threads(instance) == 1) {
        team_work_alone(team, work, context);
        return;
    }
    team_reset_float_modes(team);
    if (instance->copy) {
        /* A user's case may have threads of its own, which need the CPUs that the team spins on. */
        wait_for_other_threads(&(struct thread_team){{team->thread_ids[0]}, 1}, SPINNING_SECONDS);
        share_cpus_with_new_threads(&instance_request(instance)->threads);
    }
    work(context);
}

void instance_announce(const struct instance *instance, enum activity activity, double cpu_limit,
                       bool may_be_slow) {
    size_t frame = instance->frame - (activity == EXPORTING || activity == ANSWERING);
    supervisor_step((struct step){instance->setup.entry, activity, frame, cpu_limit, may_be_slow,
                                  .lacks_state = instance->report.lacks_state});
}

void instance_announce_frame(const struct instance *instance) {
    instance_announce(instance, PLAYING, instance_request(instance)->hang_limit, false);
}

void instance_announce_frames(const struct instance *instance, size_t frames, double seconds) {
    supervisor_step((struct step){instance->setup.entry, PLAYING, instance->frame,
                                  instance_request(instance)->hang_limit + 10 * seconds,
                                  .later_frames = frames - 1});
}

static void settle(struct instance *instance) {
    const struct trial *trial = instance->context.trial;
    const struct run_request *request = instance_request(instance);
    size_t frames = trial->workload->settling_frames ? trial->workload->settling_frames(trial) : 0;
    bool may_be_slow = instance->setup.purpose == HEAP_VERIFIED && trial->n > LARGEST_TRIVIAL_SIZE;
    while (frames-- > 0) {
        instance_announce(instance, CREATING,
                          may_be_slow ? 2 * request->frame_limit : request->hang_limit,
                          trial->n > LARGEST_TRIVIAL_SIZE);
        instance_advance(instance, 1, 0);
        instance->frame = 0;
    }
}

/* These two go around every call that may reach the variant's code. The second returns the mode
 * that it left. */
static void enter_variant(const struct instance *instance) {
    if (instance->copy) {
        case_copy_enter(instance->copy);
    }
}

static struct float_mode leave_variant(const struct instance *instance) {
    if (instance->copy) {
        case_copy_leave();
    }
    return float_mode_swap((struct float_mode){0});
}

static void stop_case(const char *why, bool is_failure) {
    case_copy_leave();
    supervisor_stop(reason_with_text(is_failure ? REASON_CASE_FAILED : REASON_CASE_SKIPPED, why));
}

static void give_memory(struct instance *instance) {
    const struct instance_setup *setup = &instance->setup;
    const struct trial *trial = &setup->context->trial;
    struct heap_settings settings = {trial_heap(trial), setup->heap_seed,
                                     memory_for_variant(setup->context), setup->expected,
                                     setup->purpose};
    if (settings.mode == HEAP_SYSTEM && settings.purpose == HEAP_TIMED) {
        instance->heap = heap_create(&settings); /* which stays empty */
        instance->copy = case_copy_create(setup->variant, NULL, NULL, trial->seed);
        instance->statics = instance->copy->statics;
        age_system_heap(&setup->expected, setup->heap_seed);
    } else if (trial->workload->variants_are_unconfined) {
        struct malloc_heap *heap = malloc_heap_create(settings, setup->allocator);
        instance->heap = heap->heap;
        instance->copy = case_copy_create(setup->variant, setup->traced_library, heap, trial->seed);
        instance->statics = instance->copy->statics;
        if (settings.purpose == HEAP_VERIFIED) {
            watch_use_of_globals(instance->copy);
        }
    } else {
        instance->heap = heap_create(&settings);
        instance->statics = library_of(setup->variant)->statics;
    }
}

void instance_open(struct instance *instance, const struct instance_setup *setup) {
    const struct run_context *context = setup->context;
    const struct trial *trial = &context->trial;
    const struct library *library = library_of(setup->variant);
    *instance = (struct instance){.setup = *setup, .report.stop = stop_case};
    instance_announce(instance, CREATING, context->request->hang_limit,
                      trial_scale(trial) > LARGEST_TRIVIAL_SIZE);
    give_memory(instance);
    instance->context = (struct workload_context){
        .trial = trial,
        .world = context->world,
        .variant = instance->copy ? &instance->copy->variant : setup->variant,
        .allocator = setup->allocator ? setup->allocator : heap_allocator(instance->heap),
        .input = &setup->buffers->input,
        .output = &setup->buffers->output,
        .exported = &setup->buffers->exported,
        .refusal = &instance->refusal,
        .fault = &instance->fault,
        .report = &instance->report,
    };
    team_reset_float_modes(&context->team);
    enter_variant(instance);
    instance->run = trial->workload->open(&instance->context);
    instance->float_mode = leave_variant(instance);
    /* Where -ffast-math would have a program flush denormals, it has the variant do so. */
    if (library->recipe.has_fast_math && instance->float_mode.changes == 0) {
        instance->float_mode = library->module.float_mode;
    }
    if (!instance->run) {
        give_up(instance);
    }
    if (!setup->skips_settling) {
        settle(instance);
    }
    instance->context.hooks = setup->hooks;
}

void instance_prepare(struct instance *instance, size_t wanted) {
    assert(wanted > 0);
    if (instance->ready == 0) {
        enter_variant(instance); /* it may create the variant again */
        instance->ready = instance->context.trial->workload->prepare(instance->run, wanted);
        leave_variant(instance);
    }
    if (instance->ready == 0) {
        give_up(instance);
    }
}

void instance_play(struct instance *instance, size_t frames) {
    assert(frames <= instance->ready);
    enter_variant(instance);
    float_mode_swap(instance->float_mode);
    bool played = instance->context.trial->workload->play(instance->run, frames);
    instance->float_mode = leave_variant(instance);
    if (!played) {
        give_up(instance);
    }
    instance->frame += frames;
    instance->ready -= frames;
}

void instance_advance(struct instance *instance, size_t frames, size_t later) {
    while (frames > 0) {
        instance_prepare(instance, frames + later);
        size_t played = size_min(instance->ready, frames);
        instance_play(instance, played);
        frames -= played;
    }
}

void instance_observe(struct instance *instance, struct observer *observer) {
    assert(instance->frame > 0);
    instance_announce(instance, instance->copy ? ANSWERING : EXPORTING,
                      instance_request(instance)->hang_limit, false);
    enter_variant(instance);
    instance->context.trial->workload->observe(instance->run, observer);
    leave_variant(instance);
}

uint64_t instance_digest(struct instance *instance) {
    struct observer observer = {0};
    instance_observe(instance, &observer);
    return observer.digest;
}

void instance_close_run(struct instance *instance) {
    instance_announce(instance, DESTROYING, instance_request(instance)->hang_limit, false);
    enter_variant(instance);
    instance->context.trial->workload->close(instance->run);
    leave_variant(instance);
    const struct heap_usage *usage = heap_usage(instance->heap);
    if (usage->blocks != 0 && !instance->copy) {
        /* Both are negative if it released too much. */
        supervisor_stop((struct reason){REASON_LEAK, .count = (double)(ptrdiff_t)usage->blocks,
                                        .bytes = (double)(ptrdiff_t)usage->bytes});
    }
    if (usage->bytes != 0 && !instance->copy) {
        supervisor_stop((struct reason){REASON_WRONG_RELEASE_SIZE});
    }
    if (usage->overrun_block_bytes != 0) {
        supervisor_stop(
            (struct reason){REASON_WROTE_PAST_BLOCK, .bytes = (double)usage->overrun_block_bytes});
    }
}

void instance_close(struct instance *instance) {
    instance_close_run(instance);
    if (!instance->copy) {
        heap_destroy(instance->heap);
    }
}

struct heap_demand instance_dry_run(const struct instance_setup *setup) {
    struct instance instance;
    struct instance_setup dry_run = *setup;
    dry_run.purpose = HEAP_DRY_RUN;
    instance_open(&instance, &dry_run);
    while (instance.frame < 2) {
        instance_announce_frame(&instance);
        instance_advance(&instance, 1, 0);
    }
    struct heap_demand demand = heap_usage(instance.heap)->demand;
    instance_close(&instance);
    return demand;
}

struct cost_clock cost_clock_make(const struct thread_team *team, size_t threads) {
    return (struct cost_clock){threads > 1 || find_other_threads(team).count > 0, times_blocked()};
}

void cost_clock_start(struct cost_clock *clock) {
    clock->cpu_start = cpu_seconds();
    clock->wall_start = wall_nanoseconds();
}

/* The wall clock is the cheap and fine one. CPU time caps it where the thread was descheduled. */
double cost_clock_stop(struct cost_clock *clock) {
    double wall = (double)(wall_nanoseconds() - clock->wall_start) * 1e-9;
    double cpu = clock->cpu_spent = cpu_seconds() - clock->cpu_start;
    if (clock->by_wall || wall <= cpu) {
        return wall;
    }
    long before = clock->times_blocked;
    clock->times_blocked = times_blocked();
    return clock->times_blocked > before ? wall : cpu;
}
