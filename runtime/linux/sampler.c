/* Notes where each thread is at every tick of its CPU time, to tell how much of that time goes to
 * code that is not traced.
 *
 * The signal is the one that the GNU C library keeps for pthread_cancel. So the program can neither
 * handle, block nor wait for it, and the library's own handler ignores a timer. */
#include "linux/process.h"

#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { SAMPLING_SIGNAL = 32, SAMPLING_NS = 1000000, HAS_RESTORER = 0x04000000 };

/* As the kernel takes it. */
struct action {
    union {
        void (*plain)(int);
        void (*with_context)(int, siginfo_t *, void *);
    };
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

#ifdef __aarch64__
#define INSTRUCTION_OF(context) ((context)->uc_mcontext.pc)
#define RESTORER .flags = SA_SIGINFO | SA_RESTART
#else
#define INSTRUCTION_OF(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define RESTORER .flags = SA_SIGINFO | SA_RESTART | HAS_RESTORER, .restorer = cd_return_from_signal
__attribute__((visibility("hidden"))) void cd_return_from_signal(void);
__asm__(".text\ncd_return_from_signal: movq $15,%rax; syscall");
#endif

static void cd_take_sample(int signal, siginfo_t *origin, void *context) {
    (void)signal;
    if (cd_channel && origin->si_code == SI_TIMER) {
        cd_unmute_if_followed(); /* nothing else tells a process that makes no calls to us */
        add_time_sample(cd_channel, (uint64_t)INSTRUCTION_OF((ucontext_t *)context),
                        *own_thread_state() != THREAD_IDLE);
    }
}

static struct action cd_swap_action(const struct action *wanted) {
    struct action old = {{SIG_DFL}};
    syscall(SYS_rt_sigaction, SAMPLING_SIGNAL, wanted, &old, sizeof old.mask);
    return old;
}

void cd_start_sampling(void) {
    struct action old = cd_swap_action(NULL);
    if (old.plain == SIG_DFL || old.plain == SIG_IGN) {
        cd_swap_action(&(struct action){.with_context = cd_take_sample, RESTORER});
    }
}

void cd_stop_sampling(void) {
    if (cd_swap_action(NULL).with_context == cd_take_sample) {
        cd_swap_action(&(struct action){{SIG_IGN}});
    }
}

void cd_start_timer(struct event_ring *ring) {
    struct sigevent event = {.sigev_signo = SAMPLING_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = ring->thread;
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &ring->timer) == 0) {
        syscall(SYS_timer_settime, ring->timer, 0,
                &(struct itimerspec){{0, SAMPLING_NS}, {0, SAMPLING_NS}}, NULL);
    } else {
        ring->timer = -1;
    }
}

void cd_stop_timer(const struct event_ring *ring) {
    syscall(SYS_timer_delete, ring->timer);
}
