#include "verdict_text.h"

#include "storage.h"

#include <math.h>
#include <stdlib.h>

/* Shown for each item, where the machine has them. */
static const struct {
    const char *counter, *heading;
} counter_columns[] = {{"cycles", "cycles"},
                       {"branch_misses", "mispredicts"},
                       {"l1d_misses", "L1d misses"},
                       {"llc_misses", "LLC misses"}};

struct word format_setting(const json_t *value) {
    struct word word = {{0}};
    if (json_is_number(value)) {
        text_append(word.text, sizeof word.text, "%.15g", json_number_value(value));
    } else if (json_is_string(value)) {
        text_append(word.text, sizeof word.text, "%s", json_string_value(value));
    }
    return word;
}

const char *item_word(const json_t *duel, const char *number) {
    const char *word = text_at(json_object_get(duel, "about"), number);
    return *word ? word : number;
}

void write_title(char *title, const json_t *duel) {
    json_t *params = json_object_get(duel, "params");
    const char *trace = text_at(json_object_get(duel, "trace"), "name");
    double n = number_at(params, "n");
    text_append(title, SENTENCE_SIZE, "%s, %s%s%s, %s%s %s", text_at(duel, "pattern"),
                text_at(duel, "scenario"), *trace ? " " : "", trace, *trace ? "up to " : "",
                format_count(n).text, item_word(duel, n == 1 ? "item" : "items"));
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(params, key, value) {
        if (text_equal(key, "heap") || text_equal(key, "cache")) {
            text_append(title, SENTENCE_SIZE, ", %s %s", format_setting(value).text, key);
        } else if (!text_equal(key, "n")) {
            text_append(title, SENTENCE_SIZE, ", %s=%s", key, format_setting(value).text);
        }
    }
}

static void write_agreement(char *sentence, const json_t *duel, size_t timed) {
    const json_t *verification = json_object_get(duel, "verification");
    double frames = number_at(verification, "frames");
    if (timed == 0 || !(frames > 0)) {
        return;
    }
    text_append(sentence, SENTENCE_SIZE, "%zu %s", timed,
                timed == 1 ? "variant agrees" : "variants agree");
    if (*text_at(verification, "reference")) {
        text_append(sentence, SENTENCE_SIZE, " with the reference");
    } else if (timed == 1) {
        text_append(sentence, SENTENCE_SIZE, " with another");
    }
    if (*text_at(verification, "of")) {
        text_append(sentence, SENTENCE_SIZE, " on %s %s",
                    format_count(number_at(verification, "count")).text,
                    text_at(verification, "of"));
    }
    text_append(sentence, SENTENCE_SIZE, " over %s frame%s", format_count(frames).text,
                frames == 1 ? "" : "s");
}

static struct word format_ratio(const json_t *interval) {
    struct word word = {{0}};
    text_append(word.text, sizeof word.text, "%s× [%s, %s]",
                figure_or_dash(number_at(interval, "estimate")).text,
                figure_or_dash(number_at(interval, "low")).text,
                figure_or_dash(number_at(interval, "high")).text);
    return word;
}

static void write_conclusion(char *sentence, const json_t *duel, const json_t *const *ranked,
                             size_t timed) {
    if (timed == 0) {
        text_append(sentence, SENTENCE_SIZE, "Nothing was timed.");
    } else if (timed == 1) {
        text_append(sentence, SENTENCE_SIZE, "No winner: %s had no rival.", entry_label(ranked[0]));
    } else if (*text_at(duel, "winner")) {
        text_append(sentence, SENTENCE_SIZE, "%s wins, %s faster than %s.", entry_label(ranked[0]),
                    format_ratio(json_object_get(ranked[1], "behind_best")).text,
                    entry_label(ranked[1]));
    } else {
        text_append(sentence, SENTENCE_SIZE, "Unresolved: no lead of over 3%% is shown among");
        const char *separator = " ";
        for (size_t i = 0; i < timed; i++) {
            if (json_is_true(json_object_get(ranked[i], "contender"))) {
                text_append(sentence, SENTENCE_SIZE, "%s%s", separator, entry_label(ranked[i]));
                separator = ", ";
            }
        }
        text_append(sentence, SENTENCE_SIZE, ".");
    }
}

/* An insertion sort, which keeps the untimed entries in their order. */
static size_t rank_entries(const json_t *entries, const json_t **ranked) {
    size_t timed = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        size_t place = i;
        while (entry_was_timed(entry) && place > 0 &&
               (place > timed ||
                number_at(entry, "ns_per_frame") < number_at(ranked[place - 1], "ns_per_frame"))) {
            ranked[place] = ranked[place - 1];
            place--;
        }
        ranked[place] = entry;
        timed += entry_was_timed(entry);
    }
    return timed;
}

static size_t add_column(struct table_text *text, const char *quantity, const char *per) {
    text_append(text->headings[text->column_count].text, sizeof text->headings->text, "%s%s%s",
                quantity, *per ? "/" : "", per);
    return text->column_count++;
}

/* Unless it would be empty. */
static void add_frame_column(struct table_text *text, const char *heading, const char *key,
                             const json_t *const *ranked, size_t timed, double unit_ns) {
    bool any = false;
    for (size_t i = 0; i < timed; i++) {
        double ns = number_at(json_object_get(ranked[i], "frame_ns"), key);
        text->rows[i].cells[text->column_count] = figure_or_dash(ns / unit_ns);
        any |= !isnan(ns);
    }
    if (any) {
        add_column(text, heading, "");
    }
}

static void fill_cells(struct table_text *text, const json_t *duel, const json_t *const *ranked,
                       size_t timed) {
    const char *item = item_word(duel, "item");
    bool in_ms = timed > 0 && number_at(ranked[0], "ns_per_frame") >= 1e5;
    size_t per_item = add_column(text, "ns", item);
    size_t per_frame = add_column(text, in_ms ? "ms" : "µs", "frame");
    add_frame_column(text, "p99", "p99", ranked, timed, in_ms ? 1e6 : 1e3);
    add_frame_column(text, "worst", "max", ranked, timed, in_ms ? 1e6 : 1e3);
    size_t speedup = add_column(text, "speed-up [95%]", "");
    size_t bytes = add_column(text, "bytes", item);
    for (size_t i = 0; i < timed; i++) {
        struct word *cells = text->rows[i].cells;
        cells[per_item] = figure_or_dash(number_at(ranked[i], "ns_per_item"));
        cells[per_frame] =
            figure_or_dash(number_at(ranked[i], "ns_per_frame") / (in_ms ? 1e6 : 1e3));
        cells[speedup] = json_is_true(json_object_get(ranked[i], "is_baseline"))
                             ? (struct word){"baseline"}
                             : format_ratio(json_object_get(ranked[i], "speedup"));
        cells[bytes] = figure_or_dash(number_at(ranked[i], "bytes") /
                                      number_at(json_object_get(duel, "params"), "n"));
    }
    for (size_t c = 0; timed > 0 && c < COUNT_OF(counter_columns); c++) {
        const char *counter = counter_columns[c].counter;
        if (isnan(number_at(json_object_get(ranked[0], "counters"), counter))) {
            continue;
        }
        size_t column = add_column(text, counter_columns[c].heading, item);
        for (size_t i = 0; i < timed; i++) {
            text->rows[i].cells[column] =
                figure_or_dash(number_at(json_object_get(ranked[i], "counters"), counter) /
                               number_at(duel, "items_per_frame"));
        }
    }
}

static void add_work_columns(struct table_text *text, const json_t *const *ranked, size_t timed) {
    json_t *names = json_object();
    for (size_t i = 0; i < timed; i++) {
        json_object_update_missing(names, json_object_get(ranked[i], "work"));
    }
    for (void *at = json_object_iter(names); at && text->column_count < TABLE_COLUMN_LIMIT;
         at = json_object_iter_next(names, at)) {
        const char *name = json_object_iter_key(at);
        size_t column = add_column(text, name, "");
        for (size_t i = 0; i < timed; i++) {
            text->rows[i].cells[column] =
                figure_or_dash(number_at(json_object_get(ranked[i], "work"), name));
        }
    }
    json_decref(names);
}

void verdict_text_make(struct table_text *text, const json_t *duel) {
    const json_t *entries = json_object_get(duel, "entries");
    size_t count = json_array_size(entries);
    const json_t **ranked = must_allocate(count, sizeof(const json_t *));
    size_t timed = rank_entries(entries, ranked);
    table_text_start(text, "variant", count);
    for (size_t i = 0; i < count; i++) {
        text->rows[i] =
            (struct table_row){.label = entry_label(ranked[i]),
                               .status = text_at(ranked[i], "status"),
                               .reason = i < timed ? NULL : text_at(ranked[i], "reason"),
                               .wins = i == 0 && *text_at(duel, "winner")};
    }
    write_title(text->title, duel);
    write_agreement(text->subtitle, duel, timed);
    fill_cells(text, duel, ranked, timed);
    add_work_columns(text, ranked, timed);
    write_conclusion(text->conclusion, duel, ranked, timed);
    free(ranked);
}
