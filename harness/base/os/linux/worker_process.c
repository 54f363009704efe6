#include "base/os/worker_process.h"

#include "base/os/child.h"
#include "base/os/clock.h"
#include "base/os/host.h"
#include "base/os/linux/signals.h"
#include "base/os/module.h"
#include "base/os/pages.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* --- Signals. */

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

static sigset_t stop_signal_set(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaddset(&set, stop_signals[i]);
    }
    return set;
}

/* --- In the worker. */

/* The start of the shared memory. */
struct header {
    _Alignas(128) pid_t parent;
    int socket; /* the worker's end. It hangs up when the worker is gone. */
    bool stays, has_children;
};

static struct header *own_header;
static int parent_output = -1;

/* A guard page on each side stops a variant that runs past its own memory before it can spoil it.
 */
static struct header *map_segment(int segment) {
    struct shmid_ds status = {0};
    shmctl(segment, IPC_STAT, &status);
    char *pages = mmap(NULL, status.shm_segsz + 2 * page_size(), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || shmat(segment, pages + page_size(), SHM_REMAP) == MAP_FAILED) {
        _exit(1);
    }
    return (struct header *)(pages + page_size());
}

void *worker_attach(const char *ticket) {
    own_header = map_segment((int)strtol(ticket, NULL, 10));
    signal(REQUEST_TO_END, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, own_header->has_children ? REQUEST_TO_END : SIGKILL);
    if (getppid() != own_header->parent) {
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
    if (own_header->stays) {
        setpgid(0, 0);
        signal(SIGTTOU, SIG_IGN);
    }
    return own_header + 1;
}

bool worker_reply_and_wait(void) {
    char byte = 0;
    ssize_t count = send(own_header->socket, &byte, 1, MSG_NOSIGNAL);
    while (count == 1 || (count < 0 && errno == EINTR)) {
        if ((count = recv(own_header->socket, &byte, 1, 0)) == 1) {
            return true;
        }
    }
    return false;
}

_Noreturn void worker_exit(void) {
    _exit(0);
}

FILE *child_open_parent_output(void) {
    return fdopen(parent_output, "w");
}

/* --- In the parent. */

struct worker {
    struct header *header;
    int segment, socket;
    pid_t process; /* 0 if there is none */
    bool is_suspended;
    double memory_kills_before;
};

struct worker *worker_create(size_t bytes, void **memory) {
    /* A file in memory would be subject to `ulimit -f`. Once removed, this lasts while it is
     * mapped. */
    int segment = shmget(IPC_PRIVATE, sizeof(struct header) + bytes, 0600);
    struct header *header = segment < 0 ? MAP_FAILED : shmat(segment, NULL, 0);
    int error = errno;
    shmctl(segment, IPC_RMID, NULL);
    if (header == MAP_FAILED) {
        errno = error;
        return NULL;
    }
    *memory = header + 1;
    struct worker worker = {header, segment, -1, .memory_kills_before = memory_kills()};
    return must_copy(&worker, 1, sizeof worker);
}

/* Returns 0 or an error number. */
static int spawn(pid_t *process, const struct child_job *job, int segment) {
    struct command_line line = {0};
    command_line_add_own_program(&line);
    command_line_add(&line, WORKER_ARGUMENT);
    command_line_add(&line, job->name);
    command_line_add(&line, format_word("%d", segment).text);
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

int worker_spawn(struct worker *worker, const struct child_job *job, bool stays) {
    signal(SIGCHLD, SIG_DFL); /* an inherited SIG_IGN would discard the children's status */
    int ends[2] = {-1, -1};
    bool has_socket = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
                      fcntl(ends[1], F_SETFD, 0) == 0;
    *worker->header = (struct header){getpid(), ends[1], stays, job->has_children};
    pid_t process = 0;
    int error = has_socket ? spawn(&process, job, worker->segment) : errno;
    close(ends[1]);
    worker->socket = ends[0];
    worker->process = error ? 0 : process;
    return error;
}

bool workers_wait(struct worker *const *workers, size_t count, int milliseconds) {
    struct pollfd sockets[MOST_WORKERS];
    for (size_t i = 0; i < count; i++) {
        sockets[i] = (struct pollfd){workers[i] ? workers[i]->socket : -1, POLLIN};
    }
    return poll(sockets, count, milliseconds) != 0;
}

/* A process that it has forked may hold its socket open. */
enum worker_news worker_take_news(struct worker *worker) {
    ssize_t count = recv(worker->socket, &(char){0}, 1, MSG_DONTWAIT);
    if (count >= 0 || errno != EAGAIN) {
        return count == 1 ? WORKER_HAS_REPLIED : WORKER_IS_GONE;
    }
    siginfo_t ended = {0};
    waitid(P_PID, (id_t)worker->process, &ended, WEXITED | WNOHANG | WNOWAIT);
    return ended.si_pid ? WORKER_IS_GONE : WORKER_IS_SILENT;
}

double worker_cpu_seconds(const struct worker *worker) {
    return cpu_seconds_of_process(worker->process);
}

void worker_suspend(struct worker *worker) {
    assert(worker->process);
    kill(worker->process, SIGSTOP);
    waitid(P_PID, (id_t)worker->process, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    worker->is_suspended = true;
}

void worker_ask_again(struct worker *worker) {
    assert(worker->process);
    if (worker->is_suspended) {
        kill(worker->process, SIGCONT);
    }
    worker->is_suspended = false;
    send(worker->socket, "", 1, MSG_NOSIGNAL); /* if it is gone, the next news says so */
}

static int reap(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

struct child_report worker_end(struct worker *worker) {
    assert(worker->process);
    kill(worker->process, worker->header->has_children ? REQUEST_TO_END : SIGKILL);
    int status = reap(worker->process);
    worker->process = 0;
    if (!WIFSIGNALED(status)) {
        return (struct child_report){CHILD_EXITED, WEXITSTATUS(status)};
    }
    if (WTERMSIG(status) != SIGKILL) {
        return (struct child_report){CHILD_SIGNALLED, WTERMSIG(status)};
    }
    /* No fault raises this one, and the child ignores the other signals that ask it to stop. */
    return (struct child_report){memory_kills() > worker->memory_kills_before ? CHILD_OUT_OF_MEMORY
                                                                              : CHILD_KILLED};
}

static struct buffer dismissed; /* of pid_t */

void worker_free(struct worker *worker) {
    cpu_set_t cpus;
    if (worker->process) {
        /* It may be pinned to the CPU that the next one needs. */
        if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
            sched_setaffinity(worker->process, sizeof cpus, &cpus);
        }
        kill(worker->process, SIGKILL);
        *(pid_t *)buffer_append(&dismissed, sizeof(pid_t)) = worker->process;
    }
    close(worker->socket);
    shmdt(worker->header);
    free(worker);
}

void wait_for_dismissed_children(void) {
    for (size_t i = 0; i < dismissed.used / sizeof(pid_t); i++) {
        reap(((const pid_t *)dismissed.data)[i]);
    }
    dismissed.used = 0;
}
