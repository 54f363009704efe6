#include "base/os/profiled_program.h"

#include "base/os/clock.h"
#include "base/os/files.h"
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
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* `timeout` sends one request twice: to its child, and to the child's group. */
#define SAME_REQUEST_SECONDS 0.02

static volatile sig_atomic_t running_process, is_asked_twice;
static _Atomic double first_request; /* in wall seconds, or 0 */

/* A terminal sends its signals to the program too. */
static void pass_signal_on(int signal, siginfo_t *origin, void *context) {
    (void)context;
    int error = errno;
    if (origin->si_code != SI_KERNEL && running_process > 0) {
        kill(running_process, signal);
    }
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

/* It stays open, since a library may connect at any time. */
static struct event_channel *open_channel(void) {
    enum { PATH_LENGTH = 32 }; /* always the same, so that the program's memory is too */
    int descriptor = memfd_create("cacheduel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct word own = format_word("proc/%d/fd/%d", getpid(), descriptor);
    struct word path = format_word("%*s", PATH_LENGTH, own.text);
    memset(path.text, '/', strspn(path.text, " "));
    void *channel = descriptor >= 0 && ftruncate(descriptor, sizeof(struct event_channel)) == 0 &&
                            fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0 &&
                            setenv(CHANNEL_VARIABLE, path.text, true) == 0
                        ? mmap(NULL, sizeof(struct event_channel), PROT_READ | PROT_WRITE,
                               MAP_SHARED, descriptor, 0)
                        : MAP_FAILED;
    return channel == MAP_FAILED ? NULL : channel;
}

bool program_start(struct profiled_program *program, const struct names *words,
                   uint64_t first_frame, uint64_t last_frame, struct failure *failure) {
    struct event_channel *channel = program->channel = open_channel();
    if (!channel) {
        return FAIL(failure, "cannot create shared memory for the program: %s", strerror(errno));
    }
    channel->version = CHANNEL_VERSION;
    channel->profiler = getpid();
    channel->first_frame = first_frame;
    channel->last_frame = last_frame;

    /* For programs that hash or sort pointers. Some containers refuse it. */
    personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    pass_signals_on();
    reveal_binding_variables();
    char **arguments = must_allocate(words->count + 1, sizeof *arguments);
    memcpy(arguments, words->items, words->count * sizeof *arguments);
    int error = posix_spawnp(&program->process, *arguments, NULL, NULL, arguments, environ);
    free(arguments);
    running_process = error ? 0 : program->process;
    bool is_here =
        error == ENOENT && !strchr(*words->items, '/') && access(*words->items, X_OK) == 0;
    return !error || FAIL(failure, "cannot run %s: %s%s", *words->items, strerror(error),
                          is_here ? "; put ./ before its name" : "");
}

double seconds_since_asked_to_stop(void) {
    return first_request > 0 ? wall_seconds() - first_request : 0;
}

/* Behind a launcher script, the traced process is another one. If that has ended, its number may be
 * a stranger's. */
static void force_end(struct profiled_program *program) {
    int traced = program->channel->process;
    if (traced > 0 && getpgid(traced) == getpgrp()) {
        kill(traced, SIGKILL);
    }
    kill(program->process, SIGKILL);
    program->was_forced_to_end = true;
}

void program_look_for_end(struct profiled_program *program) {
    int status = 0;
    if (is_asked_twice && !program->has_ended && !program->was_forced_to_end) {
        force_end(program);
    }
    if (!program->has_ended && waitpid(program->process, &status, WNOHANG) != 0) {
        running_process = 0;
        program->has_ended = true;
        program->channel->is_closed = true;
        program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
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
    if (program->channel) {
        munmap(program->channel, sizeof *program->channel);
    }
}
