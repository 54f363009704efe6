/* Plays a program's stream through the cache model, and charges each access and each miss to its
 * line of source and its field. */
#ifndef HARNESS_PROFILE_ATTRIBUTION_H
#define HARNESS_PROFILE_ATTRIBUTION_H

#include "profile/advice/bursts.h"
#include "profile/charges.h"
#include "profile/residents.h"

struct simulated_thread {
    size_t number;
    struct call_cursor calls;
};

/* It starts as zeros, and must not move once it is started. */
struct attribution {
    struct arena arena;
    struct code_map code;
    struct memory_map memory;
    struct call_tree calls;
    struct tallies tallies;
    struct trace_reader reader;
    struct model model;
    unsigned line_shift;
    struct charges charges;
    struct bursts bursts;
    struct field_use field_use;
    struct residents *residents[CORE_LIMIT];
    uint64_t played_words;
    bool has_played; /* in this frame */
};

void attribution_start(struct attribution *attribution, const struct geometry *geometry,
                       const struct names *library_folders);
void attribution_free(struct attribution *attribution);

/* Stops at the first word that starts no record. Returns how many it took. */
size_t play_records(struct attribution *attribution, struct simulated_thread *thread,
                    const uint64_t *words, size_t count);

/* Gives the sums of the frame. */
void attribution_end_frame(struct attribution *attribution, bool is_counted,
                           uint64_t sums[COUNT_KINDS]);
/* Once tracing has been off, the calls and the paint that were seen before may be out of date. */
void attribution_resume(struct attribution *attribution);

/* Before each message that changes the memory map. */
void make_room_for_labels(struct attribution *attribution);

/* Forgets what was known of the addresses that it takes. */
void attribution_add_module(struct attribution *attribution, const char *path,
                            struct traced_module module);

#endif
