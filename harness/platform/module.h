/* Shared libraries that are loaded while the program runs. */
#ifndef HARNESS_MODULE_H
#define HARNESS_MODULE_H

#include "files.h"

#include <stddef.h>

/* Zero is valid, and not loaded. */
struct module {
    void *handle;
    const char *path;
    const char *image; /* where its code and constants are */
    size_t image_bytes;
};

/* This program's own file, or empty. */
struct path program_path(void);

bool module_load(struct module *module, const char *path, struct failure *failure);
void module_unload(struct module *module);

/* NULL if it has none of that name. */
void *module_symbol(const struct module *module, const char *name);

#endif
