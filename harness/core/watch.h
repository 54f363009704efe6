/* Variants run in child processes only. A watch tells the parent who was doing what when one ends
 * badly. */
#ifndef HARNESS_WATCH_H
#define HARNESS_WATCH_H

#include "child.h"
#include "failure.h"

#include <stddef.h>

enum status { STATUS_OK, STATUS_SKIPPED, STATUS_FAILED };

const char *status_name(enum status status);

enum activity { CREATING, PLAYING, EXPORTING, DESTROYING, LOADING };

struct step {
    size_t entry; /* who is to blame */
    enum activity activity;
    size_t frame;
    double cpu_limit; /* seconds */
    bool may_be_slow; /* passing the limit means too slow for this size, not hung */
};

struct outcome {
    enum status status;
    bool too_slow;
    bool aborted; /* by Ctrl-C or for want of a process, which is no variant's fault */
    size_t entry;
    struct failure reason;
};

struct watch;

struct outcome watch_run(void (*work)(struct watch *watch, void *context), void *context);

/* These are for the child. */
void watch_step(struct watch *watch, struct step step);
__attribute__((format(printf, 3, 4))) _Noreturn void
watch_abandon(struct watch *watch, enum status status, const char *format, ...);
/* Ends the child as if its step had passed a limit that it may be slow for. */
_Noreturn void watch_abandon_as_slow(struct watch *watch);

#endif
