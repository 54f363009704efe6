/* Hands a page to the report's Python package, whose templates lay it out. */
#include "present/page.h"
#include "present/struct_picture.h"

static json_t *encode_table(const struct table *table, struct arena *arena) {
    json_t *rows = json_array();
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        json_array_append_new(rows, json_pack("{soso}", "label", encode_text(row->label), "cells",
                                              encode_words(row->cells, table->column_count)));
    }
    json_t *json = json_pack("{sosososo}", "title", encode_text(table->title.text), "label",
                             encode_text(table->label_heading), "headings",
                             encode_words(table->headings, table->column_count), "rows", rows);
    return !table->of_struct
               ? json
               : json_pack("{sososo}", "name", encode_text(table->of_struct->name), "picture",
                           words_for_struct(table->of_struct, arena), "fields", json);
}

static json_t *encode_block(const struct block *block, struct arena *arena) {
    if (block->kind <= BLOCK_LEGEND) {
        return encode_text(*block->texts.items);
    }
    json_t *items = encode_texts(block->texts);
    FOR_EACH(table, block->tables) {
        json_array_append_new(items, encode_table(*table, arena));
    }
    FOR_EACH(finding, block->findings) {
        json_array_append_new(
            items, json_pack("{sososo}", "headline", encode_text(finding->headline), "detail",
                             encode_text(finding->detail), "saving", encode_text(finding->saving)));
    }
    return items;
}

json_t *write_for_report(struct page *page) {
    json_t *json = json_object();
    FOR_EACH(block, page->blocks) {
        if (block->name) {
            set_member(json, block->name, encode_block(block, &page->arena));
        }
    }
    page_clear(page);
    return json;
}
