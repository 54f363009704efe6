/* Valgrind's Callgrind, which counts the instructions of real machine code and simulates a branch
 * predictor on it. */
#ifndef HARNESS_BASE_OS_CALLGRIND_H
#define HARNESS_BASE_OS_CALLGRIND_H

#include "base/os/command_line.h"
#include "base/os/files.h"

#include <stdint.h>

struct instruction_counts {
    uint64_t instructions, mispredictions;
    uint64_t atomics; /* read-modify-write instructions that lock their line */
};

/* The tool of a child's job. Callgrind writes its files into `folder`. */
void callgrind_start_line(struct command_line *line, const char *folder);

/* The others are for a process under Callgrind. It starts without simulating, and so runs several
 * times faster. */
void callgrind_set_simulating(bool simulates);
/* Starts or stops counting. */
void callgrind_toggle_counting(void);
/* Once for each process. Zeros on failure. */
struct instruction_counts callgrind_take_counts(const char *folder);

#endif
