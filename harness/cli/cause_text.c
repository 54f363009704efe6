#include "cause_text.h"

#include <math.h>

static struct word percent(double share) {
    struct word word = {"-"};
    if (isfinite(share)) {
        snprintf(word.text, sizeof word.text, "%.0f%%", 100 * share);
    }
    return word;
}

static void describe_model(char *sentence, const json_t *duel) {
    const json_t *model = json_object_get(duel, "cache_model");
    const json_t *shapes = json_object_get(model, "levels");
    const json_t *tlb = json_object_get(model, "tlb");
    text_append(sentence, SENTENCE_SIZE, "Simulated misses per %s, for", item_word(duel, "item"));
    for (size_t i = 0; i < json_array_size(shapes); i++) {
        const json_t *shape = json_array_get(shapes, i);
        text_append(sentence, SENTENCE_SIZE, " %s %s/%g%s,", text_at(shape, "name"),
                    format_bytes(number_at(shape, "bytes")).text, number_at(shape, "ways"),
                    json_is_true(json_object_get(shape, "assumed")) ? " (shape assumed)" : "");
    }
    text_append(sentence, SENTENCE_SIZE, " TLB %g/%g", number_at(tlb, "entries"),
                number_at(tlb, "ways"));
}

static double first_level_misses(const json_t *part) {
    return json_number_value(json_array_get(json_object_get(part, "misses_per_frame"), 0));
}

static const json_t *worst_of(const json_t *parts) {
    const json_t *worst = NULL;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (first_level_misses(json_array_get(parts, i)) > first_level_misses(worst)) {
            worst = json_array_get(parts, i);
        }
    }
    return worst;
}

static void write_note(char *note, const json_t *cache) {
    const json_t *inner = json_array_get(json_object_get(cache, "levels"), 0);
    const json_t *phase = worst_of(json_object_get(cache, "phases"));
    const json_t *line = worst_of(json_object_get(cache, "lines"));
    const json_t *unseen = json_object_get(cache, "unseen");
    double misses = number_at(inner, "misses_per_frame");
    if (phase) {
        text_append(note, NOTE_SIZE, "%s of %s misses are in %s",
                    percent(first_level_misses(phase) / misses).text, text_at(inner, "name"),
                    text_at(phase, "name"));
    }
    if (phase && line) {
        text_append(note, NOTE_SIZE, ", %s at %s:%g",
                    percent(first_level_misses(line) / misses).text, text_at(line, "file"),
                    number_at(line, "line"));
    }
    for (size_t i = 0; i < json_array_size(unseen); i++) {
        const char *what = json_string_value(json_array_get(unseen, i));
        text_append(note, NOTE_SIZE, "%s%s%s", *note ? "; " : "",
                    i ? "" : "partial, it leaves out ", what ? what : "");
    }
}

static void set_cell(struct table_text *text, struct table_row *row, size_t *column,
                     const char *heading, struct word cell) {
    if (*column < TABLE_COLUMN_LIMIT) {
        snprintf(text->headings[*column].text, sizeof text->headings->text, "%s", heading);
        row->cells[(*column)++] = cell;
        text->column_count = size_max(text->column_count, *column);
    }
}

static void fill_row(struct table_text *text, struct table_row *row, const json_t *entry) {
    const json_t *cache = json_object_get(entry, "cache");
    const json_t *levels = json_object_get(cache, "levels");
    const json_t *inner = json_array_get(levels, 0);
    const json_t *limit = json_object_get(entry, "limit");
    double misses = number_at(inner, "misses_per_frame");
    size_t column = 0;
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        set_cell(text, row, &column, text_at(level, "name"),
                 figure_or_dash(number_at(level, "misses_per_item")));
    }
    set_cell(text, row, &column, "TLB",
             figure_or_dash(number_at(json_object_get(cache, "tlb"), "misses_per_item")));
    set_cell(text, row, &column, "scattered", percent(number_at(inner, "scattered") / misses));
    set_cell(text, row, &column, "conflict", percent(number_at(inner, "conflict") / misses));
    set_cell(text, row, &column, "line use", percent(number_at(cache, "line_utilization")));
    set_cell(text, row, &column, "working set",
             format_bytes(number_at(cache, "working_set_bytes")));
    if (json_is_object(limit)) {
        struct word cell = percent(number_at(limit, "share"));
        text_append(cell.text, sizeof cell.text, " of %s", text_at(limit, "level"));
        set_cell(text, row, &column, "bandwidth", cell);
    }
    write_note(row->note, cache);
}

void cause_text_make(struct table_text *text, const json_t *duel) {
    const json_t *entries = json_object_get(duel, "entries");
    table_text_start(text, "variant", json_array_size(entries));
    write_title(text->title, duel);
    describe_model(text->subtitle, duel);
    for (size_t i = 0; i < text->row_count; i++) {
        const json_t *entry = json_array_get(entries, i);
        struct table_row *row = &text->rows[i];
        row->label = entry_label(entry);
        if (entry_was_analyzed(entry)) {
            fill_row(text, row, entry);
        } else if (entry_is_ok(entry)) {
            row->status = "not simulated";
            row->reason = text_at(json_object_get(entry, "unmeasured"), "cache");
        } else {
            row->status = text_at(entry, "status");
            row->reason = text_at(entry, "reason");
        }
    }
}

void ladder_text_make(struct table_text *text, const json_t *probe) {
    const json_t *points = json_object_get(probe, "points");
    table_text_start(text, "level", json_array_size(points));
    text_append(text->title, SENTENCE_SIZE, "Measured latency and bandwidth of one core");
    for (size_t i = 0; i < text->row_count; i++) {
        const json_t *point = json_array_get(points, i);
        struct table_row *row = &text->rows[i];
        size_t column = 0;
        row->label = text_at(point, "level");
        set_cell(text, row, &column, "working set", format_bytes(number_at(point, "bytes")));
        set_cell(text, row, &column, "ns/load", figure_or_dash(number_at(point, "latency_ns")));
        set_cell(text, row, &column, "read GB/s",
                 figure_or_dash(number_at(point, "read_gb_per_s")));
        set_cell(text, row, &column, "read-write GB/s",
                 figure_or_dash(number_at(point, "read_write_gb_per_s")));
    }
}
