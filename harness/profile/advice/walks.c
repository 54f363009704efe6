#include "profile/advice/walks.h"

enum { SHORTEST_STRIDE = 64, SHORTEST_RUN = 4, MOST_UNROLLED = 32 };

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

static bool is_same_walk(const struct access_kind *a, const struct access_kind *b) {
    return a->place == b->place && a->type == b->type;
}

/* Of the instructions that the line has. An unrolled loop has one for each of several rounds. */
static uint32_t busiest_site(const struct bursts *bursts, const struct access_kind *kind,
                             struct arena *arena) {
    size_t *counts = arena_allocate(arena, bursts->sites.count, sizeof *counts);
    uint32_t busiest = 0;
    FOR_EACH_RECORDED(access, bursts) {
        counts[access->site] += is_same_walk(kind_of(bursts, access), kind);
        busiest = counts[access->site] > counts[busiest] ? access->site : busiest;
    }
    return busiest;
}

/* From each visit of that site to the next, on one thread. A burst starts with INT64_MAX. */
static value_list steps_of(const struct bursts *bursts, uint32_t site, struct arena *arena) {
    value_list steps = {0};
    FOR_EACH(burst, *bursts) {
        const struct recorded_access *last = NULL;
        FOR_EACH(access, *burst) {
            int64_t step = last ? (int64_t)(access->address - last->address) : INT64_MAX;
            if (access->site == site &&
                (!last || (access->thread == last->thread && llabs(step) >= SHORTEST_STRIDE))) {
                *LIST_APPEND(arena, steps) = step;
                last = access;
            }
        }
    }
    return steps;
}

/* The other sites of an unrolled loop visit the rows in between. */
static size_t stride_in_source(const struct bursts *bursts, const struct access_kind *kind,
                               size_t site_stride) {
    size_t stride = site_stride;
    uint64_t last = 0;
    FOR_EACH_RECORDED(access, bursts) {
        if (is_same_walk(kind_of(bursts, access), kind)) {
            size_t step = (size_t)llabs((int64_t)(access->address - last));
            bool is_row = step >= size_max(SHORTEST_STRIDE, site_stride / MOST_UNROLLED);
            stride = is_row && step < stride && site_stride % step == 0 ? step : stride;
            last = access->address;
        }
    }
    return stride;
}

struct walk find_walk(const struct bursts *bursts, const struct access_kind *kind) {
    struct arena arena = {0};
    value_list steps = steps_of(bursts, busiest_site(bursts, kind, &arena), &arena);
    value_list lengths = {0}, shifts = {0};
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
    struct walk walk = {stride_in_source(bursts, kind, (size_t)llabs(stride)),
                        (size_t)llabs(majority_of(&shifts))};
    if (majority_of(&lengths) < SHORTEST_RUN || walk.shift >= walk.stride) {
        walk.shift = 0;
    }
    arena_free(&arena);
    return walk;
}
