#include "base/os/clock.h"

#include "base/os/windows/timing.h"

#include <psapi.h>

int64_t wall_nanoseconds(void) {
    return performance_counter_ns();
}

double wall_seconds(void) {
    return (double)wall_nanoseconds() * 1e-9;
}

double cpu_seconds(void) {
    return wall_seconds();
}

double cpu_seconds_elsewhere(void) {
    return 0;
}

void sleep_seconds(double seconds) {
    sleep_microseconds((int64_t)(seconds * 1e6));
}

long times_blocked(void) {
    return 0;
}

long count_page_faults(void) {
    PROCESS_MEMORY_COUNTERS usage = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &usage, sizeof usage);
    return (long)usage.PageFaultCount;
}
