#include "layout/visit_tally.h"

#include "cache/local_trace.h"

enum { STACK_REACH = 1 << 20, NEAR_ITEMS = 2 };

/* --- Visits. */

static void count_kind(struct system_usage *usage, const struct leaf_set *touched) {
    size_t nearest = 0;
    int least = LEAF_LIMIT + 1;
    for (size_t k = 0; k < usage->kind_count && least > 0; k++) {
        int differences = 0;
        for (size_t i = 0; i < COUNT_OF(touched->words); i++) {
            uint64_t different = touched->words[i] ^ usage->kinds[k].leaves.words[i];
            differences += different ? __builtin_popcountll(different) : 0;
        }
        nearest = differences < least ? k : nearest;
        least = differences < least ? differences : least;
    }
    if (least > 0 && usage->kind_count < VISIT_KIND_LIMIT) {
        nearest = usage->kind_count++;
        usage->kinds[nearest].leaves = *touched;
    }
    usage->kinds[nearest].share++;
}

static void close_visit(struct visit_tally *tally, struct open_visit *visit) {
    struct system_usage *usage = visit->index ? tally->usage : NULL;
    for (size_t i = 0; usage && i < visit->leaf_count; i++) {
        size_t leaf = visit->leaves[i];
        usage->leaves[leaf].touches++;
        usage->leaves[leaf].reads += has_leaf(&visit->read, leaf);
        usage->leaves[leaf].writes += has_leaf(&visit->written, leaf);
        usage->leaves[leaf].bytes += visit->high[leaf] - visit->low[leaf];
        usage->has_effect |= has_leaf(&visit->written, leaf);
    }
    if (usage) {
        count_kind(usage, &visit->touched);
    }
    visit->index = visit->leaf_count = visit->last_access = 0;
    visit->is_given = false;
    visit->touched = visit->read = visit->written = (struct leaf_set){{0}};
}

static struct open_visit *visit_to(struct visit_tally *tally, size_t index) {
    struct open_visit *oldest = &tally->visits[OPEN_VISITS - 1];
    bool is_near = false;
    for (struct open_visit *visit = tally->visits; visit < tally->visits + OPEN_VISITS; visit++) {
        if (visit->index == index + 1) {
            return visit;
        }
        is_near |=
            visit->index && visit->index + NEAR_ITEMS - (index + 1) <= (size_t)2 * NEAR_ITEMS;
        oldest = !visit->is_given && visit->last_access < oldest->last_access ? visit : oldest;
    }
    close_visit(tally, oldest);
    oldest->index = index + 1;
    if (tally->usage) {
        tally->usage->far_visits += !is_near;
    }
    return oldest;
}

void begin_call(struct visit_tally *tally, const size_t *given, size_t count,
                struct system_usage *usage) {
    tally->usage = usage;
    for (size_t i = 0; i < count; i++) {
        tally->visits[i].index = given[i] + 1;
        tally->visits[i].is_given = true;
    }
}

void end_call(struct visit_tally *tally) {
    local_trace_drain();
    for (size_t i = 0; i < OPEN_VISITS; i++) {
        if (tally->visits[i].index) {
            close_visit(tally, &tally->visits[i]);
        }
    }
}

double finish_usage(struct system_usage *usage) {
    double visits = 0;
    for (size_t k = 0; k < usage->kind_count; k++) {
        visits += usage->kinds[k].share;
    }
    for (size_t k = 0; k < usage->kind_count; k++) {
        usage->kinds[k].share /= visits;
    }
    for (struct leaf_usage *leaf = usage->leaves; leaf < usage->leaves + LEAF_LIMIT; leaf++) {
        if (leaf->touches > 0) {
            *leaf = (struct leaf_usage){leaf->touches / visits, leaf->reads / visits,
                                        leaf->writes / visits, leaf->bytes / leaf->touches};
        }
    }
    usage->far_visits /= visits;
    return visits;
}

/* --- Accesses. */

struct field_access {
    size_t offset, bytes; /* in an element */
    uint64_t site;
    bool is_store, is_range;
};

static void note_stray(struct visit_tally *tally, enum stray_access stray, size_t leaf,
                       uint64_t site) {
    if (tally->stray == STRAY_NONE) {
        tally->stray = stray;
        tally->stray_leaf = leaf;
        tally->stray_site = site;
    }
}

/* Returns where the leaf ends. */
static size_t note_leaf(const struct visit_tally *tally, struct open_visit *visit, uint16_t leaf,
                        struct field_access access) {
    const struct traced_leaf *field = &tally->items.leaves[leaf];
    size_t start = size_max(access.offset, field->offset) - field->offset;
    if (!has_leaf(&visit->touched, leaf)) {
        add_leaf(&visit->touched, leaf);
        visit->leaves[visit->leaf_count++] = leaf;
        visit->low[leaf] = visit->high[leaf] = (uint32_t)start;
    }
    visit->low[leaf] = (uint32_t)size_min(visit->low[leaf], start);
    visit->high[leaf] = (uint32_t)size_max(
        visit->high[leaf], size_min(access.offset + access.bytes - field->offset, field->bytes));
    add_leaf(access.is_store ? &visit->written : &visit->read, leaf);
    return field->offset + field->bytes;
}

static void note_in_struct(struct visit_tally *tally, struct open_visit *visit,
                           struct field_access access) {
    size_t end = size_min(access.offset + access.bytes, tally->items.stride);
    for (size_t at = access.offset; at < end;) {
        uint16_t leaf = tally->leaf_at[at];
        at = leaf != NO_LEAF ? note_leaf(tally, visit, leaf, access) : at + 1;
    }
}

static void note_if_bytewise(struct visit_tally *tally, struct field_access access) {
    for (size_t i = 1; access.is_range && !tally->bytewise_site && i < FIELD_COUNT_LIMIT; i++) {
        size_t start = tally->items.member_offsets[i];
        if (start > access.offset && start < access.offset + access.bytes) {
            tally->bytewise_site = access.site;
        }
    }
}

static void note_among_gaps(struct visit_tally *tally, struct open_visit *visit,
                            struct field_access access) {
    bool is_whole = access.offset < tally->items.item_bytes;
    if (!visit->is_given && (is_whole || !tally->items.allows_other_items)) {
        note_stray(tally, STRAY_OTHER_ITEM, 0, access.site);
    } else if (is_whole && !tally->is_filling) {
        note_stray(tally, STRAY_WHOLE_ITEM, 0, access.site);
        tally->cast_bytes =
            size_max(tally->cast_bytes, access.is_range ? 0 : access.offset + access.bytes);
    } else if (!is_whole) {
        uint16_t leaf = tally->leaf_at[access.offset];
        const struct traced_leaf *field = &tally->items.leaves[leaf];
        size_t start = access.offset - field->offset;
        /* A compiler may load bit-fields in a wider unit than they fill. */
        if (start >= field->bytes || (start + access.bytes > field->bytes && !field->is_bits)) {
            note_stray(tally, STRAY_PAST_FIELD, leaf, access.site);
        } else {
            note_leaf(tally, visit, leaf, access);
        }
    }
}

static void note_other_memory(struct visit_tally *tally, uint64_t address, bool is_store) {
    bool is_local = address - ((uintptr_t)__builtin_frame_address(0) - STACK_REACH) <=
                    (uintptr_t)2 * STACK_REACH;
    if (tally->usage && !is_local && is_store) {
        tally->usage->has_effect = true;
    }
}

static void tally_touch(void *context, struct touch *touch) {
    struct visit_tally *tally = context;
    const struct traced_items *items = &tally->items;
    for (size_t i = 0; i < touch->access_count; i++) {
        struct traced_access traced = touch->accesses[i];
        uint64_t place = touch->address + traced.offset - (uintptr_t)tally->start;
        tally->accesses++;
        if (place >= items->count * items->stride) {
            note_other_memory(tally, touch->address + traced.offset, traced.is_store);
            continue;
        }
        struct open_visit *visit = visit_to(tally, place / items->stride);
        visit->last_access = tally->accesses;
        struct field_access access = {place % items->stride, traced.bytes, traced.code,
                                      traced.is_store, touch->site->note.kind != EVENT_PLAIN};
        (items->has_gaps ? note_among_gaps : note_in_struct)(tally, visit, access);
        note_if_bytewise(tally, access);
    }
}

static void map_offsets(struct visit_tally *tally) {
    const struct traced_items *items = &tally->items;
    memset(tally->leaf_at, 0xff, items->stride * sizeof *tally->leaf_at);
    for (size_t leaf = 0, end = 0; leaf < LEAF_LIMIT; leaf++) {
        const struct traced_leaf *field = &items->leaves[leaf];
        if (field->bytes == 0) {
            continue;
        }
        size_t from = !items->has_gaps ? field->offset : end > 0 ? (end + field->offset) / 2 : 0;
        end = field->offset + field->bytes;
        for (size_t at = from; at < (items->has_gaps ? items->stride : end); at++) {
            tally->leaf_at[at] = (uint16_t)leaf;
        }
    }
}

struct visit_tally *visit_tally_create(const struct traced_items *items, const char *start) {
    struct visit_tally *tally = must_allocate(1, sizeof *tally);
    tally->items = *items;
    tally->start = start;
    tally->leaf_at = must_allocate(items->stride, sizeof *tally->leaf_at);
    map_offsets(tally);
    local_trace_open(tally_touch, tally);
    return tally;
}
