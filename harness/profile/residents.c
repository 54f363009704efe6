#include "profile/residents.h"

static inline unsigned granule_shift_for(unsigned line_shift) {
    return (unsigned)size_max(line_shift, 6) - 6;
}

HOT void count_use(const struct residents *residents, struct tally *fetcher, const uint32_t *labels,
                   uint64_t used, unsigned line_shift) {
    unsigned granule_shift = granule_shift_for(line_shift);
    if (USUALLY(fetcher != NULL)) {
        fetcher->now[USED_OF_FETCHED] += (uint64_t)__builtin_popcountll(used) << granule_shift;
        if (fetcher->has_fields) {
            note_line_use(residents->field_use, labels, used);
        }
    }
}

void count_use_of_residents(struct residents *residents) {
    struct core *core = residents->core;
    for (size_t slot = 0; slot < lru_slots(core->levels); slot++) {
        count_use(residents, residents->lines[slot].fetcher, core->data[slot], core->used[slot],
                  residents->model->shifts[0]);
        residents->lines[slot].fetcher = NULL;
        residents->lines[slot].stale = 0;
    }
    forget_hints(core);
}

/* A line that stays in L1 is part of the working set of the first to touch it in each frame. */
void note_first_touch(struct residents *residents, const struct miss *found) {
    struct resident_line *resident = &residents->lines[found->slot];
    struct line_sketch *sketch = sketch_of(residents->tallies, found->cause);
    if (sketch && resident->frame != residents->tallies->frame) {
        sketch_add(sketch,
                   sketch_mark_of((uint32_t)(found->physical >> residents->model->shifts[0])));
    }
    resident->frame = residents->tallies->frame;
}

/* --- Fights. */

/* True if it was not yet counted in this frame as a line of that kind of miss. */
static bool count_line(struct line_owners *owners, struct fight_tally *fight, int kind) {
    bool is_new = !(owners->counted_kinds >> kind & 1);
    owners->counted_kinds |= (uint8_t)(1 << kind);
    fight->now[FALSE_LINES + kind] += is_new;
    return is_new;
}

/* It counts as false sharing until the thread uses a byte that the other had written. */
static void note_lost_line(struct residents *residents, struct tally *loser,
                           const struct miss *miss) {
    struct line_owners *owners = miss->taken;
    const struct tallies *tallies = residents->tallies;
    bool is_same_frame = owners->frame == (uint16_t)tallies->frame;
    unsigned earlier = is_same_frame && owners->team == tallies->team ? owners->transfers : 0;
    unsigned line_shift = residents->model->shifts[0];
    loser->now[COHERENCE_MISSES]++;
    loser->last_call->now[COHERENCE_MISSES]++;
    owners->frame = (uint16_t)tallies->frame;
    owners->team = tallies->team;
    owners->counted_kinds = is_same_frame ? owners->counted_kinds : 0;
    owners->transfers = (uint8_t)size_min(earlier + 1, LEAST_TRANSFERS);
    if (owners->transfers == LEAST_TRANSFERS) {
        struct fight_tally *fight = fight_tally_for(
            residents->tallies,
            (struct fighter){loser, residents->core->number,
                             miss->address & (((size_t)1 << line_shift) - 1)},
            (struct fighter){owners->writer, owners->writing_core,
                             (size_t)owners->first_written << granule_shift_for(line_shift)});
        fight->line = (uint32_t)(miss->physical >> line_shift);
        fight->now[FALSE_MISSES]++;
        struct resident_line *resident = &residents->lines[miss->slot];
        resident->stale = owners->written;
        resident->fight = fight;
        resident->owners = owners;
        resident->is_first_false = count_line(owners, fight, FALSE_MISSES);
    }
}

void keep_coherent(struct residents *residents, size_t slot, uint64_t used, uint64_t stored,
                   const struct tally *writer) {
    struct resident_line *resident = &residents->lines[slot];
    if (used & resident->stale) {
        resident->fight->now[FALSE_MISSES]--;
        resident->fight->now[TRUE_MISSES]++;
        resident->fight->now[FALSE_LINES] -= resident->is_first_false;
        resident->owners->counted_kinds &= (uint8_t) ~(resident->is_first_false << FALSE_MISSES);
        count_line(resident->owners, resident->fight, TRUE_MISSES);
        resident->stale = 0;
    }
    if (stored & ~residents->core->written[slot]) {
        announce_store(residents->model, residents->core, slot, stored, writer);
    }
}

/* --- Misses. */

HOT void count_misses(struct residents *residents, size_t count, unsigned line_shift) {
    struct touched_line {
        struct line_sketch *sketch;
        struct sketch_mark mark;
    } touched[MOST_WAITING_MISSES], *next = touched;
    struct tallies *tallies = residents->tallies;
    const uint64_t frame = tallies->frame;
    for (const struct miss *miss = residents->core->waiting, *end = miss + count; miss < end;
         miss++) {
        struct tally *tally = miss->cause;
        struct resident_line *resident = &residents->lines[miss->slot];
        count_use(residents, resident->fetcher, miss->evicted_data, miss->evicted_used, line_shift);
        resident->fetcher = tally;
        resident->frame = frame;
        resident->stale = 0;
        struct call_tally *call = call_tally_of(tallies, tally, miss->caller);
        size_t kind = MISSES + (miss->missed_levels - 1) * PATTERN_COUNT + miss->pattern;
        tally->now[kind]++;
        call->now[kind]++;
        tally->now[TLB_MISSES] += miss->missed_tlb;
        call->now[TLB_MISSES] += miss->missed_tlb;
        struct line_sketch *sketch = sketch_of(tallies, tally);
        if (sketch) {
            *next = (struct touched_line){sketch,
                                          sketch_mark_of((uint32_t)(miss->physical >> line_shift))};
            __builtin_prefetch(&sketch->ranks[next++->mark.place], 1, 0);
        }
        if (!USUALLY(!miss->taken)) {
            note_lost_line(residents, tally, miss);
        }
    }
    for (const struct touched_line *line = touched; line < next; line++) {
        sketch_add(line->sketch, line->mark);
    }
}

WITH_AVX2 static void count_usual_misses(struct residents *residents, size_t count) {
    count_misses(residents, count, USUAL_LINE_SHIFT);
}

void finish_misses(struct residents *residents) {
    struct model *model = residents->model;
    if (next_miss(residents->core) == residents->core->waiting) {
        return;
    }
    size_t count = serve_misses(model, residents->core);
    residents->tallies->misses += count;
    if (model->is_usual) {
        count_usual_misses(residents, count);
    } else {
        count_misses(residents, count, model->shifts[0]);
    }
}
