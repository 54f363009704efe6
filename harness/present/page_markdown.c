/* Lays a page out as Markdown. */
#include "present/page.h"

#include <ctype.h>
#include <string.h>

/* An underscore inside a word starts no emphasis, so names stay readable as source too. */
static void print_text(const char *text) {
    for (const char *c = text; c && *c; c++) {
        bool inside_word =
            c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if (*c == '<' || *c == '&') {
            fputs(*c == '<' ? "&lt;" : "&amp;", stdout);
            continue;
        }
        if (strchr("\\`*[]|>#$~", *c) || (*c == '_' && !inside_word)) {
            putchar('\\');
        }
        putchar(iscntrl((unsigned char)*c) ? ' ' : *c);
    }
}

static void print_line(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_heading(const char *text, int level) {
    print_line(format_word("%.*s ", level, "######").text, text, "\n\n");
}

static void print_table(const struct table *table) {
    print_line("", table->subtitle.text, *table->subtitle.text ? ".\n\n" : "");
    printf("| %s |", table->label_heading);
    for (size_t c = 0; c < table->column_count; c++) {
        print_line(" ", table->headings[c].text, " |");
    }
    fputs(" note |\n|---|", stdout);
    for (size_t c = 0; c < table->column_count; c++) {
        fputs("--:|", stdout);
    }
    puts("---|");
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        fputs("| ", stdout);
        for (size_t i = 0; i < row->depth; i++) {
            fputs("&emsp;", stdout);
        }
        print_line("", row->label, " |");
        for (size_t c = 0; c < table->column_count; c++) {
            print_line(" ", row->cells[c].text, " |");
        }
        if (row->reason) {
            print_line(" ", row->status, ": ");
            print_text(row->reason);
        }
        print_line(*row->note.text ? " " : "", row->note.text,
                   row->emphasis == ROW_WINS ? " winner |\n" : " |\n");
    }
    putchar('\n');
}

static void print_texts(const struct block *block, bool goes_on) {
    FOR_EACH(text, block->texts) {
        bool is_list = block->kind == BLOCK_LIST;
        if (block->kind == BLOCK_HEADING || (is_list && text == block->texts.items)) {
            print_heading(*text, block->level);
        } else if (is_list) {
            print_line("- ", *text, "\n");
        } else {
            print_line(block->kind == BLOCK_WARNINGS ? "> Warning: " : "", *text,
                       goes_on ? " " : "\n\n");
        }
    }
}

void write_markdown(struct page *page) {
    FOR_EACH(block, page->blocks) {
        bool is_last = block + 1 == page->blocks.items + page->blocks.count;
        print_texts(block,
                    !is_last && block->kind == BLOCK_SENTENCE && block[1].kind == BLOCK_SENTENCE);
        FOR_EACH(table, block->tables) {
            if ((*table)->heading) {
                print_heading((*table)->heading, block->level);
            }
            print_table(*table);
        }
        FOR_EACH(finding, block->findings) {
            print_line("- **", finding->headline, "** ");
            print_line("", finding->detail, finding->saving ? " " : "");
            print_line("", finding->saving, finding->command ? " " : "");
            print_line("", finding->command, "\n");
        }
        fputs(block->kind == BLOCK_LIST || block->kind == BLOCK_FINDINGS ? "\n" : "", stdout);
    }
    page_clear(page);
}
