#include "child.h"

#include "clock.h"
#include "pages.h"
#include "storage.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MS = 20 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t stop_requested;

static void request_stop(int signal) {
    (void)signal;
    stop_requested = 1;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction before;
        sigaction(stop_signals[i], NULL, &before);
        if (stop_signals[i] != SIGHUP || before.sa_handler != SIG_IGN) { /* as under nohup */
            sigaction(stop_signals[i], &action, NULL);
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupted(void) {
    return stop_requested;
}

const char *describe_signal(int signal) {
    static const char *const names[] = {
        [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGILL] = "SIGILL",  [SIGFPE] = "SIGFPE",
        [SIGABRT] = "SIGABRT", [SIGKILL] = "SIGKILL", [SIGTRAP] = "SIGTRAP"};
    static char text[96];
    bool named = (size_t)signal < COUNT_OF(names) && names[signal];
    snprintf(text, sizeof text, "%s (%s)", named ? names[signal] : "a signal", strsignal(signal));
    return text;
}

_Noreturn void child_finish(struct beacon *beacon) {
    fflush(stdout);
    atomic_store(&beacon->finished, true);
    _exit(0);
}

static void become_child(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
        _exit(1);
    }
    /* Ctrl-C reaches the whole process group, and must not look like a crash. */
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        signal(stop_signals[i], SIG_IGN);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static double cpu_seconds_of(pid_t child) {
    clockid_t clock = 0;
    struct timespec time = {0};
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock, &time) != 0) {
        return wall_seconds(); /* some sandboxes have no such clock */
    }
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns CHILD_FINISHED when the child has ended by itself, in whatever way. Limits are in CPU
 * time and stalls are counted in polls, so neither a busy machine nor Ctrl-Z trips them. */
static enum child_end supervise(pid_t child, int lifeline, struct beacon *beacon) {
    unsigned long steps = 0;
    double cpu_at_step = cpu_seconds_of(child);
    double cpu_before = cpu_at_step;
    int idle_ms = 0;
    while (!stop_requested) {
        siginfo_t ended = {0};
        if (poll(&(struct pollfd){.fd = lifeline}, 1, POLL_MS) > 0 ||
            (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
             ended.si_pid)) {
            return CHILD_FINISHED;
        }
        double cpu = cpu_seconds_of(child);
        double limit = atomic_load(&beacon->cpu_limit);
        /* A loop of sleeps uses a sliver of CPU time, and is as stuck as one long sleep. */
        idle_ms = cpu - cpu_before > POLL_MS * 1e-3 / 50 ? 0 : idle_ms + POLL_MS;
        if (atomic_load(&beacon->steps) != steps) {
            steps = atomic_load(&beacon->steps);
            cpu_at_step = cpu;
            idle_ms = 0;
        }
        cpu_before = cpu;
        if (atomic_load(&beacon->finished) || isinf(limit)) {
            idle_ms = 0;
        } else if (cpu - cpu_at_step > limit) {
            return CHILD_OVERRAN;
        } else if (idle_ms > STALL_SECONDS * 1000) {
            return CHILD_STALLED;
        }
    }
    return CHILD_INTERRUPTED;
}

static int end_child(pid_t child) {
    kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

struct child_report child_run(void (*work)(void *context), void *context, struct beacon *beacon) {
    if (stop_requested) {
        return (struct child_report){CHILD_INTERRUPTED, 0};
    }
    atomic_store(&beacon->finished, false);
    beacon_step(beacon, INFINITY);
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the child's status */
    int lifeline[2];          /* hangs up when the child is gone */
    if (pipe2(lifeline, O_CLOEXEC) != 0) {
        return (struct child_report){CHILD_NOT_STARTED, errno};
    }
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        become_child(parent);
        work(context);
        child_finish(beacon);
    }
    struct child_report report = {CHILD_NOT_STARTED, errno};
    close(lifeline[1]);
    if (child > 0) {
        report = (struct child_report){supervise(child, lifeline[0], beacon), 0};
        int status = end_child(child);
        if (report.end == CHILD_FINISHED && !atomic_load(&beacon->finished)) {
            report = WIFSIGNALED(status) ? (struct child_report){CHILD_SIGNALLED, WTERMSIG(status)}
                                         : (struct child_report){CHILD_EXITED, WEXITSTATUS(status)};
        }
    }
    close(lifeline[0]);
    return report;
}

void children_share_out(void (*work)(void *context, size_t index), void *context, size_t count,
                        size_t helpers) {
    signal(SIGCHLD, SIG_DFL);
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0) {
        return;
    }
    atomic_size_t *next = pages_map_shared(sizeof *next);
    pid_t *children = must_allocate(helpers, sizeof *children);
    pid_t parent = getpid();
    fflush(NULL);
    for (size_t i = 0; i < helpers; i++) {
        children[i] = fork();
        if (children[i] == 0) {
            become_child(parent);
            for (size_t index; (index = atomic_fetch_add(next, 1)) < count;) {
                work(context, index);
            }
            _exit(0);
        }
    }
    close(lifeline[1]);
    while (!stop_requested && poll(&(struct pollfd){.fd = lifeline[0]}, 1, POLL_MS) <= 0) {
    }
    for (size_t i = 0; i < helpers; i++) {
        if (children[i] > 0) {
            end_child(children[i]);
        }
    }
    close(lifeline[0]);
    free(children);
    pages_unmap_shared(next, sizeof *next);
}
