#include "base/os/lock.h"
#include "base/os/thread_control.h"
#include "base/os/windows/win32.h"

/* --- Locks. */

static char has_one_thread = true;
const char *const process_has_one_thread = &has_one_thread;

void expect_threads(void) {
    has_one_thread = false;
}

/* It yields, since the holder may be waiting for the same CPU. */
void lock_wait_for(struct lock *lock) {
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        SwitchToThread();
    }
}

/* --- Binding. hwloc numbers the CPUs of each processor group from a multiple of 64. */

enum { GROUP_CPUS = 64 };

int own_thread_id(void) {
    return (int)GetCurrentThreadId();
}

/* A thread runs in one group. */
void bind_thread(const int *cpus, size_t count) {
    GROUP_AFFINITY allowed = {.Group = (WORD)(*cpus / GROUP_CPUS)};
    for (size_t i = 0; i < count; i++) {
        allowed.Mask |= (KAFFINITY)(cpus[i] / GROUP_CPUS == allowed.Group) << cpus[i] % GROUP_CPUS;
    }
    SetThreadGroupAffinity(GetCurrentThread(), &allowed, NULL);
}

static GROUP_AFFINITY saved;

bool save_binding(void) {
    return GetThreadGroupAffinity(GetCurrentThread(), &saved);
}

void restore_binding(void) {
    SetThreadGroupAffinity(GetCurrentThread(), &saved, NULL);
}

/* None is hidden: the team's own binding comes after any that libgomp makes. */
void reveal_binding_variables(void) {
}

/* --- Other threads. The loader tells of each as it starts, and leaves out its own. */

static DWORD started[2 * THREAD_LIMIT];
static atomic_size_t started_count;
static DWORD helper;

static void NTAPI note_thread(void *module, DWORD reason, void *unused) {
    (void)module, (void)unused;
    if (reason == DLL_PROCESS_ATTACH ||
        (reason == DLL_THREAD_ATTACH && GetCurrentThreadId() != helper)) {
        started[started_count++ % COUNT_OF(started)] = GetCurrentThreadId();
    }
}

__attribute__((section(".CRT$XLK"), used)) static const PIMAGE_TLS_CALLBACK at_start = note_thread;

struct other_threads find_other_threads(const struct thread_team *team) {
    struct other_threads others = {0};
    for (size_t i = 0; i < size_min(started_count, COUNT_OF(started)); i++) {
        others.count += !is_in_team(team, (long)started[i]);
    }
    return others;
}

bool has_had_other_threads(void) {
    return started_count > 1;
}

HANDLE start_helper_thread(LPTHREAD_START_ROUTINE run, void *context) {
    HANDLE thread = CreateThread(NULL, 0, run, context, CREATE_SUSPENDED, &helper);
    SetThreadPriority(thread, THREAD_PRIORITY_TIME_CRITICAL);
    ResumeThread(thread);
    return thread;
}

uint64_t instruction_of(HANDLE thread) {
    CONTEXT registers = {.ContextFlags = CONTEXT_CONTROL};
    if (SuspendThread(thread) == MAXDWORD) {
        return 0;
    }
    bool is_read = GetThreadContext(thread, &registers);
    ResumeThread(thread);
    return is_read ? registers.Rip : 0;
}
