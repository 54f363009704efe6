/* How this executable was built. */
#ifndef HARNESS_RACE_MACHINE_BUILD_H
#define HARNESS_RACE_MACHINE_BUILD_H

#include <stdbool.h>

struct build {
    const char *version;
    const char *commit; /* "unknown" outside a git checkout */
    const char *compiler;
    const char *type, *sanitizer;
    const char *benchmark_version;
    bool optimized, instrumented;
};

extern const struct build this_build;

/* As the compiler got them, less those that hold a path or change no code. */
struct build_flags {
    const char *isa, *variants, *peers;
};

struct build_flags build_flags_for(const char *isa);

static inline bool build_is_fit_for_timing(void) {
    return this_build.optimized && !this_build.instrumented;
}

#endif
