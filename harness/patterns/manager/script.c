#include "patterns/manager/script.h"

#include "base/storage.h"
#include "patterns/sort.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* As page-aligned addresses have, which defeats a table that indexes by the low bits. */
enum { STRIDE = 4096 };

struct named_id {
    uint64_t id; /* first, so that it sorts as one */
    struct name name;
};

static void fill_with_names(struct id_set *set, struct random *random) {
    static const char *const families[] = {"npc/guard", "prop/crate", "fx/spark", "player/hero"};
    struct named_id *named = must_allocate(set->count, sizeof *named);
    for (size_t i = 0; i < set->count; i++) {
        snprintf(named[i].name.text, sizeof named[i].name.text, "%s_%u",
                 families[random_below(random, COUNT_OF(families))], (unsigned)i);
        named[i].id = id_of_name(&named[i].name);
    }
    qsort(named, set->count, sizeof *named, compare_u64);
    set->names = must_allocate(set->count, sizeof *set->names);
    for (size_t i = 0; i < set->count; i++) {
        set->ids[i] = named[i].id;
        set->names[i] = named[i].name;
    }
    free(named);
}

/* Distinct ids, many of which agree in one half, or lie at either end of the range. */
static uint64_t awkward_id(size_t index, struct random *random) {
    const uint64_t ids[] = {random_bits(random), (uint64_t)index << 32, index, UINT64_MAX - index,
                            (UINT64_C(1) << 63) + index};
    return ids[index % COUNT_OF(ids)];
}

struct id_set id_set_make(enum id_style style, size_t count, uint64_t seed, bool extremes) {
    struct random random = random_stream(seed, "ids");
    struct id_set set = {
        .ids = must_allocate(count, sizeof *set.ids), .count = count, .extremes = extremes};
    if (style == IDS_SEQUENTIAL || style == IDS_STRIDED) {
        for (size_t i = 0; i < count; i++) {
            set.ids[i] = style == IDS_STRIDED ? i * STRIDE : i;
        }
    } else if (style == IDS_NAMES && !extremes) {
        fill_with_names(&set, &random);
    } else {
        for (size_t i = 0; i < count; i++) {
            /* Random bits never repeat a value. */
            set.ids[i] = extremes ? awkward_id(i, &random) : random_bits(&random);
        }
        sort_keys(set.ids, count);
    }
    if (extremes && count >= 2) {
        set.ids[0] = 0;
        set.ids[count - 1] = UINT64_MAX;
    }
    return set;
}

void id_set_free(struct id_set *set) {
    free(set->ids);
    free(set->names);
}

struct cd_object make_object(const struct id_set *set, uint32_t member, struct random *random) {
    uint64_t bits = random_bits(random);
    struct cd_object object = {.id = set->ids[member],
                               .tag = tag_of_member(member),
                               .age = set->extremes ? UINT32_MAX - (uint32_t)(bits & 3) : 0,
                               .payload = {(uint32_t)bits, (uint32_t)(bits >> 32), member}};
    /* Multiples of 1/64, whose sums are never denormal. */
    for (size_t axis = 0; axis < 4; axis++, bits >>= 16) {
        object.position[axis] = (float)(bits & 0xff);
        object.velocity[axis] = ((float)(bits >> 8 & 0xff) - 127.5f) / 32;
    }
    return object;
}

/* From this frame on, handle edge cases mostly replace every object in every frame, which wears out
 * generation counters as fast as it can be done. */
enum { FIRST_FRAME_OF_TURNOVER = 64 };

/* Of the objects, replaced before the first frame that counts. */
enum { QUARTERS_TO_SETTLE = 1 };

size_t script_member_count(size_t n) {
    return 2 * n + 2; /* so that even an empty manager has ids to miss */
}

struct frame_shape script_largest_frame(enum manager_scenario scenario, size_t n) {
    uint32_t all = (uint32_t)n;
    uint32_t quarter = (uint32_t)divide_up(n, 4);
    uint32_t few = (uint32_t)divide_up(n, (size_t)4 * REPLACEMENT_CYCLE);
    uint32_t members = (uint32_t)script_member_count(n);
    switch (scenario) {
    case MIXED:
    case HANDLES:
        return (struct frame_shape){
            .iterates = true, .finds = quarter, .erases = few, .inserts = few};
    case ITERATE:
        return (struct frame_shape){.iterates = true};
    case FIND:
    case FIND_DEPENDENT:
    case FIND_SINGLE:
        return (struct frame_shape){.finds = all,
                                    .dependent = scenario == FIND_DEPENDENT,
                                    .singly = scenario == FIND_SINGLE};
    case INSERT:
        return (struct frame_shape){.inserts = all, .finds = 1, .finds_last = true};
    case ERASE:
        return (struct frame_shape){
            .erases = (uint32_t)divide_up(n, 2), .finds = 1, .finds_last = true};
    case CHURN:
        return (struct frame_shape){.erases = quarter, .inserts = quarter};
    default:
        return (struct frame_shape){.finds = members, .erases = members, .inserts = members};
    }
}

void script_start(struct script *script, const uint32_t *order) {
    struct frame_shape largest = script_largest_frame(script->scenario, script->n);
    script->member_count = script_member_count(script->n);
    script->order = must_copy(order, script->member_count, sizeof *order);
    script->finds = must_allocate(largest.finds, sizeof *script->finds);
    script->found = must_allocate(largest.finds, sizeof *script->found);
    script->erases = must_allocate(largest.erases, sizeof *script->erases);
    script->inserts = must_allocate(largest.inserts, sizeof *script->inserts);
    if (script->scenario >= EDGE_CASES) {
        script->held = must_allocate(script->member_count, sizeof *script->held);
        for (size_t i = 0; i < script->n; i++) {
            script->held[order[i]] = true;
        }
    }
}

static void pick_finds(struct script *script) {
    size_t known = script->n - script->replaced;
    size_t absent = script->member_count - script->n;
    for (size_t i = 0; i < script->shape.finds; i++) {
        bool found = !random_chance(&script->random, script->miss) && known > 0;
        size_t first = found ? script->replaced : script->n;
        script->finds[i] =
            script->order[first + random_below(&script->random, found ? known : absent)];
        script->found[i] = found;
    }
}

static void pick_replacements(struct script *script) {
    size_t n = script->n;
    size_t count = size_min(script->shape.erases, n - script->replaced);
    for (size_t i = 0; i < count; i++) {
        size_t place = script->replaced++;
        script->erases[i] = random_draw(&script->random, script->order, place, n);
        script->inserts[i] =
            random_draw(&script->random, script->order, n + place, script->member_count);
        swap_indices(script->order, place, n + place);
    }
    script->shape.erases = script->shape.inserts = (uint32_t)count;
}

static void pick_newcomers(struct script *script) {
    size_t first = random_below(&script->random, script->member_count - script->n);
    for (size_t i = 0; i < script->n; i++) {
        script->inserts[i] = script->counts_up ? (uint32_t)(first + i)
                                               : random_draw(&script->random, script->order, i,
                                                             script->member_count);
    }
}

/* Now and then every member once; otherwise any number of any, repeats included. */
static uint32_t pick_awkwardly(struct script *script, uint32_t *members) {
    struct random *random = &script->random;
    bool turns_over =
        script->scenario == HANDLE_EDGE_CASES && script->frame > FIRST_FRAME_OF_TURNOVER;
    if (random_chance(random, turns_over ? 0.99 : 0.12)) {
        random_permutation(random, members, script->member_count);
        return (uint32_t)script->member_count;
    }
    size_t count = random_below(random, random_chance(random, 0.4) ? 3 : script->member_count);
    for (size_t i = 0; i < count; i++) {
        members[i] = (uint32_t)random_below(random, script->member_count);
    }
    return (uint32_t)count;
}

static void write_edge_cases(struct script *script) {
    struct frame_shape *shape = &script->shape;
    shape->iterates = random_chance(&script->random, 0.5);
    shape->dependent = random_chance(&script->random, 0.5);
    shape->singly = !shape->dependent && script->frame % 2 == 0;
    shape->finds = pick_awkwardly(script, script->finds);
    if (script->scenario == HANDLE_EDGE_CASES && shape->finds < script->member_count) {
        script->finds[shape->finds++] = script_stale_member(script);
    }
    for (size_t i = 0; i < shape->finds; i++) {
        script->found[i] = script->held[script->finds[i]];
    }
    shape->erases = pick_awkwardly(script, script->erases);
    for (size_t i = 0; i < shape->erases; i++) {
        script->held[script->erases[i]] = false;
    }
    size_t offered = pick_awkwardly(script, script->inserts);
    shape->inserts = 0;
    for (size_t i = 0; i < offered; i++) {
        /* A variant that issues handles has no notion of a duplicate. */
        uint32_t member = script->inserts[i];
        if (script->scenario == EDGE_CASES ||
            (!script->held[member] && member != script_stale_member(script))) {
            script->inserts[shape->inserts++] = member;
            script->held[member] = true;
        }
    }
}

size_t script_settling_frames(enum manager_scenario scenario) {
    bool mixed = scenario == MIXED || scenario == HANDLES;
    size_t frames_for_a_quarter = mixed ? REPLACEMENT_CYCLE : scenario == CHURN;
    return QUARTERS_TO_SETTLE * frames_for_a_quarter;
}

void script_next_frame(struct script *script) {
    bool settling = script->frame < script_settling_frames(script->scenario);
    if (script->scenario != HANDLES || script->frame % REPLACEMENT_CYCLE == 0) {
        script->replaced = 0;
    }
    script->frame++;
    script->shape = script_largest_frame(script->scenario, script->n);
    if (script->scenario >= EDGE_CASES) {
        write_edge_cases(script);
    } else if (script->scenario == INSERT) {
        pick_newcomers(script);
    } else if (script->scenario == ERASE) {
        for (size_t i = 0; i < script->shape.erases; i++) {
            script->erases[i] = random_draw(&script->random, script->order, i, script->n);
        }
    } else {
        script->shape.iterates &= !settling;
        script->shape.finds = settling ? 0 : script->shape.finds;
        pick_finds(script);
        pick_replacements(script);
    }
    if (script->shape.finds_last) {
        script->finds[0] = script->order[0];
    }
}

size_t script_lookahead(const struct script *script) {
    switch (script->scenario) {
    case HANDLES:
        return REPLACEMENT_CYCLE - script->frame % REPLACEMENT_CYCLE;
    case INSERT:
    case ERASE:
    case HANDLE_EDGE_CASES:
        return 1;
    default:
        return SIZE_MAX;
    }
}

void script_free(struct script *script) {
    free(script->order);
    free(script->held);
    free(script->finds);
    free(script->found);
    free(script->erases);
    free(script->inserts);
}

static void write_frame(struct register_book *book, const struct recording *recording,
                        const struct lifetime_row *lifetimes, size_t index, struct random *random) {
    struct register_marks at = book->starts[index];
    const struct recording_frame *frame = &recording->frames[index];
    const struct recording_frame *before =
        &recording->frames[(index ? index : recording->frame_count) - 1];
    for (size_t row = before->first_row; row < before->first_row + before->row_count; row++) {
        if (lifetimes[row].frames_left == 1) {
            book->erases[at.erases++] = book->set.ids[recording->rows[row].unit];
            /* In the first frame they go only because the loop starts again. */
            book->found_units[at.finds] = recording->rows[row].unit;
            at.finds += index > 0;
        }
    }
    for (size_t row = frame->first_row; row < frame->first_row + frame->row_count; row++) {
        if (lifetimes[row].arrives) {
            book->inserts[at.inserts++] =
                make_object(&book->set, recording->rows[row].unit, random);
        }
        book->found_units[at.finds++] = recording->rows[row].unit;
    }
    /* In the order of their ids, lookups would flatter a sorted container. */
    for (size_t i = book->starts[index].finds; i < at.finds; i++) {
        book->finds[i] = book->set.ids[random_draw(random, book->found_units, i, at.finds)];
    }
    book->starts[index + 1] = at;
}

struct register_book register_book_make(const struct recording *recording, uint64_t seed) {
    struct lifetime_row *lifetimes = find_lifetimes(recording);
    size_t count = count_lifetimes(recording, lifetimes);
    struct register_book book = {
        .set = {.ids = must_allocate(recording->ids.count, sizeof *book.set.ids),
                .count = recording->ids.count},
        .erases = must_allocate(count, sizeof *book.erases),
        .finds = must_allocate(recording->row_count + count, sizeof *book.finds),
        .found_units = must_allocate(recording->row_count + count, sizeof *book.found_units),
        .inserts = must_allocate(count, sizeof *book.inserts),
        .starts = must_allocate(recording->frame_count + 1, sizeof *book.starts)};
    for (size_t unit = 0; unit < recording->ids.count; unit++) {
        book.set.ids[unit] = intern_table_at(&recording->ids, unit)->key;
    }
    struct random random = random_stream(seed, "lookups");
    for (size_t frame = 0; frame < recording->frame_count; frame++) {
        write_frame(&book, recording, lifetimes, frame, &random);
    }
    free(lifetimes);
    return book;
}

void register_book_free(struct register_book *book) {
    id_set_free(&book->set);
    free(book->erases);
    free(book->finds);
    free(book->found_units);
    free(book->inserts);
    free(book->starts);
}

bool play_from_book(const struct register_book *book, size_t frame,
                    const struct workload_context *context,
                    const struct cd_manager_operations *variant, void *state, uint64_t *tags) {
    const struct register_marks *from = &book->starts[frame];
    const struct register_marks *to = from + 1;
    begin_phase(context, "erase");
    variant->erase(state, book->erases + from->erases, to->erases - from->erases);
    begin_phase(context, "insert");
    if (!variant->insert(state, book->inserts + from->inserts, to->inserts - from->inserts)) {
        return false;
    }
    begin_phase(context, "iterate");
    variant->iterate(state);
    begin_phase(context, "find");
    variant->find(state, book->finds + from->finds, lookups_in(book, frame), tags);
    return true;
}

void print_lookups(const struct register_book *book, const struct recording *recording,
                   size_t frame, const uint64_t *tags, FILE *stream) {
    const uint32_t *units = book->found_units + book->starts[frame].finds;
    size_t count = lookups_in(book, frame);
    uint64_t *answers = must_allocate(count, sizeof *answers);
    for (size_t i = 0; i < count; i++) {
        answers[i] = (uint64_t)units[i] << 1 | (tags[i] == tag_of_member(units[i]));
    }
    sort_keys(answers, count);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%" PRId64, recording->frames[frame].number);
        recording_print_id(recording, (uint32_t)(answers[i] >> 1), stream);
        fputs(answers[i] & 1 ? ",1\n" : ",0\n", stream);
    }
    free(answers);
}
