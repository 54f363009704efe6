#include "base/os/shell_command.h"

#include "base/arena.h"
#include "base/os/child.h"
#include "base/os/clock.h"
#include "base/os/linux/signals.h"
#include "base/os/linux/system_file.h"
#include "base/os/module.h"
#include "base/os/threads.h"
#include "base/storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* --- The command's processes. This one adopts their orphans, so all stay its descendants. */

struct process {
    pid_t id, parent;
};

typedef LIST_OF(struct process) process_list;

static process_list list_processes(struct arena *arena) {
    process_list all = {0};
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0) {
            struct word status = format_word("/proc/%d/status", id);
            double parent = system_line_number(system_file_field(status.text, "PPid"), 0);
            *LIST_APPEND(arena, all) = (struct process){id, (pid_t)parent};
        }
    }
    if (folder) {
        closedir(folder);
    }
    return all;
}

/* This process, and then its descendants. */
static process_list list_family(struct arena *arena) {
    process_list all = list_processes(arena), family = {0};
    LIST_APPEND(arena, family)->id = getpid();
    for (size_t i = 0; i < family.count; i++) {
        FOR_EACH(process, all) {
            if (process->parent == family.items[i].id) {
                *LIST_APPEND(arena, family) = *process;
            }
        }
    }
    return family;
}

/* A generation at a time, since only a child's id cannot have passed to a stranger. */
static bool end_descendants(void) {
    bool found_any = false;
    for (bool found = true; found;) {
        pid_t ended = 0;
        while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) {
        }
        struct arena arena = {0};
        process_list all = ended == 0 ? list_processes(&arena) : (process_list){0};
        found = false;
        FOR_EACH(process, all) {
            if (process->parent == getpid() && kill(process->id, SIGKILL) == 0) {
                waitpid(process->id, NULL, 0);
                found_any = found = true;
            }
        }
        arena_free(&arena);
    }
    return found_any;
}

/* --- What they hold. */

struct inspector {
    struct inspection *found;
    double most_cpu_seconds;
    struct path program; /* of the process that took those */
};

static void inspect_mappings(struct inspector *inspector, pid_t process, double cpu_seconds) {
    char *maps =
        file_read(format_word("/proc/%d/maps", process).text, &(size_t){0}, &(struct failure){{0}});
    struct path program = {{0}};
    /* A process that is ending has neither. */
    if (maps && *maps && realpath(format_word("/proc/%d/exe", process).text, program.text)) {
        struct inspection *found = inspector->found;
        *inspector = (struct inspector){found, cpu_seconds, program};
        found->is_static = !strstr(maps, ".so");
        *found->allocators.text = '\0';
        for (char *rest = maps, *line; (line = text_split(&rest, '\n'));) {
            const char *name = path_basename(line);
            if (strstr(name, "malloc") && !strstr(found->allocators.text, name)) {
                SAY(&found->allocators, "%s ", name);
            }
        }
    }
    free(maps);
}

static void inspect_descendants(struct inspector *inspector) {
    struct arena arena = {0};
    process_list family = list_family(&arena);
    double huge_kib = 0;
    for (size_t i = 1; i < family.count; i++) {
        pid_t process = family.items[i].id;
        struct word totals = format_word("/proc/%d/smaps_rollup", process);
        huge_kib += system_line_number(system_file_field(totals.text, "AnonHugePages"), 0);
        double seconds = cpu_seconds_of_process(process);
        if (seconds >= inspector->most_cpu_seconds) {
            inspect_mappings(inspector, process, seconds);
        }
    }
    size_t *most = &inspector->found->huge_page_bytes;
    *most = size_max(*most, (size_t)huge_kib << 10);
    arena_free(&arena);
}

static void note_own_malloc(void *inspection, const char *name, bool defined) {
    ((struct inspection *)inspection)->defines_malloc |= defined && text_equal(name, "malloc");
}

/* --- The run. */

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_OF_SIGNALS = 128 };

/* The size of the environment moves the stack, which can change a program's speed. */
static void prepare_environment(const struct shell_setup *setup) {
    char *blanks = memset(must_allocate(setup->padding + 2, 1), '_', setup->padding + 1);
    setenv("CACHEDUEL_PADDING", blanks, true);
    free(blanks);
    unsetenv("LD_PRELOAD");
    if (*setup->preloads.text) {
        setenv("LD_PRELOAD", setup->preloads.text, true);
    }
    reveal_binding_variables();
}

/* In a background group, so that the kernel stops it if it reads the terminal. */
static _Noreturn void become_shell(const char *command, const struct shell_setup *setup) {
    static const int ignored_by_workers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGTTOU};
    for (size_t i = 0; i < COUNT_OF(ignored_by_workers); i++) {
        signal(ignored_by_workers[i], SIG_DFL);
    }
    signal(SIGTTIN, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const char *input =
        file_kind_of("/proc/self/fd/0") == FILE_WITH_CONTENT ? "/proc/self/fd/0" : "/dev/null";
    bool is_ready = dup2(open(input, O_RDONLY), STDIN_FILENO) >= 0;
    for (int i = 0; i < OUTPUT_STREAMS; i++) {
        is_ready &= dup2(open(setup->outputs[i].text, O_WRONLY | O_APPEND), STDOUT_FILENO + i) >= 0;
    }
    const int most_descriptors = 256; /* far more than a worker has */
    for (int descriptor = STDERR_FILENO + 1; descriptor < most_descriptors; descriptor++) {
        close(descriptor);
    }
    if (is_ready) {
        execl("/bin/sh", "sh", "-c", "--", command, (char *)NULL);
    }
    _exit(STATUS_CANNOT_RUN);
}

/* A shell that outlives its program reports the program's signal as a status. */
static int fatal_signal_in(int status) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGKILL};
    for (size_t i = 0; WIFEXITED(status) && i < COUNT_OF(signals); i++) {
        if (WEXITSTATUS(status) == STATUS_OF_SIGNALS + signals[i]) {
            return signals[i];
        }
    }
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool has_ended(struct shell_run *run, pid_t shell) {
    int status = 0;
    if (waitpid(shell, &status, WNOHANG | WUNTRACED) <= 0) {
        return false;
    }
    if (WIFSTOPPED(status)) {
        run->end = SHELL_USED_TERMINAL;
        return WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU;
    }
    int signal = fatal_signal_in(status);
    run->detail = signal ? signal : WEXITSTATUS(status);
    bool is_missing = run->detail == STATUS_CANNOT_RUN || run->detail == STATUS_NOT_FOUND;
    run->end = signal ? SHELL_SIGNALLED : is_missing ? SHELL_NOT_STARTED : SHELL_EXITED;
    return true;
}

#define POLL_SECONDS 0.05
/* So that a short run is inspected many times too. */
#define INSPECTIONS_PER_DOUBLING 20

static void stutter(pid_t group) {
    const double turn_seconds = 0.01;
    kill(-group, SIGSTOP);
    sleep_seconds(turn_seconds);
    kill(-group, SIGCONT);
    sleep_seconds(turn_seconds);
}

static void await_end(struct shell_run *run, pid_t shell, const struct shell_setup *setup,
                      const sigset_t *wakers, int64_t start_ns) {
    struct inspector inspector = {&run->inspection};
    for (bool is_over = false; !is_over;) {
        double pause = setup->stutters   ? 0
                       : setup->inspects ? run->wall_ns / INSPECTIONS_PER_DOUBLING
                                         : INFINITY;
        struct timespec wait = {.tv_nsec = (long)fmin(pause, POLL_SECONDS * 1e9)};
        if (sigtimedwait(wakers, NULL, &wait) == REQUEST_TO_END) {
            end_descendants();
            _exit(1);
        }
        is_over = has_ended(run, shell);
        run->wall_ns = (double)(wall_nanoseconds() - start_ns);
        if (has_flooded(setup) || (!is_over && run->wall_ns > setup->timeout * 1e9)) {
            run->end = has_flooded(setup) ? SHELL_FLOODED : SHELL_TIMED_OUT;
            is_over = true;
        }
        if (setup->inspects && !is_over) {
            inspect_descendants(&inspector);
        }
        if (setup->stutters && !is_over) {
            stutter(shell);
        }
    }
    if (setup->inspects) {
        for_each_symbol(inspector.program.text, note_own_malloc, &run->inspection,
                        &(struct failure){{0}});
    }
}

static double in_nanoseconds(struct timeval time) {
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

struct shell_run run_in_shell(const char *command, const struct shell_setup *setup) {
    struct shell_run run = {SHELL_NOT_STARTED};
    sigset_t wakers;
    sigemptyset(&wakers);
    sigaddset(&wakers, SIGCHLD);
    sigaddset(&wakers, REQUEST_TO_END);
    sigprocmask(SIG_BLOCK, &wakers, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prepare_environment(setup);
    bool is_ready = truncate(setup->outputs[STANDARD_OUTPUT].text, 0) == 0 &&
                    truncate(setup->outputs[STANDARD_ERROR].text, 0) == 0;

    int64_t start_ns = wall_nanoseconds();
    /* After posix_spawn, its peak memory would start at all of this process's. */
    pid_t shell = is_ready ? fork() : -1;
    if (shell == 0) {
        become_shell(command, setup);
    }
    if (shell > 0) {
        await_end(&run, shell, setup, &wakers, start_ns);
    }
    run.left_processes = end_descendants();
    sigprocmask(SIG_UNBLOCK, &wakers, NULL);

    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    run.cpu_ns = in_nanoseconds(usage.ru_utime) + in_nanoseconds(usage.ru_stime);
    run.page_faults = (double)(usage.ru_minflt + usage.ru_majflt);
    run.peak_bytes = 1024 * (double)usage.ru_maxrss;
    return run;
}
