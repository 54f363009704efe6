#include "base/arena.h"

#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
    assert(size > 0 && count < SIZE_MAX / 2 / size);
    struct arena_block *block = must_allocate(1, sizeof *block + count * size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *arena_copy(struct arena *arena, const void *item, size_t size) {
    return memcpy(arena_allocate(arena, 1, size), item, size);
}

const char *arena_text(struct arena *arena, const char *text) {
    if (!text || !*text) {
        return NULL;
    }
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    text_make_printable(copy);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *path_within(struct arena *arena, const char *folder, const char *path) {
    return path_is_absolute(path) ? arena_format(arena, "%s", path)
                                  : arena_format(arena, "%s/%s", folder, path);
}

void arena_adopt(struct arena *arena, struct arena *other) {
    struct arena_block **end = &other->blocks;
    while (*end) {
        end = &(*end)->next;
    }
    *end = arena->blocks;
    *arena = *other;
    other->blocks = NULL;
}

void arena_free(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

void *arena_append(struct arena *arena, void *list, size_t size) {
    untyped_list grown;
    memcpy(&grown, list, sizeof grown);
    if (grown.count == grown.capacity) {
        grown.capacity = size_max(4, 2 * grown.capacity);
        char *items = arena_allocate(arena, grown.capacity, size);
        grown.items = grown.count ? memcpy(items, grown.items, grown.count * size) : items;
    }
    void *item = memset(grown.items + grown.count++ * size, 0, size);
    memcpy(list, &grown, sizeof grown);
    return item;
}

size_t add_if_new(struct arena *arena, text_list *list, const char *text) {
    size_t index = 0;
    while (index < list->count && !text_equal(list->items[index], text)) {
        index++;
    }
    if (index == list->count) {
        *LIST_APPEND(arena, *list) = text;
    }
    return index;
}
