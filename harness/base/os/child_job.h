/* What a child process is to do, and how it has ended. */
#ifndef HARNESS_BASE_OS_CHILD_JOB_H
#define HARNESS_BASE_OS_CHILD_JOB_H

#include <stdbool.h>
#include <stddef.h>

struct child_job {
    const char *name;
    void (*run)(const void *request, void *reply);
    size_t request_bytes,
        reply_bytes;       /* a copy of the job may have more, for an array at the end */
    const char *allocator; /* a library to serve its malloc, or NULL for the C library's */
    bool has_children;     /* which must end when it does */
    struct child_job *next;
};

enum child_end {
    CHILD_FINISHED,
    CHILD_SIGNALLED,     /* `detail` is the signal, or on Windows the exception */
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

#endif
