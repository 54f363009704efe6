#include "cache/stream.h"

#include "base/storage.h"

/* --- Reads notes, which come from the traced program and may be anything. */

static bool is_sound(const struct event_note *note, const struct access_note *accesses) {
    size_t least_words = note->index_bytes               ? LONGEST_RECORD
                         : note->kind >= EVENT_BIT_LANES ? INDICES_WORD
                         : note->kind >= EVENT_RANGE     ? 2 * RECORD_WORDS
                                                         : RECORD_WORDS;
    bool sound = note->kind <= EVENT_SIGN_LANES && note->words == least_words &&
                 note->loads_pointer <= 1 && (note->access_count > 0 || note->kind == EVENT_NONE) &&
                 note->lanes * note->index_bytes <= LONGEST_EVENT;
    for (size_t i = 0; i < note->access_count; i++) {
        sound &= accesses[i].bytes > 0 && accesses[i].offset + accesses[i].bytes <= LONGEST_EVENT &&
                 note->lanes * accesses[i].bytes <=
                     (note->kind == EVENT_SIGN_LANES ? 32 : LONGEST_EVENT);
    }
    return sound;
}

static void read_site(struct trace_reader *reader, struct trace_site *site) {
    struct event_note note;
    struct access_note notes[UINT8_MAX];
    uint64_t address = site->address + sizeof note;
    if (!reader->read_code(reader->context, site->address, &note, sizeof note) ||
        !reader->read_code(reader->context, address, notes, note.access_count * sizeof *notes) ||
        !is_sound(&note, notes)) {
        return;
    }
    struct traced_access *accesses =
        slab_allocate(&reader->slabs, note.access_count * sizeof *accesses);
    for (size_t i = 0; i < note.access_count; i++, address += sizeof *notes) {
        accesses[i] = (struct traced_access){address + (uint64_t)notes[i].code, notes[i].offset,
                                             notes[i].bytes, notes[i].is_store};
        site->used |= low_bits(notes[i].bytes) << notes[i].offset;
        site->stored |= notes[i].is_store ? low_bits(notes[i].bytes) << notes[i].offset : 0;
    }
    site->note = note;
    site->accesses = accesses;
}

struct trace_site *find_site(struct trace_reader *reader, uint64_t address) {
    struct trace_site *site = map_find(&reader->sites, address);
    if (!site) {
        site = map_put(&reader->sites, address, slab_allocate(&reader->slabs, sizeof *site));
        *site = (struct trace_site){address, .note = {EVENT_NONE, .words = RECORD_WORDS},
                                    .number = (uint32_t)reader->sites.count};
        read_site(reader, site);
    }
    return reader->recent[address / 8 % RECENT_SITES] = site;
}

void forget_sites(struct trace_reader *reader) {
    map_free(&reader->sites);
    memset(reader->recent, 0, sizeof reader->recent);
}

void trace_reader_free(struct trace_reader *reader) {
    map_free(&reader->sites);
    slabs_free(&reader->slabs);
}

/* Where the last block went shows only now. */
void count_instructions(struct trace_reader *reader, const struct trace_site *site) {
    const struct trace_site *last = reader->last_block;
    if (site->note.instructions == 0) {
        return;
    }
    if (last && last->note.ending == ENDS_IN_BRANCH) {
        bool is_taken = site->address != last->address + last->note.block_bytes;
        reader->counts.mispredictions +=
            mispredicts_branch(&reader->predictor, last->number, is_taken);
    } else if (last && last->note.ending == ENDS_INDIRECTLY) {
        reader->counts.mispredictions +=
            mispredicts_target(&reader->predictor, last->number, site->number);
    }
    reader->counts.instructions += site->note.instructions;
    reader->counts.atomics += site->note.atomics;
    reader->last_block = site;
}

/* --- Takes events apart. */

enum { COPIED_AT_ONCE = 256 };
/* A longer one is a negative length, at which the program is about to crash. */
#define LONGEST_RANGE (UINT64_C(1) << 40)
/* The loops of the C library with 32-byte vectors take about this many instructions. */
enum { INSTRUCTIONS_FOR_A_RANGE = 10, INSTRUCTIONS_FOR_128_BYTES = 6 };

static void visit_piece(struct trace_site *site, struct traced_access access, uint64_t address,
                        touch_visitor visit, void *context) {
    uint64_t used = low_bits(access.bytes);
    visit(context,
          &(struct touch){address, used, access.is_store ? used : 0, address, 0, site, &access, 1});
}

void visit_range(struct trace_site *site, struct traced_access access, uint64_t start,
                 uint64_t bytes, touch_visitor visit, void *context) {
    for (uint64_t done = 0; done < bytes; done += access.bytes) {
        access.bytes =
            (uint8_t)size_min(bytes - done, LONGEST_EVENT - (start + done) % LONGEST_EVENT);
        visit_piece(site, access, start + done, visit, context);
    }
}

/* Piece by piece and in the library's direction, so that an overlap is found in the cache. */
static void visit_two_ranges(struct trace_site *site, uint64_t first, uint64_t second,
                             uint64_t bytes, touch_visitor visit, void *context) {
    struct traced_access load = {site->accesses->code};
    bool backwards = site->accesses->is_store && first - second < bytes;
    for (uint64_t done = 0; done < bytes; done += COPIED_AT_ONCE) {
        uint64_t piece = size_min(bytes - done, COPIED_AT_ONCE);
        uint64_t at = backwards ? bytes - done - piece : done;
        visit_range(site, load, second + at, piece, visit, context);
        visit_range(site, *site->accesses, first + at, piece, visit, context);
    }
}

static int64_t index_of_lane(const struct event_note *note, const uint64_t *record, size_t lane) {
    int32_t narrow = 0;
    memcpy(&narrow, (const char *)&record[INDICES_WORD] + lane * sizeof narrow, sizeof narrow);
    return note->index_bytes < sizeof *record ? narrow : (int64_t)record[INDICES_WORD + lane];
}

/* Neighbours in a masked move are one access. */
static void visit_lanes(struct trace_site *site, const uint64_t *record, touch_visitor visit,
                        void *context) {
    const struct event_note *note = &site->note;
    struct traced_access access = *site->accesses;
    uint64_t start = address_in_record(record);
    for (size_t lane = 0, run = 0; lane <= note->lanes; lane++) {
        size_t bit = note->kind == EVENT_BIT_LANES ? lane : (lane + 1) * access.bytes * 8 - 1;
        bool is_used = lane < note->lanes && record[RECORD_WORDS + bit / 64] >> bit % 64 & 1;
        if (is_used && note->index_bytes) {
            uint64_t address =
                start + (uint64_t)index_of_lane(note, record, lane) * note->index_scale;
            visit_piece(site, access, address & ADDRESS_MASK, visit, context);
        } else if (is_used) {
            run += access.bytes;
        } else {
            visit_range(site, access, start + lane * access.bytes - run, run, visit, context);
            run = 0;
        }
    }
}

void visit_touches(struct trace_reader *reader, struct trace_site *site, const uint64_t *record,
                   touch_visitor visit, void *context) {
    enum event_kind kind = site->note.kind;
    uint64_t address = address_in_record(record);
    if (kind == EVENT_PLAIN) {
        struct touch touch = plain_touch(site, record);
        visit(context, &touch);
    } else if (kind == EVENT_PREFETCH) {
        visit(context, &(struct touch){address, .site = site});
    } else if (kind == EVENT_RANGE || kind == EVENT_TWO_RANGES) {
        uint64_t bytes = record[RECORD_WORDS] * site->accesses->bytes,
                 ranges = 1 + (kind == EVENT_TWO_RANGES);
        bytes = bytes > LONGEST_RANGE ? 0 : bytes;
        reader->counts.instructions +=
            INSTRUCTIONS_FOR_A_RANGE + ranges * bytes * INSTRUCTIONS_FOR_128_BYTES / 128;
        if (ranges == 2) {
            visit_two_ranges(site, address, record[RECORD_WORDS + 1] & ADDRESS_MASK, bytes, visit,
                             context);
        } else {
            visit_range(site, *site->accesses, address, bytes, visit, context);
        }
    } else if (kind != EVENT_NONE) {
        visit_lanes(site, record, visit, context);
    }
}
