#include "present/page.h"

#include <assert.h>

void page_add(struct page *page, struct block block) {
    *LIST_APPEND(&page->arena, page->blocks) = block;
}

void page_add_text(struct page *page, struct block block, const char *text) {
    *LIST_APPEND(&page->arena, block.texts) = text_or(arena_text(&page->arena, text), "");
    page_add(page, block);
}

struct table *page_add_table(struct page *page, const char *label_heading, size_t rows) {
    assert(page->blocks.count > 0);
    struct block *block = &page->blocks.items[page->blocks.count - 1];
    assert(block->kind == BLOCK_TABLES);
    struct table *table = arena_allocate(&page->arena, 1, sizeof *table);
    *table = (struct table){.label_heading = label_heading,
                            .rows = arena_allocate(&page->arena, rows, sizeof *table->rows),
                            .row_count = rows};
    *LIST_APPEND(&page->arena, block->tables) = table;
    return table;
}

size_t table_add_column(struct table *table, struct word heading) {
    assert(table->column_count < TABLE_COLUMN_LIMIT);
    table->headings[table->column_count] = heading;
    return table->column_count++;
}

void table_add_cell(struct table *table, struct table_row *row, const char *heading,
                    struct word text, double value) {
    if (row == table->rows) {
        table_add_column(table, word_from(heading));
    }
    assert(row->value_count < table->column_count);
    text_make_printable(text.text);
    row->cells[row->value_count] = text;
    row->values[row->value_count++] = value;
}

void page_clear(struct page *page) {
    arena_free(&page->arena);
    *page = (struct page){page->medium};
}
