/* What system.h asks of Windows about the process and its threads. */
#include "base/os/windows/timing.h"
#include "recorder.h"

#include <errno.h>
#include <stdlib.h>

struct cd_errors cd_save_errors(void) {
    DWORD of_windows = GetLastError();
    return (struct cd_errors){errno, of_windows};
}

void cd_restore_errors(struct cd_errors errors) {
    errno = errors.of_library;
    SetLastError(errors.of_windows);
}

/* --- Time. */

uint64_t cd_now(void) {
    return (uint64_t)performance_counter_ns();
}

/* Of the time-stamp counter, in which Windows counts a process's CPU time. 0 under Wine. */
static uint64_t cd_ticks_in_a_millisecond;

static void cd_measure_tick_rate(void) {
    const uint64_t millisecond = 1000000;
    ULONG64 ticks = 0;
    if (QueryProcessCycleTime(GetCurrentProcess(), &ticks) && ticks > 0) {
        uint64_t start = cd_now(), first = __builtin_ia32_rdtsc(), end = 0;
        while ((end = cd_now()) < start + millisecond) {
        }
        cd_ticks_in_a_millisecond = (__builtin_ia32_rdtsc() - first) * millisecond / (end - start);
    }
}

uint64_t cd_cpu_nanoseconds(void) {
    const uint64_t millisecond = 1000000, rate = cd_ticks_in_a_millisecond;
    ULONG64 ticks = 0;
    return rate && QueryProcessCycleTime(GetCurrentProcess(), &ticks)
               ? ticks / rate * millisecond + ticks % rate * millisecond / rate
               : cd_now();
}

void cd_sleep_a_millisecond(void) {
    sleep_microseconds(1000);
}

/* --- The profiler. */

static HANDLE cd_profiler;

bool cd_profiler_has_gone(void) {
    return WaitForSingleObject(cd_profiler, 0) != WAIT_TIMEOUT;
}

/* Windows cannot wake another process by an address. */
bool cd_wait_for_reader(struct event_ring *ring, uint32_t tail) {
    enum { PAUSE_US = 500, PATIENCE_US = 100000 };
    for (int waited = 0; ring->tail == tail && waited < PATIENCE_US; waited += PAUSE_US) {
        sleep_microseconds(PAUSE_US);
    }
    return ring->tail != tail;
}

/* Its `image` is a handle to it in the profiler, which so learns how it has ended. */
static struct event_channel *cd_enrol(struct process_roster *roster) {
    uint32_t number = roster->count++;
    if (number >= roster->capacity || roster->followed & HAS_FRAMES || roster->is_closed) {
        return NULL;
    }
    struct enrolled_process *own = &roster->processes[number];
    struct event_channel *channel = own->mapping = VirtualAlloc(
        (char *)roster + channel_offset(number), sizeof *channel, MEM_COMMIT, PAGE_READWRITE);
    HANDLE self = GetCurrentProcess(), handle = NULL;
    own->parent = number;
    if (!channel ||
        !DuplicateHandle(self, self, cd_profiler, &handle, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
        return NULL;
    }
    channel->roster = roster;
    channel->number = number;
    channel->process = own->id = (int32_t)GetCurrentProcessId();
    channel->first_frame = roster->frames.first;
    channel->last_frame = roster->frames.last;
    own->image = (uintptr_t)handle;
    return channel;
}

/* While the profiler holds that handle, no other process gets this one's id. */
static struct event_channel *cd_find_channel(struct process_roster *roster) {
    if (roster->version != CHANNEL_VERSION) {
        roster->saw_other_version = true;
        return NULL;
    }
    cd_profiler = OpenProcess(PROCESS_DUP_HANDLE | SYNCHRONIZE, FALSE, (DWORD)roster->profiler);
    for (uint32_t i = 0; i < enrolled_count(roster); i++) {
        if (roster->processes[i].id == (int32_t)GetCurrentProcessId()) {
            return roster->processes[i].mapping;
        }
    }
    if (!cd_reserve_thread_block()) {
        roster->lacks_thread_block = true;
        return NULL;
    }
    return cd_enrol(roster);
}

struct event_channel *cd_open_channel(void) {
    char name[CHANNEL_PATH_LENGTH + 1] = "";
    GetEnvironmentVariableA(CHANNEL_VARIABLE, name, sizeof name);
    HANDLE memory = *name ? OpenFileMappingA(FILE_MAP_WRITE, FALSE, name) : NULL;
    if (!memory) {
        return NULL;
    }
    struct process_roster *roster = MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0);
    CloseHandle(memory);
    struct event_channel *channel =
        roster && VirtualAlloc(roster, sizeof *roster, MEM_COMMIT, PAGE_READWRITE)
            ? cd_find_channel(roster)
            : NULL;
    if (roster && (!channel || channel->roster != roster)) {
        UnmapViewOfFile(roster);
    }
    return channel;
}

/* --- This module. */

extern char __ImageBase[]; // NOLINT(bugprone-reserved-identifier): the linker names it

/* The loader puts the true base into the header in memory. */
static uint64_t cd_base_in_file(const WCHAR *path, const ULONGLONG *field) {
    uint64_t base = 0;
    OVERLAPPED place = {.Offset = (DWORD)((const char *)field - __ImageBase)};
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    ReadFile(file, &base, sizeof base, &(DWORD){0}, &place);
    CloseHandle(file);
    return base;
}

bool cd_describe_module(struct module_message *own) {
    enum { LONGEST_PATH = 1024 };
    uintptr_t start = (uintptr_t)__ImageBase;
    const IMAGE_NT_HEADERS64 *headers =
        (void *)(__ImageBase + ((IMAGE_DOS_HEADER *)__ImageBase)->e_lfanew);
    const IMAGE_SECTION_HEADER *code = IMAGE_FIRST_SECTION(headers);
    WCHAR path[LONGEST_PATH] = L"";
    GetModuleFileNameW((HMODULE)__ImageBase, path, LONGEST_PATH - 1);
    own->start = start;
    own->end = start + headers->OptionalHeader.SizeOfImage;
    own->bias = start - cd_base_in_file(path, &headers->OptionalHeader.ImageBase);
    own->code_bias = start + code->VirtualAddress - code->PointerToRawData;
    return WideCharToMultiByte(CP_UTF8, 0, path, -1, own->path, 3 * LONGEST_PATH, NULL, NULL) > 0;
}

int cd_protect_code(void *code, size_t bytes, bool is_writable) {
    DWORD access = is_writable ? PAGE_EXECUTE_READWRITE : PAGE_EXECUTE_READ;
    return VirtualProtect(code, bytes, access, &access) ? 0 : EACCES;
}

/* A program may start at WinMain or wmain, so main keeps the stack that it is given. */
void cd_leave_out_first_stack(void) {
}

/* --- Threads. The profiler samples them from outside, so they need no timers. */

static bool cd_is_watching;

void cd_start_watching_process(void) {
    cd_measure_tick_rate();
    cd_is_watching = true;
    atexit(cd_disconnect); /* in a DLL, that is when it is unloaded */
}

void cd_stop_watching_process(void) {
    cd_is_watching = false;
}

static void NTAPI cd_note_thread(void *module, DWORD reason, void *unused) {
    (void)module, (void)unused;
    if (reason == DLL_THREAD_DETACH && cd_is_watching) {
        cd_end_thread();
    }
}

__attribute__((section(".CRT$XLK"), used)) static const PIMAGE_TLS_CALLBACK cd_at_end =
    cd_note_thread;

/* Only a module that names this gets such calls. */
extern const IMAGE_TLS_DIRECTORY _tls_used; // NOLINT(bugprone-reserved-identifier)
__attribute__((used)) static const void *const cd_wants_calls = &_tls_used;

int32_t cd_watch_own_thread(struct event_ring *ring) {
    (void)ring;
    return (int32_t)GetCurrentThreadId();
}

/* MinGW's older headers do not have the function. */
void cd_read_thread_name(struct event_ring *ring) {
    typedef HRESULT WINAPI describing(HANDLE thread, WCHAR * *description);
    static describing *describe;
    if (!describe) {
        describe = (describing *)(void (*)(void))GetProcAddress(GetModuleHandleA("kernelbase.dll"),
                                                                "GetThreadDescription");
    }
    WCHAR *name = NULL;
    if (describe && SUCCEEDED(describe(GetCurrentThread(), &name))) {
        WideCharToMultiByte(CP_UTF8, 0, name, -1, ring->name, sizeof ring->name, NULL, NULL);
        LocalFree(name);
    }
}

void cd_measure_stack(struct event_ring *ring) {
    ULONG_PTR bottom = 0, top = 0;
    GetCurrentThreadStackLimits(&bottom, &top);
    ring->stack_top = top;
    ring->stack_bytes = top - bottom;
}

void cd_start_timer(struct event_ring *ring) {
    (void)ring;
}

void cd_stop_timer(const struct event_ring *ring) {
    (void)ring;
}
