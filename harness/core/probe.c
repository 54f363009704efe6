#include "probe.h"

#include "catalog.h"
#include "pages.h"
#include "probe_kernels.h"
#include "random.h"
#include "statistics.h"
#include "stopwatch.h"
#include "watch.h"

#include <math.h>

enum {
    SMALLEST_SET = 8192,
    RUNG_LIMIT = 48,
    ROUNDS = 5,
    LOADS_PER_SAMPLE = 100000,
    BYTES_PER_SAMPLE = 16 << 20,
};

#define LEAST_LARGEST_SET ((size_t)128 << 20)
#define MOST_LARGEST_SET ((size_t)2 << 30)

struct rung {
    size_t bytes;
    double latency_ns[ROUNDS], read_gb_per_s[ROUNDS], read_write_gb_per_s[ROUNDS];
};

/* In shared pages. */
struct ladder {
    const struct rig *rig;
    struct rung rungs[RUNG_LIMIT];
    size_t count;
};

struct sweep_job {
    void (*kernel)(void *data, size_t bytes, size_t streams);
    void *data;
    size_t bytes, streams, passes;
};

static void sweep(struct stopwatch *stopwatch, void *context) {
    (void)stopwatch;
    const struct sweep_job *job = context;
    for (size_t pass = 0; pass < job->passes; pass++) {
        job->kernel(job->data, job->bytes, job->streams);
    }
}

static void chase(struct stopwatch *stopwatch, void *context) {
    (void)stopwatch;
    void **at = *(void **)context;
    for (size_t load = 0; load < LOADS_PER_SAMPLE; load++) {
        at = *at;
    }
    *(void **)context = at;
}

static double time_ns(struct watch *watch, void (*body)(struct stopwatch *, void *),
                      void *context) {
    struct elapsed elapsed;
    if (!stopwatch_time(body, context, &elapsed)) {
        watch_abandon(watch, STATUS_FAILED, "Google Benchmark did not run the sample exactly once");
    }
    return elapsed.cpu_ns;
}

/* A core may need several streams to keep its outer levels busy. */
static double best_bandwidth(struct watch *watch, struct sweep_job job) {
    double best = 0;
    job.passes = divide_up(BYTES_PER_SAMPLE, job.bytes);
    job.kernel(job.data, job.bytes, 1);
    for (job.streams = 1; job.streams <= MOST_STREAMS; job.streams *= 2) {
        best = fmax(best, (double)(job.bytes * job.passes) / time_ns(watch, sweep, &job));
    }
    return best;
}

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

static double latency_of(struct watch *watch, const struct rig *rig, char *data, size_t bytes,
                         struct random *random) {
    size_t line_bytes = size_max(rig->topology.caches[0].line_bytes, CD_CACHE_LINE);
    size_t lines = bytes / line_bytes;
    link_lines(data, lines, line_bytes, random);
    void *at = data;
    size_t that_could_stay = size_min(lines, rig_last_cache(rig) / line_bytes);
    for (size_t warmed = 0; warmed <= that_could_stay; warmed += LOADS_PER_SAMPLE) {
        chase(NULL, &at);
    }
    return time_ns(watch, chase, &at) / LOADS_PER_SAMPLE;
}

static const struct probe_kernels *kernels_for(uint32_t features) {
#ifdef __x86_64__
    if (features & CD_CPU_AVX2) {
        return &probe_kernels_avx2;
    }
#endif
    (void)features;
    return &probe_kernels_portable;
}

/* Each round climbs the whole ladder, so that a burst of noise spoils one sample of several sizes
 * and not all samples of one. */
static void climb(struct watch *watch, void *context) {
    struct ladder *ladder = context;
    const struct rig *rig = ladder->rig;
    const struct probe_kernels *kernels = kernels_for(rig->cpu_features);
    struct random random = random_stream(1, "probe");
    topology_pin_to(&rig->topology, rig->topology.cpu);
    size_t largest = ladder->rungs[ladder->count - 1].bytes;
    char *pages = pages_map(largest, true);
    if (!pages) {
        watch_abandon(watch, STATUS_FAILED, "there is no room for a working set of %s",
                      format_bytes((double)largest).text);
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        for (struct rung *rung = ladder->rungs; rung < ladder->rungs + ladder->count; rung++) {
            /* Other pages each time, since where they lie decides which sets they share. */
            char *data = pages + random_below(&random, (largest - rung->bytes) / SMALLEST_SET + 1) *
                                     SMALLEST_SET;
            rung->read_gb_per_s[round] =
                best_bandwidth(watch, (struct sweep_job){kernels->read, data, rung->bytes});
            rung->read_write_gb_per_s[round] =
                best_bandwidth(watch, (struct sweep_job){kernels->read_write, data, rung->bytes});
            rung->latency_ns[round] = latency_of(watch, rig, data, rung->bytes, &random);
        }
    }
}

static void choose_rungs(struct ladder *ladder) {
    const struct rig *rig = ladder->rig;
    size_t largest = size_min(size_max(4 * rig_last_cache(rig), LEAST_LARGEST_SET),
                              size_min(MOST_LARGEST_SET, rig->memory));
    size_t bytes = SMALLEST_SET;
    do {
        ladder->rungs[ladder->count++].bytes = bytes;
        bytes = ladder->count % 2 ? bytes / 2 * 3 : bytes / 3 * 4;
    } while (bytes <= largest);
}

static json_t *level_holding(const struct topology *topology, size_t bytes) {
    for (size_t i = 0; i < topology->cache_count; i++) {
        if (bytes <= topology->caches[i].bytes) {
            return json_sprintf("L%u", topology->caches[i].level);
        }
    }
    return topology->cache_count ? json_string("memory") : json_null();
}

static json_t *ladder_to_json(const struct ladder *ladder) {
    json_t *points = json_array();
    for (const struct rung *rung = ladder->rungs; rung < ladder->rungs + ladder->count; rung++) {
        json_t *point = json_object();
        put(point, "bytes", count_or_null(rung->bytes));
        put(point, "level", level_holding(&ladder->rig->topology, rung->bytes));
        put(point, "latency_ns", figure_or_null(median(rung->latency_ns, ROUNDS)));
        put(point, "read_gb_per_s", figure_or_null(median(rung->read_gb_per_s, ROUNDS)));
        put(point, "read_write_gb_per_s",
            figure_or_null(median(rung->read_write_gb_per_s, ROUNDS)));
        json_array_append_new(points, point);
    }
    return json_pack("{ssso}", "isa", isa_name(ladder->rig->cpu_features), "points", points);
}

json_t *probe_machine(const struct rig *rig, struct failure *failure) {
    struct ladder *ladder = pages_map_shared(sizeof *ladder);
    ladder->rig = rig;
    choose_rungs(ladder);
    struct outcome outcome = watch_run(climb, ladder);
    json_t *probe = outcome.status == STATUS_OK ? ladder_to_json(ladder) : NULL;
    *failure = outcome.reason;
    pages_unmap_shared(ladder, sizeof *ladder);
    return probe;
}
