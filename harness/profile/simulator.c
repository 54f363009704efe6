#include "profile/simulator.h"

#include "cache/reuse.h"

/* A line that changes hands less often in a frame is handed over, and not fought over. */
enum { LEAST_TRANSFERS = 4 };

/* An instruction that accesses memory. Its next access is mostly to the same field in the same
 * array, so it remembers those. */
struct access_site {
    uint64_t key;                   /* its tag and its zone */
    uint64_t start, lasting_bytes;  /* of the array, or a part of it that starts with an item */
    uint64_t reciprocal;            /* of the stride */
    uint32_t stride, lowest, slack; /* the offsets in an item that mean the same fields */
    uint32_t serial;
    const struct memory_block *block;
    uint64_t mask;            /* of its bytes, if they start a line */
    uint32_t fitting_offsets; /* in a line, from which its bytes stay within that line */
    bool is_store;
    struct tally *tally; /* NULL until it is used in this frame */
    struct line_sketch *sketch;

    uint64_t tag, bytes;
    const struct code_place *place;
    struct fetch_tally *fetch;
    uint64_t last_miss, last_step;
};

static struct access_site no_site = {.key = UINT64_MAX};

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
    FOR_EACH(site, simulator->used_sites) {
        (*site)->tally = NULL;
        (*site)->lasting_bytes = 0;
    }
    simulator->used_sites.count = 0;
    for (size_t i = 0; i < CORE_LIMIT && !is_counted; i++) {
        const struct core *core = simulator->cores.cores[i];
        for (size_t k = 0; core && k < core_line_count(core); k++) {
            core->lines[k].used = UINT64_MAX; /* or it would count as used, and never as fetched */
        }
    }
}

static uint32_t number_line(struct simulator *simulator, uint64_t address) {
    uint64_t page = address / SMALL_PAGE;
    struct numbered_page *recent = &simulator->recent_pages[page % RECENT_PAGES];
    if (recent->page != page) {
        // NOLINTBEGIN(performance-no-int-to-ptr): the map holds the number itself
        void *number = map_find(&simulator->pages, page);
        number = number ? number
                        : map_put(&simulator->pages, page, (void *)(simulator->pages.count + 1));
        // NOLINTEND(performance-no-int-to-ptr)
        *recent = (struct numbered_page){page, (uintptr_t)number};
    }
    return (uint32_t)((recent->number * SMALL_PAGE + address % SMALL_PAGE) >>
                      simulator->line_shift);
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
                            .is_store = site->is_store};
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
    if (!old) {
        *LIST_APPEND(&simulator->arena, simulator->used_sites) = site;
    }
    if (!old || old->kind.origin != key.kind.origin || old->kind.type != found.type ||
        old->first_field != key.first_field || old->last_field != key.last_field) {
        site->tally = tally_for(&simulator->tallies, &key);
        site->sketch = &site->tally->lines->sketch;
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
        size_t offset = (size_t)owners->first_written << simulator->granule_shift;
        struct fight_tally *fight =
            fight_tally_for(&simulator->tallies, loser,
                            (struct fighter){owners->writer, owners->writing_core, offset});
        fight->line = fetch.cached->line;
        fight->now[FALSE_MISSES]++;
        fight->now[FOUGHT_LINES] += earlier < LEAST_TRANSFERS;
        fetch.cached->fight = fight;
        fetch.cached->stale = owners->written;
    }
}

__attribute__((noinline)) static struct cached_line *fetch_line(struct simulator *simulator,
                                                                struct core *core,
                                                                struct access_site *site,
                                                                uint64_t address) {
    struct tally *tally = site->tally;
    size_t offset = address & (((size_t)1 << simulator->line_shift) - 1);
    uint64_t step = address - site->last_miss;
    bool is_strided = step == site->last_step &&
                      step + LONGEST_STRIDE_BYTES <= (uint64_t)2 * LONGEST_STRIDE_BYTES;
    struct fetch fetch;
    cores_fetch(&simulator->cores, core, address >> simulator->line_shift,
                number_line(simulator, address), is_strided, &fetch);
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

/* NULL if the event is no access. */
__attribute__((noinline)) static struct access_site *find_site(struct simulator *simulator,
                                                               uint64_t tag, uint64_t key) {
    if (EVENT_KIND(tag) > EVENT_STORE) {
        return NULL;
    }
    struct access_site *site = map_find(&simulator->sites, key);
    if (!site) {
        size_t bytes = EVENT_BYTES(tag), line_bytes = (size_t)1 << simulator->line_shift;
        bool fits = bytes - 1 < line_bytes;
        site = map_put(&simulator->sites, key, arena_allocate(&simulator->arena, 1, sizeof *site));
        *site =
            (struct access_site){key,
                                 .mask = fits ? mask_of(simulator, 0, bytes - 1) : 0,
                                 .fitting_offsets = fits ? (uint32_t)(line_bytes - bytes + 1) : 0,
                                 .is_store = EVENT_KIND(tag) == EVENT_STORE,
                                 .tag = tag,
                                 .place = place_of_call(&simulator->code, EVENT_CODE(tag))};
    }
    return site;
}

static void simulate_each_line(struct simulator *simulator, struct simulated_thread *thread,
                               struct event access) {
    struct event pieces[LONGEST_ACCESS / SHORTEST_LINE + 1];
    size_t count = 0, line_bytes = (size_t)1 << simulator->line_shift;
    for (size_t left = size_min(EVENT_BYTES(access.tag), LONGEST_ACCESS); left > 0;) {
        size_t piece = size_min(left, line_bytes - (access.value & (line_bytes - 1)));
        pieces[count++] = (struct event){
            access.value, event_tag(EVENT_KIND(access.tag), piece, EVENT_CODE(access.tag))};
        access.value += piece;
        left -= piece;
    }
    simulate_accesses(simulator, thread, pieces, count);
}

#define USUALLY(condition) __builtin_expect(condition, true)

static inline bool is_as_before(const struct access_site *site, uint64_t address) {
    return USUALLY(address - site->start < site->lasting_bytes) &&
           USUALLY(site->block->serial == site->serial) &&
           (site->stride == 0 ||
            USUALLY(offset_in_item(site, address) - site->lowest <= site->slack));
}

/* The loop that a profile spends its time in. It is compiled once more for the usual line size. */
__attribute__((always_inline)) static inline size_t simulate(struct simulator *simulator,
                                                             struct simulated_thread *thread,
                                                             const struct event *events,
                                                             size_t count, unsigned line_shift) {
    struct core *core = core_numbered(&simulator->cores, thread->number % CORE_LIMIT);
    uint64_t zone = (uintptr_t)thread->zone * GOLDEN_STEP
                    << 4; /* which leaves the tag's kind alone */
    for (const struct event *event = events; event < events + count; event++) {
        __builtin_prefetch(event + 32);
        uint64_t address = event->value, key = event->tag ^ zone;
        struct access_site **recent =
            &simulator->recent_sites[key * GOLDEN_STEP >> (64 - RECENT_SITE_BITS)];
        struct access_site *site = *recent;
        if (!USUALLY(site->key == key)) {
            if (!(site = find_site(simulator, key ^ zone, key))) {
                return (size_t)(event - events);
            }
            *recent = site;
        }
        size_t offset = address & (((size_t)1 << line_shift) - 1);
        if (!USUALLY(offset < site->fitting_offsets)) {
            simulate_each_line(simulator, thread, (struct event){address, site->tag});
            continue;
        }
        if (!is_as_before(site, address) && !relocate(simulator, thread, site, address)) {
            continue;
        }
        struct cached_line *cached = core_hit(core, address >> line_shift);
        cached = USUALLY(cached != NULL) ? cached : fetch_line(simulator, core, site, address);
        site->tally->now[ACCESSES]++;
        sketch_add(site->sketch, cached->mark);
        uint64_t mask = line_shift <= 6
                            ? site->mask << offset
                            : mask_of(simulator, offset, offset + EVENT_BYTES(site->tag) - 1);
        if (mask & ~cached->used) {
            note_first_use(simulator, site, cached, address, mask);
        }
        if (!USUALLY((mask & ~cached->written) == 0) && site->is_store) {
            cores_write(&simulator->cores, core, cached, mask, site->tally);
        }
    }
    return count;
}

size_t simulate_accesses(struct simulator *simulator, struct simulated_thread *thread,
                         const struct event *events, size_t count) {
    return simulator->line_shift == 6
               ? simulate(simulator, thread, events, count, 6)
               : simulate(simulator, thread, events, count, simulator->line_shift);
}
