#include "race/worker/supervisor.h"

#include "base/os/pages.h"
#include "base/storage.h"

#include <assert.h>
#include <stdlib.h>

static struct supervision *attached;

void supervisor_run_all(const struct child_job *job, const void *requests, void *replies,
                        size_t count, size_t processes) {
    assert(job->reply_bytes >= sizeof(struct supervision));
    struct child_report *reports = must_allocate(count + 1, sizeof *reports);
    children_run_all(job, requests, replies, reports, count, processes);
    for (size_t i = 0; i < count; i++) {
        struct supervision *reply = (void *)((char *)replies + i * job->reply_bytes);
        reply->reason = reason_of_child(reports[i], reply->step, &reply->reason);
    }
    free(reports);
}

struct reason supervisor_run(const struct child_job *job, const void *request, void *reply) {
    supervisor_run_all(job, request, reply, 1, 1);
    return ((const struct supervision *)reply)->reason;
}

struct reason supervisor_await(struct child *child) {
    struct child_report report = child_await(child);
    static const struct supervision unstarted;
    const struct supervision *reply = child_reply(child) ? child_reply(child) : &unstarted;
    return reason_of_child(report, reply->step, &reply->reason);
}

static void stop_for_memory(void) {
    supervisor_stop((struct reason){REASON_INPUT_OUT_OF_MEMORY});
}

void supervisor_attach(struct supervision *supervision) {
    attached = supervision;
    on_out_of_memory(stop_for_memory);
    on_allocation(pages_prefer_huge, NULL);
}

void supervisor_step(struct step step) {
    assert(attached);
    attached->step = step;
    child_begin_step(step.cpu_limit);
}

_Noreturn void supervisor_stop(struct reason reason) {
    assert(attached);
    attached->reason = reason;
    child_finish();
}
