#include "profile/page.h"

#include "base/storage.h"
#include "cache/costs.h"
#include "profile/findings.h"
#include "profile/frame_words.h"
#include "profile/words.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define LEAST_SHARE 0.001
#define NOTABLE_SHARE 0.05
enum { MOST_LEVELS = 5, LONGEST_LABEL = 56 };

enum view { VIEW_FUNCTIONS, VIEW_ZONES, VIEW_LINES, VIEW_ALLOCATIONS, VIEW_TYPES, VIEW_COUNT };

/* How much of a profile each medium has room for. */
static const struct {
    size_t rows, fields, types, shared_lines;
} room[] = {[ON_TERMINAL] = {6, 14, 2, 4},
            [IN_MARKDOWN] = {20, 20, SIZE_MAX, SIZE_MAX},
            [IN_REPORT] = {25, 64, SIZE_MAX, SIZE_MAX}};

static const char *label_from(struct sentence text, struct arena *arena) {
    if (strlen(text.text) > LONGEST_LABEL) {
        text.text[LONGEST_LABEL - 3] = '\0';
        SAY(&text, "...");
    }
    return text_or(arena_text(arena, text.text), "?");
}

static void add_miss_columns(struct table *table, const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->levels.count, MOST_LEVELS); i++) {
        table_add_column(table, format_word("%s misses", level_name(profile, i).text));
    }
}

static struct word *add_miss_cells(struct word *cell, const number_list *misses,
                                   const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->levels.count, MOST_LEVELS); i++) {
        *cell++ = format_amount(i < misses->count ? misses->items[i] : NAN);
    }
    return cell;
}

static void add_row(struct table *table, struct page *page, const struct profile_result *profile,
                    struct sentence label, const struct traffic *traffic) {
    double share = share_of_cost(traffic, profile);
    if (table->row_count == room[page->medium].rows || !(share >= LEAST_SHARE)) {
        return;
    }
    struct table_row *row = &table->rows[table->row_count++];
    row->label = label_from(label, &page->arena);
    row->cells[0] = format_share(share);
    row->cells[1] = format_amount(traffic->accesses);
    struct word *cell = add_miss_cells(&row->cells[2], &traffic->misses, profile);
    cell[0] = format_share(traffic->line_use);
    cell[1] = traffic->working_set_bytes ? format_bytes((double)traffic->working_set_bytes)
                                         : word_from("-");
}

static void add_code_rows(struct table *table, struct page *page,
                          const struct profile_result *profile, const code_row_list *rows,
                          enum view view) {
    FOR_EACH(row, *rows) {
        struct sentence label = {{0}};
        if (view == VIEW_LINES) {
            SAY(&label, "%s:%zu, ", path_basename(text_or(row->file, "?")), row->line);
        }
        SAY(&label, "%s", text_or(row->name, view == VIEW_ZONES ? "(outside any zone)" : "?"));
        add_row(table, page, profile, label, &row->traffic);
    }
}

static void add_data_rows(struct table *table, struct page *page,
                          const struct profile_result *profile, enum view view) {
    for (size_t i = 0; view == VIEW_TYPES && i < profile->types.count; i++) {
        const struct type_row *type = &profile->types.items[i];
        struct sentence label = {{0}};
        SAY(&label, "%s", text_or(type->name, "?"));
        add_row(table, page, profile, label, &type->traffic);
    }
    for (size_t i = 0; view == VIEW_ALLOCATIONS && i < profile->allocations.count; i++) {
        const struct allocation_row *allocation = &profile->allocations.items[i];
        struct sentence label = {{0}};
        SAY(&label, "%s%s%s", path_basename(text_or(allocation->name, "?")),
            allocation->type ? ", " : "", text_or(allocation->type, ""));
        add_row(table, page, profile, label, &allocation->traffic);
    }
}

/* Leaves out rows of hardly any cost, and the table if none is left. */
static void add_view(struct page *page, const struct profile_result *profile, enum view view) {
    static const char *const headings[VIEW_COUNT] = {"function", "zone", "source line",
                                                     "allocation site or variable", "type"};
    struct table *table = page_add_table(page, headings[view], room[page->medium].rows);
    table->heading = arena_format(&page->arena, "By %s", headings[view]);
    table->row_count = 0;
    table_add_column(table, word_from("cost"));
    table_add_column(table, word_from("accesses"));
    add_miss_columns(table, profile);
    table_add_column(table, word_from("line use"));
    table_add_column(table, word_from("working set"));
    if (view == VIEW_ALLOCATIONS || view == VIEW_TYPES) {
        add_data_rows(table, page, profile, view);
    } else {
        add_code_rows(table, page, profile,
                      view == VIEW_FUNCTIONS ? &profile->functions
                      : view == VIEW_ZONES   ? &profile->zones
                                             : &profile->lines,
                      view);
    }
    page->blocks.items[page->blocks.count - 1].tables.count -= table->row_count == 0;
}

/* Whether its fields are worth a table and a picture. */
static bool is_notable_type(const struct type_row *type, const struct profile_result *profile) {
    size_t counted = 0, end = 0;
    bool is_sound = true;
    FOR_EACH(field, type->fields) {
        counted += !isnan(field->accesses);
        is_sound &= field->name && field->offset >= end && field->offset <= type->bytes &&
                    field->bytes <= type->bytes - field->offset;
        end = field->offset + field->bytes;
    }
    return is_sound && counted > 1 && share_of_cost(&type->traffic, profile) >= NOTABLE_SHARE;
}

/* The least number of accesses that gets a row. */
static double least_accesses(const struct type_row *type, size_t most_rows) {
    double least = INFINITY;
    for (size_t rows = 0; rows < most_rows; rows++) {
        double next = 0;
        FOR_EACH(field, type->fields) {
            next = field->accesses < least ? fmax(next, field->accesses) : next;
        }
        least = next;
    }
    return least;
}

static void add_fields(struct page *page, const struct profile_result *profile,
                       const struct type_row *type) {
    static const char *const headings[] = {"offset", "bytes", "accesses", "writes"};
    size_t most_rows = room[page->medium].fields;
    struct struct_result described = struct_of_type(type, profile, &page->arena);
    struct table *table = page_add_table(page, "field", most_rows + 1);
    table->heading = arena_format(&page->arena, "The fields of %s", text_or(type->name, ""));
    table->of_struct = arena_copy(&page->arena, &described, sizeof described);
    table->row_count = 0;
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(table, word_from(headings[i]));
    }
    add_miss_columns(table, profile);
    size_t unused_column = table_add_column(table, word_from("fetched, not used"));
    double least = type->fields.count > most_rows ? least_accesses(type, most_rows) : 0;
    double other_unused = 0;
    size_t others = 0;
    FOR_EACH(field, type->fields) {
        bool is_shown =
            type->fields.count <= most_rows || (field->accesses > 0 && field->accesses >= least);
        if (!is_shown || table->row_count == most_rows) {
            other_unused += fmax(field->unused_bytes, 0);
            others++;
            continue;
        }
        struct table_row *row = &table->rows[table->row_count++];
        struct sentence label = {{0}};
        SAY(&label, "%s", field->name);
        *row =
            (struct table_row){label_from(label, &page->arena),
                               {format_word("%zu", field->offset), format_word("%zu", field->bytes),
                                format_amount(field->accesses), format_amount(field->writes)}};
        *add_miss_cells(&row->cells[COUNT_OF(headings)], &field->misses, profile) =
            isnan(field->unused_bytes) ? word_from("-") : format_bytes(round(field->unused_bytes));
    }
    if (others > 0) {
        struct table_row *row = &table->rows[table->row_count++];
        row->label = arena_format(&page->arena, "(%zu more)", others);
        row->cells[unused_column] = format_bytes(round(other_unused));
    }
}

static void add_sharing(struct page *page, const struct profile_result *profile,
                        const struct sharing_row *sharing) {
    static const char *const headings[] = {"byte of the line", "thread", "access", "source line",
                                           "misses had or caused"};
    struct table *table =
        page_add_table(page, "data", size_min(sharing->accesses.count, room[page->medium].fields));
    table->title = describe_sharing(sharing, profile);
    table->heading = table->title.text;
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(table, word_from(headings[i]));
    }
    for (size_t i = 0; i < table->row_count; i++) {
        const struct shared_access *access = &sharing->accesses.items[i];
        table->rows[i] = (struct table_row){
            label_from(name_shared_data(access), &page->arena),
            {format_word("%zu", access->offset), format_word("%zu", access->thread),
             word_from(access->writes ? "writes" : "reads"),
             format_word("%.50s:%zu", path_basename(text_or(access->place.file, "?")),
                         access->place.line),
             format_amount(access->misses)}};
        text_make_printable(table->rows[i].cells[3].text);
    }
}

static void compose(struct page *page, const struct profile_result *profile) {
    page_add_text(page, (struct block){BLOCK_SENTENCE, "run"}, describe_profiled_run(profile).text);
    page_add_text(page, (struct block){BLOCK_SENTENCE, "totals"},
                  describe_profile_totals(profile).text);
    if (*describe_waiting(profile).text) {
        page_add_text(page, (struct block){BLOCK_SENTENCE, "time"}, describe_waiting(profile).text);
    }
    page_add(page, (struct block){BLOCK_PARAGRAPHS, "heavy_frames",
                                  .texts = describe_heavy_frames(profile, &page->arena)});
    page_add(page, (struct block){BLOCK_FINDINGS, "findings",
                                  .findings = describe_findings(profile, &page->arena)});
    page_add_text(page, (struct block){BLOCK_LEGEND, "columns"}, explain_profile_columns().text);
    page_add(page, (struct block){BLOCK_TABLES, "tables", 2});
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        add_view(page, profile, view);
    }
    page_add(page, (struct block){BLOCK_TABLES, "types", 2});
    size_t shown = 0;
    FOR_EACH(type, profile->types) {
        if (is_notable_type(type, profile) && shown++ < room[page->medium].types) {
            add_fields(page, profile, type);
        }
    }
    page_add(page, (struct block){BLOCK_TABLES, "sharing", 2});
    for (size_t i = 0; i < size_min(profile->sharing.count, room[page->medium].shared_lines); i++) {
        add_sharing(page, profile, &profile->sharing.items[i]);
    }
    page_add(page, (struct block){BLOCK_PARAGRAPHS, "coverage",
                                  .texts = describe_coverage(profile, &page->arena)});
}

void print_profile(const struct profile_result *profile) {
    struct page page = {ON_TERMINAL};
    compose(&page, profile);
    write_on_terminal(&page);
}

void export_profile_markdown(const struct results *results) {
    assert(results->profile);
    struct page page = {IN_MARKDOWN};
    page_add_text(&page, (struct block){BLOCK_HEADING, .level = 1},
                  arena_format(&page.arena, "The cache misses of %s",
                               text_or(results->profile->program, "a program")));
    page_add(&page, (struct block){BLOCK_WARNINGS, .texts = results->warnings});
    compose(&page, results->profile);
    write_markdown(&page);
}

static json_t *encode_source_line(const struct profile_result *profile,
                                  const struct source_excerpt *excerpt, size_t index) {
    const struct traffic *traffic = NULL;
    FOR_EACH(line, profile->lines) {
        if (line->line == excerpt->first_line + index && text_equal(line->file, excerpt->file)) {
            traffic = traffic ? traffic : &line->traffic;
        }
    }
    double share = traffic ? fmin(fmax(share_of_cost(traffic, profile), 0), 1) : 0;
    struct word cells[3] = {{{0}}};
    if (traffic && share > 0) {
        cells[0] = format_share(share);
        cells[1] = format_amount(count_at(&traffic->misses, 0));
        cells[2] = format_share(traffic->line_use);
    }
    return json_pack("{sosfso}", "text", encode_text(excerpt->lines.items[index]), "share", share,
                     "cells", encode_words(cells, COUNT_OF(cells)));
}

static json_t *encode_sources(const struct profile_result *profile) {
    json_t *sources = json_array();
    FOR_EACH(excerpt, profile->sources) {
        json_t *lines = json_array();
        for (size_t i = 0; i < excerpt->lines.count; i++) {
            json_array_append_new(lines, encode_source_line(profile, excerpt, i));
        }
        json_array_append_new(sources, json_pack("{sosIso}", "file", encode_text(excerpt->file),
                                                 "first_line", (json_int_t)excerpt->first_line,
                                                 "lines", lines));
    }
    return sources;
}

json_t *words_for_profile(const struct profile_result *profile) {
    if (!profile) {
        return json_null();
    }
    struct page page = {IN_REPORT};
    compose(&page, profile);
    json_t *words = write_for_report(&page);
    set_member(words, "program", encode_text(profile->program));
    set_member(words, "first_level", encode_text(level_name(profile, 0).text));
    set_member(words, "sources", encode_sources(profile));
    return words;
}
