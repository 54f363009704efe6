#include "race/words/progress.h"

#include "base/os/clock.h"
#include "base/os/streams.h"

#include <stdlib.h>

/* A duel with this much in each entry takes about twice as long as a tiny one. */
#define DOUBLING_BYTES 6e6

struct progress progress_start(const struct plan *plan, size_t first) {
    return (struct progress){plan, first, wall_seconds(),
                             is_terminal(stderr) && !text_equal(getenv("TERM"), "dumb")};
}

static double effort_of(const struct plan *plan, size_t first, size_t end) {
    double effort = 0;
    for (size_t i = first; i < end; i++) {
        const struct trial *trial = &plan_at(plan, i)->trial;
        effort += (double)plan_at(plan, i)->variants.count *
                  (1 + (double)(trial->n * trial_item_bytes(trial)) / DOUBLING_BYTES);
    }
    return effort;
}

static void end_with_time_left(const struct progress *progress, size_t index) {
    const struct plan *plan = progress->plan;
    if (index > progress->first) {
        double pace =
            (wall_seconds() - progress->started) / effort_of(plan, progress->first, index);
        fprintf(stderr, "; about %s left",
                format_duration(1 + pace * effort_of(plan, index, plan->count)).text);
    }
    fputs(progress->rewrites_line ? "" : "\n", stderr);
}

void progress_show(const struct progress *progress, size_t index) {
    const struct plan *plan = progress->plan;
    const struct trial *trial = &plan_at(plan, index)->trial;
    progress_clear(progress);
    fprintf(stderr, "[%zu/%zu] %s, %s, n = %s", index + 1, plan->count, trial->workload->name,
            trial->scenario->name, format_count((double)trial->n).text);
    end_with_time_left(progress, index);
}

void progress_show_together(const struct progress *progress, size_t first, size_t end) {
    if (end - first == 1) {
        progress_show(progress, first);
        return;
    }
    progress_clear(progress);
    fprintf(stderr, "[%zu-%zu/%zu] %s, side by side", first + 1, end, progress->plan->count,
            plan_at(progress->plan, first)->trial.workload->name);
    end_with_time_left(progress, first);
}

void progress_show_further(const struct progress *progress, const struct trial *trial,
                           const char *parameter) {
    progress_clear(progress);
    fprintf(stderr, "[narrowing %s] %s, %s, n = %s%s", parameter, trial->workload->name,
            trial->scenario->name, format_count((double)trial->n).text,
            progress->rewrites_line ? "" : "\n");
}

void progress_show_step(const struct progress *progress, const char *step) {
    progress_clear(progress);
    fputs(progress->rewrites_line ? step : "", stderr);
}

void progress_show_line(const struct progress *progress, const char *step) {
    progress_clear(progress);
    fprintf(stderr, "%s%s", step, progress->rewrites_line ? "" : "\n");
}

void progress_clear(const struct progress *progress) {
    if (progress->rewrites_line) {
        fputs("\r\033[K", stderr);
    }
}
