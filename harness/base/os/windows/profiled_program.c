#include "base/os/profiled_program.h"

#include "base/os/clock.h"
#include "base/os/succession.h"
#include "base/os/windows/image.h"

#include <errno.h>
#include <psapi.h>
#include <stdlib.h>
#include <string.h>

/* Each takes room under the commit limit, once a process has it. */
enum { CHANNEL_CAPACITY = 16 };
#define SAMPLING_SECONDS 1e-3

static HANDLE child, job, sampler;
static _Atomic double first_request; /* in wall seconds, or 0 */
static atomic_bool is_asked_twice, is_closing;

/* The console sends it to the program too, unless that has no console. */
static BOOL WINAPI note_request(DWORD event) {
    is_asked_twice = first_request > 0;
    first_request = first_request > 0 ? first_request : wall_seconds();
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

double seconds_since_asked_to_stop(void) {
    return first_request > 0 ? wall_seconds() - first_request : 0;
}

/* NULL until it has enrolled. It puts a handle to itself into this process, for its `image`. */
static HANDLE handle_of(const struct profiled_program *program, uint32_t process) {
    return (HANDLE)program->roster->processes[process].image; // NOLINT(performance-no-int-to-ptr)
}

/* --- Notes where each running thread is, as the program's own timer does on Linux. */

/* Just after a system call. These two libraries lie at the same address in every process. */
static bool is_waiting(uint64_t instruction) {
    const unsigned char return_instruction = 0xc3;
    const unsigned char *code = (const void *)instruction; // NOLINT(performance-no-int-to-ptr)
    HMODULE library = module_with(code);
    return library &&
           (library == GetModuleHandleA("ntdll.dll") ||
            library == GetModuleHandleA("win32u.dll")) &&
           *code == return_instruction;
}

static void sample_thread(struct event_channel *channel, size_t ring, HANDLE process) {
    HANDLE thread =
        OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION, FALSE,
                   (DWORD)channel->rings[ring].thread);
    if (thread && GetProcessIdOfThread(thread) == (DWORD)channel->process) {
        uint8_t state = THREAD_IDLE;
        SuspendThread(thread);
        uint64_t instruction = instruction_of(thread);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a ring's owner is the address of that state
        ReadProcessMemory(process, (void *)channel->owners[ring], &state, sizeof state, NULL);
        if (instruction && !is_waiting(instruction)) {
            add_time_sample(channel, instruction, state != THREAD_IDLE);
        }
        ResumeThread(thread);
    }
    CloseHandle(thread);
}

static DWORD WINAPI take_samples(void *context) {
    const struct profiled_program *program = context;
    LoadLibraryA("win32u.dll");
    for (; !is_closing; sleep_seconds(SAMPLING_SECONDS)) {
        struct event_channel *channel = program->channel;
        for (size_t i = 0; i < size_min(channel->ring_count, RING_LIMIT); i++) {
            if (channel->rings[i].thread) {
                sample_thread(channel, i, handle_of(program, channel->number));
            }
        }
    }
    return 0;
}

/* --- The start. */

static void *commit(const struct process_roster *roster, uint64_t offset, size_t bytes) {
    return VirtualAlloc((char *)roster + offset, bytes, MEM_COMMIT, PAGE_READWRITE);
}

/* The memory stays open, since a library may connect at any time. */
static bool open_roster(struct profiled_program *program) {
    uint64_t bytes = channel_offset(CHANNEL_CAPACITY);
    struct word name = format_word("Local\\cacheduel-%010lu", GetCurrentProcessId());
    HANDLE memory = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE | SEC_RESERVE,
                                       (DWORD)(bytes >> 32), (DWORD)bytes, name.text);
    void *start = memory ? MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    struct process_roster *roster = program->roster =
        start ? commit(start, 0, sizeof *roster) : NULL;
    program->channel = roster ? commit(roster, channel_offset(0), sizeof *program->channel) : NULL;
    if (!check_call(roster && program->channel)) {
        return false;
    }
    roster->version = CHANNEL_VERSION;
    roster->profiler = (int32_t)GetCurrentProcessId();
    roster->capacity = CHANNEL_CAPACITY;
    return _putenv_s(CHANNEL_VARIABLE, name.text) == 0;
}

void program_open_channel(struct profiled_program *program, uint32_t process) {
    struct event_channel *channel =
        commit(program->roster, channel_offset(process), sizeof *channel);
    if (!channel) {
        out_of_memory();
    }
    program->channel = channel;
}

bool program_start(struct profiled_program *program, const struct names *words,
                   struct frame_choice frames, struct failure *failure) {
    if (!open_roster(program)) {
        return FAIL(failure, "cannot create shared memory for the program: %s", strerror(errno));
    }
    program->roster->frames = frames;
    SetConsoleCtrlHandler(note_request, TRUE);
    job = CreateJobObjectA(NULL, NULL); /* a server may outlast the profiler */
    char *command = join_arguments(words->items, words->count);
    PROCESS_INFORMATION started = {0};
    bool has_started = launch_process(&(struct launch){NULL, command, .job = job}, &started) ||
                       FAIL(failure, "cannot run %s: %s", *words->items, strerror(errno));
    free(command);
    CloseHandle(started.hThread);
    child = started.hProcess;
    program->child = (int)started.dwProcessId;
    program->last_sign_of_life = wall_seconds();
    sampler = has_started ? start_helper_thread(take_samples, program) : NULL;
    return has_started;
}

/* --- The program's processes. */

bool process_is_running(const struct profiled_program *program, uint32_t process) {
    HANDLE handle = handle_of(program, process);
    return handle && WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
}

static bool has_processes(void) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account = {0};
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &account, sizeof account,
                              NULL);
    return account.ActiveProcesses > 0;
}

/* A launcher may succeed though its program has failed. */
static void conclude(struct profiled_program *program) {
    enum { STATUS_OF_CTRL_C = 130 };
    DWORD status = 0, of_followed = 0;
    GetExitCodeProcess(child, &status);
    GetExitCodeProcess(handle_of(program, followed_process(program->roster)), &of_followed);
    bool is_child = program->roster->processes[followed_process(program->roster)].id ==
                    (int32_t)GetProcessId(child);
    status = status || is_child || !is_exception(of_followed) ? status : of_followed;
    status = status == STATUS_CONTROL_C_EXIT ? STATUS_OF_CTRL_C : status;
    program->signal = is_exception(status) ? (int)status : 0;
    program->status = is_exception(status) ? 0 : (int)status;
    program->roster->is_closed = true;
    program->has_ended = true;
}

void program_look_for_end(struct profiled_program *program) {
    if (program->has_ended) {
        return;
    }
    if (is_asked_twice && !program->was_forced_to_end) {
        TerminateJobObject(job, STATUS_CONTROL_C_EXIT);
        program->was_forced_to_end = true;
    }
    program->child = WaitForSingleObject(child, 0) == WAIT_TIMEOUT ? program->child : 0;
    uint32_t followed = program->roster->followed;
    bool is_alive = process_is_running(program, followed % PROCESS_LIMIT);
    struct succession next = look_for_successor(program, followed, is_alive);
    bool may_have_more = !next.is_late && !next.is_settled && has_processes();
    if (!program->child && !next.is_alive && !may_have_more &&
        followed == program->roster->followed) {
        conclude(program);
    }
}

/* A thread that waits for room looks again by itself. */
void ring_release(struct event_ring *ring, uint32_t tail) {
    ring->tail = tail;
}

struct word program_file_at(const struct profiled_program *program, uint64_t address) {
    struct path path = {{0}};
    GetMappedFileNameA(
        handle_of(program, program->channel->number),
        (void *)address, // NOLINT(performance-no-int-to-ptr): it is another process's
        path.text, sizeof path.text - 1);
    return word_from(path_basename(path.text));
}

void program_close(struct profiled_program *program) {
    is_closing = true;
    WaitForSingleObject(sampler, INFINITE);
    if (program->roster) {
        UnmapViewOfFile(program->roster);
    }
}
