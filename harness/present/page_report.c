/* Hands a page to the report's Python package, whose templates lay it out. */
#include "present/page.h"
#include "present/struct_picture.h"

#include <math.h>

static json_t *encode_subject(const struct subject *subject) {
    static const char *const kinds[] = {
        [SUBJECT_FUNCTION] = "function", [SUBJECT_LINE] = "line", [SUBJECT_TYPE] = "type"};
    return subject->kind == SUBJECT_NONE
               ? json_null()
               : json_pack("[sooI]", kinds[subject->kind], encode_text(subject->name),
                           encode_text(subject->file), (json_int_t)subject->line);
}

static json_t *encode_row(const struct table_row *row, size_t columns) {
    json_t *json = json_pack("{soso}", "label", encode_text(row->label), "cells",
                             encode_words(row->cells, columns));
    if (row->value_count > 0) {
        json_t *values = json_array();
        for (const double *value = row->values; value < row->values + row->value_count; value++) {
            json_array_append_new(values, isfinite(*value) ? json_real(*value) : json_null());
        }
        set_member(json, "values", values);
        set_member(json, "depth", json_integer((json_int_t)row->depth));
        set_member(json, "subject", encode_subject(&row->subject));
        set_member(json, "place", encode_subject(&row->place));
    }
    return json;
}

static json_t *encode_finding(const struct worded_finding *finding) {
    json_t *subjects = json_array();
    FOR_EACH(subject, finding->subjects) {
        json_array_append_new(subjects, encode_subject(subject));
    }
    return json_pack("{sososososo}", "command", encode_text(finding->command), "headline",
                     encode_text(finding->headline), "detail", encode_text(finding->detail),
                     "saving", encode_text(finding->saving), "subjects", subjects);
}

static json_t *encode_table(const struct table *table, struct arena *arena) {
    json_t *rows = json_array();
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        json_array_append_new(rows, encode_row(row, table->column_count));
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
        json_array_append_new(items, encode_finding(finding));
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
