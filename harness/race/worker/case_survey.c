#include "race/worker/case_survey.h"

#include "base/os/threads.h"
#include "race/worker/instance.h"

#include <math.h>

enum { FIRST_SIZE = 8, SIZE_STEP = 4, SIZE_TO_SHOW_GROWTH = 32768, LAST_SIZE = 1 << 21 };

/* Growth of this much is well above what rounding to pages, tiles and capacities adds. */
enum { CLEAR_GROWTH_BYTES = 128 << 10, LEAST_GROWTH_BYTES = 512 };
enum { POINTS_FOR_A_FIT = 3, MOST_FAILURES = 3, HIGHEST_EXPONENT = 4 };

#define FRAME_SECONDS 1.0
/* Of the size at which static arrays are reckoned to be full. */
#define SAFE_SHARE 0.9

struct survey_request {
    struct run_request run;
    struct variant_manifest variant;
};

struct survey_reply {
    struct supervision supervision;
    size_t bytes, static_bytes; /* the first includes the second */
    bool uses_threads;
};

static void survey_in_child(const void *opaque_request, void *opaque_reply) {
    const struct survey_request *request = opaque_request;
    struct survey_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    run_context_open(&context, &request->run);
    set_default_team_size(2); /* so that a parallel region starts a thread */
    struct instance_buffers buffers = {0};
    struct instance instance;
    instance_open(&instance, &(struct instance_setup){
                                 &context, run_load_variant(&request->run, &request->variant, 0),
                                 &buffers, .purpose = HEAP_DRY_RUN});
    const struct heap_usage *usage = heap_usage(instance.heap);
    size_t peak_of_create = usage->peak_bytes;
    while (instance.frame < 2) {
        instance_announce(&instance, PLAYING, FRAME_SECONDS, true);
        instance_advance(&instance, 1, 0);
    }
    reply->static_bytes = static_data_bytes(&instance.statics);
    reply->bytes = reply->static_bytes + bytes_outside_heap(instance.copy) +
                   (usage->peak_bytes > peak_of_create ? usage->peak_bytes : usage->bytes);
    reply->uses_threads = instance.report.asked_for_threads || has_had_other_threads();
}

CHILD_JOB(survey_job, survey_in_child, struct survey_request, struct survey_reply);

struct point {
    double n, bytes, static_bytes;
};

struct surveyed_case {
    const struct cd_variant *variant;
    struct point points[POINTS_FOR_A_FIT]; /* the latest first */
    size_t point_count, failures;
};

struct survey {
    struct user_pattern *pattern;
    struct plan plan;
    struct surveyed_case cases[ENTRY_LIMIT];
    size_t count;
    bool uses_threads, is_over;
    struct warning warning;
};

static void cap_sizes(struct survey *survey, double n, const char *why) {
    struct workload *workload = &survey->pattern->workload;
    if (workload->growth.largest_size > 0) {
        return;
    }
    workload->growth.largest_size = (size_t)fmax(n, 1);
    survey->warning = warning_with_text(WARNING_SIZES_CAPPED, workload->name);
    text_append(survey->warning.advice, sizeof survey->warning.advice, "%s", why);
    survey->is_over = true;
}

/* A case that fails from the start is left to verification, which names its fault. */
static void survey_case(struct survey *survey, struct surveyed_case *surveyed, size_t n) {
    struct trial trial =
        trial_make(&survey->pattern->workload, &survey->pattern->scenario, 1, NULL);
    trial.n = n;
    struct survey_request request = {run_request_make(&survey->plan, &trial),
                                     manifest_of_variant(surveyed->variant)};
    struct survey_reply reply;
    struct reason reason = supervisor_run(&survey_job, &request, &reply);
    enum reason_kind kind = reason_kind(&reason);
    if (kind == KIND_NONE) {
        memmove(surveyed->points + 1, surveyed->points,
                sizeof surveyed->points - sizeof *surveyed->points);
        surveyed->points[0] =
            (struct point){(double)n, (double)reply.bytes, (double)reply.static_bytes};
        surveyed->point_count++;
        survey->uses_threads |= reply.uses_threads;
    } else if (kind == KIND_CRASHED && surveyed->point_count > 0) {
        struct sentence why = {{0}};
        SAY(&why, "%s crashed at n = %s", surveyed->variant->name, format_count((double)n).text);
        cap_sizes(survey, surveyed->points[0].n, why.text);
    } else {
        bool takes_long = kind == KIND_TOO_SLOW || kind == KIND_TOO_BIG || kind == KIND_HUNG;
        surveyed->failures += takes_long ? MOST_FAILURES : 1;
    }
}

static double latest_growth(const struct surveyed_case *surveyed) {
    return surveyed->point_count < 2 ? 0 : surveyed->points[0].bytes - surveyed->points[1].bytes;
}

static const struct surveyed_case *fastest_growing(const struct survey *survey) {
    const struct surveyed_case *found = survey->cases;
    for (size_t i = 1; i < survey->count; i++) {
        found = latest_growth(&survey->cases[i]) > latest_growth(found) ? &survey->cases[i] : found;
    }
    return found;
}

/* From differences, so that what a case takes at any size does not count. */
static struct memory_growth fit_growth(const struct surveyed_case *surveyed) {
    const struct point *points = surveyed->points;
    double growth = latest_growth(surveyed);
    if (growth < LEAST_GROWTH_BYTES) {
        return (struct memory_growth){0};
    }
    double earlier = surveyed->point_count > 2 ? points[1].bytes - points[2].bytes : 0;
    double ratio = earlier > 0 ? growth / earlier : points[0].bytes / fmax(points[1].bytes, 1);
    double exponent =
        fmin(fmax(round(log(ratio) / log(points[0].n / points[1].n)), 1), HIGHEST_EXPONENT);
    return (struct memory_growth){
        growth / (pow(points[0].n, exponent) - pow(points[1].n, exponent)), exponent};
}

/* Nothing says how many items a static array holds. If every case has arrays of its own, for the
 * same number, this is the size that fills them all. If they share arrays, it is less. */
static double size_that_fills_statics(const struct survey *survey) {
    double size = INFINITY;
    double exponent = fit_growth(fastest_growing(survey)).exponent;
    for (size_t i = 0; exponent > 0 && i < survey->count; i++) {
        const struct library *library = library_of(survey->cases[i].variant);
        double factor = 0;
        for (const struct surveyed_case *it = survey->cases; it < survey->cases + survey->count;
             it++) {
            double growth = it->points[0].static_bytes - it->points[1].static_bytes;
            if (library_of(it->variant) == library && it->point_count > 1 &&
                growth >= LEAST_GROWTH_BYTES) {
                factor +=
                    growth / (pow(it->points[0].n, exponent) - pow(it->points[1].n, exponent));
            }
        }
        double room = 0;
        for (size_t k = 0; k < library->statics.count; k++) {
            room += (double)library->statics.sections[k].bytes;
        }
        size = factor > 0 ? fmin(size, SAFE_SHARE * pow(room / factor, 1 / exponent)) : size;
    }
    return size;
}

static void survey_sizes(struct survey *survey) {
    const struct workload *workload = &survey->pattern->workload;
    bool knows_limit = workload->sizes.most > 0;
    for (size_t n = nearest_size(workload, FIRST_SIZE); !survey->is_over && !interrupted();) {
        for (size_t i = 0; i < survey->count; i++) {
            if (survey->cases[i].failures < MOST_FAILURES) {
                survey_case(survey, &survey->cases[i], n);
            }
        }
        const struct surveyed_case *leader = fastest_growing(survey);
        size_t next = nearest_size(workload, SIZE_STEP * n);
        double full = knows_limit ? INFINITY : size_that_fills_statics(survey);
        survey->is_over |=
            next <= n || (double)next > full ||
            n >= (latest_growth(leader) < LEAST_GROWTH_BYTES ? SIZE_TO_SHOW_GROWTH : LAST_SIZE) ||
            (latest_growth(leader) >= CLEAR_GROWTH_BYTES &&
             leader->point_count >= POINTS_FOR_A_FIT);
        if (survey->is_over && isfinite(full)) {
            cap_sizes(survey, full, "a larger one might not fit in its static arrays");
        }
        n = next;
    }
}

/* All the cores of the kind that is measured on. */
static size_t default_threads(const struct topology *topology) {
    struct thread_placement placement;
    topology_place_threads(topology, size_min(topology->usable_cpus, THREAD_LIMIT), &placement);
    return size_max(1, size_min(placement.own_cores, placement.on_first_kind));
}

bool survey_cases(struct user_pattern *pattern, const struct plan *plan, struct warning *warning) {
    struct workload *workload = &pattern->workload;
    const struct environment *environment = plan->environment;
    struct survey survey = {pattern, *plan};
    survey.plan.limits.memory = size_min(environment->memory, plan->limits.preset->memory);
    survey.plan.limits.default_sizes = true;
    struct variant_list cases = variants_of(workload, 0);
    for (size_t i = 0; i < cases.count; i++) {
        bool can_play = !(cases.variants[i]->cpu_features & ~environment->cpu_features) &&
                        !library_of(cases.variants[i])->has_other_openmp;
        survey.cases[survey.count++] =
            (struct surveyed_case){cases.variants[i], .failures = can_play ? 0 : MOST_FAILURES};
    }
    survey_sizes(&survey);
    const struct surveyed_case *leader = fastest_growing(&survey);
    size_t largest_size = workload->growth.largest_size;
    workload->growth = fit_growth(leader);
    workload->growth.largest_size = largest_size;
    if (survey.uses_threads && !pattern->declares_threads) {
        pattern->scenario.threaded = true;
        pattern->parameters[THREADS_INDEX].default_value =
            (double)default_threads(&environment->topology);
    }
    struct sizes sizes = default_sizes(plan->limits.preset, workload, &environment->topology);
    *warning = workload->growth.factor > 0
                   ? survey.warning
                   : warning_with_text(WARNING_FIXED_MEMORY, workload->name);
    warning->count = (double)sizes.past_last_cache;
    if (workload->growth.factor == 0) {
        return leader->point_count > 1;
    }
    workload->growth.largest_size = 0;
    bool is_capped =
        default_sizes(plan->limits.preset, workload, &environment->topology).past_last_cache >
        sizes.past_last_cache;
    workload->growth.largest_size = largest_size;
    return is_capped;
}
