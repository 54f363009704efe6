/* One run of a user's command line, by sh or cmd.exe: how it ends, what it costs and what it loads.
 */
#ifndef HARNESS_BASE_OS_SHELL_COMMAND_H
#define HARNESS_BASE_OS_SHELL_COMMAND_H

#include "base/os/files.h"
#include "base/text.h"

enum { STANDARD_OUTPUT, STANDARD_ERROR, OUTPUT_STREAMS };

enum { MOST_OUTPUT_BYTES = 64 << 20 }; /* on each stream */

enum { STUTTER_SLOWDOWN = 3 }; /* at most */

struct shell_setup {
    struct path outputs[OUTPUT_STREAMS]; /* files, which are emptied first */
    double timeout;                      /* seconds */
    size_t padding;                      /* bytes to add to its environment */
    struct path preloads;                /* the user's LD_PRELOAD, since a worker has its own */
    bool inspects;                       /* which slows it down */
    bool stutters; /* it is stopped again and again, so that any time which it measures changes */
};

static inline bool has_flooded(const struct shell_setup *setup) {
    return file_size(setup->outputs[STANDARD_OUTPUT].text) > MOST_OUTPUT_BYTES ||
           file_size(setup->outputs[STANDARD_ERROR].text) > MOST_OUTPUT_BYTES;
}

enum shell_end {
    SHELL_EXITED,      /* `detail` is the status */
    SHELL_NOT_STARTED, /* the shell found no such program, or could not run it */
    SHELL_SIGNALLED,   /* `detail` is the signal */
    SHELL_TIMED_OUT,
    SHELL_USED_TERMINAL,
    SHELL_FLOODED, /* it printed over MOST_OUTPUT_BYTES */
};

/* What its processes were seen to hold while they ran. */
struct inspection {
    size_t huge_page_bytes; /* the most that they had at once */

    /* Of the one that took the most CPU time. */
    bool is_static, defines_malloc;
    struct sentence allocators; /* the names of its mapped files that have "malloc" in them */
};

/* With all the processes that it starts. */
struct shell_run {
    enum shell_end end;
    int detail;
    double wall_ns;
    double cpu_ns, page_faults; /* NAN if the system does not tell */
    double peak_bytes;          /* resident, in its largest process, or 0 for the same reason */
    bool left_processes;
    struct inspection inspection;
};

/* Its standard input is this process's from the start if that is a file, and else empty. None of
 * its processes is left when this returns. Call it once, in the child of a job that `has_children`.
 */
struct shell_run run_in_shell(const char *command, const struct shell_setup *setup);

#endif
