#include "profile/advice/walks.h"

enum { SHORTEST_STRIDE = 64, SHORTEST_RUN = 8 };

typedef LIST_OF(int64_t) value_list;

/* The value that over half of them have, or 0. */
static int64_t majority_of(const value_list *values) {
    int64_t leader = 0;
    size_t lead = 0, votes = 0;
    FOR_EACH(value, *values) {
        leader = lead > 0 ? leader : *value;
        lead = *value == leader ? lead + 1 : lead - 1;
    }
    FOR_EACH(value, *values) {
        votes += *value == leader;
    }
    return 2 * votes > values->count ? leader : 0;
}

/* From each visit to the next, on the thread that comes first in each burst. */
static value_list steps_of(const struct bursts *bursts, const struct access_kind *kind,
                           struct arena *arena) {
    value_list steps = {0};
    FOR_EACH(burst, *bursts) {
        const struct recorded_access *last = NULL;
        FOR_EACH(access, *burst) {
            const struct access_kind *own = kind_of(bursts, access);
            if (own->place != kind->place || own->type != kind->type) {
                continue;
            }
            int64_t step = last ? (int64_t)(access->address - last->address) : INT64_MAX;
            if (!last || (access->thread == last->thread && llabs(step) >= SHORTEST_STRIDE)) {
                *LIST_APPEND(arena, steps) = step;
                last = access;
            }
        }
    }
    return steps;
}

struct walk find_walk(const struct bursts *bursts, const struct access_kind *kind) {
    struct arena arena = {0};
    value_list steps = steps_of(bursts, kind, &arena), lengths = {0}, shifts = {0};
    int64_t stride = majority_of(&steps), length = 0;
    stride = stride == INT64_MAX ? 0 : stride;
    bool is_whole_run = false;
    FOR_EACH(step, steps) {
        if (*step == stride) {
            length++;
            continue;
        }
        if (is_whole_run && *step != INT64_MAX) {
            *LIST_APPEND(&arena, lengths) = length;
            *LIST_APPEND(&arena, shifts) = length * stride + *step;
        }
        is_whole_run = *step != INT64_MAX;
        length = 0;
    }
    struct walk walk = {(size_t)llabs(stride), (size_t)llabs(majority_of(&shifts))};
    if (majority_of(&lengths) < SHORTEST_RUN || walk.shift >= walk.stride) {
        walk.shift = 0;
    }
    arena_free(&arena);
    return walk;
}
