/* Variants run in child processes only. A child says which step it is taking, so that the parent
 * knows who was doing what if it ends badly. */
#ifndef HARNESS_RACE_WORKER_SUPERVISOR_H
#define HARNESS_RACE_WORKER_SUPERVISOR_H

#include "race/reason.h"

/* The first member of every reply. */
struct supervision {
    struct step step;
    struct reason reason;
};

/* Why the child ended, with the step that it was in; REASON_NONE if all went well. */
struct reason supervisor_run(const struct child_job *job, const void *request, void *reply);

/* The same for several children at a time. Each reply gets its reason. */
void supervisor_run_all(const struct child_job *job, const void *requests, void *replies,
                        size_t count, size_t processes);

/* The same for a child that stays. It is still there if the reason is REASON_NONE. */
struct reason supervisor_await(struct child *child);

/* These are for the child, which attaches first. */
void supervisor_attach(struct supervision *supervision);
void supervisor_step(struct step step);
_Noreturn void supervisor_stop(struct reason reason);

#endif
