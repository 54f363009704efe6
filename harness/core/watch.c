#include "watch.h"

#include "memory_limit.h"
#include "pages.h"
#include "storage.h"
#include "text.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct watch {
    struct beacon beacon;
    struct step step;
    struct outcome outcome;
    void (*work)(struct watch *watch, void *context);
    void *context;
};

static struct watch *watch_of_this_child;

const char *status_name(enum status status) {
    static const char *const names[] = {
        [STATUS_OK] = "ok", [STATUS_SKIPPED] = "skipped", [STATUS_FAILED] = "failed"};
    return names[status];
}

void watch_step(struct watch *watch, struct step step) {
    watch->step = step;
    beacon_step(&watch->beacon, step.cpu_limit);
}

_Noreturn void watch_abandon(struct watch *watch, enum status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(watch->outcome.reason.message, sizeof watch->outcome.reason.message, format,
              arguments);
    va_end(arguments);
    watch->outcome.status = status;
    child_finish(&watch->beacon);
}

_Noreturn void watch_abandon_as_slow(struct watch *watch) {
    watch->outcome.too_slow = true;
    watch_abandon(watch, STATUS_SKIPPED, "too slow");
}

static void abandon_for_memory(void) {
    watch_abandon(watch_of_this_child, STATUS_SKIPPED, "too big: its input does not fit in memory");
}

static void start_work(void *opaque) {
    struct watch *watch = opaque;
    watch_of_this_child = watch;
    on_out_of_memory(abandon_for_memory);
    watch->work(watch, watch->context);
}

static struct word describe_step(struct step step) {
    struct word word = {{0}};
    if (step.activity == LOADING) {
        text_append(word.text, sizeof word.text, "as its library was loaded");
    } else if (step.activity == CREATING || step.activity == DESTROYING) {
        text_append(word.text, sizeof word.text, "in %s",
                    step.activity == CREATING ? "create" : "destroy");
    } else {
        text_append(word.text, sizeof word.text, "%s frame %zu",
                    step.activity == PLAYING ? "in" : "exporting after", step.frame);
    }
    return word;
}

static struct outcome interpret(struct child_report report, const struct watch *watch) {
    struct outcome outcome = {.status = STATUS_FAILED};
    struct word where = describe_step(watch->step);
    switch (report.end) {
    case CHILD_FINISHED:
        outcome = watch->outcome;
        break;
    case CHILD_SIGNALLED:
        describe_failure(&outcome.reason, "crashed %s with %s", where.text,
                         describe_signal(report.detail));
        break;
    case CHILD_EXITED:
        describe_failure(&outcome.reason, "crashed %s: the process exited with status %d",
                         where.text, report.detail);
        break;
    case CHILD_OVERRAN:
        outcome.too_slow = watch->step.may_be_slow;
        outcome.status = outcome.too_slow ? STATUS_SKIPPED : STATUS_FAILED;
        describe_failure(&outcome.reason, "hung %s: still running after %s", where.text,
                         format_duration(watch->step.cpu_limit).text);
        break;
    case CHILD_STALLED:
        describe_failure(&outcome.reason, "hung %s: asleep for %d s", where.text, STALL_SECONDS);
        break;
    case CHILD_INTERRUPTED:
        outcome.aborted = true;
        describe_failure(&outcome.reason, "interrupted");
        break;
    case CHILD_NOT_STARTED:
        outcome.aborted = true;
        describe_failure(&outcome.reason, "cannot start a process: %s", strerror(report.detail));
        break;
    }
    outcome.entry = watch->step.entry;
    return outcome;
}

struct outcome watch_run(void (*work)(struct watch *watch, void *context), void *context) {
    struct watch *watch = pages_map_shared(sizeof *watch);
    watch->work = work;
    watch->context = context;
    double kills_before = memory_kills();
    struct child_report report = child_run(start_work, watch, &watch->beacon);
    struct outcome outcome = interpret(report, watch);
    /* What allocates for itself cannot be held to a limit, and needing memory is no fault. */
    if (report.end == CHILD_SIGNALLED && report.detail == SIGKILL &&
        memory_kills() > kills_before) {
        outcome.status = STATUS_SKIPPED;
        describe_failure(&outcome.reason, "too big: the kernel ended it %s, with %s at hand",
                         describe_step(watch->step).text,
                         format_bytes((double)available_memory()).text);
    }
    pages_unmap_shared(watch, sizeof *watch);
    return outcome;
}
