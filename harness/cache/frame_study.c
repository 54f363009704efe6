#include "cache/frame_study.h"

#include "cache/model.h"

enum { SITE_PROBES = 64 };

/* A cell of the table of reuse distances. */
struct line_state {
    uint32_t stamp;
    uint32_t frame;  /* of its latest visit */
    bool is_written; /* in that visit */
    uint64_t used[]; /* likewise, a bit for each byte */
};

struct frame_study {
    struct model model;
    struct core *core;
    unsigned line_shift;
    size_t mask_words;
    struct reuse reuse;

    uint32_t frame, first_counted_frame;
    struct miss_totals *totals;
    struct phase_tally *phase;
    uint64_t phase_began, picture_began; /* in accesses */
    bool picturing;
};

struct frame_study *study_create(const struct geometry *geometry, struct miss_totals *totals) {
    struct frame_study *study = must_allocate(1, sizeof *study);
    model_start(&study->model, geometry);
    study->core = study->model.cores[0];
    study->line_shift = study->model.shifts[0];
    study->mask_words = divide_up(geometry->levels[0].line_bytes, 64);
    reuse_start(&study->reuse, sizeof(struct line_state) + study->mask_words * sizeof(uint64_t));
    study->totals = totals;
    study_start_counting(study);
    return study;
}

/* The last slot tried takes those that find none of their own. */
static struct site_tally *tally_of_site(struct miss_totals *totals, int32_t site) {
    uint32_t slot = (uint32_t)site * UINT32_C(0x9e3779b1) >> 16;
    struct site_tally *tally = &totals->sites[slot % SITE_SLOTS];
    for (size_t i = 0; i < SITE_PROBES && tally->site != site && tally->misses[0] > 0; i++) {
        tally = &totals->sites[++slot % SITE_SLOTS];
    }
    tally->site = tally->misses[0] > 0 ? tally->site : site;
    return tally;
}

/* `distance` is the line's reuse distance. */
static void count_miss(struct frame_study *study, const struct miss *miss, uint32_t distance,
                       int32_t code) {
    struct site_tally *site = tally_of_site(study->totals, code);
    study->totals->tlb_misses += miss->missed_tlb;
    for (size_t i = 0; i < miss->missed_levels; i++) {
        struct level_tally *tally = &study->totals->levels[i];
        bool would_fit =
            distance < shape_bytes(&study->model.geometry.levels[i]) >> study->line_shift;
        tally->misses++;
        tally->by_pattern[miss->pattern]++;
        tally->by_cause[distance == FIRST_USE ? COMPULSORY : would_fit ? CONFLICT : CAPACITY]++;
        study->phase->misses[i]++;
        site->misses[i]++;
    }
}

static void end_visit(void *context, void *cell) {
    struct frame_study *study = context;
    struct line_state *state = cell;
    bool is_counted = state->frame >= study->first_counted_frame;
    study->totals->written_visits += is_counted && state->is_written;
    state->is_written = false;
    for (size_t i = 0; i < study->mask_words; i++) {
        study->totals->used_bytes += is_counted ? count_bits(state->used[i]) : 0;
        state->used[i] = 0;
    }
}

static void begin_visit(struct frame_study *study, struct line_state *state, uint64_t address) {
    struct miss_totals *totals = study->totals;
    end_visit(study, state);
    totals->visits++;
    totals->touched_lines += state->frame != study->frame;
    state->frame = study->frame;
    if (study->picturing) {
        picture_note(&totals->picture, totals->accesses - study->picture_began, address);
    }
}

static const struct miss *look_for_line(struct frame_study *study, const struct touch *touch,
                                        uint64_t address) {
    struct core *core = study->core;
    mind_clocks(&study->model, core);
    struct miss *miss = next_miss(core);
    *miss = (struct miss){address, touch->address, &touch->site->stride,
                          page_at(&study->model, core, address)};
    if (!begin_miss(core, miss, (uint32_t)touch->base, study->line_shift)) {
        return NULL;
    }
    serve_misses(&study->model, core);
    return miss;
}

/* NULL if it was in L1. */
HOT const struct miss *bring_line(struct frame_study *study, const struct touch *touch,
                                  uint64_t address, unsigned line_shift) {
    lru_mind_clock(study->core->levels);
    return core_hit(study->core, address >> line_shift) != NO_SLOT
               ? NULL
               : look_for_line(study, touch, address);
}

HOT void study_part(struct frame_study *study, const struct touch *touch, struct line_part part,
                    uint64_t code_start, unsigned line_shift) {
    struct line_state *state = sparse_at(&study->reuse.lines, part.address >> line_shift);
    uint32_t distance = reuse_touch(&study->reuse, &state->stamp);
    if (distance != 0) {
        curve_add(&study->totals->curve, distance);
    }
    const struct miss *miss = bring_line(study, touch, part.address, line_shift);
    if (miss) {
        uint64_t code = touch->accesses[access_to(touch, part.of_touch, false)].code;
        count_miss(study, miss, distance, (int32_t)(code - code_start));
    }
    if (miss || state->frame != study->frame) {
        begin_visit(study, state, part.address);
    }
    state->used[part.address % (UINT64_C(1) << line_shift) / 64] |= part.used;
    state->is_written |= part.stored != 0;
}

HOT void study_parts(struct frame_study *study, const struct touch *touch, uint64_t code_start,
                     unsigned line_shift) {
    for (uint64_t rest = touch->used; rest;) {
        study_part(study, touch, next_part(touch, &rest, line_shift), code_start, line_shift);
    }
}

void study_touch(struct frame_study *study, const struct touch *touch, uint64_t code_start) {
    if (!touch->used) {
        note_prefetch(study->core, touch->address >> study->line_shift);
    } else if (USUALLY(study->line_shift == USUAL_LINE_SHIFT)) {
        study_parts(study, touch, code_start, USUAL_LINE_SHIFT);
    } else {
        study_parts(study, touch, code_start, study->line_shift);
    }
    if (touch->loaded) {
        note_pointer(study->core, touch->address, (uint32_t)touch->loaded);
    }
    study->totals->accesses += touch->access_count;
}

static void end_phase(struct frame_study *study) {
    uint64_t now = study->totals->accesses;
    study->phase->accesses += now - study->phase_began;
    if (study->picturing && now > study->phase_began) {
        if (study->phase->pictured_until == 0) {
            study->phase->pictured_from = study->phase_began - study->picture_began;
        }
        study->phase->pictured_until = now - study->picture_began;
    }
    study->phase_began = now;
}

void study_begin_phase(struct frame_study *study, const char *name) {
    struct miss_totals *totals = study->totals;
    end_phase(study);
    size_t index = 0;
    while (index < totals->phase_count && index + 1 < PHASE_LIMIT &&
           strcmp(totals->phases[index].name.text, name) != 0) {
        index++;
    }
    if (index == totals->phase_count) {
        totals->phases[totals->phase_count++].name = word_from(name);
    }
    study->phase = &totals->phases[index];
}

void study_begin_frame(struct frame_study *study) {
    study->frame++;
    study->totals->frames++;
    study_begin_phase(study, FIRST_PHASE);
}

void study_start_counting(struct frame_study *study) {
    memset(study->totals, 0, sizeof *study->totals);
    study->phase = study->totals->phases;
    study->phase_began = 0;
    study->first_counted_frame = study->frame + 1;
}

void study_start_picture(struct frame_study *study) {
    end_phase(study);
    study->picturing = true;
    study->picture_began = study->totals->accesses;
}

void study_place(struct frame_study *study, uint64_t start, uint64_t bytes, enum placing placing) {
    struct trace_site site = {0};
    for (uint64_t line = start >> study->line_shift;
         bytes > 0 && line << study->line_shift < start + bytes; line++) {
        uint64_t address = line << study->line_shift;
        if (placing == PLACE_FLUSHED) {
            model_flush(&study->model, address);
        } else {
            bring_line(study, &(struct touch){address, .site = &site}, address, study->line_shift);
        }
        if (placing == PLACE_KNOWN) {
            reuse_touch(&study->reuse, sparse_at(&study->reuse.lines, line));
        } else if (sparse_find(&study->reuse.lines, line)) {
            reuse_forget(&study->reuse, sparse_at(&study->reuse.lines, line));
        }
    }
}

static const uint64_t *used_in_last_frame(const void *context, uint64_t line) {
    const struct frame_study *study = context;
    const struct line_state *state = sparse_find(&study->reuse.lines, line);
    return state && state->frame == study->frame ? state->used : NULL;
}

void study_finish(struct frame_study *study) {
    struct miss_totals *totals = study->totals;
    end_phase(study);
    if (study->picturing) {
        picture_note(&totals->picture, totals->accesses - study->picture_began, UINT64_MAX);
        picture_take_close_up(&totals->picture, (size_t)1 << study->line_shift, used_in_last_frame,
                              study);
    }
    sparse_visit(&study->reuse.lines, end_visit, study);
    reuse_free(&study->reuse);
    model_free(&study->model);
    free(study);
}
