#include "base/os/code_sampler.h"

#include "base/storage.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

enum { INTERVAL_NS = 100000 };

static struct code_samples *own_samples;

static void take_sample(int signal, siginfo_t *origin, void *context) {
    (void)signal;
    (void)origin;
#ifdef __aarch64__
    uintptr_t address = ((ucontext_t *)context)->uc_mcontext.pc;
#else
    uintptr_t address = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#endif
    add_code_sample(own_samples, address);
}

bool start_sampling_code(struct code_samples *samples) {
    own_samples = samples;
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigevent event = {.sigev_signo = SIGPROF, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer = 0;
    return sigaction(SIGPROF, &action, NULL) == 0 &&
           syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
           syscall(SYS_timer_settime, timer, 0,
                   &(struct itimerspec){{0, INTERVAL_NS}, {0, INTERVAL_NS}}, NULL) == 0;
}

/* The loader picks a version of each for the processor, and only the unwinder knows its end. */
bool is_followed_library_code(const void *code) {
    static const char *const names[] = {"memcpy",
                                        "memmove",
                                        "memset",
                                        "memcmp",
                                        "memchr",
                                        "strlen",
                                        "strcmp",
                                        "strncmp",
                                        "strcpy",
                                        "pthread_mutex_lock",
                                        "pthread_mutex_unlock",
                                        "pthread_rwlock_rdlock",
                                        "pthread_rwlock_wrlock",
                                        "pthread_rwlock_unlock"};
    const void *function = _Unwind_FindEnclosingFunction((char *)code + 1);
    bool found = false;
    for (size_t i = 0; function && i < COUNT_OF(names); i++) {
        found |= function == dlsym(RTLD_NEXT, names[i]);
    }
    return found;
}
