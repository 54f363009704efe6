#include "base/os/profiled_program.h"

#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/os/succession.h"
#include "base/os/threads.h"
#include "base/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* `timeout` sends one request twice: to its child, and to the child's group. */
#define SAME_REQUEST_SECONDS 0.02

/* The child that was started, and the adopted child that is or holds the followed process. */
static volatile sig_atomic_t running_child, running_orphan;
static volatile sig_atomic_t is_asked_twice;
static _Atomic double first_request; /* in wall seconds, or 0 */

/* A terminal sends its signals to the program too, unless that has left its group. */
static void pass_signal_to(int process, int signal, const siginfo_t *origin) {
    if (process > 0 && (origin->si_code != SI_KERNEL || getpgid(process) != getpgrp())) {
        kill(process, signal);
    }
}

static void pass_signal_on(int signal, siginfo_t *origin, void *context) {
    (void)context;
    int error = errno;
    pass_signal_to(running_child, signal, origin);
    pass_signal_to(running_orphan, signal, origin);
    if (signal == SIGINT || signal == SIGTERM) {
        first_request = first_request > 0 ? first_request : wall_seconds();
        is_asked_twice = seconds_since_asked_to_stop() > SAME_REQUEST_SECONDS;
    }
    errno = error;
}

static void pass_signals_on(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action = (struct sigaction){.sa_sigaction = pass_signal_on,
                                        .sa_flags = SA_SIGINFO | SA_RESTART};
            sigaction(signals[i], &action, NULL);
        }
    }
}

/* The file has holes where nothing is written, but its length counts towards `ulimit -f`. */
static uint32_t channels_that_fit(void) {
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    uint32_t count = PROCESS_LIMIT;
    while (count > 1 && channel_offset(count) > limit.rlim_cur) {
        count--;
    }
    return count;
}

static void *map_part(int descriptor, void *at, uint64_t offset, size_t bytes) {
    void *part = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0),
                      descriptor, (off_t)offset);
    return part == MAP_FAILED ? NULL : part;
}

/* The file stays open, since a library may connect at any time. */
static bool open_roster(struct profiled_program *program) {
    int descriptor = memfd_create("cacheduel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    uint32_t capacity = channels_that_fit();
    if (descriptor < 0 || ftruncate(descriptor, (off_t)channel_offset(capacity)) != 0 ||
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
        return false;
    }
    struct process_roster *roster = program->roster = map_part(descriptor, NULL, 0, sizeof *roster);
    program->channel = map_part(descriptor, NULL, channel_offset(0), sizeof *program->channel);
    program->descriptor = descriptor;
    if (!roster || !program->channel) {
        return false;
    }
    roster->version = CHANNEL_VERSION;
    roster->profiler = getpid();
    roster->capacity = capacity;
    text_append(roster->path, sizeof roster->path, "%*s", CHANNEL_PATH_LENGTH,
                format_word("proc/%d/fd/%d", getpid(), descriptor).text);
    memset(roster->path, '/', strspn(roster->path, " "));
    return setenv(CHANNEL_VARIABLE, roster->path, true) == 0;
}

void program_open_channel(struct profiled_program *program, uint32_t process) {
    if (!map_part(program->descriptor, program->channel, channel_offset(process),
                  sizeof *program->channel)) {
        abort(); /* it replaces a mapping of the same size, and so needs nothing */
    }
}

bool program_start(struct profiled_program *program, const struct names *words,
                   struct frame_choice frames, struct failure *failure) {
    if (!open_roster(program)) {
        return FAIL(failure, "cannot create shared memory for the program: %s", strerror(errno));
    }
    program->roster->frames = frames;

    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so a daemon becomes a child of this process */
    /* For programs that hash or sort pointers. Some containers refuse it. */
    personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    pass_signals_on();
    reveal_binding_variables();
    char **arguments = must_allocate(words->count + 1, sizeof *arguments);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    int error = posix_spawnp(&program->child, *arguments, NULL, NULL, arguments, environ);
    free(arguments);
    running_child = error ? 0 : program->child;
    program->last_sign_of_life = wall_seconds();
    bool is_here =
        error == ENOENT && !strchr(*words->items, '/') && access(*words->items, X_OK) == 0;
    return !error || FAIL(failure, "cannot run %s: %s%s", *words->items, strerror(error),
                          is_here ? "; put ./ before its name" : "");
}

double seconds_since_asked_to_stop(void) {
    return first_request > 0 ? wall_seconds() - first_request : 0;
}

/* --- The program's processes. */

bool process_is_running(const struct profiled_program *program, uint32_t process) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = process, .l_len = 1};
    return fcntl(program->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* 0 if it is not known. */
static int parent_id(int id) {
    char *status =
        file_read(format_word("/proc/%d/stat", id).text, &(size_t){0}, &(struct failure){{0}});
    const char *name_end = status ? strrchr(status, ')') : NULL;
    int parent = name_end && strlen(name_end) > strlen(") S ")
                     ? (int)strtol(name_end + strlen(") S "), NULL, 10)
                     : 0;
    free(status);
    return parent;
}

/* The child of this process that is that one, or its ancestor. 0 for a stranger, as the id of a
 * process that has ended or is in a container may be. */
static int child_above(int id) {
    for (int parent = 0; id > 0 && (parent = parent_id(id)) != getpid();) {
        id = parent;
    }
    return id > 0 ? id : 0;
}

static void force_end(struct profiled_program *program) {
    for (uint32_t i = 0; i < enrolled_count(program->roster); i++) {
        int id = program->roster->processes[i].id;
        int child = process_is_running(program, i) ? child_above(id) : 0;
        if (child) {
            kill(id, SIGKILL);
            kill(child, SIGKILL);
        }
    }
    if (program->child) {
        kill(program->child, SIGKILL);
    }
    program->was_forced_to_end = true;
}

/* Returns whether any child is left. */
static bool reap_children(struct profiled_program *program) {
    const struct process_roster *roster = program->roster;
    int status = 0, id = 0;
    while ((id = waitpid(-1, &status, WNOHANG)) > 0) {
        running_orphan = id == running_orphan ? 0 : running_orphan;
        if (id == program->child) {
            running_child = program->child = 0;
            program->child_status = status;
        } else if (id == roster->processes[followed_process(roster)].id) {
            program->orphan_status = status;
        }
    }
    return id == 0;
}

/* A script that stops its own daemon with SIGTERM has not failed. */
static void conclude(struct profiled_program *program) {
    int orphan = program->orphan_status;
    bool was_stopped = WIFSIGNALED(orphan) && WTERMSIG(orphan) == SIGTERM && first_request == 0;
    int status = program->child_status != 0 || was_stopped ? program->child_status : orphan;
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    program->roster->is_closed = true;
    program->has_ended = true;
    running_orphan = 0;
}

void program_look_for_end(struct profiled_program *program) {
    if (program->has_ended) {
        return;
    }
    if (is_asked_twice && !program->was_forced_to_end) {
        force_end(program);
    }
    const struct process_roster *roster = program->roster;
    bool has_children = reap_children(program);
    uint32_t followed = roster->followed;
    int id = roster->processes[followed % PROCESS_LIMIT].id;
    bool is_alive = process_is_running(program, followed % PROCESS_LIMIT);
    int child = id == program->child ? id : child_above(id);
    running_orphan = child != program->child ? child : 0;
    struct succession next = look_for_successor(program, followed, is_alive);
    /* The lock is released a moment before the status can be had. */
    bool may_have_more = has_children && !next.is_late && (!next.is_settled || child != 0);
    if (!program->child && (!next.is_alive || (program->was_forced_to_end && !child)) &&
        !may_have_more && followed == roster->followed) {
        conclude(program);
    }
}

void ring_release(struct event_ring *ring, uint32_t tail) {
    uint32_t held = RING_HELD;
    ring->tail = tail;
    if (ring->state == RING_HELD && (int32_t)(ring->head - tail) <= RING_WORDS - REFILLED_WORDS &&
        atomic_compare_exchange_strong(&ring->state, &held, RING_RELEASED)) {
        syscall(SYS_futex, &ring->tail, FUTEX_WAKE, 1);
    }
}

struct word program_file_at(const struct profiled_program *program, uint64_t address) {
    char *maps = file_read(format_word("/proc/%d/maps", program->channel->process).text,
                           &(size_t){0}, &(struct failure){{0}});
    struct word name = {{0}};
    for (char *rest = maps, *line, *end = NULL; (line = text_split(&rest, '\n')) && *line;) {
        if (strtoull(line, &end, 16) <= address && address < strtoull(end + 1, NULL, 16)) {
            name = word_from(strstr(line, "[vdso]") ? "the kernel"
                             : strchr(line, '/')    ? path_basename(line)
                                                    : "");
        }
    }
    free(maps);
    return name;
}

void program_close(struct profiled_program *program) {
    if (program->roster) {
        munmap(program->roster, sizeof *program->roster);
    }
    if (program->channel) {
        munmap(program->channel, sizeof *program->channel);
    }
}
