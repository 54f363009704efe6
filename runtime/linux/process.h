/* What the files of this folder have in common. */
#ifndef RUNTIME_LINUX_PROCESS_H
#define RUNTIME_LINUX_PROCESS_H

#include "recorder.h"

#pragma GCC visibility push(hidden)

/* For each module to call in the child. False if the child is left out. */
bool cd_enrol_forked_child(void);

/* The part of the first stack that is above that place, or all of it if that is 0. */
void cd_leave_out_stack(uintptr_t from);
/* A library sees it too, if the program has it. */
__attribute__((weak, visibility("default"))) extern const bool cd_has_main_hook;

void cd_start_sampling(void);
void cd_stop_sampling(void);

#pragma GCC visibility pop

#endif
