#include "manager_recording.h"

#include "sort.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_frame(struct register_book *book, const struct trace *trace,
                        const struct stay_row *stays, size_t index, struct random *random) {
    struct register_marks at = book->starts[index];
    const struct trace_frame *frame = &trace->frames[index];
    const struct trace_frame *before = &trace->frames[(index ? index : trace->frame_count) - 1];
    for (size_t row = before->first_row; row < before->first_row + before->row_count; row++) {
        if (stays[row].frames_left == 1) {
            book->erases[at.erases++] = book->set.ids[trace->rows[row].unit];
            /* In the first frame they go only because the loop starts again. */
            book->found_units[at.finds] = trace->rows[row].unit;
            at.finds += index > 0;
        }
    }
    for (size_t row = frame->first_row; row < frame->first_row + frame->row_count; row++) {
        if (stays[row].arrives) {
            book->inserts[at.inserts++] = make_object(&book->set, trace->rows[row].unit, random);
        }
        book->found_units[at.finds++] = trace->rows[row].unit;
    }
    /* In the order of their ids, lookups would flatter a sorted container. */
    for (size_t i = book->starts[index].finds; i < at.finds; i++) {
        book->finds[i] = book->set.ids[random_draw(random, book->found_units, i, at.finds)];
    }
    book->starts[index + 1] = at;
}

struct register_book register_book_make(const struct trace *trace, uint64_t seed) {
    struct stay_row *stays = find_stays(trace);
    size_t count = count_stays(trace, stays);
    struct register_book book = {
        .set = {.ids = must_allocate(trace->ids.count, sizeof *book.set.ids),
                .count = trace->ids.count},
        .erases = must_allocate(count, sizeof *book.erases),
        .finds = must_allocate(trace->row_count + count, sizeof *book.finds),
        .found_units = must_allocate(trace->row_count + count, sizeof *book.found_units),
        .inserts = must_allocate(count, sizeof *book.inserts),
        .starts = must_allocate(trace->frame_count + 1, sizeof *book.starts)};
    for (size_t unit = 0; unit < trace->ids.count; unit++) {
        book.set.ids[unit] = roll_at(&trace->ids, unit)->key;
    }
    struct random random = random_stream(seed, "lookups");
    for (size_t frame = 0; frame < trace->frame_count; frame++) {
        write_frame(&book, trace, stays, frame, &random);
    }
    free(stays);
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

bool play_from_book(const struct register_book *book, size_t frame, const struct stage *stage,
                    const struct cd_manager_operations *variant, void *state, uint64_t *tags) {
    const struct register_marks *from = &book->starts[frame];
    const struct register_marks *to = from + 1;
    begin_phase(stage, "erase");
    variant->erase(state, book->erases + from->erases, to->erases - from->erases);
    begin_phase(stage, "insert");
    if (!variant->insert(state, book->inserts + from->inserts, to->inserts - from->inserts)) {
        return false;
    }
    begin_phase(stage, "iterate");
    variant->iterate(state);
    begin_phase(stage, "find");
    variant->find(state, book->finds + from->finds, lookups_in(book, frame), tags);
    return true;
}

void print_lookups(const struct register_book *book, const struct trace *trace, size_t frame,
                   const uint64_t *tags, FILE *stream) {
    const uint32_t *units = book->found_units + book->starts[frame].finds;
    size_t count = lookups_in(book, frame);
    uint64_t *answers = must_allocate(count, sizeof *answers);
    for (size_t i = 0; i < count; i++) {
        answers[i] = (uint64_t)units[i] << 1 | (tags[i] == tag_of_member(units[i]));
    }
    sort_keys(answers, count);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%" PRId64, trace->frames[frame].number);
        trace_print_id(trace, (uint32_t)(answers[i] >> 1), stream);
        fputs(answers[i] & 1 ? ",1\n" : ",0\n", stream);
    }
    free(answers);
}
