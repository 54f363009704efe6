#include "race/verify/transcript.h"

#include "base/digest.h"
#include "base/os/clock.h"
#include "base/os/pages.h"
#include "race/catalog/user_duel.h"
#include "race/measure/period.h"
#include "race/worker/instance.h"

#include <math.h>

/* --- Notices a user's case whose work the compiler has removed, which would win by any margin. */

/* Verification reads its clocks around a cold frame, which alone can take microseconds. */
#define CLEARLY_WORKING_SECONDS 1e-4

/* An empty frame with calls of cd_phase takes up to this multiple of one without. */
#define EMPTY_RATIO 2.5
/* Where input is made between frames, each is timed alone, with the jitter of the clock. Making
 * much input also takes the frame's code out of the caches. */
#define JITTER_NS 8.0
#define SHARE_OF_PREPARING 1e-3
#define MOST_FOR_COLD_CODE_NS 200.0

enum { TRIES = 5 };

/* The mean of enough frames to hold any periodic work, or infinity once it must be over `limit`. */
static double time_frames(struct instance *instance, double limit_ns) {
    const size_t frames = LONGEST_PERIOD;
    double gross_ns = 0, net_ns = 0;
    double clock_ns = INFINITY; /* the least, so that a disturbance can only add time */
    for (size_t left = frames, laps = 1; left > 0; laps++) {
        instance_announce_frame(instance);
        instance_prepare(instance, left);
        size_t ready = instance->ready;
        int64_t start = wall_nanoseconds();
        int64_t begun = wall_nanoseconds();
        instance_play(instance, ready);
        gross_ns += (double)(wall_nanoseconds() - begun);
        clock_ns = fmin(clock_ns, (double)(begun - start));
        net_ns = gross_ns - (double)laps * clock_ns;
        left -= ready;
        if (net_ns > limit_ns * (double)frames) {
            return INFINITY;
        }
    }
    return net_ns / (double)frames;
}

static double time_empty_frames(const struct instance *instance) {
    struct instance_setup setup = instance->setup;
    setup.variant = empty_case(functions_of(setup.variant)->prepare != NULL);
    struct instance empty;
    instance_open(&empty, &setup);
    double least_ns = INFINITY;
    for (size_t i = 0; i < TRIES; i++) {
        least_ns = fmin(least_ns, time_frames(&empty, INFINITY));
    }
    return least_ns;
}

/* In a supervised child. It plays more frames, unless `usage` shows that they take time. */
static bool has_empty_frames(struct instance *instance, const struct resource_usage *usage) {
    if (usage->play_seconds > CLEARLY_WORKING_SECONDS) {
        return false;
    }
    double empty_ns = time_empty_frames(instance);
    double limit_ns = EMPTY_RATIO * empty_ns;
    if (functions_of(instance->setup.variant)->prepare) {
        limit_ns = 1.25 * empty_ns + JITTER_NS +
                   fmin(SHARE_OF_PREPARING * usage->prepare_seconds * 1e9, MOST_FOR_COLD_CODE_NS);
    }
    /* A disturbance only adds time, so one try that is fast enough decides. */
    bool is_empty = false;
    for (size_t i = 0; i < TRIES && !is_empty; i++) {
        is_empty = time_frames(instance, limit_ns) <= limit_ns;
    }
    return is_empty;
}

/* --- Counts what a variant takes from malloc or new, and not from the allocator that it is given.
 */

/* It takes either of these to be where a variant keeps its items. */
enum { LEAST_BYTES = 16384, LEAST_BYTES_FOR_AN_ITEM = 4 };

static size_t excess_of(size_t bytes, size_t over) {
    return bytes - size_min(bytes, over);
}

static size_t bytes_freed_by_closing(struct instance *instance) {
    size_t before = malloc_bytes_in_use();
    instance_close_run(instance);
    size_t freed = excess_of(before, malloc_bytes_in_use());
    heap_destroy(instance->heap);
    buffer_free(instance->context.input);
    buffer_free(instance->context.output);
    buffer_free(instance->context.exported);
    return freed;
}

/* Closes the instance and frees its buffers. `at_start` is malloc_bytes_in_use from before it was
 * opened. Returns 0 if malloc shows so little that the variant's memory must be somewhere else.
 * What closing gives back for the pattern's reference is the workload's own. What it does not give
 * back at all, the variant keeps in static data or has leaked. */
static size_t close_and_count_malloc_bytes(struct instance *instance, size_t at_start) {
    struct instance_setup setup = instance->setup;
    const struct trial *trial = &setup.context->trial;
    size_t bytes = bytes_freed_by_closing(instance);
    bytes += excess_of(malloc_bytes_in_use(), at_start);
    setup.variant = variants_of(trial->workload, 0).variants[0];
    setup.skips_settling = true;
    instance_open(instance, &setup);
    bytes = excess_of(bytes, bytes_freed_by_closing(instance));
    return bytes >= size_min(LEAST_BYTES, LEAST_BYTES_FOR_AN_ITEM * trial->n) ? bytes : 0;
}

/* --- Notices an answer that is never anything but NaN, and so proves nothing. */

struct nan_watch {
    struct word names[ANSWER_LIMIT];
    bool has_number[ANSWER_LIMIT];
    size_t count;
};

static bool holds_a_number(const struct answer *answer) {
    for (size_t i = 0; i < answer_length(answer); i++) {
        if (answer->type == CD_FLOATS    ? !isnan(((const float *)answer->values.data)[i])
            : answer->type == CD_DOUBLES ? !isnan(((const double *)answer->values.data)[i])
                                         : true) {
            return true;
        }
    }
    return false;
}

/* Returns the first such answer so far, or the empty word. */
static struct word watch_for_nan(struct nan_watch *watch, const struct observer *observer) {
    for (size_t a = 0; a < observer->answer_count; a++) {
        const struct answer *answer = &observer->answers[a];
        size_t i = 0;
        while (i < watch->count && !text_equal(watch->names[i].text, answer->name.text)) {
            i++;
        }
        if (i < ANSWER_LIMIT) {
            watch->names[i] = answer->name;
            watch->has_number[i] |= holds_a_number(answer);
            watch->count = size_max(watch->count, i + 1);
        }
    }
    for (size_t i = 0; i < watch->count; i++) {
        if (!watch->has_number[i]) {
            return watch->names[i];
        }
    }
    return word_from(NULL);
}

/* --- Plays a variant, and records its digests. */

enum { LARGEST_TINY_SIZE = 200 };
enum { FEWEST_FRAMES = 3, ITEMS_WORTH_VERIFYING = 50000 };

struct transcript_request {
    struct run_request run;
    struct variant_manifest variant;
    size_t frames;
    bool may_be_tiny; /* its frames, since `check` chose a size that small */
};

static size_t verified_frames(const struct duel *duel) {
    const struct trial *trial = &duel->trial;
    if (duel->frames_to_verify > 0) {
        return duel->frames_to_verify;
    }
    if (trial->recording) {
        return trial_cycle(trial);
    }
    size_t affordable =
        size_min(MOST_VERIFIED_FRAMES, ITEMS_WORTH_VERIFYING / size_max(trial_scale(trial), 1));
    return size_max(affordable, size_max(FEWEST_FRAMES, trial_cycle(trial) + 1));
}

/* The first frame shows whether a variant is too slow for the size, so a later one that never ends
 * has hung. In a recording and in edge cases, any frame may be the first large one. */
static double play_one_frame(struct instance *instance, struct cost_clock *clock) {
    const struct trial *trial = instance->context.trial;
    bool frames_differ = trial->recording || trial->scenario->edge_cases;
    if (trial_scale(trial) > LARGEST_TRIVIAL_SIZE && (instance->frame == 0 || frames_differ)) {
        instance_announce(
            instance, PLAYING,
            2 * instance_request(instance)->frame_limit * (double)trial_threads(trial), true);
    } else {
        instance_announce_frame(instance);
    }
    cost_clock_start(clock);
    instance_play(instance, 1);
    return cost_clock_stop(clock);
}

static void average_gauges(struct gauges *means, const struct gauges *latest, double weight) {
    means->count = latest->count;
    for (size_t i = 0; i < latest->count; i++) {
        means->names[i] = latest->names[i];
        means->values[i] += (latest->values[i] - means->values[i]) * weight;
    }
}

/* Of running means that leave out the first frame and its page faults, once there is another. */
static double weight_of(size_t frame) {
    return 1 / (double)size_max(frame, 1);
}

static void play_and_time_frame(struct instance *instance, struct transcript_reply *reply) {
    struct resource_usage *usage = &reply->usage;
    size_t frame = instance->frame;
    /* Not by the wall clock for the team's sake, or a neighbour could make a variant too slow. */
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    cost_clock_start(&clock);
    instance_prepare(instance, 1);
    cost_clock_stop(&clock);
    usage->prepare_seconds += (clock.cpu_spent - usage->prepare_seconds) * weight_of(frame);
    usage->bytes = size_max(usage->bytes, heap_usage(instance->heap)->bytes);
    usage->heap.peak_bytes = size_max(usage->heap.peak_bytes, heap_restart_peak(instance->heap));
    /* A wait counts only as far as the last frame had one too, since it may have been Ctrl-Z. */
    double seconds = play_one_frame(instance, &clock);
    double counted = fmin(seconds, fmax(clock.cpu_spent, reply->last_frame_seconds));
    reply->last_frame_seconds = seconds;
    double *extreme = frame == 0 ? &usage->first_play_seconds : &usage->longest_play_seconds;
    *extreme = fmax(*extreme, counted);
    usage->play_seconds += (counted - usage->play_seconds) * weight_of(frame);
    if (frame > 0 && usage->play_seconds >
                         instance_request(instance)->frame_limit * (1 + weight_of(frame) / 2)) {
        supervisor_stop((struct reason){REASON_SLOW_FRAME});
    }
}

/* A vector that grows keeps its number of blocks, and a set may grow twice in a row by chance, but
 * hardly by the same amount. */
static void note_gained_bytes(struct resource_usage *usage, const struct heap_usage *before,
                              const struct heap_usage *after, size_t frame) {
    size_t gained =
        after->blocks > before->blocks ? after->bytes - size_min(after->bytes, before->bytes) : 0;
    bool goes_on = frame == 1 || gained == usage->bytes_gained;
    usage->bytes_gained = goes_on ? gained : 0;
}

static void transcribe_frame(struct instance *instance, struct nan_watch *watch,
                             struct transcript_reply *reply) {
    struct resource_usage *usage = &reply->usage;
    size_t frame = instance->frame;
    struct heap_usage before = *heap_usage(instance->heap);
    instance_announce_frame(instance);
    if (frame < MOST_VERIFIED_FRAMES || instance->context.trial->recording) {
        play_and_time_frame(instance, reply);
    } else {
        instance_advance(instance, 1, 0); /* reading the clocks would take most of the time */
    }
    const struct heap_usage *after = heap_usage(instance->heap);
    usage->first_frame_bytes = frame == 0 ? after->bytes : usage->first_frame_bytes;
    /* A case may allocate all that it works on within the frame. */
    usage->bytes =
        size_max(usage->bytes, instance->copy && frame > 0 ? after->peak_bytes : after->bytes);

    if (instance->copy && frame > 0) {
        note_gained_bytes(usage, &before, after, frame);
    }

    struct observer observer = {0};
    instance_observe(instance, &observer);
    reply->frame_digests[reply->frames_observed++] = observer.digest;
    reply->digest = digest_word(reply->digest, observer.digest);
    average_gauges(&usage->gauges, &observer.gauges, weight_of(frame));
    reply->tally += observer.tally;
    reply->nan_answer = watch_for_nan(watch, &observer);
    if (observer.tallied && !*reply->tallied.text) {
        reply->tallied = word_from(observer.tallied);
    }
}

/* Where there are few items, a frame may do its work in no time that can be measured. */
static bool shows_small_work(const struct instance *instance,
                             const struct transcript_reply *reply) {
    return trial_scale(instance->context.trial) < LARGEST_TRIVIAL_SIZE &&
           !functions_of(instance->setup.variant)->prepare &&
           reply->frame_digests[0] != reply->frame_digests[reply->frames_observed - 1];
}

/* What the contract of a built-in pattern leaves no room for. */
static void examine_case(struct instance *instance, const struct transcript_request *request,
                         const struct transcript_reply *reply) {
    if (instance_digest(instance) != reply->frame_digests[reply->frames_observed - 1]) {
        supervisor_stop((struct reason){REASON_UNSTEADY_ANSWER});
    }
    /* A layout answers with all that its systems can change, so none of that was removed. */
    bool is_layout = instance->context.trial->workload->user_struct != NULL;
    if (!request->may_be_tiny && !is_layout && !shows_small_work(instance, reply) &&
        has_empty_frames(instance, &reply->usage)) {
        supervisor_stop((struct reason){REASON_EMPTY_FRAME});
    }
}

static void count_memory(const struct instance *instance, struct resource_usage *usage) {
    struct held_bytes held = instance->copy
                                 ? count_held_bytes(instance->copy)
                                 : (struct held_bytes){static_data_bytes(&instance->statics)};
    size_t earlier_peak = usage->heap.peak_bytes;
    usage->heap = *heap_usage(instance->heap);
    usage->heap.peak_bytes = size_max(usage->heap.peak_bytes, earlier_peak);
    usage->heap.footprint += held.beside_heap;
    usage->heap.peak_bytes = excess_of(usage->heap.peak_bytes + held.beside_heap, held.unused);
    usage->first_frame_bytes = excess_of(usage->first_frame_bytes, held.unused);
    usage->bytes = excess_of(usage->bytes + held.beside_heap, held.unused);
}

static void transcribe_in_child(const void *opaque_request, void *opaque_reply) {
    const struct transcript_request *request = opaque_request;
    struct transcript_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    const struct cd_variant *variant =
        run_context_open_for(&context, &request->run, &request->variant);
    struct instance_buffers buffers = {0};
    struct instance instance;
    size_t malloc_at_start = variant->allocates_elsewhere ? malloc_bytes_in_use() : 0;
    double start = cpu_seconds();
    instance_open(&instance, &(struct instance_setup){&context, variant, &buffers,
                                                      .heap_seed = context.trial.seed,
                                                      .purpose = HEAP_VERIFIED});
    reply->usage.open_seconds = cpu_seconds() - start;
    struct nan_watch watch = {.count = 0};
    while (instance.frame < request->frames) {
        transcribe_frame(&instance, &watch, reply);
    }
    count_memory(&instance, &reply->usage);
    reply->usage.exported_bytes = buffers.exported.capacity;
    if (instance.copy) {
        examine_case(&instance, request, reply);
    }
    if (variant->allocates_elsewhere) {
        size_t malloc_bytes = close_and_count_malloc_bytes(&instance, malloc_at_start);
        reply->usage.bytes = malloc_bytes > 0 ? reply->usage.bytes + malloc_bytes : 0;
        reply->usage.heap.footprint += malloc_bytes;
    } else {
        instance_close(&instance);
    }
}

CHILD_JOB(transcript_job, transcribe_in_child, struct transcript_request, struct transcript_reply);

size_t processes_side_by_side(const struct duel *duel) {
    /* Threads that wait for each other need the CPUs to themselves. */
    return trial_threads(&duel->trial) > 1 ? 1 : processes_that_fit(&duel->request, &duel->trial);
}

void record_transcripts(const struct duel *duel, const struct variant_list *variants,
                        struct transcript *transcripts, struct arena *arena) {
    size_t count = variants->count;
    size_t frames = verified_frames(duel);
    size_t processes = size_min(count, processes_side_by_side(duel));
    bool may_be_tiny = duel->plan->purpose == FOR_CHECKING && duel->plan->limits.default_sizes &&
                       trial_scale(&duel->trial) < LARGEST_TINY_SIZE;
    struct child_job job = transcript_job;
    job.reply_bytes += frames * sizeof(uint64_t);
    struct transcript_request *requests = arena_allocate(arena, count, job.request_bytes);
    char *replies = arena_allocate(arena, count, job.reply_bytes);
    for (size_t i = 0; i < count; i++) {
        requests[i] = (struct transcript_request){
            duel->request, manifest_of_variant(variants->variants[i]), frames, may_be_tiny};
        requests[i].run.threads.pinned &= processes == 1;
    }
    supervisor_run_all(&job, requests, replies, count, processes);
    for (size_t i = 0; i < count; i++) {
        const struct transcript_reply *reply = (const void *)(replies + i * job.reply_bytes);
        struct reason reason = reply->supervision.reason;
        if (reason.code == REASON_SLOW_FRAME) {
            reason.seconds = duel->request.frame_limit; /* and not what one step was allowed */
        }
        transcripts[i] =
            (struct transcript){reason, size_min(reply->frames_observed, frames),
                                reply->frame_digests, reason.code == REASON_NONE ? reply : NULL};
    }
}

struct transcript record_transcript(const struct duel *duel, const struct cd_variant *variant,
                                    struct arena *arena) {
    struct transcript transcript;
    record_transcripts(duel, &(struct variant_list){{variant}, 1}, &transcript, arena);
    return transcript;
}

bool find_differing_frame(const struct transcript *a, const struct transcript *b, size_t *frame) {
    for (*frame = 0; *frame < size_min(a->frames, b->frames); ++*frame) {
        if (a->frame_digests[*frame] != b->frame_digests[*frame]) {
            return true;
        }
    }
    return false;
}
