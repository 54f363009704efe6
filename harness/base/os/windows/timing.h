/* Windows's fine clock and fine sleep, for the harness and for traced programs. */
#ifndef HARNESS_BASE_OS_WINDOWS_TIMING_H
#define HARNESS_BASE_OS_WINDOWS_TIMING_H

#include <stdint.h>

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>

/* Or a profile would list them, as functions of the program that are not traced. */
#define INLINED __attribute__((always_inline)) static inline

INLINED int64_t performance_counter_ns(void) {
    const int64_t second = 1000000000;
    LARGE_INTEGER ticks, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&ticks);
    return ticks.QuadPart / rate.QuadPart * second +
           ticks.QuadPart % rate.QuadPart * second / rate.QuadPart;
}

/* Sleep would round it up to 15.6 ms. */
INLINED void sleep_microseconds(int64_t microseconds) {
    const DWORD high_resolution = 2; /* which MinGW's older headers do not name */
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, high_resolution, TIMER_ALL_ACCESS);
    SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -10 * microseconds}, 0, NULL, NULL, FALSE);
    WaitForSingleObject(timer, INFINITE);
    CloseHandle(timer);
}

#endif
