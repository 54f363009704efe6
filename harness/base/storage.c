#include "base/storage.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_ALIGNMENT = 128 };

_Thread_local volatile bool harness_is_allocating;

static void (*exhaustion_handler)(void);
static void (*allocation_listener)(void *context, const void *start, size_t bytes);
static void *listener_context;

void on_allocation(void (*listener)(void *context, const void *start, size_t bytes),
                   void *context) {
    allocation_listener = listener;
    listener_context = context;
}

void announce_allocation(const void *start, size_t bytes) {
    if (allocation_listener) {
        allocation_listener(listener_context, start, bytes);
    }
}

void on_out_of_memory(void (*handler)(void)) {
    exhaustion_handler = handler;
}

_Noreturn void out_of_memory(void) {
    if (exhaustion_handler) {
        exhaustion_handler();
    }
    fputs("cacheduel: out of memory\n", stderr);
    exit(1);
}

void *must_allocate(size_t count, size_t size) {
    harness_is_allocating = true;
    void *volatile block = calloc(size_max(count, 1), size_max(size, 1));
    harness_is_allocating = false;
    if (!block) {
        out_of_memory();
    }
    announce_allocation(block, count * size);
    return block;
}

void *must_copy(const void *array, size_t count, size_t size) {
    void *copy = must_allocate(count, size);
    return count ? memcpy(copy, array, count * size) : copy;
}

static void grow(struct buffer *buffer, size_t bytes) {
    size_t capacity = round_up(size_max(bytes, 1), BUFFER_ALIGNMENT);
    /* Not aligned_alloc, which Windows lacks. */
    harness_is_allocating = true;
    char *volatile block = malloc(capacity + BUFFER_ALIGNMENT - 1);
    harness_is_allocating = false;
    if (!block) {
        out_of_memory();
    }
    char *data = block + -(uintptr_t)block % BUFFER_ALIGNMENT;
    if (buffer->data) {
        memcpy(data, buffer->data, buffer->used);
    }
    announce_allocation(data, capacity);
    free(buffer->block);
    buffer->block = block;
    buffer->data = data;
    buffer->capacity = capacity;
}

void *buffer_reserve(struct buffer *buffer, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) {
        out_of_memory();
    }
    buffer->used = 0;
    if (!buffer->data || count * size > buffer->capacity) {
        grow(buffer, count * size);
        /* Touched now, so that no page fault is left for a timed frame. */
        memset(buffer->data, 0xa5, buffer->capacity);
    }
    return buffer->data;
}

void *buffer_append(struct buffer *buffer, size_t bytes) {
    if (!buffer->data || buffer->used + bytes > buffer->capacity) {
        grow(buffer, 2 * (buffer->used + bytes));
    }
    buffer->used += bytes;
    return (char *)buffer->data + buffer->used - bytes;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->block);
    *buffer = (struct buffer){0};
}

void *last_up_to(void *items, size_t count, size_t size, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((char *)items + middle * size) <= key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low > 0 ? (char *)items + (low - 1) * size : NULL;
}
