/* Lays a page out on a terminal. A legend follows its tables, and the findings come last, where
 * they stay on the screen. */
#include "base/storage.h"
#include "present/page.h"
#include "present/struct_picture.h"
#include "present/terminal.h"

static void print_cells(const struct word *cells, const size_t *widths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("   %*s%s", (int)(widths[i] - text_width(cells[i].text)), "", cells[i].text);
    }
}

static int indent_of(const struct table_row *row) {
    return 2 * (int)row->depth;
}

static size_t label_width_of(const struct table_row *row) {
    return (size_t)indent_of(row) + text_width(row->label);
}

static void print_table(const struct table *table) {
    size_t label_width = text_width(table->label_heading);
    for (size_t r = 0; r < table->row_count; r++) {
        label_width = size_max(label_width, label_width_of(&table->rows[r]));
    }
    size_t widths[TABLE_COLUMN_LIMIT] = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        widths[c] = text_width(table->headings[c].text);
        for (size_t r = 0; r < table->row_count; r++) {
            widths[c] = size_max(widths[c], text_width(table->rows[r].cells[c].text));
        }
    }
    printf("  %-*s", (int)label_width, table->label_heading);
    print_cells(table->headings, widths, table->column_count);
    putchar('\n');
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        bool marked = row->emphasis != ROW_PLAIN;
        const char *colour = row->emphasis == ROW_FAILED ? RED : BOLD;
        printf("%s  %*s%s%*s", marked ? in_style(colour) : "", indent_of(row), "", row->label,
               (int)(label_width - label_width_of(row)), "");
        if (row->reason) {
            printf("   %s: %s", row->status, row->reason);
        } else {
            print_cells(row->cells, widths, table->column_count);
        }
        puts(marked ? in_style(PLAIN) : "");
    }
}

static void print_notes(const struct table *table) {
    const char *gap = "\n";
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (*row->note.text) {
            printf("%s%s: %s.\n", gap, row->label, row->note.text);
            gap = "";
        }
    }
}

static void print_tables(const struct block *block, const char *gap) {
    FOR_EACH(each, block->tables) {
        const struct table *table = *each;
        struct sentence title =
            table->of_struct ? describe_struct_size(table->of_struct) : table->title;
        if (*title.text) {
            fputs(gap, stdout);
            print_wrapped(title.text, 0);
        }
        printf("%s%s\n", table->subtitle.text, *table->subtitle.text ? "\n" : "");
        print_table(table);
        if (table->of_struct) {
            print_struct_lines(table->of_struct);
        }
        gap = "\n";
    }
    FOR_EACH(table, block->tables) {
        print_notes(*table);
    }
}

static void print_texts(const struct block *block, const char *gap) {
    FOR_EACH(text, block->texts) {
        bool is_first = text == block->texts.items;
        fputs(is_first && block->kind != BLOCK_WARNINGS ? gap : "", stdout);
        if (block->kind == BLOCK_WARNINGS) {
            printf("Warning: %s.\n", *text);
        } else if (**text == ' ') {
            puts(*text);
        } else {
            print_wrapped(*text, block->kind == BLOCK_LIST && !is_first ? 2 : 0);
        }
    }
}

static void print_findings(worded_finding_list findings, struct arena *arena) {
    FOR_EACH(finding, findings) {
        printf("\n%s", in_style(BOLD));
        print_wrapped(finding->saving
                          ? arena_format(arena, "%zu. %s", (size_t)(finding - findings.items) + 1,
                                         finding->headline)
                          : finding->headline,
                      0);
        fputs(in_style(PLAIN), stdout);
        print_wrapped(arena_format(arena, "%s%s%s", finding->detail, finding->saving ? " " : "",
                                   text_or(finding->saving, "")),
                      3);
        if (finding->command) {
            printf("     %s\n", finding->command);
        }
    }
}

void write_on_terminal(struct page *page) {
    const struct block *last = NULL;
    FOR_EACH(block, page->blocks) {
        bool goes_on = !last || (last->kind == BLOCK_SENTENCE && block->kind == BLOCK_SENTENCE);
        if (block->kind == BLOCK_TABLES) {
            print_tables(block, goes_on ? "" : "\n");
            if (last && last->kind == BLOCK_LEGEND) {
                print_texts(last, "\n");
            }
        } else if (block->kind != BLOCK_HEADING && block->kind != BLOCK_LEGEND) {
            print_texts(block, goes_on ? "" : "\n");
        }
        last = block->kind == BLOCK_HEADING ? last : block;
    }
    FOR_EACH(block, page->blocks) {
        print_findings(block->findings, &page->arena);
    }
    fflush(stdout);
    page_clear(page);
}
