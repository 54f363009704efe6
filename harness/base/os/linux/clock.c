#include "base/os/clock.h"

#include "base/os/lock.h"

#include <sys/resource.h>
#include <time.h>

static double seconds_on(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double wall_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

int64_t wall_nanoseconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

double cpu_seconds(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

double cpu_seconds_elsewhere(void) {
    return *process_has_one_thread ? 0 : seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds();
}

void sleep_seconds(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

long times_blocked(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

long count_page_faults(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

double cpu_seconds_of_process(int process) {
    clockid_t clock = 0;
    struct timespec time = {0};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
        return wall_seconds(); /* some sandboxes have no such clock */
    }
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
