/* A shared library of variants that joins the catalog while the program runs: a file of the user's,
 * or some of ours as a --toolchain builds them. */
#ifndef HARNESS_RACE_CATALOG_LIBRARY_H
#define HARNESS_RACE_CATALOG_LIBRARY_H

#include "base/os/module.h"
#include "race/catalog/compiler.h"
#include "race/reason.h"

enum { LOADING_SECONDS = 10 };

struct library {
    const char *path;     /* as the user gave it, or NULL for ours */
    struct recipe recipe; /* without sources if it came built */

    const char *file;     /* from which a worker can load it, even once it is removed */
    uint64_t digest;      /* of that */
    text_list exports;    /* the symbols of its descriptors, sorted */
    struct module module; /* which stays loaded, unless there is a defect */
    struct static_data statics;
    struct reason defect;
    bool calls_malloc, calls_openmp;
    bool defines_allocator; /* malloc, or operator new */
    bool has_other_openmp; /* its threads would come from a runtime that the harness does not use */
};

/* Builds it if it has sources and no file yet, and loads it. A library that crashes or hangs as it
 * is loaded gets a defect, and is no failure. */
bool library_open(struct library *library, struct arena *arena, struct failure *failure);

#endif
