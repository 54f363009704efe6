/* What the recorder needs of the operating system. linux/ and windows/ each have all of it. */
#ifndef RUNTIME_SYSTEM_H
#define RUNTIME_SYSTEM_H

#include "base/os/process_roster.h"

#pragma GCC visibility push(hidden)

/* What the program may be about to ask of its last call. */
struct cd_errors {
    int of_library;
    uint32_t of_windows;
};

struct cd_errors cd_save_errors(void);
void cd_restore_errors(struct cd_errors errors);

/* Nanoseconds: on a clock that all threads share, and of all the process's CPU time. */
uint64_t cd_now(void);
uint64_t cd_cpu_nanoseconds(void);
void cd_sleep_a_millisecond(void);

/* --- The profiler. */

/* NULL if there is none for this process. */
struct event_channel *cd_open_channel(void);
bool cd_profiler_has_gone(void);
/* Until the ring has another tail, or for a tenth of a second, and then it returns false. */
bool cd_wait_for_reader(struct event_ring *ring, uint32_t tail);

/* --- This module. */

/* For as long as it is loaded. Each system sees to it that cd_disconnect is then called. */
void cd_start_watching_process(void);
void cd_stop_watching_process(void);

bool cd_describe_module(struct module_message *own);
/* If the program's main will get a stack of its own. */
void cd_leave_out_first_stack(void);
/* Returns an error number. It stays executable, since the caller may be in the same pages. */
int cd_protect_code(void *code, size_t bytes, bool is_writable);

/* --- The calling thread, which has that ring. */

/* Returns its id, and has cd_end_thread called when it ends. */
int32_t cd_watch_own_thread(struct event_ring *ring);
void cd_read_thread_name(struct event_ring *ring);
void cd_measure_stack(struct event_ring *ring);
void cd_start_timer(struct event_ring *ring);
void cd_stop_timer(const struct event_ring *ring);

/* What each system's callers.h finds of the calls that led to an allocation: one or the other. */
struct cd_callers {
    uint32_t origin; /* if the profiler knows them */
    uint32_t count;  /* of the return addresses that were written, up to STACK_DEPTH */
};

/* For the block of that number in its size class. */
void cd_settle_heap_phase(size_t bytes, unsigned number);

#pragma GCC visibility pop

#endif
