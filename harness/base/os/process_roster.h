/* The processes of a program under `cacheduel profile`, of which one at a time is followed.
 *
 * The roster starts a file in shared memory, and a channel for each process comes behind it. So no
 * process can disturb the stream of another. One that is not followed leaves its events in its
 * channel, where the profiler finds them if it takes over.
 *
 * On Linux, a process locks the byte of the file that has its number, and keeps only a mapping to
 * hold that lock. The kernel so releases it exactly when the process ends or executes another
 * program. */
#ifndef HARNESS_BASE_OS_PROCESS_ROSTER_H
#define HARNESS_BASE_OS_PROCESS_ROSTER_H

#include "base/os/event_channel.h"

/* Holds the path of the file, or on Windows the name of the memory. */
#define CHANNEL_VARIABLE "CACHEDUEL_CHANNEL"

enum {
    CHANNEL_VERSION = 6,
    CHANNEL_PATH_LENGTH = 32, /* always the same, so that the program's memory is too */
    PROCESS_LIMIT = 256,
    LARGEST_PAGE = 1 << 16,
};

/* In `followed`. The first process to mark a frame sets it, and is then followed for good. */
enum { HAS_FRAMES = PROCESS_LIMIT };

/* A module that is being loaded asks where it has the function that ends a frame. */
struct frame_question {
    _Atomic uint32_t is_open;
    uint32_t entry_count; /* the compiler may have made copies of the function */
    uint64_t entries[16]; /* as in the module's file */
    char path[4096];
};

/* After an exec, a process enrols again. */
struct enrolled_process {
    _Atomic uint64_t image; /* the same for all its modules, and for no other process */
    int32_t id;
    uint32_t parent;               /* the number of the process that forked it, or else its own */
    struct event_channel *mapping; /* that all its modules use */
    struct frame_question question;
};

struct frame_choice {
    uint64_t first, last;
    bool has_function; /* that ends them, in place of the marks */
    bool has_windows;  /* so only some of them are traced */
};

struct process_roster {
    /* These two stay first in every version. */
    uint32_t version;
    _Atomic uint32_t saw_other_version;

    char path[CHANNEL_PATH_LENGTH + 1];
    int32_t profiler;
    uint32_t capacity;
    struct frame_choice frames;
    _Atomic int32_t patching_error;
    _Atomic uint32_t lacks_thread_block; /* on Windows */

    _Atomic uint32_t followed; /* the number of a process */
    _Atomic uint32_t count;    /* of all that came, even if they were turned away */
    _Atomic uint32_t is_closed;
    struct enrolled_process processes[PROCESS_LIMIT];
};

static inline uint64_t channel_offset(uint32_t number) {
    return (sizeof(struct process_roster) / LARGEST_PAGE + 1 +
            number * (sizeof(struct event_channel) / LARGEST_PAGE + 1)) *
           LARGEST_PAGE;
}

static inline uint32_t enrolled_count(const struct process_roster *roster) {
    uint32_t count = roster->count;
    return count < PROCESS_LIMIT ? count : PROCESS_LIMIT;
}

static inline uint32_t followed_process(const struct process_roster *roster) {
    return roster->followed % PROCESS_LIMIT;
}

/* Its own number if no traced process forked it. The program may have written anything there. */
static inline uint32_t parent_process(const struct process_roster *roster, uint32_t number) {
    uint32_t parent = roster->processes[number].parent;
    return parent < number ? parent : number;
}

/* The process that loaded its program, and whose memory it has a copy of. */
static inline uint32_t first_ancestor(const struct process_roster *roster, uint32_t number) {
    while (parent_process(roster, number) != number) {
        number = parent_process(roster, number);
    }
    return number;
}

/* Does nothing once a process has marked a frame. */
static inline void set_followed(struct process_roster *roster, uint32_t wanted) {
    uint32_t now = roster->followed;
    while (!(now & HAS_FRAMES) && !atomic_compare_exchange_weak(&roster->followed, &now, wanted)) {
    }
}

#endif
