/* Tells the profiler of each block that traced code allocates or frees, with the calls that led
 * there. */
#include "recorder.h"

#include <sys/mman.h>

/* Traced code keeps its frame pointers. Past other code the addresses may be anything. */
void cd_record_allocation(void *block, size_t bytes, void *const *frame) {
    struct event_ring *ring = block ? cd_begin_message(CD_ANY_TIME) : NULL;
    if (!ring) {
        return;
    }
    cd_append(ring, bytes, EVENT_WORD);
    cd_append(ring, ring->turn_began, EVENT_WORD);
    for (size_t depth = 0; depth < STACK_DEPTH; depth++) {
        cd_append(ring, (uintptr_t)frame[1], EVENT_WORD);
        void *const *outer = frame[0];
        if (!cd_is_in_stack(frame) || !cd_is_in_stack(outer) || outer <= frame ||
            (uintptr_t)outer % sizeof outer != 0) {
            break;
        }
        frame = outer;
    }
    cd_append(ring, (uintptr_t)block, EVENT_ALLOCATE);
}

void cd_note_free(void *block) {
    struct event_ring *ring = block ? cd_begin_message(CD_ANY_TIME) : NULL;
    if (ring) {
        cd_append(ring, ring->turn_began, EVENT_WORD);
        cd_append(ring, (uintptr_t)block, EVENT_FREE);
    }
}

WRAPPER(void *, malloc, size_t bytes) {
    return cd_note_allocation(real_malloc(bytes), bytes);
}

WRAPPER(void *, calloc, size_t count, size_t size) {
    return cd_note_allocation(real_calloc(count, size), count * size);
}

WRAPPER(void *, realloc, void *block, size_t bytes) {
    cd_note_free(block);
    return cd_note_allocation(real_realloc(block, bytes), bytes);
}

WRAPPER(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return cd_note_allocation(real_aligned_alloc(alignment, bytes), bytes);
}

WRAPPER(void *, memalign, size_t alignment, size_t bytes) {
    return cd_note_allocation(real_memalign(alignment, bytes), bytes);
}

WRAPPER(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    int error = real_posix_memalign(block, alignment, bytes);
    cd_note_allocation(error ? NULL : *block, bytes);
    return error;
}

WRAPPER(void, free, void *block) {
    cd_note_free(block);
    real_free(block);
}

#define MAPPING_HOOK(name)                                                                         \
    WRAPPER(void *, name, void *at, size_t bytes, int access, int flags, int file, off_t offset) { \
        void *pages = real_##name(at, bytes, access, flags, file, offset);                         \
        cd_note_allocation(pages == MAP_FAILED ? NULL : pages, bytes);                             \
        return pages;                                                                              \
    }

MAPPING_HOOK(mmap)
MAPPING_HOOK(mmap64)

WRAPPER(int, munmap, void *pages, size_t bytes) {
    cd_note_free(pages);
    return real_munmap(pages, bytes);
}
