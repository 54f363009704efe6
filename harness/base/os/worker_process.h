/* Within base/os/: the process of a child, as each operating system starts, watches and ends it. */
#ifndef HARNESS_BASE_OS_WORKER_PROCESS_H
#define HARNESS_BASE_OS_WORKER_PROCESS_H

#include "base/os/child_job.h"

/* A worker is started with this, its job's name and a ticket. */
#define WORKER_ARGUMENT "--worker"

/* The most that can be waited for at once, which is Windows's limit. */
enum { MOST_WORKERS = 32 };

/* With zeroed memory that it will share, aligned to 128 bytes. NULL with errno set. */
struct worker *worker_create(size_t bytes, void **memory);
/* Returns 0 or an error number. */
int worker_spawn(struct worker *worker, const struct child_job *job, bool stays);

/* False if none has replied or gone in that time. Passes over those that are NULL. */
bool workers_wait(struct worker *const *workers, size_t count, int milliseconds);

enum worker_news { WORKER_IS_SILENT, WORKER_HAS_REPLIED, WORKER_IS_GONE };

enum worker_news worker_take_news(struct worker *worker);
double worker_cpu_seconds(const struct worker *worker);

void worker_suspend(struct worker *worker);
/* Resumes it too. */
void worker_ask_again(struct worker *worker);

/* Returns once it is gone. The report is true of one that had ended by itself. */
struct child_report worker_end(struct worker *worker);
/* Ends it too, if need be, but leaves the wait to wait_for_dismissed_children. */
void worker_free(struct worker *worker);

/* --- In the worker. */

/* Returns the shared memory. */
void *worker_attach(const char *ticket);
/* False if the parent has gone. */
bool worker_reply_and_wait(void);
_Noreturn void worker_exit(void);

#endif
