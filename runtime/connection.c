/* Connects a module to the profiler as it is loaded. Only the first process to ask is traced. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(struct module_message) + PATH_MAX < SLACK_WORDS * sizeof(uint64_t),
               "it must fit");

enum { ARGUMENT_BYTES = 8 << 20 };

/* --- Each module has its own switch, which its code can test without a register. */

static void cd_lock_switches(void) {
    while (atomic_flag_test_and_set(&cd_channel->switches_are_locked)) {
    }
}

void cd_switch_tracing(bool is_on) {
    cd_lock_switches();
    for (uint32_t i = 0; i < cd_channel->switch_count; i++) {
        *cd_channel->switches[i] = is_on;
    }
    atomic_flag_clear(&cd_channel->switches_are_locked);
}

static void cd_add_switch(void) {
    cd_lock_switches();
    if (cd_channel->switch_count < MODULE_LIMIT) {
        cd_channel->switches[cd_channel->switch_count++] = &cd_is_tracing;
        cd_is_tracing = traces_frame(cd_channel, cd_channel->frames);
    }
    atomic_flag_clear(&cd_channel->switches_are_locked);
}

static void cd_remove_switch(void) {
    cd_lock_switches();
    for (uint32_t i = 0; i < cd_channel->switch_count; i++) {
        if (cd_channel->switches[i] == &cd_is_tracing) {
            cd_channel->switches[i] = cd_channel->switches[--cd_channel->switch_count];
        }
    }
    atomic_flag_clear(&cd_channel->switches_are_locked);
}

/* --- The connection. */

static void cd_leave_in_child(void) {
    if (cd_channel) {
        cd_channel->saw_other_process = true;
    }
    cd_is_tracing = false;
    cd_channel = NULL;
    discard_own_records();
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

static void cd_announce_module(void) {
    struct message message = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (message.ring) {
        struct module_message *own = (struct module_message *)message.words;
        const char *path = dl_iterate_phdr(cd_describe_if_own, own) ? own->path : "";
        cd_send(message, MESSAGE_MODULE,
                sizeof *own / sizeof(uint64_t) + cd_write_text(own->path, path, PATH_MAX));
        cd_wait_for_room(message.ring,
                         RING_WORDS); /* or a hot reload might replace the file first */
    }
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

static bool cd_claim(struct event_channel *channel) {
    if (channel->version != CHANNEL_VERSION) {
        channel->saw_other_version = true;
        return false;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const unsigned char *random = (const unsigned char *)getauxval(AT_RANDOM);
    uint64_t image = (uint64_t)getpid(), first = 0;
    for (size_t i = 0; i < 16; i++) {
        image = image * 257 + random[i];
    }
    if (!atomic_compare_exchange_strong(&channel->image, &first, image) && first != image) {
        channel->saw_other_process = true;
        return false;
    }
    channel->process = getpid();
    channel->mapping = channel->mapping ? channel->mapping : channel;
    return true;
}

/* NULL if there is none for this process. */
static struct event_channel *cd_open_channel(void) {
    const char *path = secure_getenv(CHANNEL_VARIABLE);
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return NULL;
    }
    /* Only the profiler's own file has that seal. */
    struct event_channel *own =
        fcntl(descriptor, F_GET_SEALS) == F_SEAL_SHRINK
            ? mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    close(descriptor);
    if (own == MAP_FAILED) {
        return NULL;
    }
    struct event_channel *common = cd_claim(own) ? own->mapping : NULL;
    if (common == own) {
        madvise(own, sizeof *own, MADV_DONTDUMP);
    } else {
        munmap(own, sizeof *own);
    }
    return common;
}

/* Before the module's own constructors, and after its destructors. */
__attribute__((constructor(101))) static void cd_connect(void) {
    int error = errno;
    cd_channel = cd_open_channel();
    if (cd_channel) {
        pthread_atfork(NULL, NULL, cd_leave_in_child);
        cd_start_following_threads();
        cd_start_sampling();
        cd_announce_module();
        if (&cd_has_main_hook && cd_channel->switch_count == 0) {
            cd_leave_out_stack(0);
        }
        cd_add_switch();
    }
    errno = error;
}

__attribute__((destructor(101))) static void cd_disconnect(void) {
    if (cd_channel) {
        cd_remove_switch();
        cd_stop_sampling();
        cd_stop_following_threads();
    }
}
