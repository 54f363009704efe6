/* Within this folder: Windows's header, and what several files do with it. The program's manifest
 * makes UTF-8 the code page, so the functions that end in A take any name. */
#ifndef HARNESS_BASE_OS_WINDOWS_WIN32_H
#define HARNESS_BASE_OS_WINDOWS_WIN32_H

#include "base/os/command_line.h"
#include "base/os/files.h"
#include "base/text.h"

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>

/* --- errors.c */

void set_errno_from_last_error(void);
struct sentence describe_last_error(void);

static inline bool check_call(bool succeeded) {
    if (!succeeded) {
        set_errno_from_last_error();
    }
    return succeeded;
}

/* --- processes.c */

enum { STANDARD_STREAMS = 3, MOST_SHARED_HANDLES = 3 };

struct launch {
    const char *program; /* or NULL, to look for the command's first word */
    const char *command;
    HANDLE streams[STANDARD_STREAMS];   /* NULL for this process's own */
    HANDLE shared[MOST_SHARED_HANDLES]; /* inheritable ones, or NULL. It gets no others. */
    HANDLE job;                         /* or NULL */
    bool ignores_interrupts;
};

/* False with the cause in errno. Close both handles. */
bool launch_process(const struct launch *launch, PROCESS_INFORMATION *started);
/* As the C library of the new process will split it again. Release it with free. */
char *join_arguments(const char *const *words, size_t count);

/* Its processes end when it is closed, and so when this process ends. */
HANDLE create_job(void);
/* INVALID_HANDLE_VALUE on failure. */
HANDLE open_stream(const char *path, DWORD access, DWORD disposition);

HANDLE handle_of_stream(FILE *stream);

/* Whether a process that ended with this status has crashed. */
bool is_exception(DWORD status);

static inline double seconds_in(FILETIME time) {
    return (double)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 1e-7;
}

/* No header declares these two of ntdll.dll. */
LONG NTAPI NtSuspendProcess(HANDLE process);
LONG NTAPI NtResumeProcess(HANDLE process);

/* --- temporary_files.c */

bool make_temporary_file(struct path *path, const char *ending, struct failure *failure);

/* --- threads.c */

/* For a thread of the harness that no variant should be blamed for. */
HANDLE start_helper_thread(LPTHREAD_START_ROUTINE run, void *context);

/* Where a thread of any process is, and stops it meanwhile. 0 if it is gone. */
uint64_t instruction_of(HANDLE thread);

#endif
