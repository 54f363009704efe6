#include "base/os/child.h"

#include "base/os/cpu.h"
#include "base/os/module.h"
#include "base/os/worker_process.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MS = 20 };

/* The start of the memory that a child and its parent share. The request and the reply follow. */
struct channel {
    _Alignas(128) atomic_ulong steps;
    _Atomic double cpu_limit; /* seconds, for the current step */
    atomic_bool finished;
    size_t reply_offset;
    bool stays;
};

static struct child_job *jobs;

static struct child_job *find_job(const char *name) {
    struct child_job *job = jobs;
    while (job && !text_equal(job->name, name)) {
        job = job->next;
    }
    return job;
}

void child_register(struct child_job *job) {
    assert(!find_job(job->name));
    job->next = jobs;
    jobs = job;
}

/* --- In the child. */

static struct channel *own_channel;

void child_begin_step(double cpu_limit) {
    assert(own_channel);
    atomic_store(&own_channel->cpu_limit, cpu_limit);
    atomic_fetch_add(&own_channel->steps, 1);
}

_Noreturn void child_finish(void) {
    assert(own_channel);
    fflush(NULL);
    atomic_store(&own_channel->finished, true);
    worker_exit();
}

void child_serve(int argc, char **argv) {
    float_mode_swap((struct float_mode){0}); /* linking with -ffast-math changes it */
    note_own_arguments(argc);
    const struct child_job *job =
        argc == 4 && text_equal(argv[1], WORKER_ARGUMENT) ? find_job(argv[2]) : NULL;
    if (!job) {
        return;
    }
    own_channel = worker_attach(argv[3]);
    do {
        job->run(own_channel + 1, (char *)own_channel + own_channel->reply_offset);
        fflush(NULL);
    } while (own_channel->stays && worker_reply_and_wait());
    child_finish();
}

/* --- In the parent. */

struct child {
    struct worker *worker; /* NULL if it was not started */
    struct channel *channel;
    size_t index; /* of its request */
    int start_error;
    unsigned long steps;
    double cpu_at_step, cpu_before;
    int idle_ms;
};

static struct child start_child(const struct child_job *job, const void *request, bool stays) {
    fflush(NULL);
    size_t reply_offset = round_up(sizeof(struct channel) + job->request_bytes, SMALL_PAGE);
    void *memory = NULL;
    struct worker *worker = worker_create(reply_offset + job->reply_bytes, &memory);
    if (!worker) {
        return (struct child){.start_error = errno};
    }
    struct channel *channel = memory;
    *channel = (struct channel){0, INFINITY, false, reply_offset, stays};
    memcpy(channel + 1, request, job->request_bytes);
    int error = worker_spawn(worker, job, stays);
    if (error) {
        worker_free(worker);
        return (struct child){.start_error = error};
    }
    return (struct child){worker, channel};
}

void *child_request(const struct child *child) {
    return child->channel ? child->channel + 1 : NULL;
}

const void *child_reply(const struct child *child) {
    return child->channel ? (char *)child->channel + child->channel->reply_offset : NULL;
}

/* Whether the child has ended by itself, in whatever way, or must be ended. Limits are in CPU time
 * and stalls are counted in polls, so neither a busy machine nor Ctrl-Z trips them. */
static bool is_over(struct child *child, enum worker_news news, int waited_ms,
                    enum child_end *end) {
    *end = interrupted() ? CHILD_INTERRUPTED : CHILD_FINISHED;
    if (interrupted() || news == WORKER_IS_GONE || atomic_load(&child->channel->finished)) {
        return true;
    }
    double cpu = worker_cpu_seconds(child->worker);
    double limit = atomic_load(&child->channel->cpu_limit);
    unsigned long steps = atomic_load(&child->channel->steps);
    /* A loop of sleeps uses a sliver of CPU time, and is as stuck as one long sleep. */
    child->idle_ms = cpu - child->cpu_before > POLL_MS * 1e-3 / 50 ? 0 : child->idle_ms + waited_ms;
    child->cpu_before = cpu;
    if (steps != child->steps || isinf(limit)) {
        child->steps = steps;
        child->cpu_at_step = cpu;
        child->idle_ms = 0;
    }
    *end = cpu - child->cpu_at_step > limit ? CHILD_OVERRAN : CHILD_STALLED;
    return *end == CHILD_OVERRAN || child->idle_ms > STALL_SECONDS * 1000;
}

static struct child_report end_child(struct child *child, enum child_end end) {
    struct child_report own_end = worker_end(child->worker);
    return end == CHILD_FINISHED && !atomic_load(&child->channel->finished)
               ? own_end
               : (struct child_report){end};
}

static struct child_report report_unstarted(const struct child *child) {
    return (struct child_report){child->start_error ? CHILD_NOT_STARTED : CHILD_INTERRUPTED,
                                 child->start_error};
}

void children_run_all(const struct child_job *job, const void *requests, void *replies,
                      struct child_report *reports, size_t count, size_t processes) {
    memset(replies, 0, count * job->reply_bytes);
    processes = size_min(size_min(processes, count), MOST_WORKERS);
    struct child children[MOST_WORKERS] = {{0}};
    struct worker *workers[MOST_WORKERS];
    for (size_t next = 0, running = 0; next < count || running > 0;) {
        for (size_t i = 0; i < processes; i++) {
            struct child *child = &children[i];
            for (; !child->worker && next < count; next++) {
                const char *request = (const char *)requests + next * job->request_bytes;
                *child = interrupted() ? (struct child){0} : start_child(job, request, false);
                child->index = next;
                reports[next] = report_unstarted(child);
                running += child->worker != NULL;
            }
            workers[i] = child->worker;
        }
        int waited_ms = running > 0 && !workers_wait(workers, processes, POLL_MS) ? POLL_MS : 0;
        for (struct child *child = children; child < children + processes; child++) {
            enum child_end end = CHILD_FINISHED;
            if (!child->worker ||
                !is_over(child, worker_take_news(child->worker), waited_ms, &end)) {
                continue;
            }
            reports[child->index] = end_child(child, end);
            memcpy((char *)replies + child->index * job->reply_bytes, child_reply(child),
                   job->reply_bytes);
            worker_free(child->worker);
            child->worker = NULL;
            running--;
        }
    }
}

struct child_report child_run(const struct child_job *job, const void *request, void *reply) {
    struct child_report report = {CHILD_NOT_STARTED};
    children_run_all(job, request, reply, &report, 1, 1);
    return report;
}

struct child *child_start(const struct child_job *job, const void *request) {
    struct child child = start_child(job, request, true);
    return must_copy(&child, 1, sizeof child);
}

struct child_report child_await(struct child *child) {
    if (!child->worker) {
        return report_unstarted(child);
    }
    for (;;) {
        int waited_ms = workers_wait(&child->worker, 1, POLL_MS) ? 0 : POLL_MS;
        enum worker_news news = worker_take_news(child->worker);
        if (news == WORKER_HAS_REPLIED && !interrupted()) {
            return (struct child_report){CHILD_FINISHED};
        }
        enum child_end end = CHILD_FINISHED;
        if (is_over(child, news, waited_ms, &end)) {
            return end_child(child, end);
        }
    }
}

void child_repeat_job(struct child *child) {
    atomic_store(&child->channel->cpu_limit, INFINITY);
    worker_ask_again(child->worker);
}

void child_suspend(struct child *child) {
    worker_suspend(child->worker);
}

void child_dismiss(struct child *child) {
    if (child->worker) {
        worker_free(child->worker);
    }
    free(child);
}
