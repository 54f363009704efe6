/* Connects a module to the profiler as it is loaded. */
#include "recorder.h"

enum { LONGEST_PATH = 4096 };
_Static_assert(sizeof(struct module_message) + LONGEST_PATH < SLACK_WORDS * sizeof(uint64_t),
               "it must fit");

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

void cd_add_switch(void) {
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

static void cd_announce_module(void) {
    struct message message = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (message.ring) {
        struct module_message *own = (struct module_message *)message.words;
        const char *path = cd_describe_module(own) ? own->path : "";
        cd_send(message, MESSAGE_MODULE,
                sizeof *own / sizeof(uint64_t) + cd_write_text(own->path, path, LONGEST_PATH));
        cd_patch_frame_function(own);
        if (cd_is_followed()) { /* or a hot reload might replace the file first */
            cd_wait_for_room(message.ring, RING_WORDS);
        }
    }
}

AT_START(cd_connect) {
    struct cd_errors errors = cd_save_errors();
    cd_channel = cd_open_channel();
    if (cd_channel) {
        cd_start_watching_process();
        cd_announce_module();
        cd_leave_out_first_stack();
        cd_add_switch();
    }
    cd_restore_errors(errors);
}

void cd_disconnect(void) {
    if (cd_channel) {
        cd_remove_switch();
        cd_stop_watching_process();
        cd_publish_own_records();
    }
}
