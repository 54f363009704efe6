/* Connects a module to the profiler as it is loaded. Only the first process to ask is traced. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static void cd_leave_in_child(void) {
    static const _Atomic uint32_t never;
    if (cd_channel) {
        cd_channel->saw_other_process = true;
    }
    cd_is_tracing = &never;
    cd_channel = NULL;
}

static int cd_announce_module(struct dl_phdr_info *module, size_t size, void *ring) {
    (void)size;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t at = module->dlpi_addr + part->p_vaddr;
        start = part->p_type == PT_LOAD && at < start ? at : start;
        end = part->p_type == PT_LOAD && at + part->p_memsz > end ? at + part->p_memsz : end;
    }
    char path[PATH_MAX];
    if ((uintptr_t)&cd_channel - start >= end - start) {
        cd_append_text(ring, module->dlpi_name, PATH_MAX);
        cd_append(ring, 0, EVENT_LIBRARY);
    } else if (realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path)) {
        cd_append(ring, start, EVENT_WORD);
        cd_append(ring, end, EVENT_WORD);
        cd_append_text(ring, path, PATH_MAX);
        cd_append(ring, module->dlpi_addr, EVENT_MODULE);
    }
    return 0;
}

static bool cd_claim(struct event_channel *channel) {
    if (channel->version != CHANNEL_VERSION) {
        channel->saw_other_version = true;
        return false;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    const unsigned char *random = (const unsigned char *)getauxval(AT_RANDOM);
    uint64_t image = (uint64_t)getpid(), first = 0;
    for (size_t i = 0; i < 16; i++) {
        image = image * 257 + random[i];
    }
    if (!atomic_compare_exchange_strong(&channel->image, &first, image) && first != image) {
        channel->saw_other_process = true;
        return false;
    }
    channel->process = getpid();
    return true;
}

/* Before the module's own constructors. */
__attribute__((constructor(101))) static void cd_connect(void) {
    int error = errno;
    const char *path = secure_getenv(CHANNEL_VARIABLE);
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    /* Only the profiler's own file has that seal. */
    if (descriptor >= 0 && fcntl(descriptor, F_GET_SEALS) == F_SEAL_SHRINK) {
        struct event_channel *channel =
            mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (channel != MAP_FAILED && cd_claim(channel)) {
            madvise(channel, sizeof *channel, MADV_DONTDUMP);
            pthread_atfork(NULL, NULL, cd_leave_in_child);
            cd_channel = channel;
            cd_is_tracing = &channel->is_tracing;
        }
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    struct event_ring *ring = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (ring) {
        dl_iterate_phdr(cd_announce_module, ring);
        cd_wait_for_room(ring, RING_EVENTS); /* or a hot reload might replace the file first */
    }
    errno = error;
}
