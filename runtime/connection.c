/* Connects a module to the profiler as it is loaded. */
#include "recorder.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

_Static_assert(sizeof(struct module_message) + PATH_MAX < SLACK_WORDS * sizeof(uint64_t),
               "it must fit");

enum { ARGUMENT_BYTES = 8 << 20 };

/* --- Each module has its own switch, which its code can test without a register. */

static void cd_lock_switches(void) {
    while (atomic_flag_test_and_set(&cd_channel->switches_are_locked)) {
    }
}

static bool cd_should_trace(void) {
    return traces_frame(cd_channel, cd_channel->frames) && !cd_channel->is_muted &&
           !cd_channel->is_closed;
}

static void cd_set_and_unlock_switches(void) {
    bool is_on = cd_should_trace();
    for (uint32_t i = 0; i < cd_channel->switch_count; i++) {
        *cd_channel->switches[i] = is_on;
    }
    atomic_flag_clear(&cd_channel->switches_are_locked);
}

void cd_switch_tracing(void) {
    cd_lock_switches();
    cd_set_and_unlock_switches();
}

void cd_unmute_if_followed(void) {
    if (cd_channel->is_muted && cd_is_followed() &&
        !atomic_flag_test_and_set(&cd_channel->switches_are_locked)) {
        cd_channel->is_muted = false;
        cd_set_and_unlock_switches();
    }
}

static void cd_add_switch(void) {
    cd_lock_switches();
    if (cd_channel->switch_count < MODULE_LIMIT) {
        cd_channel->switches[cd_channel->switch_count++] = &cd_is_tracing;
        cd_is_tracing = cd_should_trace();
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

static void cd_announce_module(void) {
    struct message message = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (message.ring) {
        struct module_message *own = (struct module_message *)message.words;
        const char *path = dl_iterate_phdr(cd_describe_if_own, own) ? own->path : "";
        cd_send(message, MESSAGE_MODULE,
                sizeof *own / sizeof(uint64_t) + cd_write_text(own->path, path, PATH_MAX));
        cd_patch_frame_function(own);
        if (cd_is_followed()) { /* or a hot reload might replace the file first */
            cd_wait_for_room(message.ring, RING_WORDS);
        }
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

/* Before the module's own constructors, and after its destructors. */
__attribute__((constructor(101))) static void cd_connect(void) {
    int error = errno;
    cd_channel = cd_open_channel();
    if (cd_channel) {
        pthread_atfork(cd_publish_before_fork, NULL, cd_reconnect_in_child);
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
