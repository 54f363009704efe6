/* What the macros of <cacheduel/profile.h> call. */
#include "recorder.h"

#define CD_PROFILING
#include "profile.h"

/* A window ends once it has filled this many rings, and has a power of two of frames. So two builds
 * of a program nearly always trace the same frames, and a game's windows are all the shortest. */
enum { LAPS_IN_A_WINDOW = 16, SHORTEST_WINDOW = 16 };

/* Windows start at powers of 4. */
static void cd_move_window(uint64_t frame) {
    uint64_t length = frame + 1 - cd_channel->first_frame, next = 1;
    if (frame + 1 == cd_channel->first_frame) {
        cd_channel->laps_before_window = cd_channel->laps;
    } else if (frame >= cd_channel->first_frame + SHORTEST_WINDOW - 1 &&
               (length & (length - 1)) == 0 &&
               cd_channel->laps - cd_channel->laps_before_window >= LAPS_IN_A_WINDOW) {
        while (next <= 2 * frame) {
            next *= 4;
        }
        cd_channel->first_frame = next;
    }
}

static enum frame_state cd_state_of(uint64_t frame) {
    return !traces_frame(cd_channel, frame)  ? FRAME_NOT_TRACED
           : frame < cd_channel->first_frame ? FRAME_WARMS_UP
                                             : FRAME_IS_COUNTED;
}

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
        struct frame_message *ending = (struct frame_message *)message.words;
        uint64_t frame = cd_channel->frames;
        ending->nanoseconds = cd_now();
        ending->cpu_nanoseconds = cd_cpu_nanoseconds();
        ending->stack = (uintptr_t)__builtin_dwarf_cfa();
        enum frame_state state = ending->state = cd_state_of(frame);
        if (cd_channel->roster->frames.has_windows) {
            cd_move_window(frame);
        }
        enum frame_state next_state = ending->next_state = cd_state_of(frame + 1);
        cd_send(message, MESSAGE_FRAME, sizeof *ending / sizeof(uint64_t));
        cd_channel->frames++;
        if ((state == FRAME_NOT_TRACED) != (next_state == FRAME_NOT_TRACED)) {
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
    name = name ? name : "";
    message.words[0] = (uintptr_t)__builtin_dwarf_cfa();
    message.words[1] = (uintptr_t)__builtin_return_address(0);
    cd_send(message, MESSAGE_ZONE, 2 + cd_write_text(message.words + 2, name, LONGEST_ZONE_NAME));
    return zone_token(name);
}

void cd_profile_end_zone(const unsigned *token) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = (uintptr_t)__builtin_dwarf_cfa();
        message.words[1] = *token;
        cd_send(message, MESSAGE_ZONE_END, 2);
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
