#include "base/os/shell_command.h"

#include "base/arena.h"
#include "base/os/clock.h"
#include "base/os/windows/win32.h"

#include <io.h>
#include <math.h>
#include <psapi.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MS = 50, MOST_PROCESSES = 256, STATUS_OF_UNKNOWN_COMMAND = 9009 };

struct process_list {
    JOBOBJECT_BASIC_PROCESS_ID_LIST list;
    ULONG_PTR further_ids[MOST_PROCESSES - 1];
};

static struct process_list processes_in(HANDLE job) {
    struct process_list found = {{0}};
    QueryInformationJobObject(job, JobObjectBasicProcessIdList, &found, sizeof found, NULL);
    return found;
}

static void stutter(HANDLE job) {
    const double turn_seconds = 0.01;
    struct process_list running = processes_in(job);
    const ULONG_PTR *ids =
        (const void *)((char *)&running + offsetof(struct process_list, list.ProcessIdList));
    HANDLE stopped[MOST_PROCESSES];
    for (size_t i = 0; i < running.list.NumberOfProcessIdsInList; i++) {
        stopped[i] = OpenProcess(PROCESS_SUSPEND_RESUME, FALSE, (DWORD)ids[i]);
        NtSuspendProcess(stopped[i]);
    }
    sleep_seconds(turn_seconds);
    for (size_t i = 0; i < running.list.NumberOfProcessIdsInList; i++) {
        NtResumeProcess(stopped[i]);
        CloseHandle(stopped[i]);
    }
    sleep_seconds(turn_seconds);
}

static void await_end(struct shell_run *run, HANDLE shell, HANDLE job,
                      const struct shell_setup *setup, int64_t start_ns) {
    for (bool is_over = false; !is_over;) {
        is_over = WaitForSingleObject(shell, setup->stutters ? 0 : POLL_MS) != WAIT_TIMEOUT;
        run->wall_ns = (double)(wall_nanoseconds() - start_ns);
        if (has_flooded(setup) || (!is_over && run->wall_ns > setup->timeout * 1e9)) {
            run->end = has_flooded(setup) ? SHELL_FLOODED : SHELL_TIMED_OUT;
            return;
        }
        if (setup->stutters && !is_over) {
            stutter(job);
        }
    }
    DWORD status = 0;
    GetExitCodeProcess(shell, &status);
    run->detail = (int)status;
    run->end = is_exception(status)                  ? SHELL_SIGNALLED
               : status == STATUS_OF_UNKNOWN_COMMAND ? SHELL_NOT_STARTED
                                                     : SHELL_EXITED;
}

/* Wine keeps no account, and gives zeros. */
static void read_account(struct shell_run *run, HANDLE job) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account = {0};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION memory = {0};
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &account, sizeof account,
                              NULL);
    QueryInformationJobObject(job, JobObjectExtendedLimitInformation, &memory, sizeof memory, NULL);
    LONGLONG ticks = account.TotalUserTime.QuadPart + account.TotalKernelTime.QuadPart;
    run->cpu_ns = ticks > 0 ? 100 * (double)ticks : NAN;
    run->page_faults = account.TotalPageFaultCount > 0 ? (double)account.TotalPageFaultCount : NAN;
    run->peak_bytes = (double)memory.PeakProcessMemoryUsed;
}

static void end_job(HANDLE job) {
    TerminateJobObject(job, 1);
    while (processes_in(job).list.NumberOfProcessIdsInList > 0) {
        sleep_seconds(1e-3);
    }
    CloseHandle(job);
}

/* All the runs share its position in the file, and come one after the other. */
static HANDLE open_input(void) {
    HANDLE own = GetStdHandle(STD_INPUT_HANDLE), copy = NULL;
    if (GetFileType(own) != FILE_TYPE_DISK) {
        return open_stream("NUL", GENERIC_READ, OPEN_EXISTING);
    }
    SetFilePointer(own, 0, NULL, FILE_BEGIN);
    DuplicateHandle(GetCurrentProcess(), own, GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    return copy;
}

/* With /s, cmd.exe takes all between the outer quotes as it is. */
struct shell_run run_in_shell(const char *command, const struct shell_setup *setup) {
    struct shell_run run = {SHELL_NOT_STARTED};
    struct arena arena = {0};
    struct path shell = {{0}};
    GetSystemDirectoryA(shell.text, sizeof shell.text);
    SAY(&shell, "\\cmd.exe");
    struct launch launch = {
        shell.text,
        arena_format(&arena, "cmd.exe /d /s /c \"%s\"", command),
        {open_input(),
         open_stream(setup->outputs[STANDARD_OUTPUT].text, GENERIC_WRITE, CREATE_ALWAYS),
         open_stream(setup->outputs[STANDARD_ERROR].text, GENERIC_WRITE, CREATE_ALWAYS)},
        .job = create_job()};
    PROCESS_INFORMATION started = {0};
    int64_t start_ns = wall_nanoseconds();
    if (launch_process(&launch, &started)) {
        await_end(&run, started.hProcess, launch.job, setup, start_ns);
    }
    CloseHandle(started.hThread);
    CloseHandle(started.hProcess);
    run.left_processes = processes_in(launch.job).list.NumberOfProcessIdsInList > 0;
    read_account(&run, launch.job);
    end_job(launch.job);
    for (size_t i = 0; i < STANDARD_STREAMS; i++) {
        CloseHandle(launch.streams[i]);
    }
    arena_free(&arena);
    return run;
}
