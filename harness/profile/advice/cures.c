#include "profile/advice/cures.h"

#include "base/text.h"
#include "profile/advice/layout_cures.h"
#include "profile/advice/walks.h"
#include "profile/residents.h"

enum { LEAST_BLOCKS = 16, WIDEST_GAP = 1 << 20, WORD_BYTES = 4 };
enum { START_IN_LINE = 16 }; /* of a new array, as of a large block from malloc */
/* Further apart than the copies of any data reach. */
#define BETWEEN_COPIES (UINT64_C(1) << 31)

/* --- Proposals. */

static void find_span(struct proposal *proposal) {
    struct cure *blank = &proposal->blank;
    uint64_t low = UINT64_MAX, high = 0;
    FOR_EACH_RECORDED(access, proposal->bursts) {
        const struct access_kind *kind = kind_of(proposal->bursts, access);
        if (is_suspect(blank->suspect, kind) && kind->origin == blank->suspect.costliest->origin) {
            low = size_min(low, access->address);
            high = size_max(high, access->address + access->bytes);
        }
    }
    blank->start = low - low % SMALL_PAGE;
    blank->span = high - low;
}

static void propose_prefetching(struct proposal *proposal) {
    const struct access_kind *costliest = proposal->blank.suspect.costliest;
    size_t accesses = 0, early = 0;
    FOR_EACH_RECORDED(access, proposal->bursts) {
        bool is_here = kind_of(proposal->bursts, access) == costliest;
        accesses += is_here;
        early += is_here && access->is_known_early;
    }
    if (2 * early > accesses) {
        add_cure(proposal, CURE_PREFETCH, costliest->type ? costliest->type->bytes : 0, 0);
    }
}

/* The blocks keep their order, and room is left for those that no burst has. */
static void propose_pooling(struct proposal *proposal) {
    const struct origin *origin = proposal->blank.suspect.costliest->origin;
    if (origin->most_blocks < LEAST_BLOCKS) {
        return;
    }
    struct cure *cure = add_cure(
        proposal, CURE_POOL, 0, round_up(origin->most_bytes / origin->most_blocks, sizeof(void *)));
    LIST_OF(uint64_t) starts = {0};
    FOR_EACH_RECORDED(access, proposal->bursts) {
        uint64_t start = access->address - access->block_offset;
        if (access->block_offset != NO_OFFSET &&
            is_cured(cure, kind_of(proposal->bursts, access)) && !map_find(&cure->places, start)) {
            map_put(&cure->places, start, cure);
            *LIST_APPEND(proposal->arena, starts) = start;
        }
    }
    LIST_SORT(starts, compare_u64);
    uint64_t *places = arena_allocate(proposal->arena, starts.count + 1, sizeof *places), span = 0;
    for (size_t i = 1; i < starts.count; i++) {
        places[i] = span += size_min(starts.items[i] - starts.items[i - 1], WIDEST_GAP);
    }
    cure->bytes =
        starts.count > 0
            ? span / (starts.count > origin->most_blocks ? starts.count : origin->most_blocks)
            : 0;
    if (starts.count < LEAST_BLOCKS || cure->bytes <= cure->new_bytes) {
        map_free(&cure->places);
        proposal->cures.count--;
        return;
    }
    for (size_t i = 0; i < starts.count; i++) {
        places[i] = i == 0 ? 0
                           : size_max(places[i] / cure->bytes * cure->new_bytes,
                                      places[i - 1] + cure->new_bytes);
        map_put(&cure->places, starts.items[i], &places[i]);
    }
}

static void propose_for_threads(struct proposal *proposal, enum cure_kind kind,
                                unsigned line_shift) {
    struct hash_map contested = {0};
    FOR_EACH(burst, *proposal->bursts) {
        struct hash_map transfers = {0};
        FOR_EACH(access, *burst) {
            if (!access->outcome.was_taken ||
                !is_suspect(proposal->blank.suspect, kind_of(proposal->bursts, access))) {
                continue;
            }
            uint64_t line = access->address >> line_shift;
            size_t *count = map_find(&transfers, line);
            count = count ? count
                          : map_put(&transfers, line,
                                    arena_allocate(proposal->arena, 1, sizeof *count));
            if (++*count == LEAST_TRANSFERS) {
                map_put(&contested, line, count);
            }
        }
        map_free(&transfers);
    }
    if (contested.count > 0) {
        add_cure(proposal, kind, 0, 0)->places = contested;
    }
}

cure_list propose_cures(const struct bursts *bursts, struct suspect suspect, bool has_fights,
                        unsigned line_shift, struct arena *arena) {
    struct proposal proposal = {bursts, arena, {.suspect = suspect}};
    if (has_fights) {
        propose_for_threads(&proposal, CURE_PAD_APART, line_shift);
        propose_for_threads(&proposal, CURE_COPY_FOR_EACH_THREAD, line_shift);
    }
    find_span(&proposal);
    struct walk walk = find_walk(bursts, suspect.costliest);
    size_t line_bytes = (size_t)1 << line_shift;
    if (walk.stride > 0 && walk.stride % (2 * line_bytes) == 0) {
        add_cure(&proposal, CURE_PAD_ROWS, walk.stride, walk.stride + line_bytes);
    }
    if (walk.shift > 0) {
        add_cure(&proposal, CURE_SWAP_LOOPS, walk.stride, walk.shift);
    }
    propose_reordering(&proposal);
    propose_keeping_out_of_line(&proposal);
    propose_prefetching(&proposal);
    propose_pooling(&proposal);
    propose_splits(&proposal);
    const struct origin *origin = suspect.costliest->origin;
    if (origin->kind != MEMORY_STACK &&
        size_min(proposal.blank.span, origin->most_bytes) > HUGE_PAGE) {
        add_cure(&proposal, CURE_HUGE_PAGES, size_min(proposal.blank.span, origin->most_bytes),
                 origin->most_bytes / size_max(origin->most_blocks, 1));
    }
    return proposal.cures;
}

/* --- Their effects. */

static struct cured_access moved_to(uint64_t address) {
    return (struct cured_access){address, true};
}

/* To swap the loops is to walk the transposed array in their present order. */
static struct cured_access transpose(const struct cure *cure, uint64_t offset) {
    uint64_t row = offset / cure->bytes, rows = cure->span / cure->bytes + 2;
    uint64_t column = offset % cure->bytes / cure->new_bytes;
    return moved_to((column * rows + row) * cure->new_bytes +
                    offset % cure->bytes % cure->new_bytes);
}

static struct cured_access move_member(const struct cure *cure,
                                       const struct recorded_access *access, size_t offset,
                                       size_t item_bytes) {
    size_t new_offset = offset < cure->bytes ? cure->new_offsets.items[offset] : SIZE_MAX;
    uint64_t item = access->address - offset;
    return new_offset == SIZE_MAX ? (struct cured_access){access->address}
           : cure->kind == CURE_REORDER
               ? moved_to(item + new_offset)
               : moved_to(START_IN_LINE + item / item_bytes * cure->new_bytes + new_offset);
}

static bool is_in_costliest_function(const struct cure *cure, const struct access_kind *kind) {
    const struct code_place *costliest = cure->suspect.costliest->place;
    return kind->place == costliest || (text_equal(kind->place->function, costliest->function) &&
                                        text_equal(kind->place->file, costliest->file));
}

struct cured_access apply_cure(const struct cure *cure, const struct recorded_access *access,
                               const struct access_kind *kind, unsigned line_shift) {
    struct cured_access same = {access->address};
    uint64_t offset = access->address - cure->start;
    if (is_for_threads(cure) ? !map_find(&cure->places, access->address >> line_shift)
                             : !is_cured(cure, kind)) {
        return same;
    }
    switch (cure->kind) {
    case CURE_SWAP_LOOPS:
        return is_in_costliest_function(cure, kind) && offset < cure->span + SMALL_PAGE
                   ? transpose(cure, offset)
                   : same;
    case CURE_PAD_ROWS:
        return moved_to(offset + offset / cure->bytes * (cure->new_bytes - cure->bytes));
    case CURE_REORDER:
    case CURE_SPLIT:
        return move_member(cure, access, access->offset, kind->type->bytes);
    case CURE_KEEP_OUT_OF_LINE:
        return offset < cure->span ? move_member(cure, access, offset % cure->bytes, cure->bytes)
                                   : same;
    case CURE_POOL: {
        const uint64_t *place = map_find(&cure->places, access->address - access->block_offset);
        return place ? moved_to(START_IN_LINE + *place + access->block_offset) : same;
    }
    case CURE_PREFETCH:
        return (struct cured_access){access->address,
                                     .is_prefetched = is_in_costliest_function(cure, kind) &&
                                                      access->is_known_early};
    case CURE_HUGE_PAGES:
        return (struct cured_access){access->address, .is_on_huge_page = true};
    case CURE_PAD_APART:
        return moved_to(access->address / WORD_BYTES << line_shift);
    default:
        return moved_to(access->address + access->thread * BETWEEN_COPIES);
    }
}
