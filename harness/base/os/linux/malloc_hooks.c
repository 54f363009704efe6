/* It is built without sanitizers, whose runtimes call it before they have started. */
#include "base/os/malloc_hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MALLOC_ALIGNMENT = 16 };

static const struct malloc_hooks *hooks;
static uintptr_t loader_start, loader_bytes;

static int measure_loader(struct dl_phdr_info *loaded, size_t size, void *context) {
    (void)size;
    (void)context;
    for (size_t i = 0; loaded->dlpi_addr == loader_start && i < loaded->dlpi_phnum; i++) {
        uintptr_t end = loaded->dlpi_phdr[i].p_vaddr + loaded->dlpi_phdr[i].p_memsz;
        loader_bytes = end > loader_bytes ? end : loader_bytes;
    }
    return 0;
}

void install_malloc_hooks(const struct malloc_hooks *installed) {
    loader_start = getauxval(AT_BASE);
    if (loader_start) {
        dl_iterate_phdr(measure_loader, NULL);
    }
    hooks = installed;
}

#define HOOKS_APPLY (hooks && (uintptr_t)__builtin_return_address(0) - loader_start >= loader_bytes)

/* Defines system_NAME, which gives a sanitizer's function of that name, or else the next library's.
 * Older C libraries allocate within dlsym, and do without if they are given NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define SYSTEM_FUNCTION(name)                                                                      \
    __attribute__((weak)) __typeof__(name) sanitizers_##name __asm__("__interceptor_" #name);      \
    static __typeof__(name) *system_##name(void) {                                                 \
        static __typeof__(name) *found;                                                            \
        static _Thread_local volatile bool is_searching;                                           \
        if (__builtin_expect(!found, false) && !is_searching) {                                    \
            is_searching = true;                                                                   \
            found = sanitizers_##name ? sanitizers_##name                                          \
                                      : __extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name); \
            is_searching = false;                                                                  \
        }                                                                                          \
        return found;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

SYSTEM_FUNCTION(malloc)
SYSTEM_FUNCTION(calloc)
SYSTEM_FUNCTION(realloc)
SYSTEM_FUNCTION(posix_memalign)
SYSTEM_FUNCTION(free)
SYSTEM_FUNCTION(malloc_usable_size)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
void *malloc(size_t bytes) {
    if (!hooks) {
        return system_malloc() ? system_malloc()(bytes) : NULL;
    }
    if (HOOKS_APPLY) {
        void *block = hooks->allocate(bytes, MALLOC_ALIGNMENT);
        return block ? block : system_malloc()(bytes);
    }
    void *block = system_malloc()(bytes);
    hooks->note_loaders_block(block, block ? bytes : 0);
    return block;
}

void *calloc(size_t count, size_t size) {
    size_t bytes = 0;
    void *block = HOOKS_APPLY && !__builtin_mul_overflow(count, size, &bytes)
                      ? hooks->allocate(bytes, MALLOC_ALIGNMENT)
                      : NULL;
    if (block) {
        return memset(block, 0, bytes);
    }
    return system_calloc() ? system_calloc()(count, size) : NULL;
}

void *realloc(void *block, size_t bytes) {
    if (!block) {
        return malloc(bytes);
    }
    void *moved = hooks ? hooks->reallocate(block, bytes) : NULL;
    return moved ? moved : system_realloc()(block, bytes);
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    bool is_valid = alignment >= sizeof(void *) && (alignment & (alignment - 1)) == 0;
    void *taken = hooks && is_valid ? hooks->allocate(bytes, alignment) : NULL;
    if (!taken) {
        return system_posix_memalign()(block, alignment, bytes);
    }
    *block = taken;
    return 0;
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    void *block = NULL;
    int error =
        posix_memalign(&block, alignment < MALLOC_ALIGNMENT ? MALLOC_ALIGNMENT : alignment, bytes);
    errno = error ? error : errno;
    return block;
}

void *memalign(size_t alignment, size_t bytes) {
    return aligned_alloc(alignment, bytes);
}

void free(void *block) {
    if (block && !(hooks && hooks->release(block)) && system_free()) {
        system_free()(block);
    }
}

size_t malloc_usable_size(void *block) {
    size_t bytes = 0;
    return hooks && hooks->find_size(block, &bytes) ? bytes : system_malloc_usable_size()(block);
}

/* An allocator maps its first pages from within dlsym, so these go straight to the kernel. */
__attribute__((weak)) __typeof__(mmap) sanitizers_mmap __asm__("__interceptor_mmap");
__attribute__((weak)) __typeof__(munmap) sanitizers_munmap __asm__("__interceptor_munmap");

// NOLINTBEGIN(performance-no-int-to-ptr): the kernel gives addresses as numbers
__typeof__(mmap) map_pages __asm__("mmap");
void *map_pages(void *place, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *pages = sanitizers_mmap
                      ? sanitizers_mmap(place, bytes, protection, flags, file, offset)
                      : (void *)syscall(SYS_mmap, place, bytes, protection, flags, file, offset);
    if (hooks && pages != MAP_FAILED) {
        hooks->note_mapping(pages, bytes);
    }
    return pages;
}

__attribute__((alias("mmap"))) __typeof__(mmap) map_pages_of_large_file __asm__("mmap64");

int munmap(void *pages, size_t bytes) {
    if (hooks) {
        hooks->note_unmapping(pages, bytes);
    }
    return sanitizers_munmap ? sanitizers_munmap(pages, bytes)
                             : (int)syscall(SYS_munmap, pages, bytes);
}

void *mremap(void *pages, size_t bytes, size_t new_bytes, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *place = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    void *moved = (void *)syscall(SYS_mremap, pages, bytes, new_bytes, flags, place);
    if (hooks && moved != MAP_FAILED) {
        hooks->note_unmapping(pages, bytes);
        hooks->note_mapping(moved, new_bytes);
    }
    return moved;
}
// NOLINTEND(performance-no-int-to-ptr)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
