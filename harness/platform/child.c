#include "platform/child.h"

#include "common/storage.h"
#include "platform/clock.h"
#include "platform/memory_limit.h"
#include "platform/pages.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MS = 20 };

/* The child's signs of life, in shared pages. */
struct heartbeat {
    atomic_ulong steps;
    _Atomic double cpu_limit; /* seconds, for the current step */
    atomic_bool finished;
};

/* These two are set in a child only. */
static struct heartbeat *own_heartbeat;
static int parent_output = -1;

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
        [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGILL] = "SIGILL",
        [SIGFPE] = "SIGFPE",   [SIGABRT] = "SIGABRT", [SIGTRAP] = "SIGTRAP"};
    static char text[96];
    bool named = (size_t)signal < COUNT_OF(names) && names[signal];
    snprintf(text, sizeof text, "%s (%s)", named ? names[signal] : "a signal", strsignal(signal));
    return text;
}

void child_begin_step(double cpu_limit) {
    assert(own_heartbeat);
    atomic_store(&own_heartbeat->cpu_limit, cpu_limit);
    atomic_fetch_add(&own_heartbeat->steps, 1);
}

_Noreturn void child_finish(void) {
    assert(own_heartbeat);
    fflush(stdout);
    atomic_store(&own_heartbeat->finished, true);
    _exit(0);
}

FILE *child_open_parent_output(void) {
    return fdopen(parent_output, "w");
}

static size_t with_guards(size_t bytes) {
    return round_up(size_max(bytes, 1), page_size()) + 2 * page_size();
}

/* A guard page on each side stops a variant that runs past its own memory before it can spoil them.
 */
static void *map_shared(size_t bytes) {
    char *pages = mmap(NULL, with_guards(bytes), PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED ||
        mprotect(pages + page_size(), size_max(bytes, 1), PROT_READ | PROT_WRITE) != 0) {
        out_of_memory();
    }
    return pages + page_size();
}

static void unmap_shared(void *pages, size_t bytes) {
    munmap((char *)pages - page_size(), with_guards(bytes));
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
    parent_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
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
static enum child_end wait_for_end(pid_t child, int exit_pipe, struct heartbeat *heartbeat) {
    unsigned long steps = 0;
    double cpu_at_step = cpu_seconds_of(child);
    double cpu_before = cpu_at_step;
    int idle_ms = 0;
    while (!stop_requested) {
        siginfo_t ended = {0};
        if (poll(&(struct pollfd){.fd = exit_pipe}, 1, POLL_MS) > 0 ||
            (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
             ended.si_pid)) {
            return CHILD_FINISHED;
        }
        double cpu = cpu_seconds_of(child);
        double limit = atomic_load(&heartbeat->cpu_limit);
        /* A loop of sleeps uses a sliver of CPU time, and is as stuck as one long sleep. */
        idle_ms = cpu - cpu_before > POLL_MS * 1e-3 / 50 ? 0 : idle_ms + POLL_MS;
        if (atomic_load(&heartbeat->steps) != steps) {
            steps = atomic_load(&heartbeat->steps);
            cpu_at_step = cpu;
            idle_ms = 0;
        }
        cpu_before = cpu;
        if (atomic_load(&heartbeat->finished) || isinf(limit)) {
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

static struct child_report explain_early_end(int status, double memory_kills_before) {
    if (!WIFSIGNALED(status)) {
        return (struct child_report){CHILD_EXITED, WEXITSTATUS(status)};
    }
    if (WTERMSIG(status) != SIGKILL) {
        return (struct child_report){CHILD_SIGNALLED, WTERMSIG(status)};
    }
    /* No fault raises this one, and the child ignores the other signals that ask it to stop. */
    return (struct child_report){memory_kills() > memory_kills_before ? CHILD_OUT_OF_MEMORY
                                                                      : CHILD_KILLED};
}

static struct child_report fork_and_supervise(const struct child_job *job, const void *request,
                                              void *reply, struct heartbeat *heartbeat) {
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the child's status */
    int exit_pipe[2];         /* hangs up when the child is gone */
    if (pipe2(exit_pipe, O_CLOEXEC) != 0) {
        return (struct child_report){CHILD_NOT_STARTED, errno};
    }
    fflush(NULL);
    double memory_kills_before = memory_kills();
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        become_child(parent);
        own_heartbeat = heartbeat;
        job->run(request, reply);
        child_finish();
    }
    struct child_report report = {CHILD_NOT_STARTED, errno};
    close(exit_pipe[1]);
    if (child > 0) {
        report = (struct child_report){wait_for_end(child, exit_pipe[0], heartbeat), 0};
        int status = end_child(child);
        if (report.end == CHILD_FINISHED && !atomic_load(&heartbeat->finished)) {
            report = explain_early_end(status, memory_kills_before);
        }
    }
    close(exit_pipe[0]);
    return report;
}

struct child_report child_run(const struct child_job *job, const void *request, void *reply) {
    struct heartbeat *heartbeat = map_shared(sizeof *heartbeat);
    void *shared_reply = map_shared(job->reply_bytes);
    atomic_store(&heartbeat->cpu_limit, INFINITY);
    struct child_report report = stop_requested
                                     ? (struct child_report){CHILD_INTERRUPTED, 0}
                                     : fork_and_supervise(job, request, shared_reply, heartbeat);
    memcpy(reply, shared_reply, job->reply_bytes);
    unmap_shared(shared_reply, job->reply_bytes);
    unmap_shared(heartbeat, sizeof *heartbeat);
    return report;
}

void children_run_all(const struct child_job *job, const void *requests, void *replies,
                      size_t count, size_t processes) {
    signal(SIGCHLD, SIG_DFL);
    int exit_pipe[2];
    if (pipe2(exit_pipe, O_CLOEXEC) != 0) {
        memset(replies, 0, count * job->reply_bytes);
        return;
    }
    atomic_size_t *next = map_shared(sizeof *next);
    char *shared_replies = map_shared(count * job->reply_bytes);
    pid_t *children = must_allocate(processes, sizeof *children);
    pid_t parent = getpid();
    fflush(NULL);
    for (size_t i = 0; i < processes; i++) {
        children[i] = fork();
        if (children[i] == 0) {
            become_child(parent);
            for (size_t index; (index = atomic_fetch_add(next, 1)) < count;) {
                job->run((const char *)requests + index * job->request_bytes,
                         shared_replies + index * job->reply_bytes);
            }
            _exit(0);
        }
    }
    close(exit_pipe[1]);
    while (!stop_requested && poll(&(struct pollfd){.fd = exit_pipe[0]}, 1, POLL_MS) <= 0) {
    }
    for (size_t i = 0; i < processes; i++) {
        if (children[i] > 0) {
            end_child(children[i]);
        }
    }
    close(exit_pipe[0]);
    free(children);
    memcpy(replies, shared_replies, count * job->reply_bytes);
    unmap_shared(shared_replies, count * job->reply_bytes);
    unmap_shared(next, sizeof *next);
}

int child_run_program(char *const *words) {
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        become_child(parent);
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
            dup2(nothing, stream);
        }
        execvp(words[0], words);
        _exit(PROGRAM_NOT_FOUND);
    }
    siginfo_t ended = {0};
    while (child > 0 && !stop_requested && !ended.si_pid) {
        poll(NULL, 0, POLL_MS);
        waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    int status = child > 0 ? end_child(child) : -1;
    return child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
