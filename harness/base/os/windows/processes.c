#include "base/os/child.h"
#include "base/os/module.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

/* --- Starts a process. */

char *join_arguments(const char *const *words, size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        size += 2 * strlen(words[i]) + strlen(" \"\"");
    }
    char *text = must_allocate(size, 1);
    for (size_t i = 0; i < count; i++) {
        text_append_argument(text, size, words[i]);
    }
    return memmove(text, text + (count > 0), strlen(text));
}

HANDLE create_job(void) {
    HANDLE job = CreateJobObjectA(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

HANDLE open_stream(const char *path, DWORD access, DWORD disposition) {
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       disposition, FILE_ATTRIBUTE_NORMAL, NULL);
}

HANDLE handle_of_stream(FILE *stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

/* NULL if this process has no such stream. */
static HANDLE inheritable_stream(const struct launch *launch, int number) {
    FILE *own = number == 0 ? stdin : number == 1 ? stdout : stderr;
    HANDLE stream = launch->streams[number] ? launch->streams[number] : handle_of_stream(own);
    HANDLE self = GetCurrentProcess(), copy = NULL;
    if (GetFileType(stream) != FILE_TYPE_UNKNOWN) {
        DuplicateHandle(self, stream, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    }
    return copy;
}

static bool create_process(const struct launch *launch, STARTUPINFOEXA *setup,
                           PROCESS_INFORMATION *started) {
    DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED |
                  (launch->ignores_interrupts ? CREATE_NEW_PROCESS_GROUP : 0);
    char *command = must_copy(launch->command, strlen(launch->command) + 1, 1);
    bool has_started = check_call(CreateProcessA(launch->program, command, NULL, NULL, TRUE, flags,
                                                 NULL, NULL, &setup->StartupInfo, started));
    free(command);
    if (has_started && launch->job) {
        AssignProcessToJobObject(launch->job, started->hProcess);
    }
    if (has_started) {
        ResumeThread(started->hThread);
    }
    return has_started;
}

bool launch_process(const struct launch *launch, PROCESS_INFORMATION *started) {
    HANDLE streams[STANDARD_STREAMS], inherited[STANDARD_STREAMS + MOST_SHARED_HANDLES];
    size_t count = 0;
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        inherited[count] = streams[i] = inheritable_stream(launch, i);
        count += streams[i] != NULL;
    }
    size_t stream_count = count;
    for (size_t i = 0; i < MOST_SHARED_HANDLES && launch->shared[i]; i++) {
        inherited[count++] = launch->shared[i];
    }
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &bytes);
    STARTUPINFOEXA setup = {{sizeof setup, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                             .hStdOutput = streams[1], .hStdError = streams[2]},
                            must_allocate(bytes, 1)};
    InitializeProcThreadAttributeList(setup.lpAttributeList, 1, 0, &bytes);
    UpdateProcThreadAttribute(setup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited, count * sizeof *inherited, NULL, NULL);
    bool has_started = create_process(launch, &setup, started);
    DeleteProcThreadAttributeList(setup.lpAttributeList);
    free(setup.lpAttributeList);
    while (stream_count > 0) {
        CloseHandle(inherited[--stream_count]);
    }
    return has_started;
}

/* --- Command lines. */

void note_own_arguments(int count) {
    (void)count;
}

struct path program_path(void) {
    struct path path = {{0}};
    GetModuleFileNameA(NULL, path.text, sizeof path.text - 1);
    return path_resolve(path);
}

void command_line_add_own_program(struct command_line *line) {
    command_line_add(line, program_path().text);
}

void forget_variable(const char *name) {
    _putenv_s(name, "");
}

/* Only on the PATH. CreateProcess would look beside this program first, where the rewriter would
 * find itself as `as`. */
static bool find_program(const char *name, struct path *path) {
    const char *folders = has_folder(name) ? "." : text_or(getenv("PATH"), ".");
    return check_call(SearchPathA(folders, name, ".exe", sizeof path->text, path->text, NULL));
}

bool command_line_start(struct command_line *line, struct failure *failure) {
    HANDLE nothing = open_stream("NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
    HANDLE log = line->log ? open_stream(line->log, GENERIC_WRITE, CREATE_ALWAYS) : NULL;
    HANDLE errors = log ? log : handle_of_stream(stderr);
    char *command = join_arguments(line->words.data, command_line_length(line));
    struct path program;
    struct launch launch = {program.text, command, {nothing, nothing, errors}};
    launch.streams[1] = line->output == OUTPUT_AMONG_ERRORS ? errors : nothing;
    if (line->output == OUTPUT_AS_OWN) {
        launch.streams[0] = launch.streams[1] = NULL;
    }
    struct word language = word_from(getenv("LC_ALL"));
    _putenv_s("LC_ALL", log ? "C" : language.text);
    PROCESS_INFORMATION started = {0};
    bool has_started =
        (find_program(command_line_word(line, 0), &program) && launch_process(&launch, &started)) ||
        FAIL(failure, "cannot run %s: %s", command_line_word(line, 0), strerror(errno));
    _putenv_s("LC_ALL", language.text);
    line->process = (intptr_t)started.hProcess;
    CloseHandle(started.hThread);
    CloseHandle(log);
    CloseHandle(nothing);
    free(command);
    return has_started;
}

int command_line_wait(const struct command_line *line) {
    HANDLE process = (HANDLE)line->process; // NOLINT(performance-no-int-to-ptr): it was a handle
    DWORD status = MAXDWORD;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return (int)status;
}

/* Windows cannot replace a program, so this one waits, and leaves Ctrl-C to the other. */
void command_line_take_over(struct command_line *line, struct failure *failure) {
    fflush(NULL);
    catch_interrupts();
    line->output = OUTPUT_AS_OWN;
    if (command_line_start(line, failure)) {
        exit(command_line_wait(line));
    }
}

/* --- Ctrl-C. */

static volatile bool stop_requested;

/* When a window is closed, the process ends as soon as this returns. */
static BOOL WINAPI request_stop(DWORD event) {
    const DWORD time_to_save_ms = 4000;
    stop_requested = true;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        Sleep(time_to_save_ms);
    }
    return TRUE;
}

void catch_interrupts(void) {
    SetConsoleCtrlHandler(request_stop, TRUE);
}

bool interrupted(void) {
    return stop_requested;
}
