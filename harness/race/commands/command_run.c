#include "race/commands/command_run.h"

#include "base/os/child.h"
#include "base/storage.h"
#include "race/measure/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The command's text follows the request. The kernel takes turns among the groups of counters, and
 * the command's processes inherit them. */
static void run_in_child(const void *opaque_request, void *opaque_reply) {
    const struct command_request *request = opaque_request;
    struct command_reply *reply = opaque_reply;
    const struct counter_plan *plan = &request->counters;
    struct perf_group groups[COUNTER_COUNT];
    for (size_t i = 0; i < plan->pass_count; i++) {
        if (perf_group_open(&groups[i], plan->passes[i].events, plan->passes[i].count, 0, -1) ==
            0) {
            perf_group_start(&groups[i]);
        }
    }
    reply->run = run_in_shell((const char *)(request + 1), &request->setup);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        reply->counters[i] = NAN;
    }
    for (size_t i = 0; i < plan->pass_count; i++) {
        if (groups[i].count > 0) {
            double counts[GROUP_LIMIT];
            perf_group_take(&groups[i], counts);
            counter_pass_add_up(&plan->passes[i], counts, reply->counters);
        }
    }
    if (request->calibrates) {
        calibration_time(reply->calibration_ns);
    }
}

CHILD_JOB(command_job, run_in_child, struct command_request, struct command_reply);

bool run_command_in_worker(const char *command, const struct command_request *request,
                           struct command_reply *reply, struct failure *failure) {
    struct child_job job = command_job;
    job.request_bytes += strlen(command) + 1;
    job.has_children = true;
    struct command_request *whole = must_allocate(job.request_bytes, 1);
    *whole = *request;
    SAY(&whole->setup.preloads, "%s", text_or(getenv("LD_PRELOAD"), ""));
    memcpy(whole + 1, command, strlen(command) + 1);
    struct child *worker = child_start(&job, whole);
    free(whole);
    struct child_report report = child_await(worker);
    if (report.end == CHILD_FINISHED) {
        *reply = *(const struct command_reply *)child_reply(worker);
    }
    child_dismiss(worker);
    wait_for_dismissed_children();
    return report.end == CHILD_FINISHED ||
           (report.end == CHILD_NOT_STARTED
                ? FAIL(failure, "cannot start a process: %s", strerror(report.detail))
                : FAIL(failure, interrupted() ? "interrupted" : "a worker was killed"));
}
