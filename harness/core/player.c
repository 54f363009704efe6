#include "player.h"

void arena_muster(const struct arena *arena, struct watch *watch, struct crew *crew) {
    size_t threads = trial_threads(arena->trial);
    if (!crew_start(crew, &arena->rig->topology, threads)) {
        watch_abandon(watch, STATUS_SKIPPED,
                      "OpenMP gave fewer than %zu threads; unset OMP_THREAD_LIMIT", threads);
    }
}

static size_t memory_for_variant(const struct arena *arena) {
    size_t memory = arena->rig->memory;
    return memory - size_min(memory, trial_harness_bytes(arena->trial, 1));
}

static _Noreturn void give_up(const struct player *player) {
    struct watch *watch = player->setup.watch;
    if (*player->fault.message) {
        watch_abandon(watch, STATUS_FAILED, "wrong answer from frame %zu on: %s", player->frame,
                      player->fault.message);
    }
    if (*player->refusal.message) {
        watch_abandon(watch, STATUS_SKIPPED, "%s", player->refusal.message);
    }
    if (heap_usage(player->heap)->exhausted) {
        watch_abandon(watch, STATUS_SKIPPED,
                      "too big: it needs more than the %s that its input leaves of the %s at hand",
                      format_bytes((double)memory_for_variant(player->setup.arena)).text,
                      format_bytes((double)player->setup.arena->rig->memory).text);
    }
    watch_abandon(watch, STATUS_FAILED,
                  "claimed to be out of memory by frame %zu, though no allocation failed",
                  player->frame);
}

static double hang_limit(const struct player *player) {
    return rig_hang_limit(player->setup.arena->rig, player->setup.arena->trial);
}

size_t player_threads(const struct player *player) {
    const struct workload *workload = player->stage.trial->workload;
    return !workload->uses_workers || workload->uses_workers(player->stage.variant)
               ? player->setup.crew->count
               : 1;
}

void player_work(const struct player *player, void (*work)(void *context), void *context) {
    if (player_threads(player) == 1) {
        crew_work_alone(player->setup.crew, work, context);
    } else {
        work(context);
    }
}

void player_announce(const struct player *player, enum activity activity, double cpu_limit,
                     bool may_be_slow) {
    size_t frame = activity == EXPORTING ? player->frame - 1 : player->frame;
    watch_step(player->setup.watch,
               (struct step){player->setup.entry, activity, frame, cpu_limit, may_be_slow});
}

void player_open(struct player *player, const struct player_setup *setup) {
    const struct arena *arena = setup->arena;
    *player = (struct player){.setup = *setup};
    player_announce(player, CREATING, hang_limit(player), arena->trial->n > LARGEST_TRIVIAL_SIZE);
    player->heap = heap_create(&(struct heap_settings){trial_heap(arena->trial), setup->heap_seed,
                                                       memory_for_variant(arena), setup->expected,
                                                       setup->purpose});
    player->stage = (struct stage){.trial = arena->trial,
                                   .world = arena->world,
                                   .variant = setup->variant,
                                   .allocator = setup->allocator ? setup->allocator
                                                                 : heap_allocator(player->heap),
                                   .onlooker = setup->onlooker,
                                   .input = &setup->buffers->input,
                                   .output = &setup->buffers->output,
                                   .exported = &setup->buffers->exported,
                                   .refusal = &player->refusal,
                                   .fault = &player->fault};
    player->run = arena->trial->workload->open(&player->stage);
    if (!player->run) {
        give_up(player);
    }
}

void player_prepare(struct player *player, size_t wanted) {
    if (player->ready == 0) {
        player->ready = player->stage.trial->workload->prepare(player->run, wanted);
    }
    if (player->ready == 0) {
        give_up(player);
    }
}

void player_play(struct player *player, size_t frames) {
    if (!player->stage.trial->workload->play(player->run, frames)) {
        give_up(player);
    }
    player->frame += frames;
    player->ready -= frames;
}

void player_observe(struct player *player, struct observer *observer) {
    player_announce(player, EXPORTING, hang_limit(player), false);
    player->stage.trial->workload->observe(player->run, observer);
}

void player_close_run(struct player *player) {
    player_announce(player, DESTROYING, hang_limit(player), false);
    player->stage.trial->workload->close(player->run);
    const struct heap_usage *usage = heap_usage(player->heap);
    if (usage->blocks != 0) {
        watch_abandon(player->setup.watch, STATUS_FAILED,
                      "leak: it released %td blocks fewer than it allocated, of %td bytes",
                      (ptrdiff_t)usage->blocks, (ptrdiff_t)usage->bytes);
    }
    if (usage->bytes != 0) {
        watch_abandon(player->setup.watch, STATUS_FAILED,
                      "it released a block with another size than it was allocated with");
    }
}

void player_close(struct player *player) {
    player_close_run(player);
    heap_destroy(player->heap);
}

struct heap_demand player_rehearse(const struct player_setup *setup) {
    struct player player;
    struct player_setup rehearsal = *setup;
    rehearsal.purpose = HEAP_REHEARSED;
    player_open(&player, &rehearsal);
    while (player.frame < 2) {
        player_announce(&player, PLAYING, hang_limit(&player), false);
        player_prepare(&player, 1);
        player_play(&player, 1);
    }
    struct heap_demand demand = heap_usage(player.heap)->demand;
    player_close(&player);
    return demand;
}
