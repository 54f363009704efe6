#include "profile/simulator.h"

#include "cachesim/reuse.h"

/* A line that changes hands less often in a frame is handed over, and not fought over. */
enum { LEAST_TRANSFERS = 4 };

/* An instruction that accesses memory. Its next access is mostly to the same field in the same
 * array, so it remembers those. */
struct access_site {
    uint64_t tag;
    uint64_t start, lasting_bytes;  /* of the array, or a part of it that starts with an item */
    uint64_t reciprocal;            /* of the stride */
    uint32_t stride, lowest, slack; /* the offsets in an item that mean the same fields */
    uint32_t serial;
    const struct memory_block *block;
    const char *zone;
    struct tally *tally;
    struct line_sketch *sketch;
    uint64_t frame;

    uint64_t bytes;
    const struct code_place *place;
    struct fetch_tally *fetch;
    uint64_t last_miss, last_step;
};

static struct access_site no_site = {.tag = UINT64_MAX};

static void forget_sites(struct simulator *simulator) {
    map_free(&simulator->sites);
    for (size_t i = 0; i < RECENT_SITES; i++) {
        simulator->recent_sites[i] = &no_site;
    }
}

void simulator_start(struct simulator *simulator, const struct geometry *geometry,
                     const struct names *library_folders) {
    code_map_start(&simulator->code, library_folders, &simulator->arena);
    memory_map_start(&simulator->memory, &simulator->code);
    simulator->tallies.arena = &simulator->arena;
    cores_start(&simulator->cores, geometry);
    core_numbered(&simulator->cores, 0);
    simulator->line_shift = simulator->cores.shifts[0];
    simulator->granule_shift = (unsigned)size_max(simulator->line_shift, 6) - 6;
    forget_sites(simulator);
    for (size_t i = 0; i < RECENT_PAGES; i++) {
        simulator->recent_pages[i].page = UINT64_MAX;
    }
}

void simulator_free(struct simulator *simulator) {
    map_free(&simulator->sites);
    map_free(&simulator->pages);
    cores_free(&simulator->cores);
    tallies_free(&simulator->tallies);
    memory_map_free(&simulator->memory);
    code_map_free(&simulator->code);
    arena_free(&simulator->arena);
}

void simulator_add_module(struct simulator *simulator, const char *path,
                          struct traced_module module) {
    add_module(&simulator->code, path, module);
    remove_blocks_in(&simulator->memory.blocks, module.start, module.end - module.start);
    forget_sites(simulator);
}

void simulator_end_frame(struct simulator *simulator, bool is_counted) {
    tallies_end_frame(&simulator->tallies, is_counted);
    for (size_t i = 0; i < CORE_LIMIT && !is_counted; i++) {
        const struct core *core = simulator->cores.cores[i];
        for (size_t k = 0; core && k < core_line_count(core); k++) {
            core->lines[k].used = UINT64_MAX; /* or it would count as used, and never as fetched */
        }
    }
}

__attribute__((noinline)) static struct access_site *find_site(struct simulator *simulator,
                                                               uint64_t tag) {
    struct access_site *site = map_find(&simulator->sites, tag);
    if (!site) {
        site = map_put(&simulator->sites, tag, arena_allocate(&simulator->arena, 1, sizeof *site));
        site->tag = tag;
        site->place = place_of_call(&simulator->code, EVENT_CODE(tag));
    }
    return site;
}

__attribute__((noinline)) static struct numbered_page number_page(struct simulator *simulator,
                                                                  uint64_t page) {
    // NOLINTBEGIN(performance-no-int-to-ptr): the map holds the number itself
    uint64_t number = (uintptr_t)map_find(&simulator->pages, page);
    if (number == 0) {
        number = (uintptr_t)map_put(&simulator->pages, page, (void *)(simulator->pages.count + 1));
    }
    // NOLINTEND(performance-no-int-to-ptr)
    return (struct numbered_page){page, number * SMALL_PAGE >> simulator->line_shift};
}

/* Without a division, for an offset below 4 GiB. */
static inline uint32_t offset_in_item(const struct access_site *site, uint64_t address) {
    __extension__ unsigned __int128 scaled =
        (unsigned __int128)(site->reciprocal * (address - site->start)) * site->stride;
    return (uint32_t)(scaled >> 64);
}

static void find_fields(struct access_site *site, struct tally_key *key, uint64_t address) {
    enum { REACH = 1 << 30 };
    const struct data_type *type = key->kind.type;
    if (site->bytes > REACH) {
        uint64_t before = address - site->start;
        uint64_t skipped = before > REACH ? (before - REACH) / type->bytes * type->bytes : 0;
        site->start += skipped;
        site->bytes = size_min(site->bytes - skipped, 3UL * REACH);
    }
    if (site->stride != type->bytes) {
        site->stride = (uint32_t)type->bytes;
        site->reciprocal = UINT64_MAX / type->bytes + 1;
    }
    size_t offset = offset_in_item(site, address), bytes = EVENT_BYTES(site->tag);
    size_t first = field_at(type, offset);
    const struct data_field *field = &type->fields.items[first];
    key->first_field = key->last_field = (uint32_t)first;
    site->lowest = (uint32_t)offset;
    site->slack = 0;
    if (offset >= field->offset && offset + bytes <= field->offset + field->bytes) {
        site->lowest = (uint32_t)field->offset;
        site->slack = (uint32_t)(field->bytes - bytes);
    } else {
        key->last_field =
            (uint32_t)field_at(type, (offset + size_min(bytes, type->bytes) - 1) % type->bytes);
        if (offset + bytes > type->bytes && key->last_field >= first) {
            key->last_field = (uint32_t)((first + type->fields.count - 1) % type->fields.count);
        }
    }
}

/* False if the access is left out. */
__attribute__((noinline)) static bool relocate(struct simulator *simulator,
                                               struct simulated_thread *thread,
                                               struct access_site *site, uint64_t address) {
    struct location found = locate(&simulator->memory, &thread->stack, address);
    if (!found.block) {
        return false;
    }
    struct tally_key key = {{site->place, thread->zone, found.block->origin, found.type},
                            .is_store = EVENT_KIND(site->tag) == EVENT_STORE};
    site->start = found.start;
    site->bytes = found.bytes;
    if (found.type && found.type->fields.count > 0) {
        find_fields(site, &key, address);
    } else {
        site->reciprocal = site->stride = site->lowest = site->slack = 0;
    }
    site->lasting_bytes = found.is_lasting ? site->bytes : 0;
    site->block = found.block;
    site->serial = found.block->serial;
    const struct tally_key *old = site->tally ? &site->tally->key : NULL;
    if (!old || site->frame != simulator->tallies.frame || old->kind.zone != thread->zone ||
        old->kind.origin != key.kind.origin || old->kind.type != found.type ||
        old->first_field != key.first_field || old->last_field != key.last_field) {
        site->tally = tally_for(&simulator->tallies, &key);
        site->sketch = &site->tally->lines->sketch;
        site->zone = thread->zone;
        site->frame = simulator->tallies.frame;
        site->fetch = NULL;
    }
    return true;
}

static inline uint64_t mask_of(const struct simulator *simulator, uint64_t first, uint64_t last) {
    return (UINT64_C(2) << (last >> simulator->granule_shift)) -
           (UINT64_C(1) << (first >> simulator->granule_shift));
}

/* It counts as false sharing until the thread uses a byte that the other had written. */
static void note_lost_line(struct simulator *simulator, struct fighter loser, struct fetch fetch) {
    struct line_owners *owners = fetch.taken;
    uint32_t frame = (uint32_t)simulator->tallies.frame;
    unsigned earlier = owners->frame == frame ? owners->transfers : 0;
    owners->frame = frame;
    owners->transfers = (uint8_t)size_min(earlier + 1, LEAST_TRANSFERS);
    if (owners->transfers == LEAST_TRANSFERS) {
        size_t offset = (size_t)__builtin_ctzll(owners->written) << simulator->granule_shift;
        struct fight_tally *fight =
            fight_tally_for(&simulator->tallies, loser,
                            (struct fighter){owners->writer, owners->writing_core, offset});
        fight->now[FALSE_MISSES]++;
        fight->now[FOUGHT_LINES] += earlier < LEAST_TRANSFERS;
        fetch.cached->fight = fight;
        fetch.cached->stale = owners->written;
    }
}

__attribute__((noinline)) static struct cached_line *fetch_line(struct simulator *simulator,
                                                                struct core *core,
                                                                struct access_site *site,
                                                                uint32_t line, uint64_t address) {
    struct tally *tally = site->tally;
    size_t offset = address & (((size_t)1 << simulator->line_shift) - 1);
    uint64_t step = address - site->last_miss;
    bool is_strided = step == site->last_step &&
                      step + LONGEST_STRIDE_BYTES <= (uint64_t)2 * LONGEST_STRIDE_BYTES;
    struct fetch fetch = cores_fetch(&simulator->cores, core, line, is_strided);
    if (fetch.missed_levels > 0) {
        tally->now[(fetch.is_streamed ? STREAMED_MISSES : SCATTERED_MISSES) + fetch.missed_levels -
                   1]++;
        fetch.cached->fetcher = tally;
        site->last_miss = address;
        site->last_step = step;
    }
    if (fetch.taken) {
        tally->now[COHERENCE_MISSES]++;
        note_lost_line(simulator, (struct fighter){tally, core->number, offset}, fetch);
    }
    return fetch.cached;
}

/* The part of the line that belongs to the site's array counts as fetched once any of it is used.
 */
static inline void note_fetched_fields(struct simulator *simulator, struct access_site *site,
                                       uint64_t used, uint64_t address) {
    uint64_t line = address >> simulator->line_shift << simulator->line_shift;
    uint64_t start = size_max(line, site->start);
    uint64_t end =
        size_min(line + (UINT64_C(1) << simulator->line_shift), site->start + site->bytes);
    if (used & mask_of(simulator, start - line, end - 1 - line)) {
        return;
    }
    size_t offset = offset_in_item(site, start);
    if (!site->fetch || site->fetch->offset != offset || site->fetch->bytes != end - start) {
        site->fetch =
            fetch_tally_for(&simulator->tallies, site->tally->key.kind.type, offset, end - start);
    }
    site->fetch->now++;
}

static inline void note_first_use(struct simulator *simulator, struct access_site *site,
                                  struct cached_line *cached, uint64_t address, uint64_t mask) {
    uint64_t bytes = (mask & cached->used) == 0 && simulator->granule_shift == 0
                         ? EVENT_BYTES(site->tag)
                         : (uint64_t)count_bits(mask & ~cached->used) << simulator->granule_shift;
    ((struct tally *)cached->fetcher)->now[USED_OF_FETCHED] += bytes;
    if (site->stride) {
        site->tally->now[FIRST_USED] += bytes;
        note_fetched_fields(simulator, site, cached->used, address);
    }
    cached->used |= mask;
    if (mask & cached->stale) {
        struct fight_tally *fight = cached->fight;
        fight->now[TRUE_MISSES] += fight->now[FALSE_MISSES] > 0;
        fight->now[FALSE_MISSES] -= fight->now[FALSE_MISSES] > 0;
        cached->stale = 0;
    }
}

/* Within one line. */
__attribute__((always_inline)) static inline void simulate(struct simulator *simulator,
                                                           struct simulated_thread *thread,
                                                           struct core *core, uint64_t address,
                                                           uint64_t tag, size_t offset) {
    struct access_site **recent =
        &simulator->recent_sites[(tag * GOLDEN_STEP >> 40) % RECENT_SITES];
    struct access_site *site =
        (*recent)->tag == tag ? *recent : (*recent = find_site(simulator, tag));
    bool is_as_before = address - site->start < site->lasting_bytes &&
                        offset_in_item(site, address) - site->lowest <= site->slack &&
                        site->block->serial == site->serial && site->zone == thread->zone &&
                        site->frame == simulator->tallies.frame;
    if (!is_as_before && !relocate(simulator, thread, site, address)) {
        return;
    }
    struct numbered_page *page = &simulator->recent_pages[address / SMALL_PAGE % RECENT_PAGES];
    if (page->page != address / SMALL_PAGE) {
        *page = number_page(simulator, address / SMALL_PAGE);
    }
    uint32_t line = (uint32_t)(page->first_line + (address % SMALL_PAGE >> simulator->line_shift));
    struct cached_line *cached = core_hit(core, line);
    cached = cached ? cached : fetch_line(simulator, core, site, line, address);
    site->tally->now[ACCESSES]++;
    sketch_add(site->sketch, cached->mark);
    uint64_t mask = mask_of(simulator, offset, offset + EVENT_BYTES(tag) - 1);
    if (mask & ~cached->used) {
        note_first_use(simulator, site, cached, address, mask);
    }
    if (mask & ~cached->written && EVENT_KIND(tag) == EVENT_STORE) {
        cores_write(&simulator->cores, core, cached, mask, site->tally);
    }
}

__attribute__((noinline)) static void simulate_each_line(struct simulator *simulator,
                                                         struct simulated_thread *thread,
                                                         struct core *core, struct event access) {
    size_t line_bytes = (size_t)1 << simulator->line_shift;
    for (size_t left = EVENT_BYTES(access.tag), piece = 0; left > 0;
         left -= piece, access.value += piece) {
        size_t offset = access.value & (line_bytes - 1);
        piece = size_min(left, line_bytes - offset);
        simulate(simulator, thread, core, access.value,
                 event_tag(EVENT_KIND(access.tag), piece, EVENT_CODE(access.tag)), offset);
    }
}

size_t simulate_accesses(struct simulator *simulator, struct simulated_thread *thread,
                         const struct event *events, size_t count) {
    struct core *core = core_numbered(&simulator->cores, thread->number % CORE_LIMIT);
    size_t last_offset = ((size_t)1 << simulator->line_shift) - 1;
    for (size_t i = 0; i < count; i++) {
        struct event event = events[i];
        if (EVENT_KIND(event.tag) > EVENT_STORE) {
            return i;
        }
        __builtin_prefetch(&events[i] + 32);
        size_t offset = event.value & last_offset;
        if (EVENT_BYTES(event.tag) - 1 <= last_offset - offset) {
            simulate(simulator, thread, core, event.value, event.tag, offset);
        } else {
            simulate_each_line(simulator, thread, core, event);
        }
    }
    return count;
}
