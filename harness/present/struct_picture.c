#include "present/struct_picture.h"

#include "base/storage.h"
#include "present/terminal.h"

#include <math.h>
#include <string.h>

enum { PICTURED_LINE_BYTES = 64 };

enum field_heat { HEAT_HOLE, HEAT_UNUSED, HEAT_COLD, HEAT_HOT };

/* The part of a field or a hole that lies in one cache line. */
struct line_segment {
    const struct field_result *field; /* NULL for a hole */
    size_t bytes;
    enum field_heat heat;
};

struct pictured_line {
    size_t offset;
    LIST_OF(struct line_segment) segments;
    size_t repeats; /* further lines that the same field fills */
};

typedef LIST_OF(struct pictured_line) line_picture;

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

static line_picture picture_struct(const struct struct_result *described, struct arena *arena) {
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

/* "every item", "0.25 n pairs" */
static struct word describe_visits(const struct system_result *system) {
    if (text_equal(system->kind, "each")) {
        return word_from("every item");
    }
    if (text_equal(system->kind, "loop")) {
        return format_word("%.2g n in a loop", system->visits_per_item);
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

/* "read+write", "read 12%", or empty. */
static struct word describe_use(const struct field_result *field, const char *system) {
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

/* Empty if no field has parts which must stay together. */
static struct sentence describe_whole_fields(const struct struct_result *described) {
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

enum { LONGEST_CELL = 28, FIXED_COLUMNS = 4, MOST_UNUSED_ROWS = 24 };

/* The first two rows are headings. */
static struct word cell_at(const struct struct_result *described, size_t row, size_t column) {
    static const char *const headings[FIXED_COLUMNS] = {"field", "type", "offset", "bytes"};
    const struct system_result *system =
        column < FIXED_COLUMNS ? NULL : &described->systems.items[column - FIXED_COLUMNS];
    if (row < 2) {
        return row == 0 ? word_from(system ? system->name : headings[column])
               : system ? describe_visits(system)
                        : word_from("");
    }
    const struct field_result *field = &described->fields.items[row - 2];
    if (system) {
        return describe_use(field, system->name);
    }
    if (column >= 2) {
        return format_word("%zu", column == 2 ? field->offset : field->bytes);
    }
    const char *text = column == 0 ? field->name : field->type;
    struct word cut = strlen(text) > LONGEST_CELL ? format_word("%.*s...", LONGEST_CELL - 3, text)
                                                  : word_from(text);
    text_make_printable(cut.text);
    return cut;
}

static void print_table(const struct struct_result *described) {
    size_t columns = FIXED_COLUMNS + described->systems.count;
    size_t *widths = must_allocate(columns, sizeof *widths);
    size_t unused = 0;
    FOR_EACH(field, described->fields) {
        unused += field->uses.count == 0;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < 2 + described->fields.count; row++) {
            if (row >= 2 && unused > MOST_UNUSED_ROWS &&
                described->fields.items[row - 2].uses.count == 0) {
                continue;
            }
            int blanks = 0; /* held back, so that no line ends in them */
            for (size_t column = 0; column < columns; column++) {
                struct word cell = cell_at(described, row, column);
                widths[column] = size_max(widths[column], text_width(cell.text));
                int room = (int)(widths[column] - text_width(cell.text));
                bool is_number = column == 2 || column == 3;
                blanks += 2 + (is_number ? room : 0);
                if (pass == 1 && *cell.text) {
                    printf("%*s%s", blanks, "", cell.text);
                    blanks = 0;
                }
                blanks += is_number ? 0 : room;
            }
            printf("%s", pass == 1 ? "\n" : "");
        }
    }
    if (unused > MOST_UNUSED_ROWS) {
        printf("  No system uses the other %zu fields.\n", unused);
    }
    free(widths);
}

static const char heat_marks[] = {
    [HEAT_HOLE] = '.', [HEAT_UNUSED] = '-', [HEAT_COLD] = '+', [HEAT_HOT] = '#'};

/* A character for each byte, under the names of the fields as far as they fit. */
static void print_line(const struct pictured_line *line) {
    char names[PICTURED_LINE_BYTES + 1] = "", marks[PICTURED_LINE_BYTES + 1] = "";
    size_t at = 0;
    FOR_EACH(segment, line->segments) {
        const char *name = segment->field ? segment->field->name : "";
        size_t room = segment == line->segments.items + line->segments.count - 1
                          ? PICTURED_LINE_BYTES - at
                          : segment->bytes - 1;
        const char *last_part = strrchr(name, '.');
        if (*name && room > 0) {
            text_append(names, sizeof names, "%*s%.*s", (int)(at - strlen(names)), "", (int)room,
                        strlen(name) > room && last_part ? last_part : name);
        }
        memset(marks + at, heat_marks[segment->heat], segment->bytes);
        at += segment->bytes;
    }
    text_make_printable(names);
    printf("  %6zu  %s\n          %s%s\n", line->offset, names, marks,
           line->repeats ? format_word("  %zu lines", line->repeats + 1).text : "");
}

void print_struct_lines(const struct struct_result *described) {
    struct arena arena = {0};
    printf("\n  Its cache lines, with a mark for each byte: # used often, + seldom, - never, . "
           "hole\n");
    line_picture picture = picture_struct(described, &arena);
    FOR_EACH(line, picture) {
        print_line(line);
    }
    arena_free(&arena);
}

void print_struct(const struct struct_result *described) {
    printf("%s%s%s\n\n", in_style(BOLD), describe_struct_size(described).text, in_style(PLAIN));
    print_table(described);
    print_struct_lines(described);
    putchar('\n');
    struct sentence whole = describe_whole_fields(described);
    if (*whole.text) {
        print_wrapped(whole.text, 0);
        putchar('\n');
    }
    fflush(stdout);
}

static json_t *encode_line(const struct pictured_line *line) {
    static const char *const heats[] = {[HEAT_HOLE] = "hole",
                                        [HEAT_UNUSED] = "never",
                                        [HEAT_COLD] = "seldom",
                                        [HEAT_HOT] = "often"};
    json_t *segments = json_array();
    FOR_EACH(segment, line->segments) {
        json_array_append_new(
            segments,
            json_pack("{sosIss}", "name", encode_text(segment->field ? segment->field->name : NULL),
                      "bytes", (json_int_t)segment->bytes, "heat", heats[segment->heat]));
    }
    return json_pack("{sIsIso}", "offset", (json_int_t)line->offset, "lines",
                     (json_int_t)line->repeats + 1, "segments", segments);
}

static json_t *encode_field(const struct struct_result *described,
                            const struct field_result *field) {
    json_t *uses = json_array();
    FOR_EACH(system, described->systems) {
        json_array_append_new(uses, encode_text(describe_use(field, system->name).text));
    }
    return json_pack("{sososIsIso}", "name", encode_text(field->name), "type",
                     encode_text(field->type), "offset", (json_int_t)field->offset, "bytes",
                     (json_int_t)field->bytes, "uses", uses);
}

static json_t *encode_layout(const struct layout_result *layout) {
    json_t *arrays = json_array();
    FOR_EACH(array, layout->arrays) {
        json_array_append_new(arrays, json_pack("{sosIsI}", "fields", encode_texts(array->fields),
                                                "bytes", (json_int_t)array->bytes, "items",
                                                (json_int_t)array->items));
    }
    return json_pack("{soso}", "variant", encode_text(layout->variant), "arrays", arrays);
}

json_t *words_for_struct(const struct struct_result *described, struct arena *arena) {
    if (!described) {
        return json_null();
    }
    json_t *lines = json_array(), *systems = json_array(), *fields = json_array(),
           *layouts = json_array();
    line_picture picture = picture_struct(described, arena);
    FOR_EACH(line, picture) {
        json_array_append_new(lines, encode_line(line));
    }
    FOR_EACH(system, described->systems) {
        json_array_append_new(systems,
                              json_pack("{soso}", "name", encode_text(system->name), "visits",
                                        encode_text(describe_visits(system).text)));
    }
    FOR_EACH(field, described->fields) {
        json_array_append_new(fields, encode_field(described, field));
    }
    FOR_EACH(layout, described->layouts) {
        json_array_append_new(layouts, encode_layout(layout));
    }
    return json_pack("{sosososososo}", "size", encode_text(describe_struct_size(described).text),
                     "kept_whole", encode_text(describe_whole_fields(described).text), "lines",
                     lines, "systems", systems, "fields", fields, "layouts", layouts);
}
