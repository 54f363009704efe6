/* Preloaded, it stands in for a hypervisor that passes on the generic hardware events and filters
 * all others, which then open and count 0. Software events play both parts. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>

long syscall(long number, ...);

long syscall(long number, ...) {
    void *words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        words[i] = va_arg(arguments, void *);
    }
    va_end(arguments);

    struct perf_event_attr event;
    if (number == SYS_perf_event_open) {
        event = *(struct perf_event_attr *)words[0];
        words[0] = &event;
        if (event.type != PERF_TYPE_SOFTWARE) {
            event.config =
                event.type == PERF_TYPE_HARDWARE ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_DUMMY;
            event.type = PERF_TYPE_SOFTWARE;
        }
    }
    long (*next)(long, ...) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
