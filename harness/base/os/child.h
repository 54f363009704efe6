/* Work in a child process that may crash or hang, and Ctrl-C.
 *
 * A child is a fresh start of this program, and has none of its parent's memory. It is given the
 * name of a job and a request, and fills in a reply. Both are copied, and hold no pointers. */
#ifndef HARNESS_BASE_OS_CHILD_H
#define HARNESS_BASE_OS_CHILD_H

#include "base/os/child_job.h"
#include "base/os/command_line.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Defines a job for a function and the types of its request and reply. */
#define CHILD_JOB(name, run, request, reply)                                                       \
    static struct child_job name;                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                               \
        child_register(&(name));                                                                   \
    }                                                                                              \
    static struct child_job name = {#name, run, sizeof(request), sizeof(reply)}

void child_register(struct child_job *job);

/* The first call in `main`. It sets the usual float mode. In a child it then does the job, and does
 * not return. */
void child_serve(int argc, char **argv);

/* Returns once the child is gone, with its reply as far as it got; a reply starts as zeros. The
 * child also dies with this process, however that ends, and what it prints goes to standard error.
 */
struct child_report child_run(const struct child_job *job, const void *request, void *reply);

/* The same for each of `count` requests, with up to `processes` children at a time. */
void children_run_all(const struct child_job *job, const void *requests, void *replies,
                      struct child_report *reports, size_t count, size_t processes);

/* --- A child that stays, and does its job again whenever it is asked to. It shares its request and
 * its reply with its parent, who may touch them while the child waits. */

struct child;

/* It begins its job at once. */
struct child *child_start(const struct child_job *job, const void *request);
/* Unless this gives CHILD_FINISHED, the child is gone. It also is if it called child_finish. */
struct child_report child_await(struct child *child);
void child_repeat_job(struct child *child);
/* Stops all the threads of a waiting child, until its job is repeated. */
void child_suspend(struct child *child);

/* NULL if it was not started. */
void *child_request(const struct child *child);
const void *child_reply(const struct child *child);

/* Ends and frees it. The kernel may still be taking its memory apart when this returns. */
void child_dismiss(struct child *child);
void wait_for_dismissed_children(void);

/* In the child: a step begins, which may take so many seconds of CPU time. */
void child_begin_step(double cpu_limit);

/* In the child: ends it as if its job had returned. */
_Noreturn void child_finish(void);

/* In the child: the standard output of its parent, or NULL with errno set. */
FILE *child_open_parent_output(void);

/* From now on Ctrl-C, SIGTERM and SIGHUP only set a flag, and a failed write is an error code. */
void catch_interrupts(void);
bool interrupted(void);

/* "SIGSEGV (Segmentation fault)", or "exception 0xC0000005 (access violation)" */
const char *describe_signal(int signal);

#endif
