/* Shared libraries that are loaded while the program runs. */
#ifndef HARNESS_MODULE_H
#define HARNESS_MODULE_H

#include "failure.h"

#include <stddef.h>

/* Zero is valid, and not loaded. */
struct module {
    void *handle;
    const char *path;
    const char *image; /* where its code and constants are */
    size_t image_bytes;
};

/* The library whose path is this program's, with `suffix`. */
bool module_load_companion(struct module *module, const char *suffix, struct failure *failure);
void module_unload(struct module *module);

/* NULL if it has none of that name. */
void *module_symbol(const struct module *module, const char *name);

#endif
