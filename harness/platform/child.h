/* Work in a child process that may crash or hang, and Ctrl-C.
 *
 * A child is given a request and fills in a reply. Both are copied, and hold no pointers: what else
 * a job needs it looks up by number, in the catalog for instance. */
#ifndef HARNESS_PLATFORM_CHILD_H
#define HARNESS_PLATFORM_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct child_job {
    void (*run)(const void *request, void *reply);
    size_t request_bytes, reply_bytes;
};

/* For a function and the types of its request and reply. */
#define CHILD_JOB(run, request, reply) (&(struct child_job){run, sizeof(request), sizeof(reply)})

enum child_end {
    CHILD_FINISHED,
    CHILD_SIGNALLED,     /* `detail` is the signal */
    CHILD_OUT_OF_MEMORY, /* the kernel killed it for that */
    CHILD_KILLED,        /* by SIGKILL from another process */
    CHILD_EXITED,        /* before it finished; `detail` is the status */
    CHILD_OVERRAN,       /* a step used more CPU time than its limit */
    CHILD_STALLED,       /* it slept for STALL_SECONDS in a step that has a limit */
    CHILD_INTERRUPTED,   /* the user asked us to stop */
    CHILD_NOT_STARTED,   /* `detail` is errno */
};

enum { STALL_SECONDS = 5 };

struct child_report {
    enum child_end end;
    int detail;
};

/* Returns once the child is gone, with its reply as far as it got; a reply starts as zeros. The
 * child also dies with this process, however that ends, and what it prints goes to standard error.
 */
struct child_report child_run(const struct child_job *job, const void *request, void *reply);

/* Runs the job for each of `count` requests, spread over up to `processes` children, which may have
 * children of their own. Some replies stay zero or are cut short if the user interrupts or a
 * process is lost. */
void children_run_all(const struct child_job *job, const void *requests, void *replies,
                      size_t count, size_t processes);

/* Runs another program, and discards what it prints. It dies with this process, or when the user
 * interrupts. Returns its exit status, which is PROGRAM_NOT_FOUND if it could not start, or -1. */
enum { PROGRAM_NOT_FOUND = 127 };
int child_run_program(char *const *words);

/* In the child: a step begins, which may take so many seconds of CPU time. */
void child_begin_step(double cpu_limit);

/* In the child: ends it as if its job had returned. */
_Noreturn void child_finish(void);

/* In the child: the standard output of its parent, or NULL with errno set. */
FILE *child_open_parent_output(void);

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag, and a failed write is an error code. */
void catch_interrupts(void);
bool interrupted(void);

/* "SIGSEGV (Segmentation fault)" */
const char *describe_signal(int signal);

#endif
