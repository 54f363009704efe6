#include "layout/visit_tally.h"

#include <string.h>

enum { MOST_BYTES = 32 << 20, STACK_REACH = 1 << 20 };

static void note_stray(struct visit_tally *tally, enum stray_access stray, size_t leaf,
                       int32_t site) {
    if (tally->stray == STRAY_NONE) {
        tally->stray = stray;
        tally->stray_leaf = leaf;
        tally->stray_site = site;
    }
}

static void note_field(struct visit_tally *tally, struct visited_item *visited,
                       struct tapped_access access) {
    size_t offset = access.address - (uintptr_t)visited->start;
    if (offset < tally->item->root.bytes) {
        note_stray(tally, tally->allows_whole_item ? STRAY_NONE : STRAY_WHOLE_ITEM, 0, access.site);
        return;
    }
    uint16_t leaf = tally->leaf_at[offset];
    const struct item_field *field = tally->item->leaves.items[leaf];
    size_t start = offset - tally->offsets[leaf];
    /* A compiler may load bit-fields in a wider unit than they fill. */
    if (start >= field->bytes || (start + access.bytes > field->bytes && field->member)) {
        note_stray(tally, STRAY_PAST_FIELD, leaf, access.site);
        return;
    }
    if (!has_leaf(&visited->touched, leaf)) {
        add_leaf(&visited->touched, leaf);
        visited->leaves[visited->leaf_count++] = leaf;
        visited->low[leaf] = visited->high[leaf] = (uint32_t)start;
    }
    visited->low[leaf] = (uint32_t)size_min(visited->low[leaf], start);
    visited->high[leaf] =
        (uint32_t)size_max(visited->high[leaf], size_min(start + access.bytes, field->bytes));
    add_leaf(access.is_store ? &visited->written : &visited->read, leaf);
}

static void note_access(struct visit_tally *tally, struct tapped_access access) {
    for (size_t i = 0; i < COUNT_OF(tally->visited); i++) {
        if (tally->visited[i].start &&
            access.address - (uintptr_t)tally->visited[i].start < tally->stride) {
            note_field(tally, &tally->visited[i], access);
            return;
        }
    }
    if (access.address - (uintptr_t)(tally->items - tally->stride) <
        (tally->count + 2) * tally->stride) {
        note_stray(tally, STRAY_OTHER_ITEM, 0, access.site);
    }
    tally->uses_other_memory |=
        access.address - ((uintptr_t)__builtin_frame_address(0) - STACK_REACH) >
        (uintptr_t)2 * STACK_REACH;
}

struct draining {
    struct visit_tally *tally;
    struct tap *tap;
};

static void drain(void *context) {
    const struct draining *draining = context;
    struct tap *tap = draining->tap;
    for (size_t i = 0; i < tap->count; i++) {
        if (touches_memory(tap->accesses[i])) {
            note_access(draining->tally, tap->accesses[i]);
        }
    }
    draining->tally->accesses += tap->count;
    tap->count = 0;
}

static void map_offsets(struct visit_tally *tally, const struct layout_array *array,
                        const struct probe_functions *functions) {
    size_t mapped = 0;
    for (size_t i = 0; i < array->fields.count; i++) {
        const struct item_field *field = array->fields.items[i].field;
        size_t end = functions->offset(i) + field->bytes;
        tally->offsets[field->first_leaf] = functions->offset(i);
        end = i + 1 < array->fields.count ? (end + functions->offset(i + 1)) / 2 : tally->stride;
        for (; mapped < end; mapped++) {
            tally->leaf_at[mapped] = (uint16_t)field->first_leaf;
        }
    }
}

struct visit_tally *visit_tally_create(const struct item *item, const struct item_layout *probe,
                                       const struct probe_functions *functions, size_t most_items,
                                       struct tap *tap) {
    struct visit_tally *tally = must_allocate(1, sizeof *tally);
    tally->item = item;
    tally->stride = functions->offset(probe->arrays.items->fields.count);
    tally->count = size_min(most_items, MOST_BYTES / tally->stride);
    char *block = must_allocate((tally->count + 2) * tally->stride + SMALL_PAGE, 1);
    tally->items = block + (0 - (uintptr_t)block) % SMALL_PAGE + tally->stride;
    tally->earlier = must_allocate(tally->count, tally->stride);
    tally->leaf_at = must_allocate(tally->stride, sizeof *tally->leaf_at);
    map_offsets(tally, probe->arrays.items, functions);
    tap->count = 0;
    tap->drain = drain;
    tap->context = must_copy(&(struct draining){tally, tap}, 1, sizeof(struct draining));
    return tally;
}

void begin_visit(struct visit_tally *tally, char *first, char *second) {
    for (size_t i = 0; i < COUNT_OF(tally->visited); i++) {
        struct visited_item *visited = &tally->visited[i];
        visited->start = i == 0 ? first : second;
        visited->touched = visited->read = visited->written = (struct leaf_set){{0}};
        visited->leaf_count = 0;
    }
}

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

static void count_visit(struct visit_tally *tally, const struct visited_item *visited,
                        struct system_usage *usage) {
    for (size_t i = 0; i < visited->leaf_count; i++) {
        size_t leaf = visited->leaves[i];
        size_t bytes = visited->high[leaf] - visited->low[leaf];
        const char *now = visited->start + tally->offsets[leaf] + visited->low[leaf];
        char *before = tally->earlier + (now - tally->items);
        bool is_written = has_leaf(&visited->written, leaf) || memcmp(before, now, bytes) != 0;
        memcpy(before, now, bytes);
        if (usage) {
            usage->leaves[leaf].touches++;
            usage->leaves[leaf].reads += has_leaf(&visited->read, leaf);
            usage->leaves[leaf].writes += is_written;
            usage->leaves[leaf].bytes += (double)bytes;
            usage->has_effect |= is_written;
        }
    }
    if (usage) {
        count_kind(usage, &visited->touched);
        usage->has_effect |= tally->uses_other_memory;
    }
}

void end_visit(struct visit_tally *tally, struct tap *tap, struct system_usage *usage) {
    tap->drain(tap->context);
    for (size_t i = 0; i < COUNT_OF(tally->visited) && tally->visited[i].start; i++) {
        count_visit(tally, &tally->visited[i], usage);
    }
    tally->uses_other_memory = false;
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
    return visits;
}
