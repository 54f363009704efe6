/* What system.h asks of Linux about the process and its threads. */
#include "linux/process.h"

#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct cd_errors cd_save_errors(void) {
    return (struct cd_errors){errno};
}

void cd_restore_errors(struct cd_errors errors) {
    errno = errors.of_library;
}

/* --- Time. */

static uint64_t cd_nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t cd_now(void) {
    return cd_nanoseconds(CLOCK_MONOTONIC);
}

uint64_t cd_cpu_nanoseconds(void) {
    return cd_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

/* Unlike the C library's functions, it is no point of cancellation. */
void cd_sleep_a_millisecond(void) {
    syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL);
}

bool cd_profiler_has_gone(void) {
    return kill(cd_channel->roster->profiler, 0) != 0 && errno == ESRCH;
}

bool cd_wait_for_reader(struct event_ring *ring, uint32_t tail) {
    return syscall(SYS_futex, &ring->tail, FUTEX_WAIT, tail, &(struct timespec){0, 100000000}) ==
               0 ||
           errno != ETIMEDOUT;
}

/* --- Threads. */

enum { LARGEST_STACK = 1 << 28, ARGUMENT_BYTES = 8 << 20 };
/* The C library allocates for any later key, and the program's allocator may be what is running. */
enum { KEYS_WITHOUT_ALLOCATION = 32 };

extern char *cd_main_stack_top __asm__("__libc_stack_end");

static pthread_key_t cd_ring_key = KEYS_WITHOUT_ALLOCATION;

static void cd_at_end_of_thread(void *ring) {
    (void)ring;
    cd_end_thread();
}

int32_t cd_watch_own_thread(struct event_ring *ring) {
    bool has_key = cd_ring_key < KEYS_WITHOUT_ALLOCATION;
    if (ring->thread && (!has_key || pthread_getspecific(cd_ring_key))) {
        return ring->thread;
    }
    if (has_key) {
        pthread_setspecific(cd_ring_key, ring);
    }
    return (int32_t)syscall(SYS_gettid);
}

void cd_read_thread_name(struct event_ring *ring) {
    prctl(PR_GET_NAME, ring->name);
}

/* Not by pthread_getattr_np, which allocates. The C library puts a thread's record atop its stack.
 */
void cd_measure_stack(struct event_ring *ring) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    ring->stack_top = ring->thread == getpid() ? (uintptr_t)cd_main_stack_top : pthread_self();
    ring->stack_bytes = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
}

void cd_leave_out_stack(uintptr_t from) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        uint64_t top = message.ring->stack_top;
        message.words[0] = from ? from : top - message.ring->stack_bytes;
        message.words[1] = top + ARGUMENT_BYTES;
        cd_send(message, MESSAGE_LEAVE_OUT, 2);
    }
}

void cd_leave_out_first_stack(void) {
    if (&cd_has_main_hook && cd_channel->switch_count == 0) {
        cd_leave_out_stack(0);
    }
}

/* --- The process and this module. */

/* A daemon's parent leaves by _exit, which would lose its last turn. */
static void cd_publish_before_fork(void) {
    if (cd_channel && *own_thread_state() == THREAD_IDLE) {
        *own_thread_state() = THREAD_RECORDING;
        cd_publish_own_records();
        *own_thread_state() = THREAD_IDLE;
    }
}

static void cd_reconnect_in_child(void) {
    int error = errno;
    if (cd_channel && cd_enrol_forked_child()) {
        cd_add_switch();
    } else {
        cd_is_tracing = false;
        cd_channel = NULL;
        discard_own_records();
    }
    errno = error;
}

static int cd_describe_if_own(struct dl_phdr_info *module, size_t size, void *found) {
    (void)size;
    struct module_message *own = found;
    *own = (struct module_message){UINTPTR_MAX, 0, module->dlpi_addr};
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t at = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD) {
            own->start = at < own->start ? at : own->start;
            own->end = at + part->p_memsz > own->end ? at + part->p_memsz : own->end;
            own->code_bias = part->p_flags & PF_X ? at - part->p_offset : own->code_bias;
        }
    }
    /* If the program was started as an argument of the loader, that is the process's file. */
    const char *program = getauxval(AT_BASE) ? "/proc/self/exe" : program_invocation_name;
    bool is_own = (uintptr_t)&cd_channel - own->start < own->end - own->start;
    if (is_own && !realpath(*module->dlpi_name ? module->dlpi_name : program, own->path)) {
        *own->path = '\0';
    }
    return is_own;
}

bool cd_describe_module(struct module_message *own) {
    return dl_iterate_phdr(cd_describe_if_own, own);
}

void cd_start_watching_process(void) {
    pthread_atfork(cd_publish_before_fork, NULL, cd_reconnect_in_child);
    pthread_key_create(&cd_ring_key, cd_at_end_of_thread);
    cd_start_sampling();
}

__attribute__((destructor(101))) static void cd_at_end(void) {
    cd_disconnect();
}

void cd_stop_watching_process(void) {
    cd_stop_sampling();
    pthread_key_delete(cd_ring_key);
    cd_ring_key = KEYS_WITHOUT_ALLOCATION;
}

int cd_protect_code(void *code, size_t bytes, bool is_writable) {
    size_t lead = (uintptr_t)code % getauxval(AT_PAGESZ);
    int access = PROT_READ | PROT_EXEC | (is_writable ? PROT_WRITE : 0);
    return mprotect((char *)code - lead, lead + bytes, access) == 0 ? 0 : errno;
}
