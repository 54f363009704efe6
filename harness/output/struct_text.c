#include "output/struct_text.h"

#include "common/storage.h"

#include <math.h>

/* Touches in a frame, for each item. */
#define HOT_TOUCHES 0.1

static enum field_heat heat_of(const struct struct_result *described,
                               const struct field_result *field) {
    double touches = 0;
    FOR_EACH(use, field->uses) {
        FOR_EACH(system, described->systems) {
            touches +=
                text_equal(system->name, use->system) ? use->touches * system->visits_per_item : 0;
        }
    }
    return touches >= HOT_TOUCHES ? HEAT_HOT : field->uses.count > 0 ? HEAT_COLD : HEAT_UNUSED;
}

static void add_bytes(line_picture *picture, size_t *at, size_t end, struct line_segment segment,
                      struct arena *arena) {
    for (; *at < end; *at += segment.bytes) {
        struct pictured_line *line =
            picture->count > 0 ? &picture->items[picture->count - 1] : NULL;
        segment.bytes = size_min(end - *at, PICTURED_LINE_BYTES - *at % PICTURED_LINE_BYTES);
        if (line && segment.bytes == PICTURED_LINE_BYTES &&
            line->segments.items->field == segment.field &&
            line->segments.items->bytes == PICTURED_LINE_BYTES) {
            line->repeats += (end - *at) / PICTURED_LINE_BYTES;
            segment.bytes = (end - *at) / PICTURED_LINE_BYTES * PICTURED_LINE_BYTES;
            continue;
        }
        if (!line || *at % PICTURED_LINE_BYTES == 0) {
            line = LIST_APPEND(arena, *picture);
            line->offset = *at;
        }
        *LIST_APPEND(arena, line->segments) = segment;
    }
}

line_picture picture_struct(const struct struct_result *described, struct arena *arena) {
    line_picture picture = {0};
    size_t at = 0;
    FOR_EACH(field, described->fields) {
        add_bytes(&picture, &at, field->offset, (struct line_segment){0}, arena);
        add_bytes(&picture, &at, field->offset + field->bytes,
                  (struct line_segment){field, .heat = heat_of(described, field)}, arena);
    }
    add_bytes(&picture, &at, described->bytes, (struct line_segment){0}, arena);
    return picture;
}

struct sentence describe_struct_size(const struct struct_result *described) {
    double bytes[HEAT_HOT + 1] = {[HEAT_HOLE] = (double)described->bytes};
    FOR_EACH(field, described->fields) {
        bytes[heat_of(described, field)] += (double)field->bytes;
        bytes[HEAT_HOLE] -= (double)field->bytes;
    }
    struct sentence words = {{0}};
    SAY(&words, "%s has %s bytes: %s are used often, %s seldom and %s never, and %s are holes.",
        text_or(described->name, "The struct"), format_count((double)described->bytes).text,
        format_count(bytes[HEAT_HOT]).text, format_count(bytes[HEAT_COLD]).text,
        format_count(bytes[HEAT_UNUSED]).text, format_count(fmax(bytes[HEAT_HOLE], 0)).text);
    return words;
}

struct word describe_visits(const struct system_result *system) {
    if (text_equal(system->kind, "each")) {
        return word_from("every item");
    }
    return format_word("%g n %s", system->share,
                       text_equal(system->kind, "pairs") ? "pairs" : "at random");
}

static struct word how_often(const char *verb, double share) {
    if (!(share > 0)) {
        return word_from("");
    }
    return share >= 0.995
               ? word_from(verb)
               : format_word("%s %s%.0f%%", verb, share < 0.01 ? "<" : "", fmax(100 * share, 1));
}

struct word describe_use(const struct field_result *field, const char *system) {
    FOR_EACH(use, field->uses) {
        if (text_equal(use->system, system)) {
            return use->reads == use->writes
                       ? how_often("read+write", use->reads)
                       : format_word("%s%s%s", how_often("read", use->reads).text,
                                     use->reads > 0 && use->writes > 0 ? ", " : "",
                                     how_often("write", use->writes).text);
        }
    }
    return word_from("");
}

struct sentence describe_whole_fields(const struct struct_result *described) {
    enum { MOST_NAMED = 12 };
    struct sentence words = {{0}};
    size_t count = 0;
    FOR_EACH(field, described->fields) {
        if (field->kept_whole && count++ < MOST_NAMED) {
            SAY(&words, "%s%s (%s)", count == 1 ? "Kept whole in every layout: " : ", ",
                text_or(field->name, "?"), field->kept_whole);
        }
    }
    SAY(&words, "%s%s",
        count > MOST_NAMED ? format_word(" and %zu more", count - MOST_NAMED).text : "",
        count ? "." : "");
    return words;
}
