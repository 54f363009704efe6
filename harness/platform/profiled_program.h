/* A user's program under `cacheduel profile`, and the channel that it writes to. It has this
 * process's input, output and environment. */
#ifndef HARNESS_PLATFORM_PROFILED_PROGRAM_H
#define HARNESS_PLATFORM_PROFILED_PROGRAM_H

#include "common/failure.h"
#include "common/names.h"
#include "platform/event_channel.h"

struct profiled_program {
    struct event_channel *channel;
    int process;
    bool has_ended;
    int status, signal; /* the second is 0 unless one ended it */
};

/* From then on, signals that ask this process to stop are the program's to handle. */
bool program_start(struct profiled_program *program, const struct names *words,
                   uint64_t first_frame, uint64_t last_frame, struct failure *failure);

/* Does not wait. Once it has ended, nothing more is written to the channel. */
void program_look_for_end(struct profiled_program *program);

/* Gives a ring's thread the room up to `tail`, and wakes it if it waits and that is enough. */
void ring_release(struct event_ring *ring, uint32_t tail);

bool thread_has_ended(const struct event_channel *channel, size_t ring);

void program_close(struct profiled_program *program);

#endif
