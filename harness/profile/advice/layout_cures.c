#include "profile/advice/layout_cures.h"

#include "base/text.h"
#include "profile/type_parts.h"

#include <math.h>
#include <string.h>

enum { LEAST_ITEMS = 16, MOST_MEMBERS_TO_MOVE = 16, LARGEST_ITEM = NO_OFFSET };
/* Of the accesses to the hottest member, or of the visits to an item. */
#define RARE_SHARE 0.1
#define VERY_RARE_SHARE 0.01
/* Of the bytes. With more, a split would gain only by the order of its members. */
#define MOST_HOT_SHARE 0.67

/* As it is declared. The fields of a nested struct move together. */
struct member {
    const char *name;
    size_t offset, bytes;
    double heat; /* the accesses to its hottest field */
};

typedef LIST_OF(struct member) member_list;

static bool has_movable_members(const struct data_type *type) {
    return type && type->fields.count > 1 && !type->has_elements && type->bytes <= LARGEST_ITEM;
}

static int as_declared(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int hottest_first(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    return a->heat != b->heat ? (a->heat < b->heat) - (a->heat > b->heat) : as_declared(a, b);
}

/* A vtable pointer comes first, since it cannot move. */
static member_list members_by_heat(const struct proposal *proposal) {
    const struct data_type *type = proposal->blank.suspect.family;
    double *accesses = arena_allocate(proposal->arena, type->fields.count, sizeof *accesses);
    FOR_EACH_RECORDED(access, proposal->bursts) {
        if (access->offset < type->bytes &&
            is_suspect(proposal->blank.suspect, kind_of(proposal->bursts, access))) {
            size_t last = field_at(type, access->offset + access->bytes - 1U);
            for (size_t i = field_at(type, access->offset); i <= last; i++) {
                accesses[i]++;
            }
        }
    }
    member_list members = {0};
    struct member *member = NULL;
    FOR_EACH(field, type->fields) {
        const char *name =
            arena_format(proposal->arena, "%.*s", (int)strcspn(field->name, "."), field->name);
        if (!member || !text_equal(member->name, name)) {
            member = LIST_APPEND(proposal->arena, members);
            *member = (struct member){name, field->offset};
        }
        member->bytes = field->offset + field->bytes - member->offset;
        member->heat = fmax(member->heat, accesses[field - type->fields.items]);
    }
    assert(members.items);
    size_t fixed = bare_type(type->source)->has_virtuals;
    qsort(members.items + fixed, members.count - fixed, sizeof *members.items, hottest_first);
    return members;
}

/* Those with at least that share of the hottest one's accesses. */
static size_t count_hot(const member_list *members, double least_share) {
    double most = fmax(members->items->heat, members->items[members->count > 1].heat);
    size_t count = 1;
    while (count < members->count && members->items[count].heat >= fmax(least_share * most, 1)) {
        count++;
    }
    return count;
}

static void leave_all_behind(struct cure *cure, struct arena *arena) {
    while (cure->new_offsets.count < cure->bytes) {
        *LIST_APPEND(arena, cure->new_offsets) = SIZE_MAX;
    }
}

/* Lays out the first `count`, and names the first `hot`, which give the cure its new size. */
static void lay_out(struct cure *cure, const member_list *members, size_t count, size_t hot,
                    struct arena *arena) {
    leave_all_behind(cure, arena);
    size_t end = 0, widest = 1;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &members->items[i];
        size_t alignment = (member->offset | member->bytes | sizeof(void *));
        alignment &= -alignment;
        end = round_up(end, alignment);
        for (size_t byte = 0; byte < member->bytes; byte++) {
            cure->new_offsets.items[member->offset + byte] = end++;
        }
        if (i < hot) {
            widest = size_max(widest, alignment);
            cure->new_bytes = round_up(end, widest);
        }
        if (i < hot && !text_equal(member->name, "vtable")) {
            *LIST_APPEND(arena, cure->members) = member->name;
        }
    }
}

/* Only the members that the finding names may move, or the user could not repeat the replay. */
void propose_reordering(struct proposal *proposal) {
    const struct data_type *type = proposal->blank.suspect.family;
    member_list members = has_movable_members(type) ? members_by_heat(proposal) : (member_list){0};
    size_t hot = members.count > 1 ? count_hot(&members, RARE_SHARE) : members.count;
    if (hot < members.count) {
        size_t moved =
            size_max(hot, size_min(count_hot(&members, VERY_RARE_SHARE), MOST_MEMBERS_TO_MOVE));
        qsort(members.items + moved, members.count - moved, sizeof *members.items, as_declared);
        struct cure *cure = add_cure(proposal, CURE_REORDER, type->bytes, 0);
        lay_out(cure, &members, members.count, moved, proposal->arena);
        proposal->cures.count -= cure->members.count < 2;
    }
}

/* An item with a block of its own stays as far from the next, however small it gets. */
void propose_splits(struct proposal *proposal) {
    static const double least_shares[] = {VERY_RARE_SHARE, RARE_SHARE, 0.5};
    const struct data_type *type = proposal->blank.suspect.family;
    const struct origin *origin = proposal->blank.suspect.costliest->origin;
    if (!has_movable_members(type) || proposal->blank.span < LEAST_ITEMS * type->bytes ||
        (origin->kind == MEMORY_HEAP && origin->latest_bytes < 2 * type->bytes)) {
        return;
    }
    member_list members = members_by_heat(proposal);
    size_t last_count = members.count;
    for (size_t i = 0; i < COUNT_OF(least_shares); i++) {
        size_t count = count_hot(&members, least_shares[i]);
        if (count < last_count) {
            struct cure *cure = add_cure(proposal, CURE_SPLIT, type->bytes, 0);
            lay_out(cure, &members, count, count, proposal->arena);
            proposal->cures.count -= cure->members.count == 0 ||
                                     (double)cure->new_bytes > MOST_HOT_SHARE * (double)cure->bytes;
        }
        last_count = count;
    }
}

/* --- One large member or alternative. */

struct large_part {
    const char *name; /* NULL if there is none */
    size_t offset, bytes;
    size_t kept; /* the bytes that a pointer or another alternative still needs */
};

static void find_large_part(struct large_part *part, const struct debug_type *type,
                            struct arena *arena) {
    const struct debug_type *bare = bare_type(type);
    const struct debug_member *largest = bare->members.items;
    FOR_EACH(member, bare->members) {
        largest = member->type->bytes > largest->type->bytes ? member : largest;
    }
    FOR_EACH(member, bare->members) {
        bool is_alternative = bare->kind == DEBUG_UNION && member != largest;
        part->kept = size_max(part->kept, is_alternative ? member->type->bytes : 0);
    }
    if (!largest) {
        return;
    }
    const struct debug_type *inner = bare_type(largest->type);
    part->offset += largest->bit_offset / 8;
    part->bytes = largest->type->bytes;
    part->name = !bare->is_from_library && largest->name
                     ? largest->name
                     : type_title(inner->stored ? inner->stored : largest->type, true, arena);
    if (!inner->stored && !element_of(inner) &&
        (inner->kind == DEBUG_UNION || (inner->is_from_library && bare->is_from_library))) {
        find_large_part(part, inner, arena);
    }
}

static bool is_seldom_visited(const struct proposal *proposal, const struct cure *cure) {
    size_t visits = 0, rare_visits = 0;
    uint64_t item = UINT64_MAX, rare_item = UINT64_MAX;
    FOR_EACH_RECORDED(access, proposal->bursts) {
        uint64_t offset = access->address - cure->start;
        if (offset < cure->span && is_cured(cure, kind_of(proposal->bursts, access))) {
            visits += offset / cure->bytes != item;
            item = offset / cure->bytes;
            if (cure->new_offsets.items[offset % cure->bytes] == SIZE_MAX) {
                rare_visits += item != rare_item;
                rare_item = item;
            }
        }
    }
    return (double)rare_visits < RARE_SHARE * (double)visits;
}

/* The items are the whole of the latest block, since an alternative's offset tells nothing. */
void propose_keeping_out_of_line(struct proposal *proposal) {
    const struct origin *origin = proposal->blank.suspect.costliest->origin;
    const struct debug_type *item = NULL;
    FOR_EACH(tally, proposal->bursts->tallies) {
        const struct data_type *type = (*tally)->key.kind.type;
        const struct debug_type *own = !type ? NULL : type->source ? type->source : type->item;
        if (own && (*tally)->key.kind.origin == origin && (!item || own->bytes > item->bytes)) {
            item = own;
        }
    }
    if (!item || item->bytes > LARGEST_ITEM || origin->latest_bytes % item->bytes != 0 ||
        origin->latest_bytes < LEAST_ITEMS * item->bytes) {
        return;
    }
    struct large_part part = {.kept = sizeof(void *)};
    find_large_part(&part, item, proposal->arena);
    if (!part.name || part.bytes < part.kept + item->bytes / 2) {
        return;
    }
    size_t removed = part.bytes - part.kept;
    struct cure *cure = add_cure(proposal, CURE_KEEP_OUT_OF_LINE, item->bytes,
                                 round_up(item->bytes - removed, sizeof(void *)));
    cure->start = origin->latest_start;
    cure->span = origin->latest_bytes;
    *LIST_APPEND(proposal->arena, cure->members) = part.name;
    for (size_t offset = 0; offset < item->bytes; offset++) {
        *LIST_APPEND(proposal->arena, cure->new_offsets) = offset < part.offset + part.kept ? offset
                                                           : offset < part.offset + part.bytes
                                                               ? SIZE_MAX
                                                               : offset - removed;
    }
    proposal->cures.count -= !is_seldom_visited(proposal, cure);
}
