#include "race/machine/probe.h"

#include "base/os/child.h"
#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/os/pages.h"
#include "base/random.h"
#include "base/statistics.h"
#include "base/storage.h"
#include "base/text.h"
#include "race/catalog/catalog.h"
#include "race/machine/probe_kernels.h"
#include "race/machine/stopwatch.h"
#include "race/reason.h"
#include "variant.h"

#include <math.h>
#include <string.h>

/* --- The latency of loads that each wait for the last, at random places in a working set. */

enum { LOADS_PER_SAMPLE = 50000 };

/* Sattolo's shuffle, which makes one cycle of all the lines. */
static void link_lines(char *data, size_t count, size_t line_bytes, struct random *random) {
    for (size_t i = 0; i < count; i++) {
        void **link = (void **)(data + i * line_bytes);
        void **other = (void **)(data + random_below(random, i) * line_bytes);
        *link = link;
        *link = *other;
        *other = link;
    }
}

static void *chase_pointers(void *at, size_t loads) {
    while (loads-- > 0) {
        at = *(void *volatile *)at;
    }
    return at;
}

/* Overwrites `data`. In nanoseconds for a load, once up to `warm_bytes` have been gone through. */
static double chase_latency_ns(char *data, size_t bytes, size_t line_bytes, size_t warm_bytes,
                               struct random *random) {
    link_lines(data, bytes / line_bytes, line_bytes, random);
    void *at =
        chase_pointers(data, size_max(size_min(bytes, warm_bytes) / line_bytes, LOADS_PER_SAMPLE));
    double start = cpu_seconds();
    chase_pointers(at, LOADS_PER_SAMPLE);
    return (cpu_seconds() - start) * 1e9 / LOADS_PER_SAMPLE;
}

/* --- Measures each level. */

enum {
    SMALLEST_SET = 8192,
    SET_LIMIT = 48,
    ROUNDS = 5,
    BYTES_PER_SAMPLE = 16 << 20,
};

#define LEAST_LARGEST_SET ((size_t)128 << 20)
#define MOST_LARGEST_SET ((size_t)2 << 30)

struct probe_request {
    struct thread_placement thread;
    uint32_t cpu_features;
    size_t line_bytes, warm_bytes;
    size_t set_bytes[SET_LIMIT]; /* ascending */
    size_t set_count;
};

struct set_samples {
    double latency_ns[ROUNDS];
    double read_gb_per_s, read_write_gb_per_s; /* the best, since they are to be a ceiling */
};

struct probe_reply {
    struct reason reason;
    struct set_samples sets[SET_LIMIT];
};

struct streaming {
    void (*kernel)(void *data, size_t bytes, size_t streams);
    void *data;
    size_t bytes, streams, passes;
};

static void stream_through(struct stopwatch *stopwatch, void *context) {
    (void)stopwatch;
    const struct streaming *job = context;
    for (size_t pass = 0; pass < job->passes; pass++) {
        job->kernel(job->data, job->bytes, job->streams);
    }
}

static double time_ns(struct probe_reply *reply, void (*body)(struct stopwatch *, void *),
                      void *context) {
    struct elapsed elapsed;
    if (!stopwatch_time(body, context, &elapsed)) {
        reply->reason.code = REASON_STOPWATCH_FAILED;
        child_finish();
    }
    return elapsed.cpu_ns;
}

/* A core may need several streams to keep its outer levels busy. */
static double best_bandwidth(struct probe_reply *reply, struct streaming job) {
    double best = 0;
    job.passes = divide_up(BYTES_PER_SAMPLE, job.bytes);
    job.kernel(job.data, job.bytes, 1);
    for (job.streams = 1; job.streams <= MOST_STREAMS; job.streams *= 2) {
        best = fmax(best, (double)(job.bytes * job.passes) / time_ns(reply, stream_through, &job));
    }
    return best;
}

static const struct probe_kernels *kernels_for(uint32_t features) {
#ifdef __x86_64__
    if (features & CD_CPU_AVX2) {
        return features & CD_CPU_AVX512 ? &probe_kernels_avx512 : &probe_kernels_avx2;
    }
#endif
    (void)features;
    return &probe_kernels_portable;
}

/* Each round goes through all sizes, so that a burst of noise spoils one sample of several sizes
 * and not all samples of one. */
static void probe_in_child(const void *opaque_request, void *opaque_reply) {
    const struct probe_request *request = opaque_request;
    struct probe_reply *reply = opaque_reply;
    const struct probe_kernels *kernels = kernels_for(request->cpu_features);
    struct random random = random_stream(1, "probe");
    team_start(&(struct thread_team){0}, &request->thread);
    size_t largest = request->set_bytes[request->set_count - 1];
    char *pages = pages_map(largest, true);
    if (!pages) {
        reply->reason = (struct reason){REASON_NO_ROOM_TO_PROBE, .bytes = (double)largest};
        return;
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < request->set_count; i++) {
            size_t bytes = request->set_bytes[i];
            struct set_samples *set = &reply->sets[i];
            /* Other pages each time, since where they lie decides which sets they share. */
            char *data =
                pages + random_below(&random, (largest - bytes) / SMALLEST_SET + 1) * SMALLEST_SET;
            set->read_gb_per_s =
                fmax(set->read_gb_per_s,
                     best_bandwidth(reply, (struct streaming){kernels->read, data, bytes}));
            set->read_write_gb_per_s =
                fmax(set->read_write_gb_per_s,
                     best_bandwidth(reply, (struct streaming){kernels->read_write, data, bytes}));
            set->latency_ns[round] =
                chase_latency_ns(data, bytes, request->line_bytes, request->warm_bytes, &random);
        }
    }
}

static struct probe_request plan_probe(const struct environment *environment) {
    struct cache last_cache = last_cache_of(&environment->topology);
    struct probe_request request = {
        .cpu_features = environment->cpu_features,
        .line_bytes = size_max(environment->topology.caches[0].line_bytes, CD_CACHE_LINE),
        .warm_bytes = size_min(last_cache.bytes, 2 * effective_bytes(last_cache))};
    topology_place_threads(&environment->topology, 1, &request.thread);
    size_t largest = size_min(size_max(4 * last_cache.bytes, LEAST_LARGEST_SET),
                              size_min(MOST_LARGEST_SET, environment->memory));
    size_t bytes = SMALLEST_SET;
    do {
        request.set_bytes[request.set_count++] = bytes;
        bytes = request.set_count % 2 ? bytes / 2 * 3 : bytes / 3 * 4;
    } while (bytes <= largest);
    return request;
}

/* Empty if the caches are unknown. */
static struct word level_holding(const struct topology *topology, size_t bytes) {
    for (size_t i = 0; i < topology->cache_count; i++) {
        if (bytes <= effective_bytes(topology->caches[i])) {
            return format_word("L%u", topology->caches[i].level);
        }
    }
    return word_from(topology->cache_count ? "memory" : "");
}

CHILD_JOB(probing_job, probe_in_child, struct probe_request, struct probe_reply);

const struct probe_result *probe_machine(const struct environment *environment, struct arena *arena,
                                         struct failure *failure) {
    struct probe_request request = plan_probe(environment);
    struct probe_reply reply;
    struct child_report report = child_run(&probing_job, &request, &reply);
    struct reason reason =
        reason_of_child(report, (struct step){.activity = PROBING}, &reply.reason);
    if (reason.code != REASON_NONE) {
        describe_failure(failure, "%s", reason_message(&reason).text);
        return NULL;
    }
    struct probe_result probe = {isa_name(environment->cpu_features)};
    for (size_t i = 0; i < request.set_count; i++) {
        const struct set_samples *set = &reply.sets[i];
        *LIST_APPEND(arena, probe.points) = (struct probe_point){
            .bytes = request.set_bytes[i],
            .level =
                arena_text(arena, level_holding(&environment->topology, request.set_bytes[i]).text),
            .latency_ns = round_figure(median(set->latency_ns, ROUNDS)),
            .read_gb_per_s = round_figure(set->read_gb_per_s),
            .read_write_gb_per_s = round_figure(set->read_write_gb_per_s),
        };
    }
    return arena_copy(arena, &probe, sizeof probe);
}

enum { MOST_SIZES = 8, SIZING_ROUNDS = 3, USUAL_LINE = 64 };

/* Memory is at least this much slower than any cache. */
#define LEAST_MEMORY_RATIO 2.0
/* Even with TLB misses. Other guests can crowd out the smallest size too, and flatten the curve. */
#define MOST_CACHE_NS 100.0

struct latency_request {
    struct thread_placement thread;
    size_t line_bytes;
    size_t bytes[MOST_SIZES + 1]; /* doubling up to half of the cache; then twice the cache */
    size_t sizes;                 /* without that last one */
};

struct latency_reply {
    double ns[MOST_SIZES + 1];
};

/* NULL if it cannot be measured, or is not shared: the levels up to L2 belong to one core. */
static struct cache *cache_to_measure(struct environment *environment) {
    struct topology *topology = &environment->topology;
    bool applies = topology->is_this_machine && !environment->choices.caches &&
                   topology->cache_count >= 2 && last_cache_of(topology).level >= 3;
    return applies ? &topology->caches[topology->cache_count - 1] : NULL;
}

static void measure_in_child(const void *opaque_request, void *opaque_reply) {
    const struct latency_request *request = opaque_request;
    struct latency_reply *reply = opaque_reply;
    struct random random = random_stream(1, "effective cache");
    team_start(&(struct thread_team){0}, &request->thread);
    char *data = pages_map(request->bytes[request->sizes], true);
    double ns[MOST_SIZES][SIZING_ROUNDS];
    for (size_t round = 0; data && round < SIZING_ROUNDS; round++) {
        for (size_t i = 0; i < request->sizes; i++) {
            ns[i][round] =
                chase_latency_ns(data, request->bytes[i], request->line_bytes, SIZE_MAX, &random);
        }
    }
    for (size_t i = 0; data && i <= request->sizes; i++) {
        reply->ns[i] = i < request->sizes ? median(ns[i], SIZING_ROUNDS)
                                          : chase_latency_ns(data, request->bytes[i],
                                                             request->line_bytes, 0, &random);
    }
}

CHILD_JOB(latency_job, measure_in_child, struct latency_request, struct latency_reply);

size_t last_size_served(const double *latency_ns, size_t sizes) {
    double memory_ns = latency_ns[sizes];
    if (latency_ns[0] > MOST_CACHE_NS) {
        return 0;
    }
    if (memory_ns <= LEAST_MEMORY_RATIO * latency_ns[0]) {
        return sizes - 1;
    }
    /* Halfway to memory's latency, half of the loads go there. */
    size_t last = 0;
    while (last + 1 < sizes && latency_ns[last + 1] < (latency_ns[0] + memory_ns) / 2) {
        last++;
    }
    return last;
}

/* Named for the processor and its cache, since a home folder may serve several machines. */
static bool find_record(const struct environment *environment, struct path *path) {
    const struct topology *topology = &environment->topology;
    uint64_t machine = digest_word(digest_text(topology->cpu_count, topology->cpu_name),
                                   last_cache_of(topology).bytes);
    return user_cache_file(format_word("effective-cache-%s", format_digest(machine).text).text,
                           path);
}

void measure_effective_cache(struct environment *environment) {
    struct cache *cache = cache_to_measure(environment);
    if (!cache) {
        return;
    }
    struct latency_request request = {.line_bytes = size_max(cache->line_bytes, USUAL_LINE)};
    topology_place_threads(&environment->topology, 1, &request.thread);
    while (request.sizes < MOST_SIZES &&
           cache->bytes >> (request.sizes + 1) >= 3 * cache[-1].bytes / 2) {
        request.sizes++;
    }
    for (size_t i = 0; i < request.sizes; i++) {
        request.bytes[i] = cache->bytes >> (request.sizes - i);
    }
    request.bytes[request.sizes] = 2 * cache->bytes;
    cache->effective_bytes = 0;
    struct latency_reply reply;
    if (request.sizes < 2 || 2 * cache->bytes > environment->memory ||
        child_run(&latency_job, &request, &reply).end != CHILD_FINISHED) {
        return;
    }
    size_t last = last_size_served(reply.ns, request.sizes);
    cache->effective_bytes = last + 1 < request.sizes ? request.bytes[last] : 0;

    /* Without the record, it is only measured again. */
    struct word text = format_word("%zu", effective_bytes(*cache));
    struct path path;
    if (find_record(environment, &path)) {
        file_replace(path.text, text.text, strlen(text.text), &(struct failure){{0}});
    }
}

static bool set_if_plausible(struct cache *cache, double bytes) {
    bool plausible = bytes > (double)cache[-1].bytes && bytes <= (double)cache->bytes;
    cache->effective_bytes = plausible && bytes < (double)cache->bytes ? (size_t)bytes : 0;
    return plausible;
}

void recall_effective_cache(struct environment *environment) {
    struct cache *cache = cache_to_measure(environment);
    struct path path;
    if (!cache) {
        return;
    }
    char *record = find_record(environment, &path)
                       ? file_read(path.text, &(size_t){0}, &(struct failure){{0}})
                       : NULL;
    if (!record || !set_if_plausible(cache, strtod(record, NULL))) {
        measure_effective_cache(environment);
    }
    free(record);
}

void adopt_effective_cache(struct environment *environment, const struct machine_summary *earlier) {
    struct cache *cache = cache_to_measure(environment);
    if (cache && earlier->caches.count > 0) {
        set_if_plausible(cache,
                         (double)earlier->caches.items[earlier->caches.count - 1].effective_bytes);
    }
}
