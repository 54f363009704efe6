/* What the macros of <cacheduel/profile.h> call. */
#include "recorder.h"

#define CD_PROFILING
#include "profile.h"

void cd_end_frame(void) {
    if (cd_channel && cd_channel->frames == 0 && !cd_channel->is_closed &&
        *own_thread_state() == THREAD_IDLE) {
        set_followed(cd_channel->roster, cd_channel->number | HAS_FRAMES);
        cd_channel->is_closed = !cd_is_followed();
        cd_channel->is_muted = false;
        cd_switch_tracing();
    }
    struct message message = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (message.ring) {
        cd_send(message, MESSAGE_FRAME, 0);
        uint64_t frame = ++cd_channel->frames;
        if (traces_frame(cd_channel, frame) != traces_frame(cd_channel, frame - 1)) {
            cd_switch_tracing();
        }
    }
}

void cd_profile_frame(void) {
    if (cd_channel && !cd_channel->roster->frames.has_function) {
        cd_end_frame();
    }
}

unsigned cd_profile_begin_zone(const char *name) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (!message.ring) {
        return 0;
    }
    unsigned outer_zones = message.words[0] = message.ring->open_zones++;
    cd_send(message, MESSAGE_ZONE,
            1 + cd_write_text(message.words + 1, name ? name : "", LONGEST_ZONE_NAME));
    return outer_zones;
}

void cd_profile_end_zone(const unsigned *outer_zones) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = message.ring->open_zones = *outer_zones;
        cd_send(message, MESSAGE_ZONE_END, 1);
    }
}

void cd_profile_watch(const volatile void *items, size_t count, const void *typed_pointer) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = (uintptr_t)items;
        message.words[1] = count;
        message.words[2] = (uintptr_t)typed_pointer;
        cd_send(message, MESSAGE_WATCH, 3);
    }
}
