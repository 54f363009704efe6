/* A DLL's table of imports is changed once it is loaded, so what its constructors allocate always
 * comes from the system. So does all of a DLL that has its C library within it. */
#include "base/os/malloc_hooks.h"

#include "base/os/windows/image.h"

#include <string.h>

enum { MALLOC_ALIGNMENT = 16 };

static const struct malloc_hooks *hooks;

void install_malloc_hooks(const struct malloc_hooks *installed) {
    hooks = installed;
}

/* Windows has two, msvcrt.dll and the newer UCRT, and each has a heap of its own. */
struct c_library {
    void *(*malloc)(size_t bytes);
    void *(*realloc)(void *block, size_t bytes);
    void (*free)(void *block);
    size_t (*size)(void *block);
    void *(*aligned_malloc)(size_t bytes, size_t alignment);
    void *(*aligned_realloc)(void *block, size_t bytes, size_t alignment);
    void (*aligned_free)(void *block);
};

static void *allocate(const struct c_library *system, size_t bytes) {
    void *block = hooks ? hooks->allocate(bytes, MALLOC_ALIGNMENT) : NULL;
    return block ? block : system->malloc(bytes);
}

static void *reallocate(const struct c_library *system, void *block, size_t bytes) {
    void *moved = !block ? allocate(system, bytes) : hooks ? hooks->reallocate(block, bytes) : NULL;
    return moved ? moved : system->realloc(block, bytes);
}

static void release(void (*system)(void *block), void *block) {
    if (block && !(hooks && hooks->release(block))) {
        system(block);
    }
}

static size_t size_of(const struct c_library *system, void *block) {
    size_t bytes = 0;
    return hooks && hooks->find_size(block, &bytes) ? bytes : system->size(block);
}

static void *allocate_aligned(const struct c_library *system, size_t bytes, size_t alignment) {
    void *block = hooks ? hooks->allocate(bytes, alignment) : NULL;
    return block ? block : system->aligned_malloc(bytes, alignment);
}

static void *reallocate_aligned(const struct c_library *system, void *block, size_t bytes,
                                size_t alignment) {
    size_t old_bytes = 0;
    if (block && !(hooks && hooks->find_size(block, &old_bytes))) {
        return system->aligned_realloc(block, bytes, alignment);
    }
    void *moved = allocate_aligned(system, bytes, alignment);
    if (moved && block) {
        memcpy(moved, block, size_min(bytes, old_bytes));
        hooks->release(block);
    }
    return moved;
}

/* NULL leaves it to the system, which may have pages that are zero already. */
static void *allocate_zeros(size_t count, size_t size) {
    size_t bytes = 0;
    void *block = hooks && !__builtin_mul_overflow(count, size, &bytes)
                      ? hooks->allocate(bytes, MALLOC_ALIGNMENT)
                      : NULL;
    return block ? memset(block, 0, bytes) : NULL;
}

struct stand_in {
    const char *name;
    any_function function;
    void *original; /* where the function that it stands in for is kept */
};

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
// clang-format off
#define STAND_INS(name) \
    static struct c_library name; \
    static void *(*name##_own_calloc)(size_t count, size_t size); \
    static void *name##_malloc(size_t bytes) { return allocate(&name, bytes); } \
    static void *name##_calloc(size_t count, size_t size) { \
        void *block = allocate_zeros(count, size); \
        return block ? block : name##_own_calloc(count, size); \
    } \
    static void *name##_realloc(void *block, size_t bytes) { return reallocate(&name, block, bytes); } \
    static void name##_free(void *block) { release(name.free, block); } \
    static size_t name##_size(void *block) { return size_of(&name, block); } \
    static void *name##_aligned_malloc(size_t bytes, size_t alignment) { \
        return allocate_aligned(&name, bytes, alignment); \
    } \
    static void *name##_aligned_realloc(void *block, size_t bytes, size_t alignment) { \
        return reallocate_aligned(&name, block, bytes, alignment); \
    } \
    static void name##_aligned_free(void *block) { release(name.aligned_free, block); } \
    static const struct stand_in name##_stand_ins[] = { \
        {"malloc", (any_function)name##_malloc, &name.malloc}, \
        {"calloc", (any_function)name##_calloc, &name##_own_calloc}, \
        {"realloc", (any_function)name##_realloc, &name.realloc}, \
        {"free", (any_function)name##_free, &name.free}, \
        {"_msize", (any_function)name##_size, &name.size}, \
        {"_aligned_malloc", (any_function)name##_aligned_malloc, &name.aligned_malloc}, \
        {"_aligned_realloc", (any_function)name##_aligned_realloc, &name.aligned_realloc}, \
        {"_aligned_free", (any_function)name##_aligned_free, &name.aligned_free}}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

STAND_INS(msvcrt);
STAND_INS(ucrt);

static void *WINAPI map_pages(void *place, SIZE_T bytes, DWORD kind, DWORD protection) {
    void *pages = VirtualAlloc(place, bytes, kind, protection);
    if (hooks && pages && kind & MEM_COMMIT) {
        hooks->note_mapping(pages, bytes);
    }
    return pages;
}

/* Without a size, it frees all that was reserved with that address. */
static BOOL WINAPI unmap_pages(char *pages, SIZE_T bytes, DWORD kind) {
    size_t whole = bytes;
    MEMORY_BASIC_INFORMATION region;
    while (bytes == 0 && VirtualQuery(pages + whole, &region, sizeof region) &&
           region.AllocationBase == pages) {
        whole += region.RegionSize;
    }
    if (hooks) {
        hooks->note_unmapping(pages, whole);
    }
    return VirtualFree(pages, bytes, kind);
}

void redirect_allocator(const struct import *import) {
    bool is_old = _stricmp(import->library, "msvcrt.dll") == 0;
    if (text_matches(import->name, "VirtualAlloc VirtualFree")) {
        redirect(import, text_equal(import->name, "VirtualAlloc") ? (any_function)map_pages
                                                                  : (any_function)unmap_pages);
    } else if (is_old || text_matches(import->library, "api-ms-win-crt-heap* ucrtbase.dll")) {
        HMODULE library = GetModuleHandleA(is_old ? "msvcrt.dll" : "ucrtbase.dll");
        for (size_t i = 0; i < COUNT_OF(ucrt_stand_ins); i++) {
            const struct stand_in *stand_in = is_old ? &msvcrt_stand_ins[i] : &ucrt_stand_ins[i];
            FARPROC original = GetProcAddress(library, stand_in->name);
            memcpy(stand_in->original, &original, sizeof original);
            if (text_equal(import->name, stand_in->name)) {
                redirect(import, stand_in->function);
            }
        }
    }
}
