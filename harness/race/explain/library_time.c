#include "race/explain/library_time.h"

#include "base/os/clock.h"
#include "base/os/code_sampler.h"
#include "present/sentence.h"
#include "race/worker/instance.h"
#include "results/results.h"

#include <math.h>

/* --- The worker, which samples an entry's ordinary build. */

enum { SAMPLES_WANTED = 200, LEAST_SAMPLES = 20, LIBRARY_LIMIT = 8, FRAMES_AT_ONCE = 64 };
#define MOST_SECONDS 0.2

struct sampling_request {
    struct run_request run;
    struct variant_manifest variant;
};

struct library_samples {
    struct word name;
    size_t count;
};

struct sampling_reply {
    struct supervision supervision;
    size_t samples;
    struct library_samples libraries[LIBRARY_LIMIT];
};

/* The harness's heap is not traced either, and lies among its other code. */
struct sampled_instance {
    struct instance instance;
    struct code_samples samples;
};

static void *allocate(void *context, size_t bytes, size_t alignment) {
    struct sampled_instance *sampled = context;
    const struct cd_allocator *real = heap_allocator(sampled->instance.heap);
    sampled->samples.is_marked = true;
    void *block = real->allocate(real->context, bytes, alignment);
    sampled->samples.is_marked = false;
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    struct sampled_instance *sampled = context;
    const struct cd_allocator *real = heap_allocator(sampled->instance.heap);
    sampled->samples.is_marked = true;
    real->release(real->context, block, bytes);
    sampled->samples.is_marked = false;
}

static void play_sampled_frames(struct instance *instance, struct code_samples *samples) {
    instance_announce_frame(instance);
    instance_advance(instance, 1, 0);
    double start = wall_seconds();
    for (size_t wanted = 1;
         samples->taken < SAMPLES_WANTED && (wanted == 1 || wall_seconds() - start < MOST_SECONDS);
         wanted = size_min(2 * wanted, FRAMES_AT_ONCE)) {
        instance_announce_frame(instance);
        instance_prepare(instance, wanted);
        samples->is_on = true;
        instance_play(instance, size_min(wanted, instance->ready));
        samples->is_on = false;
    }
}

static void count_sample(struct sampling_reply *reply, const struct module *own, const char *code) {
    struct word name = word_from(code ? "" : "the allocator");
    if (code && (size_t)(code - own->image) >= own->image_bytes &&
        !is_followed_library_code(code)) {
        name = library_with_code(code);
    }
    struct library_samples *library = reply->libraries;
    while (library->count > 0 && !text_equal(library->name.text, name.text) &&
           library + 1 < reply->libraries + LIBRARY_LIMIT) {
        library++;
    }
    if (*name.text) {
        *library = (struct library_samples){name, library->count + 1};
    }
    reply->samples++;
}

static void sample_in_child(const void *opaque_request, void *opaque_reply) {
    static struct sampled_instance sampled;
    static const struct cd_allocator allocator = {allocate, release, &sampled};
    const struct sampling_request *request = opaque_request;
    struct sampling_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    const struct cd_variant *variant = run_load_variant(&request->run, &request->variant, 0);
    struct run_context context;
    run_context_open(&context, &request->run);
    struct instance_buffers buffers = {0};
    /* What is timed on the C library's heap is sampled on it too. */
    enum heap_purpose purpose =
        trial_heap(&context.trial) == HEAP_SYSTEM ? HEAP_TIMED : HEAP_DRY_RUN;
    instance_open(&sampled.instance,
                  &(struct instance_setup){&context, variant, &buffers, .purpose = purpose,
                                           .allocator = &allocator});
    if (start_sampling_code(&sampled.samples)) {
        play_sampled_frames(&sampled.instance, &sampled.samples);
    }
    const struct case_copy *copy = sampled.instance.copy;
    const struct module *own =
        copy && copy->module.handle ? &copy->module : &library_of(variant)->module;
    for (size_t i = 0; i < size_min(sampled.samples.taken, CODE_SAMPLE_LIMIT); i++) {
        count_sample(reply, own, sampled.samples.addresses[i]);
    }
}

CHILD_JOB(sampling_job, sample_in_child, struct sampling_request, struct sampling_reply);

/* --- What the samples mean for an analysis. */

/* With the first share its misses are partial. With the second, its instructions say too little. */
#define NOTABLE_SHARE 0.1
#define LARGE_SHARE 0.25

static void record_share(struct cache_result *cache, const struct sampling_reply *reply,
                         struct arena *arena) {
    if (reply->samples < LEAST_SAMPLES) {
        cache->unmeasured.library_share = "its frames are too short to be sampled";
        return;
    }
    const struct library_samples *largest = reply->libraries;
    size_t sum = 0;
    for (size_t i = 0; i < LIBRARY_LIMIT; i++) {
        sum += reply->libraries[i].count;
        largest = reply->libraries[i].count > largest->count ? &reply->libraries[i] : largest;
    }
    cache->library_share = round_figure((double)sum / (double)reply->samples);
    if (cache->library_share < NOTABLE_SHARE) {
        return;
    }
    cache->library = arena_text(arena, largest->name.text);
    cache->partial = true;
    const char *others = largest->count < sum * 9 / 10 ? " and other libraries" : "";
    struct word share = percent_or_dash(cache->library_share);
    *LIST_APPEND(arena, cache->unseen) = arena_format(arena, "%s%s, where it spends %s of its time",
                                                      cache->library, others, share.text);
    if (cache->library_share >= LARGE_SHARE) {
        cache->instructions_per_frame = cache->mispredictions_per_frame = cache->atomics_per_frame =
            NAN;
        cache->unmeasured.instructions =
            arena_format(arena, "%s of the time goes to %s%s, which the trace does not see",
                         share.text, cache->library, others);
    }
}

void measure_library_time(const struct analyzed_entry *entries, size_t count, size_t processes) {
    struct sampling_request *requests = must_allocate(count + 1, sizeof *requests);
    struct sampling_reply *replies = must_allocate(count + 1, sizeof *replies);
    for (size_t i = 0; i < count; i++) {
        requests[i] = (struct sampling_request){entries[i].duel->request,
                                                manifest_of_variant(entries[i].variant)};
    }
    supervisor_run_all(&sampling_job, requests, replies, count, processes);
    for (size_t i = 0; i < count; i++) {
        record_share(entries[i].cache, &replies[i], &entries[i].duel->arena);
    }
    free(requests);
    free(replies);
}
