#include "table.h"

#include "build.h"
#include "cause_text.h"
#include "conclusion_text.h"
#include "files.h"
#include "storage.h"

#include <stdlib.h>

#define BOLD "\033[1m"
#define RED "\033[31m"
#define PLAIN "\033[0m"

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(fileno(stdout)) && !(refusal && *refusal) &&
           !text_equal(getenv("TERM"), "dumb");
}

static void print_cells(const struct word *cells, const size_t *widths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("   %*s%s", (int)(widths[i] - text_width(cells[i].text)), "", cells[i].text);
    }
}

static void print_rows(const struct table_text *text) {
    size_t label_width = text_width(text->label_heading);
    for (size_t r = 0; r < text->row_count; r++) {
        label_width = size_max(label_width, text_width(text->rows[r].label));
    }
    size_t widths[TABLE_COLUMN_LIMIT] = {0};
    for (size_t c = 0; c < text->column_count; c++) {
        widths[c] = text_width(text->headings[c].text);
        for (size_t r = 0; r < text->row_count; r++) {
            widths[c] = size_max(widths[c], text_width(text->rows[r].cells[c].text));
        }
    }
    printf("%s\n%s%s\n", text->title, text->subtitle, *text->subtitle ? "\n" : "");
    printf("  %-*s", (int)label_width, text->label_heading);
    print_cells(text->headings, widths, text->column_count);
    putchar('\n');
    for (const struct table_row *row = text->rows; row < text->rows + text->row_count; row++) {
        bool failed = text_equal(row->status, "failed");
        bool marked = (row->wins || failed) && wants_colour();
        const char *colour = failed ? RED : BOLD;
        printf("%s  %s%*s", marked ? colour : "", row->label,
               (int)(label_width - text_width(row->label)), "");
        if (row->reason) {
            printf("   %s: %s", row->status, row->reason);
        } else {
            print_cells(row->cells, widths, text->column_count);
        }
        puts(marked ? PLAIN : "");
    }
}

static void end_table(struct table_text *text) {
    putchar('\n');
    fflush(stdout);
    table_text_free(text);
}

void print_verdict(const json_t *duel) {
    struct table_text text;
    verdict_text_make(&text, duel);
    print_rows(&text);
    printf("\n%s\n", text.conclusion);
    const json_t *warnings = json_object_get(duel, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        printf("Warning: %s.\n", json_string_value(json_array_get(warnings, i)));
    }
    if (!build_is_fit_for_timing()) {
        puts("Warning: these figures come from a debug or sanitizer build.");
    }
    end_table(&text);
}

void print_conclusions(const json_t *results) {
    const json_t *sweeps = json_object_get(results, "sweeps");
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        const json_t *sentences = json_object_get(json_array_get(sweeps, i), "sentences");
        puts(text_at(json_array_get(sweeps, i), "title"));
        for (size_t k = 0; k < json_array_size(sentences); k++) {
            printf("  %s\n", json_string_value(json_array_get(sentences, k)));
        }
        putchar('\n');
    }
    const json_t *budgets = json_object_get(results, "budgets");
    for (size_t i = 0; i < json_array_size(budgets); i++) {
        struct table_text text;
        budget_text_make(&text, json_array_get(budgets, i));
        print_rows(&text);
        end_table(&text);
    }
    fflush(stdout);
}

void print_causes(const json_t *duel) {
    struct table_text text;
    cause_text_make(&text, duel);
    print_rows(&text);
    const char *gap = "\n";
    for (const struct table_row *row = text.rows; row < text.rows + text.row_count; row++) {
        if (*row->note) {
            printf("%s%s: %s.\n", gap, row->label, row->note);
            gap = "";
        }
    }
    end_table(&text);
}

void print_ladder(const json_t *probe) {
    struct table_text text;
    ladder_text_make(&text, probe);
    print_rows(&text);
    end_table(&text);
}
