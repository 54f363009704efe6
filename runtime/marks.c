/* What the macros of <cacheduel/profile.h> call. */
#include "recorder.h"

#define CD_PROFILING
#include "profile.h"

void cd_profile_frame(void) {
    struct event_ring *ring = cd_begin_message(CD_AFTER_OTHER_THREADS);
    if (ring) {
        cd_append(ring, 0, EVENT_FRAME);
        cd_channel->is_tracing = traces_frame(cd_channel, ++cd_channel->frames);
    }
}

unsigned cd_profile_begin_zone(const char *name) {
    struct event_ring *ring = cd_begin_message(CD_ANY_TIME);
    if (!ring) {
        return 0;
    }
    cd_append_text(ring, name ? name : "", LONGEST_ZONE_NAME);
    cd_append(ring, ring->open_zones, EVENT_ZONE);
    return ring->open_zones++;
}

void cd_profile_end_zone(const unsigned *outer_zones) {
    struct event_ring *ring = cd_begin_message(CD_ANY_TIME);
    if (ring) {
        ring->open_zones = *outer_zones;
        cd_append(ring, ring->open_zones, EVENT_ZONE_END);
    }
}

void cd_profile_watch(const volatile void *items, size_t count, const void *typed_pointer) {
    struct event_ring *ring = cd_begin_message(CD_ANY_TIME);
    if (ring) {
        cd_append(ring, count, EVENT_WORD);
        cd_append(ring, (uintptr_t)typed_pointer, EVENT_WORD);
        cd_append(ring, (uintptr_t)items, EVENT_WATCH);
    }
}
