#include "profile/page_report.h"

#include "base/storage.h"
#include "cache/costs.h"
#include "profile/frame_words.h"
#include "profile/page.h"
#include "profile/words.h"

#include <math.h>

/* --- The chart of the frames. A bar stands for the heaviest of its frames, so that no spike is
 * lost however long the run. */

enum { MOST_BARS = 160 };

struct frame_axis {
    const index_list *frames;
    size_t first, last, frames_in_a_bar;
};

struct frame_figure {
    const char *title;
    const number_list *values;
    struct word (*format)(double);
    double least_heavy;
};

/* Adds nothing if no frame has that figure. */
static void add_panel(json_t *panels, const struct frame_axis *axis, struct frame_figure figure,
                      struct arena *arena) {
    const double *values = figure.values->items, *heaviest[MOST_BARS] = {NULL};
    double most = 0, heavy = figure.least_heavy;
    for (size_t i = 0; i < size_min(axis->frames->count, figure.values->count); i++) {
        const double **bar =
            &heaviest[(axis->frames->items[i] - axis->first) / axis->frames_in_a_bar];
        if (values[i] >= 0 && (!*bar || values[i] > **bar)) {
            *bar = &values[i];
            most = fmax(most, values[i]);
        }
    }
    if (!(most > 0)) {
        return;
    }
    json_t *bars = json_array();
    for (size_t slot = 0; slot < MOST_BARS; slot++) {
        const double *value = heaviest[slot];
        if (value) {
            const char *reading =
                arena_format(arena, "frame %zu: %s%s", axis->frames->items[value - values],
                             figure.format(*value).text, *value >= heavy ? ", heavy" : "");
            json_array_append_new(bars, json_pack("{sIsfsbss}", "slot", (json_int_t)slot, "height",
                                                  *value / most, "is_heavy", *value >= heavy,
                                                  "reading", reading));
        }
    }
    json_array_append_new(panels, json_pack("{sossso}", "title", encode_text(figure.title), "top",
                                            figure.format(most).text, "bars", bars));
}

static json_t *encode_frames(const struct profile_result *profile) {
    const struct frame_series *series = &profile->series;
    struct frame_axis axis = {&series->frames, SIZE_MAX};
    FOR_EACH(frame, series->frames) {
        axis.first = size_min(axis.first, *frame);
        axis.last = size_max(axis.last, *frame);
    }
    if (axis.last <= axis.first) {
        return json_null();
    }
    axis.frames_in_a_bar = (axis.last - axis.first) / MOST_BARS + 1;
    struct arena arena = {0};
    json_t *panels = json_array();
    add_panel(
        panels, &axis,
        (struct frame_figure){arena_format(&arena, "%s misses of the traced frames, simulated",
                                           level_name(profile, 0).text),
                              &series->misses, format_amount, least_heavy_misses(series)},
        &arena);
    add_panel(panels, &axis,
              (struct frame_figure){"CPU time of the frames that were not traced, measured",
                                    &series->cpu_seconds, format_duration,
                                    least_heavy_seconds(profile)},
              &arena);
    arena_free(&arena);
    size_t slots = (axis.last - axis.first) / axis.frames_in_a_bar + 1;
    return json_pack("{sIsIsIsIso}", "first", (json_int_t)axis.first, "last", (json_int_t)axis.last,
                     "frames_in_a_bar", (json_int_t)axis.frames_in_a_bar, "slots",
                     (json_int_t)slots, "panels", panels);
}

/* --- The annotated source. */

static json_t *encode_source_line(const struct profile_result *profile,
                                  const struct source_excerpt *excerpt, size_t index,
                                  size_t columns) {
    const struct code_row *row = NULL;
    FOR_EACH(line, profile->lines) {
        if (!row && line->line == excerpt->first_line + index &&
            text_equal(line->file, excerpt->file)) {
            row = line;
        }
    }
    double share = row ? fmin(fmax(share_of_cost(&row->traffic, profile), 0), 1) : 0;
    struct word cells[4] = {{{0}}};
    if (row && share > 0) {
        cells[0] = format_share(share);
        cells[1] = format_amount(count_at(&row->traffic.misses, 0));
        cells[2] = format_share(row->traffic.line_use);
    }
    if (row && row->time_share > 0) {
        cells[3] = format_share(row->time_share);
    }
    return json_pack("{sosfso}", "text", encode_text(excerpt->lines.items[index]), "share", share,
                     "cells", encode_words(cells, columns));
}

static json_t *encode_sources(const struct profile_result *profile) {
    struct word headings[] = {word_from("cost"),
                              format_word("%s misses", level_name(profile, 0).text),
                              word_from("line use"), word_from("time")};
    size_t columns = COUNT_OF(headings) - !has_time_shares(&profile->lines);
    json_t *excerpts = json_array();
    FOR_EACH(excerpt, profile->sources) {
        json_t *lines = json_array();
        for (size_t i = 0; i < excerpt->lines.count; i++) {
            json_array_append_new(lines, encode_source_line(profile, excerpt, i, columns));
        }
        json_array_append_new(excerpts, json_pack("{sosIso}", "file", encode_text(excerpt->file),
                                                  "first_line", (json_int_t)excerpt->first_line,
                                                  "lines", lines));
    }
    return json_pack("{soso}", "headings", encode_words(headings, columns), "excerpts", excerpts);
}

static json_t *encode_page(const struct profile_result *profile) {
    struct page page = {IN_REPORT};
    compose_profile(&page, profile);
    json_t *words = write_for_report(&page);
    set_member(words, "program", encode_text(profile->program));
    set_member(words, "first_frame", json_integer((json_int_t)profile->first_frame));
    set_member(words, "frames", encode_frames(profile));
    set_member(words, "source", encode_sources(profile));
    return words;
}

json_t *words_for_profile(const struct profile_result *profile) {
    if (!profile) {
        return json_null();
    }
    json_t *words = encode_page(profile);
    if (profile->worst_frame) {
        set_member(words, "worst_frame", encode_page(profile->worst_frame));
    }
    return words;
}
