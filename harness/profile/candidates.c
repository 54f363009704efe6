#include "profile/candidates.h"

#include "base/storage.h"
#include "base/text.h"

/* As in `vertex[3].x`. Further away, it is more likely something else that follows a header. */
enum { NEIGHBOURS_BEFORE = 4, NEIGHBOURS_AFTER = 8 };

void add_stride(struct displacement *displacement, int64_t stride) {
    uint64_t size = stride < 0 ? -(uint64_t)stride : (uint64_t)stride, *at = displacement->strides;
    while (at < &displacement->strides[MOST_STRIDES - 1] && *at && *at != size) {
        at++;
    }
    *at = greatest_common_divisor(*at, size);
}

/* Drops those that lead from one such object to the same place in another. Returns if any is left.
 */
static bool drop_whole_strides(struct displacement *place, size_t bytes) {
    bool has_any = false;
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        place->strides[i] = bytes > 0 && place->strides[i] % bytes == 0 ? 0 : place->strides[i];
        has_any |= place->strides[i] > 0;
    }
    return has_any;
}

/* Without a type if a stride leads from one field to another. */
struct settled_part settle_candidate(const struct candidate *candidate) {
    struct displacement place = candidate->place;
    struct type_part part = {candidate->type, (size_t)place.offset}, holder = part;
    bool is_in_array = false;
    while (part.offset >= part.type->bytes || element_of(part.type) ||
           drop_whole_strides(&place, part.type->bytes)) {
        holder = is_users_struct(part.type) && !is_in_array ? part : holder;
        is_in_array |= element_of(part.type) != NULL;
        if (!step_into(&part)) {
            bool fits = is_in_array || !is_users_struct(candidate->type);
            return (struct settled_part){fits ? holder : (struct type_part){0}};
        }
    }
    bool is_in_holder = part.type != candidate->type && !is_users_struct(part.type) &&
                        is_users_struct(holder.type) && holder.offset < holder.type->bytes;
    return is_in_holder ? (struct settled_part){is_in_array ? holder : (struct type_part){0}}
                        : (struct settled_part){part, true};
}

static bool starts_a_number(const struct candidate *candidate) {
    struct type_part part = {candidate->type, (size_t)candidate->place.offset};
    while (part.offset > 0 && step_into(&part)) {
    }
    return part.offset == 0;
}

/* Then the pointer has been cast, as from a header to the struct that starts with it. */
static bool is_in_hole(const struct candidate *candidate) {
    return bare_type(candidate->type)->kind == DEBUG_STRUCT &&
           !step_into(&(struct type_part){candidate->type, (size_t)candidate->place.offset});
}

/* Such a struct is more likely the header of a larger one than an item of an array. */
static bool is_link(const struct debug_type *type) {
    const struct debug_type *bare = bare_type(type);
    bool found = bare->has_virtuals;
    FOR_EACH(member, bare->members) {
        const struct debug_type *pointer = bare_type(member->type);
        found |= pointer->kind == DEBUG_POINTER && bare_type(pointer->target)->id == bare->id;
    }
    return found;
}

static bool bring_within(struct candidate *candidate) {
    int64_t bytes = (int64_t)candidate->type->bytes, offset = candidate->place.offset;
    if (offset >= 0 &&
        (offset < bytes || step_into(&(struct type_part){candidate->type, offset}))) {
        return true;
    }
    bool is_walked = bare_type(candidate->type)->members.count == 0;
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        is_walked |= candidate->place.strides[i] && candidate->place.strides[i] % bytes == 0;
    }
    candidate->place.offset = (offset % bytes + bytes) % bytes;
    candidate->is_guess |= !is_walked;
    return candidate->is_sure &&
           (is_walked || (!is_link(candidate->type) && offset >= -NEIGHBOURS_BEFORE * bytes &&
                          offset < NEIGHBOURS_AFTER * bytes && starts_a_number(candidate)));
}

static bool is_better_name(struct data_name a, struct data_name b) {
    return a.kind != b.kind ? a.kind > b.kind : a.depth < b.depth;
}

static void keep_candidate(struct candidates *candidates, struct candidate candidate) {
    struct candidate *smallest = candidates->items;
    for (struct candidate *old = smallest; old < candidates->items + candidates->count; old++) {
        if (old->place.offset == candidate.place.offset && old->is_guess == candidate.is_guess &&
            is_same_type(old->type, candidate.type)) {
            bool is_better = old->is_sure != candidate.is_sure
                                 ? candidate.is_sure
                                 : is_better_name(candidate.name, old->name);
            bool is_declared = old->is_declared || candidate.is_declared;
            *old = is_better ? candidate : *old;
            old->is_declared = is_declared;
            return;
        }
        smallest = old->type->bytes < smallest->type->bytes ? old : smallest;
    }
    if (candidates->count < MOST_CANDIDATES) {
        candidates->items[candidates->count++] = candidate;
    } else if (candidate.is_sure || smallest->type->bytes < candidate.type->bytes) {
        *smallest = candidate;
    }
}

void add_candidate(struct candidates *candidates, struct candidate candidate) {
    while (candidate.type && element_of(candidate.type)) {
        int64_t bytes = (int64_t)element_of(candidate.type)->bytes;
        candidate.type = element_of(candidate.type);
        candidate.place.offset = (candidate.place.offset % bytes + bytes) % bytes;
    }
    /* In `unit->items[i - 1]`, the offset is one stride before the array. */
    for (size_t i = 0; candidate.type && candidate.type->bytes > 0 && i <= MOST_STRIDES; i++) {
        struct candidate tried = candidate;
        uint64_t bias = i > 0 ? candidate.place.strides[i - 1] : 0;
        tried.place.offset += (int64_t)bias;
        if ((i == 0 || bias > 1) && bring_within(&tried) && !is_in_hole(&tried) &&
            settle_candidate(&tried).part.type) {
            keep_candidate(candidates, tried);
            return;
        }
    }
}

static bool holds_candidate(const struct candidate *outer, const struct candidate *inner) {
    size_t from = (size_t)outer->place.offset, inner_from = (size_t)inner->place.offset;
    return holds_type((struct type_span){outer->type, from, from + 1},
                      (struct type_span){inner->type, inner_from, inner_from + 1}, false);
}

/* Whether the function has gone on to use a struct's memory for an array of numbers, as after the
 * reset of an arena. Bytes prove nothing, since any memory may be seen as those. */
static bool is_reused_for(const struct candidate *old, const struct candidate *numbers) {
    bool leaves_struct = false;
    for (size_t i = 0; i < MOST_STRIDES; i++) {
        leaves_struct |= numbers->place.strides[i] >= old->type->bytes;
    }
    return leaves_struct && numbers->is_sure && numbers->type->bytes > 1 &&
           bare_type(numbers->type)->members.count == 0 && old->name.kind == LOCAL_NAME &&
           old->name.function == numbers->name.function && old->name.line < numbers->name.line;
}

/* A variable from elsewhere in the function may be a cast that is made on another path. */
static bool is_doubtful(const struct candidates *candidates, const struct candidate *candidate) {
    bool found = false;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *other = &candidates->items[i];
        if (other == candidate || other->is_guess) {
            continue;
        }
        bool is_struct = is_users_struct(other->type), holds = holds_candidate(candidate, other);
        found |= is_users_struct(candidate->type) && is_reused_for(candidate, other);
        if (candidate->is_guess) {
            found |= !is_struct || !holds;
        } else if (candidate->is_sure) { /* but it has been cast to the other */
            found |= is_struct && other->is_declared && !candidate->is_declared && !holds;
        } else if (is_struct) {
            found |= other->is_sure ? other->place.offset == candidate->place.offset || !holds
                                    : !holds && !holds_candidate(other, candidate);
        }
    }
    return found;
}

static bool is_better(const struct candidate *a, const struct candidate *b) {
    if (is_users_struct(a->type) != is_users_struct(b->type)) {
        return is_users_struct(a->type);
    }
    bool are_numbers = bare_type(a->type)->members.count + bare_type(b->type)->members.count == 0;
    if (are_numbers && a->is_sure == b->is_sure && (a->type->bytes == 1) != (b->type->bytes == 1)) {
        return b->type->bytes == 1; /* as an arena's bytes, of which the other is a part */
    }
    return !are_numbers && a->type->bytes != b->type->bytes ? a->type->bytes > b->type->bytes
           : a->is_sure != b->is_sure                       ? a->is_sure
                                                            : is_better_name(a->name, b->name);
}

const struct candidate *best_candidate(const struct candidates *candidates) {
    const struct candidate *best = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *next = &candidates->items[i];
        best = (!best || is_better(next, best)) && !is_doubtful(candidates, next) ? next : best;
    }
    return best;
}

struct data_name name_of_items(struct data_name name, struct arena *arena) {
    name.text = name.text ? arena_format(arena, "%s[]", name.text) : NULL;
    return name;
}

struct type_part leaf_of_candidate(const struct candidate *candidate, struct data_name *name,
                                   struct arena *arena) {
    struct type_part part = {candidate->type, (size_t)candidate->place.offset};
    const char *owner = NULL, *path = NULL;
    for (const struct debug_type *outer = part.type; step_into(&part); outer = part.type) {
        if (path && element_of(outer)) {
            path = arena_format(arena, "%s[]", path);
        } else if (part.member) {
            owner = text_or(owner, text_or(bare_type(outer)->name, outer->name));
            path = path ? arena_format(arena, "%s.%s", path, part.member) : part.member;
        }
    }
    *name = candidate->name;
    if (path && owner) {
        *name = (struct data_name){LASTING_NAME, arena_format(arena, "%s::%s", owner, path)};
    } else if (path && name->text) {
        name->text = arena_format(arena, "%s.%s", name->text, path);
    }
    return part;
}
