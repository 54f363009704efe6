#include "race/plan/limits.h"

#include "base/names.h"
#include "race/machine/build.h"

#include <math.h>

#define MIB ((size_t)1 << 20)

static const struct preset presets[] = {
    {.name = "quick",
     .frame_base = 0.05,
     .frame_per_item = 1e-6,
     .frame_cap = 0.5,
     .sample_cap = 1,
     .warm_up_seconds = 0.002,
     .entry_seconds = 0.005,
     .rounds = 6,
     .cross_check_seconds = 0.1,
     .spare_seconds = 30,
     .most_duel_seconds = 5,
     .most_accesses = 30000000,
     .past_last_cache = 2.5,
     .largest_working_set = 100 * MIB,
     .memory = 3072 * MIB},
    {.name = "full",
     .thorough = true,
     .frame_base = 0.1,
     .frame_per_item = 1e-6,
     .frame_cap = 1.5,
     .sample_cap = 2,
     .warm_up_seconds = 0.02,
     .entry_seconds = 0.05,
     .rounds = 16,
     .cross_check_seconds = 0.3,
     .spare_seconds = 600,
     .most_duel_seconds = 20,
     .most_accesses = 500000000,
     .past_last_cache = 4,
     .largest_working_set = 1024 * MIB,
     .memory = SIZE_MAX},
};

/* NULL gives the quick one. */
static bool find_preset(const char *name, const struct preset **preset, struct failure *failure) {
    struct choices choices = {0};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        choices_add(&choices, presets[i].name);
    }
    size_t index = 0;
    bool chosen = !name || choose(&choices, "preset", name, &index, failure);
    *preset = &presets[index];
    return chosen;
}

static double items_in(double working_set, const struct workload *workload) {
    const double without_growth = 1000;
    struct memory_growth growth = workload->growth;
    if (!workload->cost_is_unknown) {
        return working_set / (double)workload->item_bytes;
    }
    return growth.factor > 0 ? pow(working_set / growth.factor, 1 / growth.exponent)
                             : without_growth;
}

/* Two significant digits, and no power of two, at which parallel arrays can share cache sets. */
static size_t count_for(double working_set, const struct workload *workload) {
    double count = fmin(fmax(items_in(working_set, workload), 10), MOST_ITEMS);
    double largest =
        workload->growth.largest_size ? (double)workload->growth.largest_size : INFINITY;
    double unit = pow(10, fmax(floor(log10(fmin(count, largest))) - 1, 0));
    size_t rounded = (size_t)llround(fmin(round(count / unit), floor(largest / unit)) * unit);
    bool is_power_of_two = (rounded & (rounded - 1)) == 0;
    return nearest_size(workload, rounded + (is_power_of_two && (double)rounded < largest));
}

static void add_size(struct sizes *sizes, size_t n) {
    size_t place = 0;
    while (place < sizes->count && sizes->values[place] < n) {
        place++;
    }
    if (sizes->count < SIZE_LIMIT && (place == sizes->count || sizes->values[place] != n)) {
        memmove(&sizes->values[place + 1], &sizes->values[place],
                (sizes->count++ - place) * sizeof n);
        sizes->values[place] = n;
    }
}

struct sizes default_sizes(const struct preset *preset, const struct workload *workload,
                           const struct topology *topology) {
    static const struct cache assumed[] = {{.level = 1, .bytes = 32 << 10},
                                           {.level = 2, .bytes = MIB},
                                           {.level = 3, .bytes = 16 * MIB}};
    const struct cache *caches = topology->cache_count ? topology->caches : assumed;
    size_t levels = topology->cache_count ? topology->cache_count : COUNT_OF(assumed);
    double largest = (double)preset->largest_working_set;

    /* Half of a level leaves room for the input. From L3 on, others share it. */
    double working_sets[CACHE_LEVEL_LIMIT + 1];
    for (size_t i = 0; i < levels; i++) {
        double bytes = (double)effective_bytes(caches[i]);
        double clear_of_inner = i > 0 ? fmin(2.0 * (double)caches[i - 1].bytes, 0.75 * bytes) : 0;
        working_sets[i] =
            fmin(fmax(bytes / (caches[i].level >= 3 ? 4 : 2), clear_of_inner), largest / 8);
    }
    /* What is found of a shared cache is at most a quarter of it, and varies. Going by that quarter
     * keeps the size the same from one finding to the next. */
    struct cache last = caches[levels - 1];
    size_t last_bytes = size_max(effective_bytes(last), last.bytes / 4);
    working_sets[levels] = fmin((double)last_bytes * preset->past_last_cache, largest);

    struct sizes sizes = {.in_last_cache = count_for(working_sets[levels - 1], workload),
                          .past_last_cache = count_for(working_sets[levels], workload)};
    for (size_t i = 0; i <= levels; i++) {
        sizes.by_level[sizes.level_count++] = count_for(working_sets[i], workload);
        add_size(&sizes, sizes.by_level[i]);
        if (preset->thorough) {
            double between =
                i > 0 ? sqrt(working_sets[i - 1] * working_sets[i]) : working_sets[0] / 8;
            add_size(&sizes, count_for(between, workload));
        }
    }
    if (workload->landmark_n) {
        add_size(&sizes, workload->landmark_n);
    }
    return sizes;
}

enum { HANG_SECONDS = 5, LARGE_ITEM_BYTES = 128 };

bool parse_budget(const char *text, double *seconds, struct failure *failure) {
    return !text || (parse_duration(text, seconds) && *seconds >= 1e-9 && *seconds <= 3600) ||
           FAIL(failure,
                "--budget takes the time of a frame, such as 2ms, 500us or 60fps, not '%.80s'",
                text);
}

/* A share, or a percentage. The empty text is the option without a value. */
static bool parse_tolerance(const char *text, double *tolerance, struct failure *failure) {
    const double largest = 0.1;
    *tolerance = text ? DEFAULT_TOLERANCE : 0;
    return !text || !*text ||
           (parse_share(text, tolerance) && *tolerance >= 0 && *tolerance <= largest) ||
           FAIL(failure,
                "--tolerance takes a share from 0 to %g, such as 1e-4 or 0.01%%, not '%.80s'",
                largest, text);
}

bool parse_limits(struct limits *limits, const struct limit_choices *choices,
                  struct failure *failure) {
    *limits = (struct limits){0};
    if (choices->frame_limit &&
        (!parse_duration(choices->frame_limit, &limits->frame_limit) || limits->frame_limit <= 0)) {
        return FAIL(failure, "--frame-limit takes a time such as 500ms or 5s, not '%.80s'",
                    choices->frame_limit);
    }
    return parse_tolerance(choices->tolerance, &limits->tolerance, failure) &&
           parse_budget(choices->budget, &limits->budget, failure) &&
           find_preset(choices->preset, &limits->preset, failure);
}

static double slowdown_of_build(void) {
    return build_is_fit_for_timing() ? 1 : 5;
}

/* Most duels are decided at once, so those that are not can have several shares. */
/* A user's struct races in many layouts that are close, and the answer is which of them to take. */
enum { LAYOUTS_IN_USUAL_TIME = 3 };

struct duel_time duel_time_for(const struct limits *limits, size_t duels, size_t layouts) {
    double most = limits->preset->most_duel_seconds;
    double share = limits->preset->spare_seconds / (double)size_max(duels, 1);
    return (struct duel_time){
        .for_all = fmin(share / 4, most),
        .for_contenders = fmin(4 * share, most * fmax(1, (double)layouts / LAYOUTS_IN_USUAL_TIME)),
        .for_single_frames = fmin(share, most) / 16,
        .for_a_long_run = fmin(1.5 * share, most)};
}

double frame_limit_for(const struct limits *limits, const struct trial *trial) {
    const struct preset *preset = limits->preset;
    double limit =
        preset->frame_base + preset->frame_per_item * (double)trial->n *
                                 fmax(1, (double)trial_item_bytes(trial) / LARGE_ITEM_BYTES);
    if (trial->workload->cost_is_unknown) {
        /* Nothing is known of how much work an item is. */
        limit = limits->default_sizes ? preset->frame_cap : fmax(limit, 4 * preset->frame_cap);
    } else if (limits->default_sizes) {
        limit =
            fmin(limit, fmin(preset->frame_cap, preset->sample_cap / (double)trial_cycle(trial)));
    }
    return limits->frame_limit > 0 ? limits->frame_limit : limit * slowdown_of_build();
}

double hang_limit_for(const struct limits *limits, const struct trial *trial) {
    double bytes = (double)(trial->n * trial_item_bytes(trial));
    double seconds =
        HANG_SECONDS + 4 * frame_limit_for(limits, trial) + 5e-8 * bytes * slowdown_of_build();
    return seconds * (double)trial_threads(trial);
}
