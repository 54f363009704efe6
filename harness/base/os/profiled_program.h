/* A user's program under `cacheduel profile`, with all the processes that it starts. It has this
 * process's input, output and environment. */
#ifndef HARNESS_BASE_OS_PROFILED_PROGRAM_H
#define HARNESS_BASE_OS_PROFILED_PROGRAM_H

#include "base/failure.h"
#include "base/names.h"
#include "base/os/process_roster.h"

struct profiled_program {
    struct process_roster *roster;
    struct event_channel *channel; /* that is being read */
    int descriptor;                /* of their file */
    int child;                     /* that was started, or 0 once it has ended */
    double last_sign_of_life;      /* of that child or the followed process */
    bool has_ended, was_forced_to_end;
    int child_status, orphan_status; /* as the system gave them */
    int status, signal;              /* the second is 0 unless one ended it */
};

/* From then on, signals that ask this process to stop are the program's to handle. A second SIGINT
 * or SIGTERM kills the program. */
bool program_start(struct profiled_program *program, const struct names *words,
                   struct frame_choice frames, struct failure *failure);

/* 0 until the first SIGINT or SIGTERM. */
double seconds_since_asked_to_stop(void);

/* Does not wait. If the followed process has gone and marked no frame, it chooses the next. The
 * program has ended when the child that was started and the followed process both have. */
void program_look_for_end(struct profiled_program *program);

/* False once it has ended, or has executed another program. */
bool process_is_running(const struct profiled_program *program, uint32_t process);

/* Makes that process's channel the one that is read. */
void program_open_channel(struct profiled_program *program, uint32_t process);

/* Gives a ring's thread the room up to `tail`, and wakes it if it waits and that is enough. */
void ring_release(struct event_ring *ring, uint32_t tail);

/* The name of the file that the traced process has mapped there. Empty if that is not known. */
struct word program_file_at(const struct profiled_program *program, uint64_t address);

void program_close(struct profiled_program *program);

#endif
