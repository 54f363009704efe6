/* A user's program under `cacheduel profile`, and the channel that it writes to. It has this
 * process's input, output and environment. */
#ifndef HARNESS_BASE_OS_PROFILED_PROGRAM_H
#define HARNESS_BASE_OS_PROFILED_PROGRAM_H

#include "base/failure.h"
#include "base/names.h"
#include "base/os/event_channel.h"

struct profiled_program {
    struct event_channel *channel;
    int process;
    bool has_ended, was_forced_to_end;
    int status, signal; /* the second is 0 unless one ended it */
};

/* From then on, signals that ask this process to stop are the program's to handle. A second SIGINT
 * or SIGTERM kills the program. */
bool program_start(struct profiled_program *program, const struct names *words,
                   uint64_t first_frame, uint64_t last_frame, struct failure *failure);

/* 0 until the first SIGINT or SIGTERM. */
double seconds_since_asked_to_stop(void);

/* Does not wait. Once it has ended, nothing more is written to the channel. */
void program_look_for_end(struct profiled_program *program);

/* Gives a ring's thread the room up to `tail`, and wakes it if it waits and that is enough. */
void ring_release(struct event_ring *ring, uint32_t tail);

/* The name of the file that the traced process has mapped there. Empty if that is not known. */
struct word program_file_at(const struct profiled_program *program, uint64_t address);

void program_close(struct profiled_program *program);

#endif
