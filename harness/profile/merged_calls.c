#include "profile/merged_calls.h"

#include "base/text.h"
#include "cache/costs.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_CALL = 256 };

static struct call *callee_for(struct call *caller, const struct source_line *place,
                               struct arena *arena) {
    FOR_EACH(known, caller->callees) {
        if (!text_differs(known->place.function, place->function) &&
            !text_differs(known->place.file, place->file)) {
            return known;
        }
    }
    struct call *added = LIST_APPEND(arena, caller->callees);
    added->place = *place;
    return added;
}

static int largest_first(const void *left, const void *right) {
    const struct call *a = left, *b = right;
    return a->share != b->share
               ? (a->share < b->share) - (a->share > b->share)
               : strcmp(text_or(a->place.function, ""), text_or(b->place.function, ""));
}

static void sort_calls(struct call *call) {
    LIST_SORT(call->callees, largest_first);
    FOR_EACH(callee, call->callees) {
        sort_calls(callee);
    }
}

struct call merge_calls(const struct profile_result *profile, struct arena *arena) {
    struct call root = {{0}}, *path[DEEPEST_CALL + 1] = {&root};
    const struct source_line *lines[DEEPEST_CALL + 1] = {NULL};
    size_t deepest = 0;
    FOR_EACH(row, profile->calls) {
        if (row->depth > deepest || row->depth >= DEEPEST_CALL) {
            continue;
        }
        deepest = row->depth + 1;
        struct call *call = path[deepest] = callee_for(path[row->depth], &row->place, arena);
        lines[deepest] = &row->place;
        call->called_at = call->called_at ? call->called_at : lines[row->depth];
        call->share += fmax(share_of_cost(&row->traffic, profile), 0);
        for (size_t i = 0; i < LEVEL_LIMIT; i++) {
            call->misses[i] += count_at(&row->traffic.misses, i);
        }
    }
    sort_calls(&root);
    return root;
}
