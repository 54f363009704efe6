#include "profile/attribution.h"

#include "base/os/cpu.h"
#include "base/os/event_channel.h"
#include "base/os/pages.h"
#include "variant.h"

/* A line that changes hands less often in a frame is handed over, and not fought over. */
enum { LEAST_TRANSFERS = 4 };
enum { QUICK_CHARGE_BITS = 18, USUAL_LINE_SHIFT = 6, WORDS_AHEAD = 256, MOST_WAITING = 64 };

/* To whom an event counts, when it happens at one site, in one zone, at memory of one label. */
struct charge {
    struct trace_site *site;
    uint64_t stored;
    uint32_t displacement, count;
    struct tally *tallies[]; /* one for each access */
};

/* All that a hit needs of a charge. A site's first has a place of its own in a table, and any
 * others have places by their labels. */
struct quick_charge {
    uint64_t key; /* or 0 */
    uint64_t used;
    struct charge *charge;
    uint32_t label;
    uint32_t events; /* that its tallies do not have yet */
};

/* A miss that has begun, and the line that it has evicted. */
struct waiting_miss {
    struct miss miss;
    const struct charge *charge;
    size_t access; /* that missed */
    const uint32_t *evicted_labels;
    uint64_t evicted_used;
};

/* What is seldom needed of a line in L1. */
struct resident_line {
    struct tally *fetcher; /* NULL once its use has been counted */
    uint64_t frame;        /* in which it was last touched */
    uint64_t stale;        /* the bytes that another thread had written */
    struct fight_tally *fight;
};

struct playing {
    struct attribution *attribution;
    const struct simulated_thread *thread;
    struct core *core;
    struct resident_line *residents;
    size_t waiting_count;
    struct waiting_miss waiting[MOST_WAITING + 2];
};

static bool read_code(void *code, uint64_t address, void *bytes, size_t count) {
    return read_module_code(code, address, bytes, count);
}

void attribution_start(struct attribution *attribution, const struct geometry *geometry,
                       const struct names *library_folders) {
    code_map_start(&attribution->code, library_folders, &attribution->arena);
    attribution->tallies.arena = &attribution->arena;
    attribution->reader.read_code = read_code;
    attribution->reader.context = &attribution->code;
    model_start(&attribution->model, geometry);
    attribution->line_shift = attribution->model.shifts[0];
    memory_map_start(&attribution->memory, &attribution->code, attribution->line_shift);
    attribution->has_avx2 = cpu_identify().features & CD_CPU_AVX2;
    attribution->quick_charges = pages_map_table(sizeof(struct quick_charge) << QUICK_CHARGE_BITS);
}

void attribution_free(struct attribution *attribution) {
    pages_unmap(attribution->quick_charges, sizeof(struct quick_charge) << QUICK_CHARGE_BITS);
    map_free(&attribution->charges);
    model_free(&attribution->model);
    trace_reader_free(&attribution->reader);
    tallies_free(&attribution->tallies);
    memory_map_free(&attribution->memory);
    code_map_free(&attribution->code);
    arena_free(&attribution->arena);
}

/* --- Charges. */

static void find_fields(struct tally_key *key, uint64_t offset_in_array, size_t bytes) {
    const struct data_type *type = key->kind.type;
    size_t offset = offset_in_array % type->bytes, first = field_at(type, offset);
    size_t last = field_at(type, (offset + size_min(bytes, type->bytes) - 1) % type->bytes);
    if (offset + bytes > type->bytes && last >= first) {
        last = (first + type->fields.count - 1) % type->fields.count;
    }
    key->first_field = (uint32_t)first;
    key->last_field = (uint32_t)last;
}

static struct charge *make_charge(const struct playing *playing, const struct touch *touch) {
    struct attribution *attribution = playing->attribution;
    struct charge *charge = slab_allocate(
        &attribution->tallies.slabs, sizeof *charge + touch->access_count * sizeof(struct tally *));
    *charge = (struct charge){touch->site, touch->stored, (uint32_t)(touch->address - touch->base)};
    for (; charge->count < touch->access_count; charge->count++) {
        struct traced_access access = touch->accesses[charge->count];
        struct location found = locate(&attribution->memory, touch->address + access.offset);
        struct tally_key key = {{place_of_code(&attribution->code, access.code),
                                 playing->thread->zone, found.origin, found.type},
                                .is_store = access.is_store};
        if (found.type && found.type->fields.count > 0) {
            find_fields(&key, touch->address + access.offset - found.start, access.bytes);
        }
        charge->tallies[charge->count] = tally_for(&attribution->tallies, &key);
    }
    return charge;
}

static void flush_charge(struct quick_charge *quick) {
    for (size_t i = 0; quick->key && i < quick->charge->count; i++) {
        quick->charge->tallies[i]->now[ACCESSES] += quick->events;
    }
    quick->key = 0;
}

static void flush_charges(struct attribution *attribution) {
    FOR_EACH(quick, attribution->charged) {
        flush_charge(*quick);
    }
    attribution->charged.count = attribution->unflushed_words = 0;
}

/* Only the low 48 bits of `note` count. */
HOT uint64_t key_of(uint64_t note, const struct simulated_thread *thread) {
    return note << 16 | thread->zone_number;
}

/* By the note's address, so that the places of one loop lie together. */
HOT struct quick_charge *first_place(struct quick_charge *table, uint64_t key) {
    return &table[key >> 19 & ((1 << QUICK_CHARGE_BITS) - 1)];
}

HOT struct quick_charge *second_place(struct quick_charge *table, uint64_t key, uint32_t label) {
    return &table[(key + (uint64_t)label * UINT32_MAX) * GOLDEN_STEP >> (64 - QUICK_CHARGE_BITS)];
}

/* NULL unless it has been loaded in this frame. */
HOT struct quick_charge *quick_charge_of(struct quick_charge *table, uint64_t key, uint32_t label) {
    struct quick_charge *quick = first_place(table, key);
    if (USUALLY(quick->key == key) && USUALLY(quick->label == label)) {
        return quick;
    }
    quick = second_place(table, key, label);
    return USUALLY(quick->key == key) && USUALLY(quick->label == label) ? quick : NULL;
}

static struct quick_charge *load_charge(const struct playing *playing, uint64_t key, uint32_t label,
                                        const struct touch *touch) {
    struct attribution *attribution = playing->attribution;
    struct quick_charge *quick = first_place(attribution->quick_charges, key);
    quick = quick->key ? second_place(attribution->quick_charges, key, label) : quick;
    uint64_t digest = digest_word(scramble(key), label);
    struct charge *charge = map_find(&attribution->charges, digest);
    charge = charge ? charge : map_put(&attribution->charges, digest, make_charge(playing, touch));
    for (size_t i = 0; i < charge->count; i++) {
        open_tally(&attribution->tallies, charge->tallies[i]);
    }
    if (!quick->key) {
        *LIST_APPEND(&attribution->arena, attribution->charged) = quick;
    }
    flush_charge(quick);
    *quick = (struct quick_charge){key, touch->used, charge, label};
    return quick;
}

void attribution_add_module(struct attribution *attribution, const char *path,
                            struct traced_module module) {
    add_module(&attribution->code, path, module);
    note_module(&attribution->memory, module.start, module.end - module.start);
    forget_sites(&attribution->reader);
    flush_charges(attribution);
    map_free(&attribution->charges);
}

/* --- Lines that come and go. */

HOT void count_use(struct attribution *attribution, struct tally *fetcher, const uint32_t *labels,
                   uint64_t used, unsigned line_shift) {
    unsigned granule_shift = (unsigned)size_max(line_shift, 6) - 6;
    if (USUALLY(fetcher != NULL)) {
        fetcher->now[USED_OF_FETCHED] += (uint64_t)__builtin_popcountll(used) << granule_shift;
        if (fetcher->has_fields) {
            count_fetched_fields(&attribution->memory.labels, labels, (size_t)1 << line_shift, used,
                                 granule_shift);
        }
    }
}

/* What a later frame uses of these lines is not counted, since it did not fetch them. */
static void count_use_of_residents(struct attribution *attribution) {
    for (size_t number = 0; number < CORE_LIMIT; number++) {
        struct core *core = attribution->model.cores[number];
        struct resident_line *residents = attribution->residents[number];
        for (size_t slot = 0; residents && slot < lru_slots(core->levels); slot++) {
            count_use(attribution, residents[slot].fetcher, core->data[slot], core->used[slot],
                      attribution->line_shift);
            residents[slot].fetcher = NULL;
        }
        if (residents) {
            forget_hints(core);
        }
    }
}

void attribution_end_frame(struct attribution *attribution, bool is_counted) {
    if (attribution->has_played) {
        flush_charges(attribution);
        count_use_of_residents(attribution);
    }
    tallies_end_frame(&attribution->tallies, is_counted);
    attribution->has_played = false;
}

/* It counts as false sharing until the thread uses a byte that the other had written. */
static void note_lost_line(const struct playing *playing, struct tally *tally,
                           const struct miss *miss, struct fetch fetch) {
    struct attribution *attribution = playing->attribution;
    struct line_owners *owners = fetch.taken;
    uint32_t frame = (uint32_t)attribution->tallies.frame;
    unsigned earlier = owners->frame == frame ? owners->transfers : 0,
             shift = attribution->line_shift;
    tally->now[COHERENCE_MISSES]++;
    owners->frame = frame;
    owners->transfers = (uint8_t)size_min(earlier + 1, LEAST_TRANSFERS);
    if (owners->transfers == LEAST_TRANSFERS) {
        struct fight_tally *fight = fight_tally_for(
            &attribution->tallies,
            (struct fighter){tally, playing->core->number,
                             miss->address & (((size_t)1 << shift) - 1)},
            (struct fighter){owners->writer, owners->writing_core,
                             (size_t)owners->first_written << (size_max(shift, 6) - 6)});
        fight->line = miss->line;
        fight->now[FALSE_MISSES]++;
        fight->now[FOUGHT_LINES] += earlier < LEAST_TRANSFERS;
        playing->residents[miss->slot].fight = fight;
        playing->residents[miss->slot].stale = owners->written;
    }
}

HOT void keep_coherent(const struct playing *playing, const struct touch *touch,
                       const struct charge *charge, struct line_part part, size_t slot) {
    struct attribution *attribution = playing->attribution;
    struct resident_line *resident = &playing->residents[slot];
    if (mask_in_line(part.used, part.address, attribution->line_shift) & resident->stale) {
        uint64_t *counts = resident->fight->now;
        counts[TRUE_MISSES] += counts[FALSE_MISSES] > 0;
        counts[FALSE_MISSES] -= counts[FALSE_MISSES] > 0;
        resident->stale = 0;
    }
    uint64_t stored = mask_in_line(part.stored, part.address, attribution->line_shift);
    if (stored & ~playing->core->written[slot]) {
        announce_store(&attribution->model, playing->core, slot, stored,
                       charge->tallies[access_to(touch, part.of_touch, true)]);
    }
}

HOT void serve_waiting_misses(struct playing *playing, unsigned line_shift, bool has_threads) {
    struct attribution *attribution = playing->attribution;
    struct touched_line {
        struct line_sketch *sketch;
        struct sketch_mark mark;
    } touched[COUNT_OF(playing->waiting)];
    size_t touched_count = 0;
    for (const struct waiting_miss *waiting = playing->waiting;
         waiting < playing->waiting + playing->waiting_count; waiting++) {
        struct tally *tally = waiting->charge->tallies[waiting->access];
        struct resident_line *resident = &playing->residents[waiting->miss.slot];
        struct fetch fetch =
            serve_miss(&attribution->model, playing->core, &waiting->miss, line_shift, has_threads);
        count_use(attribution, resident->fetcher, waiting->evicted_labels, waiting->evicted_used,
                  line_shift);
        *resident = (struct resident_line){tally, attribution->tallies.frame};
        tally->now[MISSES + (fetch.missed_levels - 1) * PATTERN_COUNT + fetch.pattern]++;
        tally->now[TLB_MISSES] += fetch.missed_tlb;
        struct line_sketch *sketch = sketch_of(&attribution->tallies, tally);
        if (sketch) {
            touched[touched_count] =
                (struct touched_line){sketch, sketch_mark_of(waiting->miss.line)};
            __builtin_prefetch(&sketch->ranks[touched[touched_count++].mark.place], 1, 0);
        }
        if (fetch.taken) {
            note_lost_line(playing, tally, &waiting->miss, fetch);
        }
    }
    for (size_t i = 0; i < touched_count; i++) {
        sketch_add(touched[i].sketch, touched[i].mark);
    }
    playing->waiting_count = 0;
}

/* A line that stays in L1 is part of the working set of the first to touch it in each frame. */
static void note_first_touch(const struct playing *playing, const struct waiting_miss *found) {
    struct tallies *tallies = &playing->attribution->tallies;
    struct resident_line *resident = &playing->residents[found->miss.slot];
    struct line_sketch *sketch = sketch_of(tallies, found->charge->tallies[found->access]);
    if (sketch && resident->frame != tallies->frame) {
        sketch_add(sketch, sketch_mark_of(found->miss.line));
    }
    resident->frame = tallies->frame;
}

HOT struct page *labelled_page_at(const struct playing *playing, uint64_t address) {
    struct page *page = page_at(&playing->attribution->model, playing->core, address);
    if (!USUALLY(page->data != NULL)) {
        page->data = label_page_at(&playing->attribution->memory.labels, address);
    }
    return page;
}

/* For an access at `address`, of a touch at `start`, if core_hit has not found it. Returns its
 * slot. */
HOT size_t bring_line(struct playing *playing, const struct charge *charge, size_t access,
                      struct page *page, uint64_t start, uint64_t address, unsigned line_shift) {
    struct core *core = playing->core;
    struct waiting_miss *waiting = &playing->waiting[playing->waiting_count];
    struct miss *miss = &waiting->miss;
    miss->address = address;
    miss->start = start;
    miss->stride = &charge->site->stride;
    miss->page = page;
    miss->pointer = (uint32_t)start - charge->displacement;
    waiting->charge = charge;
    waiting->access = access;
    if (!USUALLY(begin_miss(core, miss, line_shift))) {
        core->data[miss->slot] =
            labels_of_line(&playing->attribution->memory.labels, page->data, address, line_shift);
        note_first_touch(playing, waiting);
        return miss->slot;
    }
    size_t slot = miss->slot;
    waiting->evicted_labels = core->data[slot];
    waiting->evicted_used = core->used[slot];
    core->data[slot] =
        labels_of_line(&playing->attribution->memory.labels, page->data, address, line_shift);
    core->used[slot] = 0;
    playing->waiting_count++;
    __builtin_prefetch(charge->tallies[access], 1);
    __builtin_prefetch(miss->stride, 1);
    prepare_to_serve(&playing->attribution->model, miss);
    return slot;
}

/* --- Events. */

static uint32_t label_of(const struct playing *playing, uint64_t address) {
    struct attribution *attribution = playing->attribution;
    const struct label_page *page = labelled_page_at(playing, address)->data;
    if (label_at(&attribution->memory.labels, page, address, attribution->line_shift) == 0) {
        struct location found = locate(&attribution->memory, address);
        bool has_fields = found.type && found.type->fields.count > 0;
        uint64_t *counts =
            has_fields ? field_tally_for(&attribution->tallies, found.type)->now : NULL;
        write_labels(&attribution->memory.labels, address,
                     &(struct labelled_range){found.origin, found.type, counts, found.start,
                                              found.from, found.to, found.is_large});
    }
    return label_at(&attribution->memory.labels, page, address, attribution->line_shift);
}

/* Each length of a piece has a charge of its own, which no quick hit must find. */
static uint64_t key_of_touch(const struct playing *playing, const struct touch *touch) {
    uint64_t key = key_of(touch->site->address, playing->thread);
    return touch->site->note.kind == EVENT_PLAIN
               ? key
               : key | 1 << 16 | (uint64_t)(touch->accesses->bytes - 1) << 10 |
                     (uint64_t)(touch->stored != 0) << 9;
}

/* For any kind of event, any size of line and any number of threads. */
static void play_touch(void *context, const struct touch *touch) {
    struct playing *playing = context;
    struct attribution *attribution = playing->attribution;
    struct core *core = playing->core;
    unsigned line_shift = attribution->line_shift;
    bool has_threads = attribution->model.core_count > 1;
    if (!touch->used) {
        serve_waiting_misses(playing, line_shift, has_threads);
        note_prefetch(core, touch->address >> line_shift);
    }
    if (!touch->used ||
        touch->address - attribution->memory.left_out_start < attribution->memory.left_out_bytes) {
        return;
    }
    uint32_t label = label_of(playing, touch->address);
    uint64_t key = key_of_touch(playing, touch);
    struct quick_charge *quick = quick_charge_of(attribution->quick_charges, key, label);
    quick = quick ? quick : load_charge(playing, key, label, touch);
    quick->events++;
    mind_clocks(&attribution->model, core);
    for (uint64_t rest = touch->used; rest;) {
        struct line_part part = next_part(touch, &rest, line_shift);
        struct page *page = labelled_page_at(playing, part.address);
        size_t slot = core_hit(core, part.address >> line_shift);
        if (slot == NO_SLOT) {
            slot = bring_line(playing, quick->charge, access_to(touch, part.of_touch, false), page,
                              touch->address, part.address, line_shift);
        }
        if (has_threads || playing->waiting_count >= MOST_WAITING) {
            serve_waiting_misses(playing, line_shift, has_threads);
        }
        core->data[slot] = labels_of_line(&playing->attribution->memory.labels, page->data,
                                          part.address, line_shift);
        core->used[slot] |= mask_in_line(part.used, part.address, line_shift);
        if (has_threads) {
            keep_coherent(playing, touch, quick->charge, part, slot);
        }
    }
    note_pointer(core, touch->address, (uint32_t)touch->loaded);
}

/* --- The same for what is usual, and quicker: plain events and lines of 64 bytes. */

HOT bool is_contested(const struct playing *playing, size_t slot, uint64_t used, uint64_t stored) {
    return (stored & ~playing->core->written[slot]) | (used & playing->residents[slot].stale);
}

/* The loop that a profile spends its time in. Returns the first record that needs more. */
HOT const uint64_t *play_hits(const struct playing *playing, const uint64_t *record,
                              const uint64_t *end, bool has_threads) {
    struct core *core = playing->core;
    struct quick_charge *table = playing->attribution->quick_charges;
    const struct simulated_thread thread = *playing->thread;
    uint32_t *times = core->levels->times, clock = core->levels->clock;
    for (; record < end; record += RECORD_WORDS) {
        __builtin_prefetch(record + WORDS_AHEAD, 0, 0);
        uint64_t line = *record << 16 >> (16 + USUAL_LINE_SHIFT);
        size_t slot = core->hints[line % LINE_HINTS], offset = *record % 64;
        if (!USUALLY(core->keys[slot] == line)) {
            break;
        }
        uint32_t label = ((const uint32_t *)core->data[slot])[offset / LABELLED_BYTES];
        struct quick_charge *quick =
            quick_charge_of(table, key_of(note_bits_in_record(record), &thread), label);
        if (!USUALLY(quick != NULL) ||
            (has_threads &&
             is_contested(playing, slot, quick->used << offset, quick->charge->stored << offset))) {
            break;
        }
        if (!USUALLY(offset <= (size_t)__builtin_clzll(quick->used))) {
            size_t next = core->hints[(line + 1) % LINE_HINTS];
            uint64_t used = quick->used >> (64 - offset);
            if (core->keys[next] != line + 1 ||
                (has_threads &&
                 is_contested(playing, next, used, quick->charge->stored >> (64 - offset)))) {
                break;
            }
            times[next] = clock += LRU_TICK;
            core->used[next] |= used;
        }
        times[slot] = clock += LRU_TICK;
        quick->events++;
        core->used[slot] |= quick->used << offset;
        note_pointer_in_record(core, record);
    }
    core->levels->clock = clock;
    return record;
}

/* Of a lone thread. False if the record needs more. */
HOT bool play_miss(struct playing *playing, const uint64_t *record) {
    struct quick_charge *table = playing->attribution->quick_charges;
    const struct memory_map *memory = &playing->attribution->memory;
    uint64_t key = key_of(note_bits_in_record(record), playing->thread),
             address = address_in_record(record);
    if (first_place(table, key)->key != key ||
        address - memory->left_out_start < memory->left_out_bytes) {
        return false;
    }
    struct page *page = labelled_page_at(playing, address);
    struct quick_charge *quick = quick_charge_of(
        table, key,
        label_at(&playing->attribution->memory.labels, page->data, address, USUAL_LINE_SHIFT));
    if (!USUALLY(quick != NULL)) {
        return false;
    }
    const struct charge *charge = quick->charge;
    uint64_t next = (address | 63) + 1, rest = quick->used >> 1 >> (next - address - 1);
    struct core *core = playing->core;
    size_t slot = core_hit(core, address >> USUAL_LINE_SHIFT);
    const struct touch touch = {.accesses = rest ? charge->site->accesses : NULL};
    if (slot == NO_SLOT) {
        size_t access = rest ? access_to(&touch, low_bits(next - address), false) : 0;
        slot = bring_line(playing, charge, access, page, address, address, USUAL_LINE_SHIFT);
    } else { /* they may have been missing */
        core->data[slot] = labels_of_line(&memory->labels, page->data, address, USUAL_LINE_SHIFT);
    }
    core->used[slot] |= quick->used << address % 64;
    if (rest) {
        slot = core_hit(core, next >> USUAL_LINE_SHIFT);
        if (slot == NO_SLOT) {
            slot = bring_line(playing, charge, access_to(&touch, ~low_bits(next - address), false),
                              labelled_page_at(playing, next), address, next, USUAL_LINE_SHIFT);
        }
        core->used[slot] |= rest;
    }
    quick->events++;
    note_pointer_in_record(core, record);
    return true;
}

/* Returns the record after it. */
static const uint64_t *play_any_record(struct playing *playing, const uint64_t *record,
                                       const uint64_t *end) {
    struct trace_site *site = site_of(&playing->attribution->reader, record);
    if (record + site->note.words > end) {
        return end;
    }
    visit_touches(&playing->attribution->reader, site, record, play_touch, playing);
    return record + site->note.words;
}

/* Returns where it stopped. */
HOT const uint64_t *play_usual(struct playing *playing, const uint64_t *record, const uint64_t *end,
                               bool has_threads) {
    mind_clocks(&playing->attribution->model, playing->core);
    while ((record = play_hits(playing, record, end, has_threads)) < end &&
           !(*record & MESSAGE_BIT)) {
        if (!has_threads && USUALLY(play_miss(playing, record))) {
            record += RECORD_WORDS;
        } else {
            record = play_any_record(playing, record, end);
        }
        if (!USUALLY(playing->waiting_count < MOST_WAITING)) {
            serve_waiting_misses(playing, USUAL_LINE_SHIFT, false);
        }
    }
    serve_waiting_misses(playing, USUAL_LINE_SHIFT, false);
    return record;
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define WITH_AVX2
#endif

WITH_AVX2 static const uint64_t *play_alone_with_avx2(struct playing *playing,
                                                      const uint64_t *record, const uint64_t *end) {
    return play_usual(playing, record, end, false);
}

WITH_AVX2 static const uint64_t *
play_thread_with_avx2(struct playing *playing, const uint64_t *record, const uint64_t *end) {
    return play_usual(playing, record, end, true);
}

size_t play_records(struct attribution *attribution, const struct simulated_thread *thread,
                    const uint64_t *words, size_t count) {
    struct core *core = core_numbered(&attribution->model, thread->number % CORE_LIMIT);
    struct resident_line **residents = &attribution->residents[core->number];
    if (!*residents) {
        *residents =
            arena_allocate(&attribution->arena, lru_slots(core->levels), sizeof **residents);
    }
    for (size_t i = 0; attribution->memory.labels.has_moved && i < CORE_LIMIT; i++) {
        if (attribution->model.cores[i]) {
            forget_hints(attribution->model.cores[i]);
        }
    }
    attribution->memory.labels.has_moved = false;
    struct playing playing; /* whose many waiting misses need no start */
    playing.attribution = attribution;
    playing.thread = thread;
    playing.core = core;
    playing.residents = *residents;
    playing.waiting_count = 0;
    bool has_threads = attribution->model.core_count > 1;
    const uint64_t *end = words;
    if (attribution->line_shift != USUAL_LINE_SHIFT) {
        while (end < words + count && !(*end & MESSAGE_BIT)) {
            end = play_any_record(&playing, end, words + count);
        }
        serve_waiting_misses(&playing, attribution->line_shift, has_threads);
    } else if (attribution->has_avx2) {
        end = (has_threads ? play_thread_with_avx2 : play_alone_with_avx2)(&playing, words,
                                                                           words + count);
    } else {
        end = play_usual(&playing, words, words + count, has_threads);
    }
    attribution->has_played = true;
    attribution->unflushed_words += (size_t)(end - words);
    if (attribution->unflushed_words > INT32_MAX) {
        flush_charges(attribution);
    }
    return (size_t)(end - words);
}
