#include "base/os/worker_process.h"

#include "base/os/child.h"
#include "base/os/module.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <inttypes.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>

/* The start of the shared memory. The worker inherits both events. */
struct header {
    _Alignas(128) HANDLE asked;
    HANDLE replied;
};

/* --- In the worker. */

static struct header *own_header;
static int parent_output = -1;

// NOLINTBEGIN(bugprone-signal-handler): here, abort calls its handler as it would any function
static _Noreturn void end_with(DWORD status) {
    TerminateProcess(GetCurrentProcess(), status);
    __builtin_unreachable();
}
// NOLINTEND(bugprone-signal-handler)

/* In place of a dialog or a debugger. */
static LONG WINAPI end_at_exception(EXCEPTION_POINTERS *exception) {
    end_with(exception->ExceptionRecord->ExceptionCode);
}

/* With the status that Microsoft's newer C library gives it. */
static void end_at_abort(int signal) {
    (void)signal;
    end_with(STATUS_STACK_BUFFER_OVERRUN);
}

/* Windows 11 slows down a process whose window is out of sight. */
static void ask_for_full_speed(void) {
    PROCESS_POWER_THROTTLING_STATE state = {PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                            PROCESS_POWER_THROTTLING_EXECUTION_SPEED};
    SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, &state, sizeof state);
}

void *worker_attach(const char *ticket) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the ticket is a handle
    own_header = MapViewOfFile((HANDLE)strtoull(ticket, NULL, 10), FILE_MAP_WRITE, 0, 0, 0);
    if (!own_header) {
        end_with(1);
    }
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(end_at_exception);
    signal(SIGABRT, end_at_abort);
    ask_for_full_speed();
    parent_output = _dup(_fileno(stdout));
    _dup2(_fileno(stderr), _fileno(stdout));
    SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE)); /* for a DLL's own C library */
    return own_header + 1;
}

bool worker_reply_and_wait(void) {
    return SignalObjectAndWait(own_header->replied, own_header->asked, INFINITE, FALSE) ==
           WAIT_OBJECT_0;
}

_Noreturn void worker_exit(void) {
    end_with(0);
}

FILE *child_open_parent_output(void) {
    return _fdopen(parent_output, "wb");
}

/* --- In the parent. */

struct worker {
    struct header *header;
    HANDLE memory, asked, replied, job;
    PROCESS_INFORMATION process;
    bool is_suspended;
};

struct worker *worker_create(size_t bytes, void **memory) {
    SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
    bytes += sizeof(struct header);
    struct worker worker = {.memory = CreateFileMappingA(INVALID_HANDLE_VALUE, &inheritable,
                                                         PAGE_READWRITE, (DWORD)(bytes >> 32),
                                                         (DWORD)bytes, NULL)};
    worker.header = worker.memory ? MapViewOfFile(worker.memory, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (!check_call(worker.header)) {
        CloseHandle(worker.memory);
        return NULL;
    }
    worker.header->asked = worker.asked = CreateEventA(&inheritable, FALSE, FALSE, NULL);
    worker.header->replied = worker.replied = CreateEventA(&inheritable, TRUE, FALSE, NULL);
    worker.job = create_job();
    *memory = worker.header + 1;
    return must_copy(&worker, 1, sizeof worker);
}

int worker_spawn(struct worker *worker, const struct child_job *job, bool stays) {
    (void)stays;
    static struct path program;
    if (!*program.text) {
        program = program_path();
    }
    struct sentence command = {{0}};
    SAY(&command, "cacheduel " WORKER_ARGUMENT " %s %" PRIuPTR, job->name,
        (uintptr_t)worker->memory);
    struct launch launch = {program.text, command.text,
                            .shared = {worker->memory, worker->asked, worker->replied}, worker->job,
                            .ignores_interrupts = true};
    return launch_process(&launch, &worker->process) ? 0 : errno;
}

bool workers_wait(struct worker *const *workers, size_t count, int milliseconds) {
    _Static_assert(2 * MOST_WORKERS <= MAXIMUM_WAIT_OBJECTS, "each has two");
    HANDLE handles[MAXIMUM_WAIT_OBJECTS];
    DWORD used = 0;
    for (size_t i = 0; i < count; i++) {
        if (workers[i]) {
            handles[used++] = workers[i]->replied;
            handles[used++] = workers[i]->process.hProcess;
        }
    }
    return WaitForMultipleObjects(used, handles, FALSE, (DWORD)milliseconds) != WAIT_TIMEOUT;
}

enum worker_news worker_take_news(struct worker *worker) {
    HANDLE handles[] = {worker->replied, worker->process.hProcess};
    DWORD first = WaitForMultipleObjects(COUNT_OF(handles), handles, FALSE, 0);
    if (first == WAIT_OBJECT_0) {
        ResetEvent(worker->replied);
        return WORKER_HAS_REPLIED;
    }
    return first == WAIT_TIMEOUT ? WORKER_IS_SILENT : WORKER_IS_GONE;
}

/* Of its first thread, which plays the frames. Wine cannot tell that of another process. */
double worker_cpu_seconds(const struct worker *worker) {
    FILETIME start, end, kernel = {0}, user = {0};
    GetThreadTimes(worker->process.hThread, &start, &end, &kernel, &user);
    return seconds_in(kernel) + seconds_in(user);
}

void worker_suspend(struct worker *worker) {
    NtSuspendProcess(worker->process.hProcess);
    worker->is_suspended = true;
}

void worker_ask_again(struct worker *worker) {
    if (worker->is_suspended) {
        NtResumeProcess(worker->process.hProcess);
    }
    worker->is_suspended = false;
    SetEvent(worker->asked);
}

struct child_report worker_end(struct worker *worker) {
    DWORD status = 0;
    TerminateJobObject(worker->job, 1);
    TerminateProcess(worker->process.hProcess, 1);
    WaitForSingleObject(worker->process.hProcess, INFINITE);
    GetExitCodeProcess(worker->process.hProcess, &status);
    return (struct child_report){is_exception(status) ? CHILD_SIGNALLED : CHILD_EXITED,
                                 (int)status};
}

static struct buffer dismissed; /* of their handles */

void worker_free(struct worker *worker) {
    HANDLE process = worker->process.hProcess;
    if (process && WaitForSingleObject(process, 0) == WAIT_TIMEOUT) {
        TerminateProcess(process, 1);
        *(HANDLE *)buffer_append(&dismissed, sizeof process) = process;
        process = NULL;
    }
    UnmapViewOfFile(worker->header);
    HANDLE handles[] = {process,         worker->process.hThread, worker->memory,
                        worker->replied, worker->asked,           worker->job};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        CloseHandle(handles[i]);
    }
    free(worker);
}

void wait_for_dismissed_children(void) {
    for (size_t i = 0; i < dismissed.used / sizeof(HANDLE); i++) {
        WaitForSingleObject(((HANDLE *)dismissed.data)[i], INFINITE);
        CloseHandle(((HANDLE *)dismissed.data)[i]);
    }
    dismissed.used = 0;
}
