#include "profile/advice/replay.h"

#include "profile/advice/cures.h"

/* Each burst has addresses of its own, so that it finds nothing of the others in the caches. So
 * have moved data, and data on huge pages. */
enum { FOLDED_BITS = 38, MOVED_BIT = FOLDED_BITS, BURST_SHIFT, HUGE_BIT = BURST_SHIFT + 5 };

_Static_assert(MOST_BURSTS <= 1 << (HUGE_BIT - BURST_SHIFT), "a burst's number must fit");

struct replayed_thread {
    uint32_t steps;
    uint32_t last_wait[LEVEL_LIMIT]; /* the step of its last unforeseen miss in each level */
};

struct replaying {
    const struct replay_setting *setting;
    const struct cure *cure;
    struct model model;
    struct stride *strides; /* by site */
    struct replayed_thread threads[CORE_LIMIT];
    struct replayed_misses *sums;
};

static struct cured_access cured(const struct replaying *replaying,
                                 const struct recorded_access *access) {
    return replaying->cure
               ? apply_cure(replaying->cure, access, kind_of(replaying->setting->bursts, access),
                            replaying->model.shifts[0])
               : (struct cured_access){access->address};
}

static uint64_t address_in_replay(struct cured_access access, bool is_on_huge_page, size_t burst) {
    uint64_t folded = access.address + (scramble(access.address >> FOLDED_BITS) << 30);
    return (folded & low_bits(FOLDED_BITS)) | (uint64_t)access.is_moved << MOVED_BIT |
           (uint64_t)burst << BURST_SHIFT | (uint64_t)is_on_huge_page << HUGE_BIT;
}

static void count_miss(struct replaying *replaying, const struct miss *miss) {
    const struct recorded_access *access = miss->cause;
    const struct cost_table *costs = replaying->setting->costs;
    struct replayed_misses *sums = &replaying->sums[access->tally];
    size_t levels = miss->missed_levels < costs->level_count ? miss->missed_levels
                                                             : access->outcome.missed_levels;
    sums->of_kind[L1_MISSES] += levels > 0 || miss->taken;
    if (miss->taken) {
        sums->of_kind[SHARING_MISSES]++;
        sums->cost += costs->between_cores;
    }
    if (miss->taken || levels == 0) {
        return;
    }
    enum miss_pattern pattern = miss->pattern;
    if (pattern >= UNFORESEEN &&
        (access->outcome.was_prefetched || cured(replaying, access).is_prefetched)) {
        pattern = PREFETCHED;
    }
    bool missed_tlb = miss->missed_tlb && access->outcome.missed_tlb;
    uint32_t *last_wait = replaying->threads[access->thread].last_wait;
    sums->cost += cost_of_one_miss(costs, pattern, levels - 1, missed_tlb,
                                   miss->caller - last_wait[levels - 1]);
    sums->of_kind[PAGE_MISSES] += missed_tlb;
    sums->of_kind[UNFORESEEN_MISSES] += pattern >= UNFORESEEN;
    for (size_t level = 0; pattern >= UNFORESEEN && level < levels; level++) {
        last_wait[level] = miss->caller;
    }
}

static void count_waiting_misses(struct replaying *replaying, struct core *core) {
    size_t count = next_miss(core) > core->waiting ? serve_misses(&replaying->model, core) : 0;
    for (size_t i = 0; i < count; i++) {
        count_miss(replaying, &core->waiting[i]);
    }
}

static void play_line(struct replaying *replaying, struct core *core,
                      struct recorded_access *access, uint64_t start, uint64_t address) {
    struct model *model = &replaying->model;
    size_t slot = core_hit(core, address >> model->shifts[0]);
    if (slot == NO_SLOT) {
        struct miss *miss = next_miss(core);
        *miss = (struct miss){address,
                              start,
                              &replaying->strides[access->site],
                              page_at(model, core, address),
                              access,
                              replaying->threads[access->thread].steps};
        begin_miss(core, miss, access->through, model->shifts[0]);
        slot = miss->slot;
    }
    if (model->core_count > 1 || next_miss(core) == &core->waiting[MOST_WAITING_MISSES]) {
        count_waiting_misses(replaying, core);
    }
    if (model->core_count > 1 && !core->written[slot] &&
        replaying->setting->bursts->tallies.items[access->tally]->key.is_store) {
        announce_store(model, core, slot, 1, access);
    }
}

static void play_access(struct replaying *replaying, struct recorded_access *access,
                        struct cured_access now, size_t bytes, size_t burst) {
    struct core *core = replaying->model.cores[access->thread];
    uint64_t in_line = low_bits(replaying->model.shifts[0]);
    uint64_t start =
        address_in_replay(now, now.is_on_huge_page || access->outcome.is_on_huge_page, burst);
    for (uint64_t at = start; at < start + bytes; at = (at | in_line) + 1) {
        play_line(replaying, core, access, start, at);
    }
    if (access->loaded) {
        note_pointer(core, start, access->loaded);
    }
}

/* A wide access may cover several members, which a cure has moved apart. */
static void play_by_members(struct replaying *replaying, struct recorded_access *access,
                            size_t burst) {
    enum { PIECE = 4 };
    size_t item_bytes = kind_of(replaying->setting->bursts, access)->type->bytes;
    for (size_t done = 0; done < access->bytes; done += PIECE) {
        struct recorded_access piece = *access;
        piece.address += done;
        piece.offset = (uint16_t)((access->offset + done) % item_bytes);
        play_access(replaying, access, cured(replaying, &piece),
                    size_min(PIECE, access->bytes - done), burst);
    }
}

static void play_burst(struct replaying *replaying, size_t number) {
    struct model *model = &replaying->model;
    const struct bursts *bursts = replaying->setting->bursts;
    const struct cure *cure = replaying->cure;
    for (size_t i = 0; i < CORE_LIMIT; i++) {
        if (replaying->setting->model->cores[i]) {
            mind_clocks(model, core_numbered(model, i));
        }
    }
    FOR_EACH(access, bursts->items[number]) {
        replaying->threads[access->thread].steps += access->steps;
        if (cure && cure->new_offsets.count > 0 && access->offset != NO_OFFSET &&
            is_cured(cure, kind_of(bursts, access))) {
            play_by_members(replaying, access, number);
        } else {
            play_access(replaying, access, cured(replaying, access), access->bytes, number);
        }
    }
    count_waiting_misses(replaying, model->cores[0]);
}

struct replayed_misses *replay(const struct replay_setting *setting, const struct cure *cure,
                               struct arena *arena) {
    const struct bursts *bursts = setting->bursts;
    struct replaying replaying = {
        setting, cure, .strides = must_allocate(bursts->sites.count + 1, sizeof(struct stride)),
        .sums = arena_allocate(arena, bursts->tallies.count + 1, sizeof *replaying.sums)};
    model_start(&replaying.model, &setting->model->geometry);
    use_huge_pages(&replaying.model, UINT64_C(1) << HUGE_BIT, UINT64_C(1) << HUGE_BIT);
    for (size_t i = 0; i < bursts->count; i++) {
        play_burst(&replaying, i);
    }
    model_free(&replaying.model);
    free(replaying.strides);
    return replaying.sums;
}
