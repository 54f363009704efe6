#include "transcript.h"

#include "catalog.h"
#include "clock.h"
#include "digest.h"
#include "pages.h"

enum {
    FEWEST_FRAMES = 3,
    MOST_FRAMES = 48,
    ITEMS_WORTH_VERIFYING = 200000,
    MALLOC_NOISE_BYTES = 16384
};

struct recording {
    const struct arena *arena;
    const struct cd_variant *variant;
    struct transcript *transcript;
};

static size_t verified_frames(const struct trial *trial) {
    if (trial->trace) {
        return trial_cycle(trial);
    }
    size_t affordable = size_min(MOST_FRAMES, ITEMS_WORTH_VERIFYING / size_max(trial->n, 1));
    return size_max(affordable, size_max(FEWEST_FRAMES, trial_cycle(trial) + 1));
}

static size_t size_for(size_t frames) {
    return sizeof(struct transcript) + frames * sizeof(uint64_t);
}

/* The first frame shows whether a variant is too slow for the size, so a later one that never ends
 * has hung. In a trace, any frame may be the first large one. */
static double play_one_frame(struct player *player) {
    const struct arena *arena = player->setup.arena;
    size_t n = arena->trial->n;
    bool may_be_slow = n > LARGEST_TRIVIAL_SIZE && (player->frame == 0 || arena->trial->trace);
    player_announce(player, PLAYING,
                    may_be_slow ? 2 * rig_frame_limit(arena->rig, arena->trial) *
                                      (double)trial_threads(arena->trial)
                                : rig_hang_limit(arena->rig, arena->trial),
                    may_be_slow);
    double start = cpu_seconds();
    player_play(player, 1);
    return cpu_seconds() - start;
}

static void average_gauges(struct gauges *means, const struct gauges *latest, double weight) {
    means->count = latest->count;
    for (size_t i = 0; i < latest->count; i++) {
        means->names[i] = latest->names[i];
        means->values[i] += (latest->values[i] - means->values[i]) * weight;
    }
}

static size_t bytes_freed_by_closing(struct player *player) {
    size_t before = malloc_bytes_in_use();
    player_close_run(player);
    size_t freed = before - size_min(before, malloc_bytes_in_use());
    heap_destroy(player->heap);
    return freed;
}

/* Closes the player. What that gives back to malloc is the variant's, less what it gives back for
 * the pattern's reference, which is the workload's own. */
static void add_malloc_bytes(struct appetite *appetite, struct player *player) {
    struct player_setup setup = player->setup;
    size_t freed = bytes_freed_by_closing(player);
    setup.variant = variants_of(setup.arena->trial->workload, 0).variants[0];
    player_open(player, &setup);
    size_t own = freed - size_min(freed, bytes_freed_by_closing(player));
    appetite->bytes = own > MALLOC_NOISE_BYTES ? appetite->bytes + own : 0;
    appetite->heap.footprint += own;
}

static void record(struct watch *watch, void *context) {
    const struct recording *recording = context;
    const struct arena *arena = recording->arena;
    struct transcript *transcript = recording->transcript;
    struct appetite *appetite = &transcript->appetite;
    double frame_limit = rig_frame_limit(arena->rig, arena->trial);
    struct player_buffers buffers = {0};
    struct player player;
    struct crew crew;
    arena_muster(arena, watch, &crew);
    player_open(&player,
                &(struct player_setup){arena, recording->variant, watch, .buffers = &buffers,
                                       .heap_seed = arena->trial->seed});

    for (size_t frame = 0; frame < transcript->frames; frame++) {
        player_announce(&player, PLAYING, rig_hang_limit(arena->rig, arena->trial), false);
        double start = cpu_seconds();
        player_prepare(&player, 1);
        double prepare_seconds = cpu_seconds() - start;
        appetite->bytes = size_max(appetite->bytes, heap_usage(player.heap)->bytes);
        double play_seconds = play_one_frame(&player);
        appetite->bytes = size_max(appetite->bytes, heap_usage(player.heap)->bytes);

        /* Running means, which leave out the first frame and its page faults once there is another.
         */
        double weight = 1 / (double)size_max(frame, 1);
        appetite->prepare_seconds += (prepare_seconds - appetite->prepare_seconds) * weight;
        appetite->play_seconds += (play_seconds - appetite->play_seconds) * weight;
        if (frame > 0 && appetite->play_seconds > frame_limit * (1 + weight / 2)) {
            watch_abandon_as_slow(watch);
        }

        struct observer observer = {0};
        player_observe(&player, &observer);
        transcript->frame_digests[frame] = observer.digest;
        transcript->digest = digest_word(transcript->digest, observer.digest);
        average_gauges(&appetite->gauges, &observer.gauges, weight);
        transcript->tally += observer.tally;
        transcript->tallied = observer.tallied ? observer.tallied : transcript->tallied;
    }
    appetite->heap = *heap_usage(player.heap);
    if (recording->variant->allocates_elsewhere) {
        add_malloc_bytes(appetite, &player);
    } else {
        player_close(&player);
    }
}

struct transcript *transcript_record(const struct arena *arena, const struct cd_variant *variant) {
    size_t frames = verified_frames(arena->trial);
    struct transcript *transcript = pages_map_shared(size_for(frames));
    transcript->frames = frames;
    transcript->outcome = watch_run(record, &(struct recording){arena, variant, transcript});
    if (transcript->outcome.too_slow) {
        describe_failure(&transcript->outcome.reason,
                         "too slow: a frame takes over %s (--frame-limit)",
                         format_duration(rig_frame_limit(arena->rig, arena->trial)).text);
    }
    return transcript;
}

void transcript_free(struct transcript *transcript) {
    pages_unmap_shared(transcript, size_for(transcript->frames));
}
