/* This program defines malloc, mmap and their relatives, for itself and for all its libraries,
 * operator new among them. On Windows it redirects the calls of the DLLs that it loads. They pass
 * each call on to the system's, unless hooks take it. */
#ifndef HARNESS_BASE_OS_MALLOC_HOOKS_H
#define HARNESS_BASE_OS_MALLOC_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

/* Any thread may call these. Each returns NULL or false to leave the call to the system. What
 * the dynamic loader allocates for itself always is. */
struct malloc_hooks {
    void *(*allocate)(size_t bytes, size_t alignment);
    void *(*reallocate)(void *block, size_t bytes);
    bool (*release)(void *block);
    bool (*find_size)(const void *block, size_t *bytes);

    /* These are only told of what the system has done. The loader's blocks are the thread-local
     * data of libraries, unless it is loading one. */
    void (*note_mapping)(const void *start, size_t bytes);
    void (*note_unmapping)(const void *start, size_t bytes);
    void (*note_loaders_block)(const void *block, size_t bytes);
};

/* For the rest of the process, since blocks that they gave out may be freed at any time. */
void install_malloc_hooks(const struct malloc_hooks *installed);

#endif
