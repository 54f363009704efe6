#include "profile/attribution.h"

#include "base/os/event_channel.h"

/* A touch has this many parts at most. */
enum { MOST_PARTS = LONGEST_EVENT / SHORTEST_LINE + 1 };
enum { WORDS_BETWEEN_BURST_CHECKS = 1 << 12 };
/* A flush frees each site's first place, which a label that has become rare may be holding. */
enum { WORDS_BETWEEN_FLUSHES = 1 << 26 };

static bool read_code(void *code, uint64_t address, void *bytes, size_t count) {
    return read_module_code(code, address, bytes, count);
}

/* A line whose block is freed keeps its labels, by which its use is counted when it leaves. */
static void relabel_line(void *model, uint64_t line, const uint32_t *labels) {
    change_data_of_line(model, line, labels);
}

void attribution_start(struct attribution *attribution, const struct geometry *geometry,
                       const struct names *library_folders) {
    code_map_start(&attribution->code, library_folders, &attribution->arena);
    call_tree_start(&attribution->calls, &attribution->code);
    attribution->tallies.arena = &attribution->arena;
    attribution->reader.read_code = read_code;
    attribution->reader.context = &attribution->code;
    model_start(&attribution->model, geometry);
    attribution->line_shift = attribution->model.shifts[0];
    attribution->memory.labels.on_change = relabel_line;
    attribution->memory.labels.context = &attribution->model;
    attribution->field_use.labels = &attribution->memory.labels;
    attribution->field_use.tallies = &attribution->tallies;
    memory_map_start(&attribution->memory, &attribution->code, attribution->line_shift);
    bursts_start(&attribution->bursts, &attribution->memory, &attribution->arena);
    charges_start(&attribution->charges, &attribution->memory, &attribution->tallies,
                  &attribution->calls);
}

void attribution_free(struct attribution *attribution) {
    charges_free(&attribution->charges);
    bursts_free(&attribution->bursts);
    model_free(&attribution->model);
    trace_reader_free(&attribution->reader);
    tallies_free(&attribution->tallies);
    memory_map_free(&attribution->memory);
    call_tree_free(&attribution->calls);
    code_map_free(&attribution->code);
    arena_free(&attribution->arena);
}

void attribution_add_module(struct attribution *attribution, const char *path,
                            struct traced_module module) {
    add_module(&attribution->code, path, module);
    note_module(&attribution->memory, module.start, module.end - module.start);
    forget_calls(&attribution->calls);
    forget_sites(&attribution->reader);
    forget_charges(&attribution->charges);
}

/* Only a lone thread's misses wait from one run of records to the next. */
static void finish_waiting_misses(struct attribution *attribution) {
    if (attribution->residents[0]) {
        finish_misses(attribution->residents[0]);
    }
}

static void count_all_use(struct attribution *attribution) {
    finish_waiting_misses(attribution);
    for (size_t i = 0; attribution->has_played && i < CORE_LIMIT; i++) {
        if (attribution->residents[i]) {
            count_use_of_residents(attribution->residents[i]);
        }
    }
    flush_field_use(&attribution->field_use);
}

void attribution_end_frame(struct attribution *attribution, bool is_counted,
                           uint64_t sums[COUNT_KINDS]) {
    flush_charges(&attribution->charges);
    count_all_use(attribution);
    size_t earlier = attribution->tallies.counted_frames;
    if (is_counted && (earlier & (earlier + 1)) == 0) {
        take_census(&attribution->memory.labels);
    }
    tallies_end_frame(&attribution->tallies, is_counted, sums);
    end_frame_of_bursts(&attribution->bursts, is_counted);
    attribution->has_played = false;
}

void attribution_resume(struct attribution *attribution) {
    forget_contexts(&attribution->calls);
    clear_all_labels(&attribution->memory.labels);
}

void make_room_for_labels(struct attribution *attribution) {
    if (labels_are_full(&attribution->memory.labels)) {
        count_all_use(attribution);
        clear_all_labels(&attribution->memory.labels);
    }
}

/* --- Lines. */

struct playing {
    struct attribution *attribution;
    struct call_cursor *calls;
    struct core *core;
    struct residents *residents;
    const uint64_t *end; /* of the records */
};

struct labelled_line {
    uint64_t address; /* of any byte in it */
    struct page *page;
    const uint32_t *labels;
};

HOT struct labelled_line line_at(const struct playing *playing, uint64_t address,
                                 unsigned line_shift) {
    struct labels *labels = &playing->attribution->memory.labels;
    struct page *page = page_at(&playing->attribution->model, playing->core, address);
    if (!USUALLY(page->data != NULL)) {
        page->data = label_page_at(labels, address);
    }
    return (struct labelled_line){address, page,
                                  labels_of_line(labels, page->data, address, line_shift)};
}

/* For one of the accesses of an event at `start`. Returns the line's slot. */
HOT size_t bring_line(const struct playing *playing, struct labelled_line line,
                      const struct charge *charge, size_t access, uint64_t start,
                      unsigned line_shift) {
    struct core *core = playing->core;
    struct miss *miss = next_miss(core);
    miss->address = line.address;
    miss->start = start;
    miss->stride = &charge->site->stride;
    miss->page = line.page;
    miss->cause = charge->tallies[access];
    miss->caller = playing->calls->context.node;
    if (!USUALLY(begin_miss(core, miss, (uint32_t)start - charge->displacement, line_shift))) {
        note_first_touch(playing->residents, miss);
    }
    core->data[miss->slot] = line.labels;
    return miss->slot;
}

HOT void make_room_for_misses(const struct playing *playing) {
    struct core *core = playing->core;
    if (!USUALLY(next_miss(core) <= &core->waiting[MOST_WAITING_MISSES - MOST_PARTS])) {
        finish_misses(playing->residents);
    }
}

/* --- Any kind of event, with any size of line and any number of threads. */

static void play_part(const struct playing *playing, const struct touch *touch,
                      const struct charge *charge, struct line_part part) {
    struct core *core = playing->core;
    unsigned line_shift = playing->attribution->line_shift;
    struct labelled_line line = line_at(playing, part.address, line_shift);
    size_t slot = core_hit(core, part.address >> line_shift);
    if (slot == NO_SLOT) {
        const struct miss *miss = next_miss(core);
        slot = bring_line(playing, line, charge, access_to(touch, part.of_touch, false),
                          touch->address, line_shift);
        if (playing->attribution->bursts.is_recording && miss != next_miss(core)) {
            finish_misses(playing->residents);
            record_miss(&playing->attribution->bursts, miss);
        }
    }
    uint64_t used = mask_in_line(part.used, part.address, line_shift);
    core->data[slot] = line.labels; /* they may have been missing */
    core->used[slot] |= used;
    if (playing->attribution->model.core_count > 1) {
        finish_misses(playing->residents);
        keep_coherent(playing->residents, slot, used,
                      mask_in_line(part.stored, part.address, line_shift),
                      part.stored ? charge->tallies[access_to(touch, part.of_touch, true)] : NULL);
    }
}

static void play_touch(void *context, struct touch *touch) {
    const struct playing *playing = context;
    struct attribution *attribution = playing->attribution;
    if (!touch->used) {
        finish_misses(playing->residents);
        note_prefetch(playing->core, touch->address >> attribution->line_shift);
        return;
    }
    if (touch->address - attribution->memory.left_out_start < attribution->memory.left_out_bytes) {
        return; /* such memory so gets no labels, and always comes here */
    }
    make_room_for_labels(attribution);
    struct quick_charge *quick =
        load_charge(&attribution->charges, touch, playing->calls->context.zone);
    quick->events++;
    mind_clocks(&attribution->model, playing->core);
    for (uint64_t rest = touch->used; rest;) {
        play_part(playing, touch, quick->charge, next_part(touch, &rest, attribution->line_shift));
    }
    if (attribution->bursts.is_recording) {
        record_touch(&attribution->bursts, touch, quick->charge, playing->core->number);
    }
    note_pointer(playing->core, touch->address, (uint32_t)touch->loaded);
    make_room_for_misses(playing);
}

/* Returns the record after it. */
static const uint64_t *play_any_record(const struct playing *playing, const uint64_t *record) {
    if (*record & MARK_BIT) {
        follow_mark(&playing->attribution->calls, playing->calls, record);
        return record + RECORD_WORDS;
    }
    struct trace_site *site = site_of(&playing->attribution->reader, record);
    if (record + site->note.words > playing->end) {
        return playing->end;
    }
    visit_touches(&playing->attribution->reader, site, record, play_touch, (void *)playing);
    return record + site->note.words;
}

/* --- The same for what is usual, and quicker: plain events and lines of 64 bytes. */

/* For an event that runs on into the next line. False if that needs more. */
HOT bool hit_next_line(const struct playing *playing, const uint64_t *record,
                       const struct quick_charge *quick, uint32_t *clock, bool has_threads) {
    struct core *core = playing->core;
    uint64_t line = (address_in_record(record) >> USUAL_LINE_SHIFT) + 1;
    size_t slot = core->hints[line % LINE_HINTS], in_first = -*record % 64;
    uint64_t used = quick->used >> in_first;
    if (core->keys[slot] != line ||
        (has_threads &&
         is_contested(playing->residents, slot, used, quick->charge->stored >> in_first))) {
        return false;
    }
    times_in_l1(core)[slot] = *clock += LRU_TICK;
    core->used[slot] |= used;
    return true;
}

/* The loop that a profile spends its time in. Returns the first record that needs more. */
HOT const uint64_t *play_hits(const struct playing *playing, const uint64_t *record,
                              const uint64_t *end, bool has_threads, bool may_record) {
    struct core *core = playing->core;
    struct quick_charge *table = playing->attribution->charges.table;
    struct bursts *bursts = &playing->attribution->bursts;
    uint32_t clock = core->levels->clock;
    uint16_t zone = playing->calls->context.zone;
    for (; record < end; record += RECORD_WORDS) {
        __builtin_prefetch(record + WORDS_AHEAD, 0, 0);
        /* With the bit of a mark, which so matches no line. */
        uint64_t first = *record, line = first << 14 >> (14 + USUAL_LINE_SHIFT);
        size_t slot = core->hints[line % LINE_HINTS];
        if (!USUALLY(core->keys[slot] == line)) {
            if ((first & (MARK_BIT | MESSAGE_BIT)) == MARK_BIT &&
                follow_usual_mark(&playing->attribution->calls, playing->calls, record)) {
                continue;
            }
            break;
        }
        struct quick_charge *quick =
            find_charge(table, charge_key(note_bits_in_record(record), zone),
                        label_in(core->data[slot], first, USUAL_LINE_SHIFT));
        if (!USUALLY(quick != NULL)) {
            break;
        }
        uint64_t used = quick->used << first % 64;
        if ((has_threads &&
             is_contested(playing->residents, slot, used, quick->charge->stored << first % 64)) ||
            (!USUALLY(used >> first % 64 == quick->used) &&
             !hit_next_line(playing, record, quick, &clock, has_threads))) {
            break;
        }
        times_in_l1(core)[slot] = clock += LRU_TICK;
        quick->events++;
        core->used[slot] |= used;
        note_pointer_in_record(core, record);
        if (may_record && bursts->is_recording) {
            struct touch touch = plain_touch(quick->charge->site, record);
            record_touch(bursts, &touch, quick->charge, core->number);
        }
    }
    core->levels->clock = clock;
    return record;
}

typedef const uint64_t *hit_loop(const struct playing *playing, const uint64_t *record,
                                 const uint64_t *end);

/* Not inlined, so that it has all the registers to itself. */
WITH_AVX2 __attribute__((noinline)) static const uint64_t *
play_lone_hits(const struct playing *playing, const uint64_t *record, const uint64_t *end) {
    return play_hits(playing, record, end, false, false);
}

WITH_AVX2 static const uint64_t *play_thread_hits(const struct playing *playing,
                                                  const uint64_t *record, const uint64_t *end) {
    return play_hits(playing, record, end, true, false);
}

static const uint64_t *play_any_hits(const struct playing *playing, const uint64_t *record,
                                     const uint64_t *end) {
    return play_hits(playing, record, end, playing->attribution->model.core_count > 1, true);
}

/* Of a lone thread. False if the record needs more. */
HOT bool play_miss(const struct playing *playing, const uint64_t *record) {
    struct quick_charge *table = playing->attribution->charges.table;
    struct core *core = playing->core;
    uint64_t key = charge_key(note_bits_in_record(record), playing->calls->context.zone);
    uint64_t address = address_in_record(record), offset = address % 64;
    if (!USUALLY(first_place(table, key)->key == key)) {
        return false; /* and the address may be none that is used */
    }
    struct labelled_line line = line_at(playing, address, USUAL_LINE_SHIFT);
    struct quick_charge *quick =
        find_charge(table, key, label_in(line.labels, address, USUAL_LINE_SHIFT));
    if (!USUALLY(quick != NULL)) {
        return false;
    }
    const struct charge *charge = quick->charge;
    uint64_t used = quick->used << offset;
    if (USUALLY(used >> offset == quick->used)) {
        core->used[bring_line(playing, line, charge, 0, address, USUAL_LINE_SHIFT)] |= used;
    } else {
        const struct touch touch = {.accesses = charge->site->accesses};
        uint64_t bytes = used >> offset;
        for (size_t part = 0; part < 2; part++) {
            size_t slot = core_hit(core, line.address >> USUAL_LINE_SHIFT);
            slot = slot != NO_SLOT
                       ? slot
                       : bring_line(playing, line, charge, access_to(&touch, bytes, false), address,
                                    USUAL_LINE_SHIFT);
            core->data[slot] = line.labels;
            core->used[slot] |= used;
            if (part == 0) {
                line = line_at(playing, address - offset + 64, USUAL_LINE_SHIFT);
                used = quick->used >> (64 - offset);
                bytes ^= quick->used;
            }
        }
    }
    quick->events++;
    note_pointer_in_record(core, record);
    make_room_for_misses(playing);
    return true;
}

/* Returns where it stopped. */
HOT const uint64_t *play_usual(const struct playing *playing, const uint64_t *record,
                               const uint64_t *end, hit_loop *play_some_hits,
                               bool misses_can_wait) {
    mind_clocks(&playing->attribution->model, playing->core);
    while ((record = play_some_hits(playing, record, end)) < end && !(*record & MESSAGE_BIT)) {
        record = misses_can_wait && USUALLY(play_miss(playing, record))
                     ? record + RECORD_WORDS
                     : play_any_record(playing, record);
    }
    return record;
}

WITH_AVX2 static const uint64_t *play_alone(const struct playing *playing, const uint64_t *record,
                                            const uint64_t *end) {
    return play_usual(playing, record, end, play_lone_hits, true);
}

/* In the quickest way that the model and the processor allow. */
static const uint64_t *play_until_message(const struct playing *playing, const uint64_t *record,
                                          const uint64_t *end) {
    const struct model *model = &playing->attribution->model;
    bool is_recording = playing->attribution->bursts.is_recording;
    bool is_alone = model->core_count == 1;
    if (model->is_usual && !is_recording) {
        return is_alone ? play_alone(playing, record, end)
                        : play_usual(playing, record, end, play_thread_hits, false);
    }
    if (model->shifts[0] == USUAL_LINE_SHIFT) {
        return play_usual(playing, record, end, play_any_hits, is_alone && !is_recording);
    }
    while (record < end && !(*record & MESSAGE_BIT)) {
        record = play_any_record(playing, record);
    }
    return record;
}

static struct residents *residents_of(struct attribution *attribution, size_t core_number) {
    struct residents **residents = &attribution->residents[core_number];
    if (!*residents) {
        finish_waiting_misses(attribution);
        struct core *core = core_numbered(&attribution->model, core_number);
        *residents = arena_allocate(&attribution->arena, 1,
                                    sizeof **residents +
                                        lru_slots(core->levels) * sizeof(struct resident_line));
        **residents = (struct residents){&attribution->model, core, &attribution->tallies,
                                         &attribution->field_use};
    }
    return *residents;
}

size_t play_records(struct attribution *attribution, struct simulated_thread *thread,
                    const uint64_t *words, size_t count) {
    struct residents *residents = residents_of(attribution, thread->number % CORE_LIMIT);
    const struct playing playing = {attribution, &thread->calls, residents->core, residents,
                                    words + count};
    attribution->has_played = true;
    size_t until_check =
        WORDS_BETWEEN_BURST_CHECKS - attribution->played_words % WORDS_BETWEEN_BURST_CHECKS;
    size_t played =
        (size_t)(play_until_message(&playing, words, words + size_min(count, until_check)) - words);
    attribution->played_words += played;
    if (played >= until_check) {
        attend_to_bursts(&attribution->bursts, attribution->tallies.misses);
    }
    if (attribution->played_words > WORDS_BETWEEN_FLUSHES) {
        flush_charges(&attribution->charges);
        attribution->played_words = 0;
    }
    return played;
}
