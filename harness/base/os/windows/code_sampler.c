#include "base/os/code_sampler.h"

#include "base/os/clock.h"
#include "base/os/windows/image.h"

/* The finest that Windows's timers give. */
#define INTERVAL_SECONDS 5e-4

static HANDLE sampled_thread;

static DWORD WINAPI take_samples(void *context) {
    struct code_samples *samples = context;
    for (;; sleep_seconds(INTERVAL_SECONDS)) {
        if (samples->is_on) {
            SuspendThread(sampled_thread); /* until its flags have been read too */
            add_code_sample(samples, instruction_of(sampled_thread));
            ResumeThread(sampled_thread);
        }
    }
    return 0;
}

bool start_sampling_code(struct code_samples *samples) {
    sampled_thread =
        OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE, GetCurrentThreadId());
    return sampled_thread && start_helper_thread(take_samples, samples);
}

struct nearest_export {
    uintptr_t code, address;
    bool is_followed;
};

static void note_if_nearer(void *context, const char *name, const void *address) {
    struct nearest_export *nearest = context;
    uintptr_t start = (uintptr_t)address;
    if (start <= nearest->code && start >= nearest->address) {
        nearest->is_followed =
            (start == nearest->address && nearest->is_followed) ||
            text_matches(name, "memcpy memmove memset memcmp memchr strlen strcmp strncmp strcpy");
        nearest->address = start;
    }
}

/* Such functions are written in assembly, and the unwinder may not know them. */
bool is_followed_library_code(const void *code) {
    struct nearest_export nearest = {(uintptr_t)code};
    HMODULE library = module_with(code);
    if (library) {
        for_each_export(&(struct image){(const char *)library}, note_if_nearer, &nearest);
    }
    return nearest.is_followed;
}
