/* Plays a program's accesses through the caches, and charges each to its line of source and its
 * field. */
#ifndef HARNESS_PROFILE_SIMULATOR_H
#define HARNESS_PROFILE_SIMULATOR_H

#include "base/os/event_channel.h"
#include "cache/cores.h"
#include "profile/tallies.h"

enum { RECENT_SITE_BITS = 14, RECENT_SITES = 1 << RECENT_SITE_BITS, RECENT_PAGES = 1 << 12 };

struct simulated_thread {
    size_t number;
    const char *zone; /* or NULL */
    struct thread_stack stack;
};

/* It starts as zeros, and must not move once it is started. */
struct simulator {
    struct arena arena;
    struct code_map code;
    struct memory_map memory;
    struct tallies tallies;
    struct cores cores;

    unsigned line_shift, granule_shift; /* a granule is what one bit of a line's masks stands for */
    struct hash_map sites, pages;
    struct access_site *recent_sites[RECENT_SITES];
    LIST_OF(struct access_site *) used_sites; /* in this frame */
    /* Pages are numbered as they are first used, so that it does not matter where they lie. */
    struct numbered_page {
        uint64_t page, number;
    } recent_pages[RECENT_PAGES];
};

void simulator_start(struct simulator *simulator, const struct geometry *geometry,
                     const struct names *library_folders);
void simulator_free(struct simulator *simulator);

/* Stops at the first event that is no access. Returns how many it took. */
size_t simulate_accesses(struct simulator *simulator, struct simulated_thread *thread,
                         const struct event *events, size_t count);

void simulator_end_frame(struct simulator *simulator, bool is_counted);

/* Forgets what was known of the addresses that it takes. */
void simulator_add_module(struct simulator *simulator, const char *path,
                          struct traced_module module);

#endif
