/* The meeting point of traced code and the harness. A traced module exports one tap, into which its
 * hooks write every access. */
#ifndef HARNESS_CACHE_TAP_H
#define HARNESS_CACHE_TAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TAP_SYMBOL "cacheduel_tap"

enum {
    TAP_CAPACITY = 512,
    TAP_LONGEST = 256,
    TAP_PREFETCH = 0,
    TAP_POINTER = TAP_LONGEST + 1, /* no access: the last one loaded this address */
};

struct tapped_access {
    uintptr_t address;
    int32_t site;   /* the code that made it, as a distance from the tap */
    uint16_t bytes; /* up to TAP_LONGEST, or TAP_PREFETCH or TAP_POINTER */
    bool is_store;  /* GCC reports only the first of the load and the store in `x += 1` */
};

static inline bool touches_memory(struct tapped_access access) {
    return access.bytes != TAP_PREFETCH && access.bytes != TAP_POINTER;
}

struct tap {
    size_t count;
    struct tapped_access accesses[TAP_CAPACITY];
    /* Takes the accesses, and sets the count to 0. */
    void (*drain)(void *context);
    /* Library code is about to make accesses that no hook sees. */
    void (*note_unseen)(void *context, const char *what);
    void *context;
};

enum tap_direction { TAP_LOAD, TAP_STORE };

static inline void tap_record(struct tap *tap, enum tap_direction direction, const void *address,
                              size_t bytes, const void *code) {
    tap->accesses[tap->count++] =
        (struct tapped_access){(uintptr_t)address, (int32_t)((uintptr_t)code - (uintptr_t)tap),
                               (uint16_t)bytes, direction == TAP_STORE};
    if (tap->count == TAP_CAPACITY) {
        tap->drain(tap->context);
    }
}

static inline void tap_record_range(struct tap *tap, enum tap_direction direction,
                                    const void *address, size_t bytes, const void *code) {
    for (size_t done = 0; done < bytes; done += TAP_LONGEST) {
        tap_record(tap, direction, (const char *)address + done,
                   bytes - done < TAP_LONGEST ? bytes - done : TAP_LONGEST, code);
    }
}

#endif
