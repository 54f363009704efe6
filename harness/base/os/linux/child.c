#include "base/os/child.h"

#include "base/os/clock.h"
#include "base/os/cpu.h"
#include "base/os/host.h"
#include "base/os/module.h"
#include "base/os/pages.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MS = 20 };

#define CHILD_ARGUMENT "--worker"

/* The start of the memory that a child and its parent both map. The request and the reply follow.
 */
struct channel {
    _Alignas(128) atomic_ulong steps;
    _Atomic double cpu_limit; /* seconds, for the current step */
    atomic_bool finished;
    pid_t parent;
    size_t reply_offset;
    int socket; /* the child's end. It hangs up when the child is gone. */
    bool stays, has_children;
};

const int request_to_end = SIGUSR1;

static struct child_job *jobs;
static int own_argument_count;

/* These two are set in a child only. */
static struct channel *own_channel;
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
    assert(own_channel);
    atomic_store(&own_channel->cpu_limit, cpu_limit);
    atomic_fetch_add(&own_channel->steps, 1);
}

_Noreturn void child_finish(void) {
    assert(own_channel);
    fflush(stdout);
    atomic_store(&own_channel->finished, true);
    _exit(0);
}

FILE *child_open_parent_output(void) {
    return fdopen(parent_output, "w");
}

static sigset_t stop_signal_set(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaddset(&set, stop_signals[i]);
    }
    return set;
}

/* A guard page on each side stops a variant that runs past its own memory before it can spoil it.
 */
static struct channel *map_channel(int segment) {
    struct shmid_ds status = {0};
    shmctl(segment, IPC_STAT, &status);
    char *pages = mmap(NULL, status.shm_segsz + 2 * page_size(), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || shmat(segment, pages + page_size(), SHM_REMAP) == MAP_FAILED) {
        _exit(1);
    }
    return (struct channel *)(pages + page_size());
}

static struct child_job *find_job(const char *name) {
    struct child_job *job = jobs;
    while (job && !text_equal(job->name, name)) {
        job = job->next;
    }
    return job;
}

void child_register(struct child_job *job) {
    assert(!find_job(job->name));
    job->next = jobs;
    jobs = job;
}

static bool wait_for_another_request(void) {
    char byte = 0;
    fflush(stdout);
    ssize_t count = send(own_channel->socket, &byte, 1, MSG_NOSIGNAL);
    while (count == 1 || (count < 0 && errno == EINTR)) {
        if ((count = recv(own_channel->socket, &byte, 1, 0)) == 1) {
            return true;
        }
    }
    return false;
}

void child_serve(int argc, char **argv) {
    float_mode_swap((struct float_mode){0}); /* linking with -ffast-math changes it */
    own_argument_count = argc;
    const struct child_job *job =
        argc == 4 && text_equal(argv[1], CHILD_ARGUMENT) ? find_job(argv[2]) : NULL;
    if (!job) {
        return;
    }
    own_channel = map_channel((int)strtol(argv[3], NULL, 10));
    signal(request_to_end, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, own_channel->has_children ? request_to_end : SIGKILL);
    if (getppid() != own_channel->parent) {
        _exit(1);
    }
    prctl(PR_SET_NAME, "cacheduel"); /* and not the number of a descriptor */
    /* Ctrl-C reaches the whole process group, and must not look like a crash. */
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        signal(stop_signals[i], SIG_IGN);
    }
    sigset_t blocked = stop_signal_set();
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    parent_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* Out of the job's group, which would get a SIGHUP if its shell left while this is suspended.
     */
    if (own_channel->stays) {
        setpgid(0, 0);
        signal(SIGTTOU, SIG_IGN);
    }
    do {
        job->run(own_channel + 1, (char *)own_channel + own_channel->reply_offset);
    } while (own_channel->stays && wait_for_another_request());
    child_finish();
}

struct child {
    pid_t process; /* 0 if there is none */
    size_t index;  /* of its request */
    struct channel *channel;
    int socket;
    int start_error;
    bool is_working, is_suspended;
    unsigned long steps;
    double cpu_at_step, cpu_before, memory_kills_before;
    int idle_ms;
};

/* The words that start this program again. They name it by a descriptor, since its file may be
 * replaced during a run. A bundle starts it through a loader, whose words come first. */
static void add_own_program(struct command_line *line) {
    static struct command_line own;
    if (command_line_length(&own) == 0) {
        assert(own_argument_count > 0); /* child_serve was called */
        struct command_line all = own_command_line();
        for (size_t i = 0; i + (size_t)own_argument_count < command_line_length(&all); i++) {
            command_line_add(&own, command_line_word(&all, i));
        }
        int file = open(command_line_length(&own) ? program_path().text : "/proc/self/exe", O_PATH);
        command_line_add(&own, format_word("/proc/self/fd/%d", file).text);
        command_line_free(&all);
    }
    for (size_t i = 0; i < command_line_length(&own); i++) {
        command_line_add(line, command_line_word(&own, i));
    }
}

/* Returns 0 or an error number. */
static int spawn(pid_t *process, const struct child_job *job, int channel) {
    struct command_line line = {0};
    add_own_program(&line);
    command_line_add(&line, CHILD_ARGUMENT);
    command_line_add(&line, job->name);
    command_line_add(&line, format_word("%d", channel).text);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t blocked = stop_signal_set(); /* until the child has come to ignore them */
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char *const *words = command_line_end(&line);
    /* LD_PRELOAD has no way to quote its separators. */
    int allocator =
        job->allocator && strpbrk(job->allocator, " :") ? open(job->allocator, O_PATH) : -1;
    char **variables = variables_with_allocator(
        allocator < 0 ? job->allocator : format_word("/proc/self/fd/%d", allocator).text);
    int error = posix_spawnp(process, words[0], NULL, &attributes, words, variables);
    free(variables);
    if (allocator >= 0) {
        close(allocator);
    }
    posix_spawnattr_destroy(&attributes);
    command_line_free(&line);
    return error;
}

/* On failure it has no process and no channel. */
static struct child start_child(const struct child_job *job, const void *request, bool stays) {
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the children's status */
    fflush(NULL);
    size_t reply_offset = round_up(sizeof(struct channel) + job->request_bytes, SMALL_PAGE);
    struct child child = {.memory_kills_before = memory_kills()};
    /* A file in memory would be subject to `ulimit -f`. Once removed, this lasts while it is
     * mapped. */
    int segment = shmget(IPC_PRIVATE, reply_offset + job->reply_bytes, 0600);
    child.channel = segment < 0 ? MAP_FAILED : shmat(segment, NULL, 0);
    int error = errno;
    shmctl(segment, IPC_RMID, NULL);
    if (child.channel == MAP_FAILED) {
        return (struct child){.start_error = error};
    }
    int ends[2] = {-1, -1};
    bool has_socket = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                      fcntl(ends[1], F_SETFD, 0) == 0;
    *child.channel = (struct channel){
        0, INFINITY, false, getpid(), reply_offset, ends[1], stays, job->has_children};
    memcpy(child.channel + 1, request, job->request_bytes);
    error = has_socket ? spawn(&child.process, job, segment) : errno;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        shmdt(child.channel);
        return (struct child){.start_error = error};
    }
    child.socket = ends[0];
    return child;
}

void *child_request(const struct child *child) {
    return child->channel ? child->channel + 1 : NULL;
}

const void *child_reply(const struct child *child) {
    return child->channel ? (char *)child->channel + child->channel->reply_offset : NULL;
}

/* Whether the child has ended by itself, in whatever way, or must be ended. Limits are in CPU time
 * and stalls are counted in polls, so neither a busy machine nor Ctrl-Z trips them. */
static bool is_over(struct child *child, bool has_hung_up, int waited_ms, enum child_end *end) {
    siginfo_t ended = {0};
    *end = stop_requested ? CHILD_INTERRUPTED : CHILD_FINISHED;
    if (stop_requested || has_hung_up ||
        (waitid(P_PID, (id_t)child->process, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid)) {
        return true;
    }
    double cpu = cpu_seconds_of_process(child->process);
    double limit = atomic_load(&child->channel->cpu_limit);
    unsigned long steps = atomic_load(&child->channel->steps);
    /* A loop of sleeps uses a sliver of CPU time, and is as stuck as one long sleep. */
    child->idle_ms = cpu - child->cpu_before > POLL_MS * 1e-3 / 50 ? 0 : child->idle_ms + waited_ms;
    child->cpu_before = cpu;
    if (steps != child->steps || isinf(limit) || atomic_load(&child->channel->finished)) {
        child->steps = steps;
        child->cpu_at_step = cpu;
        child->idle_ms = 0;
    }
    *end = cpu - child->cpu_at_step > limit ? CHILD_OVERRAN : CHILD_STALLED;
    return *end == CHILD_OVERRAN || child->idle_ms > STALL_SECONDS * 1000;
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

static int reap(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static struct child_report end_child(struct child *child, enum child_end end) {
    kill(child->process, child->channel->has_children ? request_to_end : SIGKILL);
    int status = reap(child->process);
    child->process = 0;
    return end == CHILD_FINISHED && !atomic_load(&child->channel->finished)
               ? explain_early_end(status, child->memory_kills_before)
               : (struct child_report){end};
}

static void disconnect(struct child *child) {
    if (child->channel) {
        close(child->socket);
        shmdt(child->channel);
    }
}

static struct child_report report_unstarted(const struct child *child) {
    return (struct child_report){child->start_error ? CHILD_NOT_STARTED : CHILD_INTERRUPTED,
                                 child->start_error};
}

/* Whether a child that stays has done its job, and waits for another. */
static bool has_replied(const struct child *child, short events) {
    return events & POLLIN && !stop_requested && recv(child->socket, &(char){0}, 1, 0) == 1;
}

void children_run_all(const struct child_job *job, const void *requests, void *replies,
                      struct child_report *reports, size_t count, size_t processes) {
    memset(replies, 0, count * job->reply_bytes);
    processes = size_min(processes, count);
    struct child *children = must_allocate(processes + 1, sizeof *children);
    struct pollfd *sockets = must_allocate(processes + 1, sizeof *sockets);
    for (size_t next = 0, running = 0; next < count || running > 0;) {
        for (size_t i = 0; i < processes; i++) {
            struct child *child = &children[i];
            for (; !child->is_working && next < count; next++) {
                const char *request = (const char *)requests + next * job->request_bytes;
                *child = stop_requested ? (struct child){0} : start_child(job, request, false);
                child->is_working = child->process != 0;
                child->index = next;
                reports[next] = report_unstarted(child);
                running += child->is_working;
            }
            sockets[i] = (struct pollfd){child->is_working ? child->socket : -1, POLLIN};
        }
        int waited_ms = running > 0 && poll(sockets, processes, POLL_MS) == 0 ? POLL_MS : 0;
        for (size_t i = 0; i < processes; i++) {
            struct child *child = &children[i];
            enum child_end end = CHILD_FINISHED;
            if (!child->is_working || !is_over(child, sockets[i].revents, waited_ms, &end)) {
                continue;
            }
            reports[child->index] = end_child(child, end);
            memcpy((char *)replies + child->index * job->reply_bytes, child_reply(child),
                   job->reply_bytes);
            child->is_working = false;
            running--;
            disconnect(child);
        }
    }
    free(sockets);
    free(children);
}

struct child_report child_run(const struct child_job *job, const void *request, void *reply) {
    struct child_report report = {CHILD_NOT_STARTED};
    children_run_all(job, request, reply, &report, 1, 1);
    return report;
}

struct child *child_start(const struct child_job *job, const void *request) {
    struct child child = start_child(job, request, true);
    return must_copy(&child, 1, sizeof child);
}

struct child_report child_await(struct child *child) {
    if (!child->channel) {
        return report_unstarted(child);
    }
    assert(child->process);
    for (;;) {
        struct pollfd socket = {child->socket, POLLIN};
        int waited_ms = poll(&socket, 1, POLL_MS) == 0 ? POLL_MS : 0;
        if (has_replied(child, socket.revents)) {
            return (struct child_report){CHILD_FINISHED};
        }
        enum child_end end = CHILD_FINISHED;
        if (is_over(child, socket.revents, waited_ms, &end)) {
            return end_child(child, end);
        }
    }
}

void child_repeat_job(struct child *child) {
    assert(child->process);
    atomic_store(&child->channel->cpu_limit, INFINITY);
    if (child->is_suspended) {
        kill(child->process, SIGCONT);
    }
    child->is_suspended = false;
    send(child->socket, "", 1, MSG_NOSIGNAL); /* if it is gone, child_await says why */
}

void child_suspend(struct child *child) {
    assert(child->process);
    kill(child->process, SIGSTOP);
    waitid(P_PID, (id_t)child->process, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    child->is_suspended = true;
}

static struct buffer dismissed; /* of pid_t */

void child_dismiss(struct child *child) {
    cpu_set_t cpus;
    if (child->process) {
        /* It may be pinned to the CPU that the next one needs. */
        if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
            sched_setaffinity(child->process, sizeof cpus, &cpus);
        }
        kill(child->process, SIGKILL);
        *(pid_t *)buffer_append(&dismissed, sizeof(pid_t)) = child->process;
    }
    disconnect(child);
    free(child);
}

void wait_for_dismissed_children(void) {
    for (size_t i = 0; i < dismissed.used / sizeof(pid_t); i++) {
        reap(((const pid_t *)dismissed.data)[i]);
    }
    dismissed.used = 0;
}
