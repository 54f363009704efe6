/* Work in a child process that may crash or hang, and Ctrl-C. */
#ifndef HARNESS_CHILD_H
#define HARNESS_CHILD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The child's signs of life. It must be in shared pages. */
struct beacon {
    atomic_ulong steps;
    _Atomic double cpu_limit; /* seconds, for the current step */
    atomic_bool finished;
};

static inline void beacon_step(struct beacon *beacon, double cpu_limit) {
    atomic_store(&beacon->cpu_limit, cpu_limit);
    atomic_fetch_add(&beacon->steps, 1);
}

enum child_end {
    CHILD_FINISHED,
    CHILD_SIGNALLED,   /* `detail` is the signal */
    CHILD_EXITED,      /* before it finished; `detail` is the status */
    CHILD_OVERRAN,     /* a step used more CPU time than its limit */
    CHILD_STALLED,     /* it slept for STALL_SECONDS in a step that has a limit */
    CHILD_INTERRUPTED, /* the user asked us to stop */
    CHILD_NOT_STARTED, /* `detail` is errno */
};

enum { STALL_SECONDS = 5 };

struct child_report {
    enum child_end end;
    int detail;
};

/* Returns once the child is gone. The child also dies with this process, however that ends, and
 * what it prints goes to standard error. */
struct child_report child_run(void (*work)(void *context), void *context, struct beacon *beacon);

/* Calls `work` for each index, spread over up to `helpers` child processes, which may have children
 * of their own. Some calls are left out or cut short if the user interrupts or a process is lost.
 */
void children_share_out(void (*work)(void *context, size_t index), void *context, size_t count,
                        size_t helpers);

/* In the child: ends it as if its work had returned. */
_Noreturn void child_finish(struct beacon *beacon);

/* From now on SIGINT, SIGTERM and SIGHUP only set a flag, and a failed write is an error code. */
void catch_interrupts(void);
bool interrupted(void);

/* "SIGSEGV (Segmentation fault)" */
const char *describe_signal(int signal);

#endif
