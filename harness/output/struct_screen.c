#include "output/struct_screen.h"

#include "common/storage.h"
#include "output/struct_text.h"
#include "output/terminal_style.h"

#include <string.h>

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
