/* Within this folder: the tables of a program or DLL, in the Portable Executable format. */
#ifndef HARNESS_BASE_OS_WINDOWS_IMAGE_H
#define HARNESS_BASE_OS_WINDOWS_IMAGE_H

#include "base/os/windows/win32.h"

struct image {
    const char *start;
    size_t file_bytes; /* 0 if it is loaded, and not a copy of its file */
};

/* False if it is no 64-bit image. Free `start`. */
bool image_read(struct image *image, const char *path, struct failure *failure);

const IMAGE_NT_HEADERS64 *image_headers(const struct image *image);

void for_each_export(const struct image *image,
                     void (*visit)(void *context, const char *name, const void *address),
                     void *context);

struct import {
    const char *library, *name;
    void **slot; /* that holds its address, once it is loaded */
};

void for_each_import(const struct image *image,
                     void (*visit)(void *context, const struct import *import), void *context);

/* NULL if the address is in none. */
HMODULE module_with(const void *address);

typedef void (*any_function)(void);

/* Has a loaded image call that function in place of what it imports. */
void redirect(const struct import *import, any_function function);
/* Each redirects the import, if it is one of those that malloc_hooks.h or rand_state.h are about.
 */
void redirect_allocator(const struct import *import);
void redirect_rand(const struct import *import);

#endif
