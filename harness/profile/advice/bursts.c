#include "profile/advice/bursts.h"

#include "base/os/pages.h"

#include <string.h>

enum { LARGEST_SMALL_BLOCK = 1024, REACH_OF_A_POINTER = 256 };
/* Once all the room has been used. Else code that never misses would be recorded without end. */
enum { LEAST_MISSES_BETWEEN = 16 };

#define ROOM_BYTES (sizeof(struct recorded_access) * MOST_BURSTS * BURST_ACCESSES)

void bursts_start(struct bursts *bursts, struct memory_map *memory, struct arena *arena) {
    *bursts = (struct bursts){memory, arena, pages_map_table(ROOM_BYTES)};
    for (size_t i = 0; i < MOST_BURSTS; i++) {
        bursts->items[i].items = bursts->room + i * BURST_ACCESSES;
    }
}

void bursts_free(struct bursts *bursts) {
    pages_unmap(bursts->room, ROOM_BYTES);
}

/* Its room is kept for a later one. */
static void drop_burst(struct bursts *bursts, size_t index) {
    struct burst dropped = bursts->items[index];
    memmove(&bursts->items[index], &bursts->items[index + 1],
            (--bursts->count - index) * sizeof dropped);
    bursts->items[bursts->count] = dropped;
}

static size_t most_crowded_burst(const struct bursts *bursts) {
    size_t crowded = 0;
    uint64_t least_gap = UINT64_MAX;
    for (size_t i = 1; i + 1 < bursts->count; i++) {
        uint64_t gap = bursts->items[i + 1].earlier_misses - bursts->items[i - 1].earlier_misses;
        crowded = gap < least_gap ? i : crowded;
        least_gap = size_min(gap, least_gap);
    }
    return crowded;
}

void attend_to_bursts(struct bursts *bursts, uint64_t misses) {
    if (bursts->is_recording) {
        return;
    }
    if (bursts->count == MOST_BURSTS) {
        uint64_t even_gap = (misses - bursts->items->earlier_misses) / MOST_BURSTS;
        if (misses - bursts->items[MOST_BURSTS - 1].earlier_misses <
            size_max(even_gap + even_gap / 2, LEAST_MISSES_BETWEEN)) {
            return;
        }
        drop_burst(bursts, most_crowded_burst(bursts));
    }
    struct burst *burst = &bursts->items[bursts->count++];
    *burst = (struct burst){burst->items, .earlier_misses = misses};
    bursts->is_recording = true;
}

void end_frame_of_bursts(struct bursts *bursts, bool is_counted) {
    for (size_t i = bursts->count; i-- > 0;) {
        struct burst *burst = &bursts->items[i];
        burst->count = burst->counted = is_counted ? burst->count : burst->counted;
        if (!is_counted && burst->count == 0) {
            drop_burst(bursts, i);
        }
    }
    bursts->is_recording &= is_counted;
}

/* --- Accesses. */

void record_miss(struct bursts *bursts, const struct miss *miss) {
    struct line_outcome *outcome = &bursts->outcome;
    outcome->missed_levels = (uint8_t)size_max(outcome->missed_levels, miss->missed_levels);
    outcome->missed_tlb |= miss->missed_tlb;
    outcome->was_prefetched |= miss->pattern == PREFETCHED;
    outcome->is_on_huge_page |= miss->page->is_huge;
    outcome->was_taken |= miss->taken != NULL;
}

static uint32_t number_of_tally(struct bursts *bursts, struct tally *tally) {
    while (!tally->number) {
        tally->number = (uint32_t)bursts->tallies.count;
        *LIST_APPEND(bursts->arena, bursts->tallies) = tally;
    }
    return tally->number;
}

static uint16_t offset_in_struct(struct memory_map *memory, const struct data_type *type,
                                 uint64_t address) {
    if (!type || type->fields.count == 0) {
        return NO_OFFSET;
    }
    uint32_t label = label_at(memory, address);
    if (segment_of(&memory->labels, label)->shape->type != type) {
        return NO_OFFSET;
    }
    struct label_span span = span_of_label(&memory->labels, label, address);
    return span.from + 1 == span.to ? (uint16_t)size_min(span.from, NO_OFFSET) : NO_OFFSET;
}

static bool has_address(const struct memory_block *block, const struct origin *origin,
                        uint64_t address) {
    return block && block->origin == origin && address - block->start < block->bytes;
}

static uint16_t offset_in_small_block(struct bursts *bursts, const struct origin *origin,
                                      uint64_t address) {
    if (origin->kind != MEMORY_HEAP || origin->latest_bytes > LARGEST_SMALL_BLOCK) {
        return NO_OFFSET;
    }
    const struct memory_block **block = &bursts->recent_blocks[address / 32 % RECENT_BLOCKS];
    if (!has_address(*block, origin, address)) {
        *block = block_at(&bursts->memory->blocks, address);
    }
    return has_address(*block, origin, address) && (*block)->bytes <= LARGEST_SMALL_BLOCK
               ? (uint16_t)(address - (*block)->start)
               : NO_OFFSET;
}

static bool is_known_early(const struct bursts *bursts, uint64_t address) {
    bool found = false;
    for (size_t i = 0; i < size_min(bursts->early_count, EARLY_POINTERS); i++) {
        found |= (uint32_t)address - bursts->early_pointers[i] < REACH_OF_A_POINTER;
    }
    return found;
}

/* Small variables on the stack stay in L1 under any cure, so they only count as steps. */
void record_touch(struct bursts *bursts, const struct touch *touch, const struct charge *charge,
                  size_t thread) {
    struct memory_map *memory = bursts->memory;
    struct burst *burst = &bursts->items[bursts->count - 1];
    while (bursts->sites.count <= touch->site->number) {
        LIST_APPEND(bursts->arena, bursts->sites);
    }
    bool is_early = is_known_early(bursts, touch->address);
    for (size_t i = 0; i < charge->count && burst->count < BURST_ACCESSES; i++) {
        const struct access_kind *kind = &charge->tallies[i]->key.kind;
        uint64_t address = touch->address + touch->accesses[i].offset;
        bursts->steps++;
        if (kind->type != memory->locals->type) {
            burst->items[burst->count++] = (struct recorded_access){
                address,
                (uint32_t)touch->base,
                touch->accesses[i].bytes == sizeof(uint64_t) ? (uint32_t)touch->loaded : 0,
                number_of_tally(bursts, charge->tallies[i]),
                touch->accesses[i].bytes,
                touch->site->number,
                (uint8_t)thread,
                offset_in_struct(memory, kind->type, address),
                offset_in_small_block(bursts, kind->origin, address),
                (uint16_t)size_min(bursts->steps, UINT16_MAX),
                bursts->outcome,
                is_early};
            bursts->steps = 0;
        }
    }
    if (touch->loaded && !is_early &&
        keeps_stride(&bursts->sites.items[touch->site->number], touch->address)) {
        bursts->early_pointers[bursts->early_count++ % EARLY_POINTERS] = (uint32_t)touch->loaded;
    }
    bursts->outcome = (struct line_outcome){0};
    bursts->is_recording = burst->count < BURST_ACCESSES;
}

void finish_bursts(struct bursts *bursts, unsigned line_shift) {
    FOR_EACH(burst, *bursts) {
        struct hash_map firsts = {0};
        FOR_EACH(access, *burst) {
            struct line_outcome own = access->outcome;
            const struct line_outcome *first = map_find(&firsts, access->address >> line_shift);
            if (first) {
                access->outcome = *first;
            } else {
                map_put(&firsts, access->address >> line_shift, &access->outcome);
            }
            access->outcome.missed_tlb |= own.missed_tlb;
            access->outcome.was_taken = own.was_taken;
        }
        map_free(&firsts);
    }
}
