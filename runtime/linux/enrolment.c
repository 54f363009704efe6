/* Gives each process a place in the profiler's roster, and a channel of its own. */
#include "linux/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Maps a part of the profiler's file, and locks the byte of that process unless it is negative.
 * NULL if that fails. Programs close descriptors that they do not know, so none is kept. */
static void *cd_map(const char *path, void *at, uint64_t offset, size_t bytes, off_t process) {
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = process, .l_len = 1};
    void *part = MAP_FAILED;
    if (fcntl(descriptor, F_GET_SEALS) == F_SEAL_SHRINK) { /* only the profiler's own file has it */
        if (process >= 0) {
            fcntl(descriptor, F_OFD_SETLK, &lock); /* without it, only a daemon is lost */
        }
        part = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0),
                    descriptor, (off_t)offset);
    }
    close(descriptor);
    return part == MAP_FAILED ? NULL : part;
}

static uint64_t cd_own_image(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const unsigned char *random = (const unsigned char *)getauxval(AT_RANDOM);
    uint64_t image = (uint64_t)getpid();
    for (size_t i = 0; i < 16; i++) {
        image = image * 257 + random[i];
    }
    return image;
}

/* A forked child's channel takes the place of its parent's, to which all its modules point. NULL if
 * the process is left out. */
static struct event_channel *cd_enrol(struct process_roster *roster, struct event_channel *parent) {
    uint32_t number = roster->count++;
    if (number >= roster->capacity || roster->followed & HAS_FRAMES || roster->is_closed) {
        return NULL;
    }
    struct enrolled_process *own = &roster->processes[number];
    own->id = getpid();
    own->parent = parent ? parent->number : number;
    struct event_channel *channel = own->mapping =
        cd_map(roster->path, parent, channel_offset(number), sizeof *channel, number);
    if (channel) {
        madvise(channel, sizeof *channel, MADV_DONTDUMP);
        channel->roster = roster;
        channel->number = number;
        channel->process = own->id;
        channel->first_frame = roster->frames.first;
        channel->last_frame = roster->frames.last;
        own->image = cd_own_image();
    }
    return channel;
}

/* Whether this process ran the followed program, or forked it, before an exec. */
static bool cd_replaces_followed(const struct process_roster *roster) {
    uint32_t number = followed_process(roster);
    while (roster->processes[number].id != getpid() && parent_process(roster, number) != number) {
        number = parent_process(roster, number);
    }
    return roster->processes[number].id == getpid();
}

static struct event_channel *cd_find_channel(struct process_roster *roster) {
    if (roster->version != CHANNEL_VERSION) {
        roster->saw_other_version = true;
        return NULL;
    }
    uint64_t image = cd_own_image();
    for (uint32_t i = 0; i < enrolled_count(roster); i++) {
        if (roster->processes[i].image == image) {
            return roster->processes[i].mapping;
        }
    }
    struct event_channel *channel = cd_enrol(roster, NULL);
    if (channel && cd_replaces_followed(roster)) {
        set_followed(roster, channel->number);
    }
    return channel;
}

struct event_channel *cd_open_channel(void) {
    const char *path = secure_getenv(CHANNEL_VARIABLE);
    struct process_roster *roster = path ? cd_map(path, NULL, 0, sizeof *roster, -1) : NULL;
    struct event_channel *channel = roster ? cd_find_channel(roster) : NULL;
    if (roster && (!channel || channel->roster != roster)) {
        munmap(roster, sizeof *roster);
    }
    return channel;
}

bool cd_enrol_forked_child(void) {
    if (cd_channel->process == getpid() || cd_channel->process == 0) {
        return cd_channel->process != 0; /* another module has seen to it */
    }
    /* If a signal handler forks, the code that it interrupted still writes to the old ring. */
    if (*own_thread_state() == THREAD_IDLE && cd_enrol(cd_channel->roster, cd_channel)) {
        set_own_place((struct buffer_place){NULL});
        return true;
    }
    /* Zeros in its place, or the parent would seem to live as long as this child. */
    (void)mmap(cd_channel, sizeof *cd_channel, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    return false;
}
