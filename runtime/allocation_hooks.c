/* Tells the profiler of each block that traced code allocates or frees, with the calls that led
 * there. */
#include "recorder.h"

#include <sys/mman.h>

/* Whether it is in the thread's own stack, and not a fiber's. */
static bool cd_is_in_stack(const struct event_ring *ring, void *const *frame) {
    return ring->stack_top - (uintptr_t)(frame + 2) < ring->stack_bytes - 2 * sizeof *frame;
}

/* Traced code keeps its frame pointers. Past other code the addresses may be anything. */
void cd_record_allocation(void *block, size_t bytes, void *const *frame) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (!message.ring) {
        return;
    }
    size_t count = 0;
    message.words[count++] = (uintptr_t)block;
    message.words[count++] = message.ring->turn_began;
    message.words[count++] = bytes;
    for (size_t depth = cd_is_in_stack(message.ring, frame) ? STACK_DEPTH : 1; depth > 0; depth--) {
        uint64_t call = message.words[count++] = (uintptr_t)frame[1];
        void *const *outer = frame[0];
        if (atomic_load_explicit(known_site(cd_channel, call), memory_order_relaxed) == call ||
            outer <= frame || !cd_is_in_stack(message.ring, outer) ||
            (uintptr_t)outer % sizeof outer != 0) {
            break;
        }
        frame = outer;
    }
    cd_send(message, MESSAGE_ALLOCATE, count);
}

void cd_record_free(void *block, size_t bytes) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = (uintptr_t)block;
        message.words[1] = message.ring->turn_began;
        message.words[2] = bytes;
        cd_send(message, MESSAGE_FREE, 3);
    }
}

HOOK(void *, malloc, size_t bytes) {
    cd_prepare_heap(bytes);
    return cd_note_allocation(real_malloc(bytes), bytes);
}

HOOK(void *, calloc, size_t count, size_t size) {
    cd_prepare_heap(count * size);
    return cd_note_allocation(real_calloc(count, size), count * size);
}

HOOK(void *, realloc, void *block, size_t bytes) {
    if ((uintptr_t)block % LINE_BYTES != HEAP_PHASE) { /* or a filler would stop it from growing */
        cd_prepare_heap(bytes);
    }
    cd_note_free(block);
    return cd_note_allocation(real_realloc(block, bytes), bytes);
}

HOOK(void *, aligned_alloc, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    return cd_note_allocation(real_aligned_alloc(alignment, bytes), bytes);
}

HOOK(void *, memalign, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    return cd_note_allocation(real_memalign(alignment, bytes), bytes);
}

HOOK(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    int error = real_posix_memalign(block, alignment, bytes);
    cd_note_allocation(error ? NULL : *block, bytes);
    return error;
}

HOOK(void, free, void *block) {
    cd_note_free(block);
    real_free(block);
}

static void cd_note_huge_pages(void *pages, size_t bytes) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = (uintptr_t)pages;
        message.words[1] = bytes;
        cd_send(message, MESSAGE_HUGE_PAGES, 2);
    }
}

/* The request counts even where this system refuses it, so that all machines give one profile. */
HOOK(int, madvise, void *pages, size_t bytes, int advice) {
    if (advice == MADV_HUGEPAGE) {
        cd_note_huge_pages(pages, bytes);
    }
    return real_madvise(pages, bytes, advice);
}

#define MAPPING_HOOK(name)                                                                         \
    HOOK(void *, name, void *at, size_t bytes, int access, int flags, int file, off_t offset) {    \
        void *pages = real_##name(at, bytes, access, flags, file, offset);                         \
        cd_note_allocation(pages == MAP_FAILED ? NULL : pages, bytes);                             \
        if (pages != MAP_FAILED && flags & MAP_HUGETLB) {                                          \
            cd_note_huge_pages(pages, bytes);                                                      \
        }                                                                                          \
        return pages;                                                                              \
    }

MAPPING_HOOK(mmap)
MAPPING_HOOK(mmap64)

HOOK(int, munmap, void *pages, size_t bytes) {
    if (cd_follows_blocks()) {
        cd_record_free(pages, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
    }
    return real_munmap(pages, bytes);
}
