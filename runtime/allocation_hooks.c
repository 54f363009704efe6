/* The allocators of the C library. */
#include "blocks.h"

_Atomic uint16_t cd_blocks_by_size[SIZE_CLASSES];

void cd_note_huge_pages(void *pages, size_t bytes) {
    struct message message = cd_begin_message(CD_ANY_TIME);
    if (message.ring) {
        message.words[0] = (uintptr_t)pages;
        message.words[1] = bytes;
        cd_send(message, MESSAGE_HUGE_PAGES, 2);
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

HOOK(void, free, void *block) {
    cd_note_free(block);
    real_free(block);
}
