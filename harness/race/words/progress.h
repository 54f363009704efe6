/* Progress through a plan, with the time left, on standard error. */
#ifndef HARNESS_RACE_WORDS_PROGRESS_H
#define HARNESS_RACE_WORDS_PROGRESS_H

#include "race/plan/plan.h"

struct progress {
    const struct plan *plan;
    size_t first; /* the duel that this process began with */
    double started;
    bool rewrites_line;
};

/* Without a plan, it shows only steps and lines. */
struct progress progress_start(const struct plan *plan, size_t first);
void progress_show(const struct progress *progress, size_t index);
/* For duels of one pattern that are all under way at once. */
void progress_show_together(const struct progress *progress, size_t first, size_t end);
/* For a duel beyond the plan, which narrows something along the parameter. */
void progress_show_further(const struct progress *progress, const struct trial *trial,
                           const char *parameter);
/* For other work, on a terminal only. */
void progress_show_step(const struct progress *progress, const char *step);
/* The same, and elsewhere as a line of its own. */
void progress_show_line(const struct progress *progress, const char *step);
/* Call before printing anything else. */
void progress_clear(const struct progress *progress);

#endif
